package io.wakeline.engine.pulsar;

import io.wakeline.engine.changestream.ChangeTopicProducer;
import io.wakeline.runtime.pulsar.InFlightSends;
import io.wakeline.runtime.pulsar.OrderedProducer;
import io.wakeline.runtime.pulsar.PreEncodedSchema;
import io.wakeline.runtime.pulsar.PulsarCalls;
import io.wakeline.runtime.pulsar.TopicLookup;
import io.wakeline.runtime.task.RetriableException;
import io.wakeline.topic.TopicNames;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.apache.pulsar.client.api.CompressionType;
import org.apache.pulsar.client.api.ProducerAccessMode;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.common.schema.SchemaType;
import org.jspecify.annotations.Nullable;

/**
 * A task's producer on the change stream's topic, opened at the first event.
 *
 * <p>If each task has its own topic partition, opening the producer fences a stalled former owner,
 * whose duplicates would otherwise arrive late. With fewer partitions, tasks must share them.
 */
final class PulsarChangeTopicProducer implements ChangeTopicProducer {
  private final PulsarContext context;
  private final String topic;
  private final int taskIndex;
  private final int taskCount;
  private final InFlightSends inFlightSends;
  private final OrderedProducer<byte[]> producer;
  private String currentSchema = "";

  PulsarChangeTopicProducer(PulsarTopicPartition topicPartition, Runnable wakeUp) {
    context = topicPartition.context();
    topic = TopicNames.getChangeTopic(topicPartition.route().dataTopic());
    taskIndex = topicPartition.index();
    taskCount = topicPartition.count();
    inFlightSends = new InFlightSends(context.inFlightBytes(), wakeUp);
    producer = topicPartition.createOrderedProducer(inFlightSends, () -> {});
  }

  @Override
  public boolean topicExists() {
    try {
      PulsarCalls.awaitResult(
          TopicLookup.fetchPartitions(context.client(), topic, /* autoCreate= */ false));
      return true;
    } catch (CompletionException e) {
      PulsarClientException cause = PulsarClientException.unwrap(e.getCause());
      if (cause instanceof PulsarClientException.TopicDoesNotExistException
          || cause instanceof PulsarClientException.NotFoundException) {
        return false;
      }
      throw new RetriableException(
          "The topic " + topic + " cannot be looked up: " + cause.getMessage(), e);
    }
  }

  @Override
  public void openWithSchema(String requestedSchema) {
    if (producer.isOpen() && requestedSchema.equals(currentSchema)) {
      return;
    }
    List<String> partitionTopics = PulsarTopicPartition.lookUpPartitionTopics(context, topic);
    producer.openTopic(
        partitionTopics.get(taskIndex % partitionTopics.size()),
        context
            .client()
            .newProducer(
                new PreEncodedSchema(
                    TopicNames.getLocalName(topic), SchemaType.AVRO, requestedSchema))
            .accessMode(
                partitionTopics.size() >= taskCount
                    ? ProducerAccessMode.ExclusiveWithFencing
                    : ProducerAccessMode.Shared)
            .compressionType(CompressionType.LZ4));
    currentSchema = requestedSchema;
  }

  @Override
  public void sendEvent(byte @Nullable [] key, byte[] value) {
    producer.sendMessage(
        value.length,
        message -> {
          message.value(value);
          if (key != null) {
            message.keyBytes(key);
          }
        });
  }

  @Override
  public void flush() {
    producer.flush();
  }

  @Override
  public boolean isBackpressured() {
    return inFlightSends.isBackpressured();
  }

  @Override
  public CompletableFuture<Void> whenStored() {
    return inFlightSends.whenStored();
  }

  @Override
  public void close() {
    PulsarCalls.ignoreResult(producer.close());
  }
}
