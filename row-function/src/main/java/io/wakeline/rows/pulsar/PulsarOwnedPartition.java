package io.wakeline.rows.pulsar;

import io.wakeline.row.RowSchema;
import io.wakeline.rows.spi.DiffMessage;
import io.wakeline.rows.spi.OutputTopic;
import io.wakeline.rows.spi.OwnedPartition;
import io.wakeline.rows.spi.RowMessage;
import io.wakeline.rows.spi.TablePartition;
import io.wakeline.runtime.checkpoint.CheckpointReader;
import io.wakeline.runtime.checkpoint.CheckpointWriter;
import io.wakeline.runtime.checkpoint.RowCheckpoint;
import io.wakeline.runtime.pulsar.InFlightSends;
import io.wakeline.runtime.pulsar.OrderedProducer;
import io.wakeline.runtime.pulsar.PulsarCalls;
import io.wakeline.topic.TopicNames;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.SubscriptionInitialPosition;
import org.apache.pulsar.common.schema.KeyValue;
import org.jspecify.annotations.Nullable;

/** Fences the checkpoint topic, and then each output topic, with exclusive producers. */
final class PulsarOwnedPartition implements OwnedPartition {
  private final ProducerContext context;
  private final TablePartition partition;
  private final Runnable wakeUp;
  private final CheckpointWriter checkpointWriter;
  private final Optional<RowCheckpoint> restoredCheckpoint;
  private final List<OutputTopic<?>> openTopics = new ArrayList<>();
  private @Nullable RowTopic rowTopic;

  PulsarOwnedPartition(ProducerContext context, TablePartition partition, Runnable wakeUp) {
    this.context = context;
    this.partition = partition;
    this.wakeUp = wakeUp;
    String topic = TopicNames.getRowCheckpointTopic(partition.dataTopic(), partition.index());
    this.checkpointWriter =
        new CheckpointWriter(
            context.client(), CheckpointReader.resolveFirstPartition(context.client(), topic));
    try {
      restoredCheckpoint =
          checkpointWriter
              .recoverLastMessage()
              .map(message -> RowCheckpoint.fromBytes(message.getData()));
    } catch (RuntimeException e) {
      checkpointWriter.close();
      throw e;
    }
  }

  @Override
  public Optional<RowCheckpoint> getRestoredCheckpoint() {
    return restoredCheckpoint;
  }

  @Override
  public void writeCheckpoint(RowCheckpoint checkpoint) {
    PulsarCalls.awaitResult(checkpointWriter.writeCheckpoint(checkpoint.toBytes(), Map.of()));
  }

  @Override
  public OutputTopic<RowMessage> openRowTopic() throws IOException {
    String baseTopic = TopicNames.getRowTopic(partition.dataTopic());
    String topic = context.provisioner().provisionTopic(baseTopic, partition);
    context.provisioner().enableCompaction(baseTopic);
    createCompactionSubscription(topic);
    RowTopic opened = new RowTopic(topic, new InFlightSends(new AtomicLong(), () -> {}));
    openTopics.add(opened);
    rowTopic = opened;
    return opened;
  }

  @Override
  public void setRowSchema(RowSchema schema) throws IOException {
    String name = TopicNames.getLocalName(TopicNames.getRowTopic(partition.dataTopic()));
    Objects.requireNonNull(rowTopic)
        .openProducer(OutputMessageMapper.createPulsarSchema(name, schema));
  }

  @Override
  public OutputTopic<DiffMessage> openDiffTopic() throws IOException {
    String topic =
        context
            .provisioner()
            .provisionTopic(TopicNames.getDiffTopic(partition.dataTopic()), partition);
    DiffTopic opened = new DiffTopic(topic, new InFlightSends(new AtomicLong(), wakeUp));
    openTopics.add(opened);
    opened.openProducer(Schema.BYTES);
    return opened;
  }

  @Override
  public void close() {
    checkpointWriter.close();
    openTopics.forEach(OutputTopic::close);
  }

  /**
   * Creates the compactor's subscription, so that the topic keeps every row whatever its policies.
   */
  private void createCompactionSubscription(String topic) throws IOException {
    try {
      context
          .client()
          .newConsumer()
          .topic(topic)
          .subscriptionName(TopicNames.COMPACTION_SUBSCRIPTION)
          .subscriptionInitialPosition(SubscriptionInitialPosition.Earliest)
          .readCompacted(true)
          .startPaused(true)
          .subscribe()
          .close();
    } catch (PulsarClientException.ConsumerBusyException e) {
      // A compaction is running, so the subscription exists.
    }
  }

  private <V> OrderedProducer<V> createProducer(InFlightSends inFlightSends) {
    return new OrderedProducer<>(
        partition.index(),
        context.connectionCheckExecutor(),
        context.clock(),
        inFlightSends,
        () -> PulsarCalls.awaitResult(checkpointWriter.confirmOwnership()));
  }

  private final class RowTopic extends PulsarOutputTopic<RowMessage, KeyValue<byte[], byte[]>> {
    RowTopic(String topic, InFlightSends inFlightSends) throws IOException {
      super(context.client(), topic, inFlightSends, createProducer(inFlightSends));
      getProducer().disableChunking();
    }

    @Override
    public void sendMessage(RowMessage message) {
      int sizeBytes = message.row() == null ? message.key().length : message.row().getSizeBytes();
      getProducer()
          .sendMessage(
              sizeBytes, builder -> OutputMessageMapper.populateRowMessage(builder, message));
    }

    @Override
    PulsarOutputReader.MessageParser<RowMessage> createParser() {
      return new OutputMessageMapper()::readRowMessage;
    }
  }

  private final class DiffTopic extends PulsarOutputTopic<DiffMessage, byte[]> {
    DiffTopic(String topic, InFlightSends inFlightSends) throws IOException {
      super(context.client(), topic, inFlightSends, createProducer(inFlightSends));
    }

    @Override
    public void sendMessage(DiffMessage message) {
      getProducer()
          .sendMessage(
              message.envelope().length,
              builder -> OutputMessageMapper.populateDiffMessage(builder, message));
    }

    @Override
    PulsarOutputReader.MessageParser<DiffMessage> createParser() {
      return OutputMessageMapper::readDiffMessage;
    }
  }
}
