package io.wakeline.rows.pulsar;

import io.wakeline.rows.spi.DataEventSource;
import io.wakeline.rows.spi.OwnedPartition;
import io.wakeline.rows.spi.RowBroker;
import io.wakeline.rows.spi.TablePartition;
import io.wakeline.runtime.ConnectorContext;
import io.wakeline.runtime.checkpoint.CheckpointReader;
import io.wakeline.runtime.definition.DefinitionFollower;
import io.wakeline.runtime.follower.DataTopicConsumer;
import io.wakeline.runtime.follower.PulsarEngineClient;
import io.wakeline.runtime.metrics.ConnectorMetrics;
import io.wakeline.runtime.pulsar.PulsarCalls;
import io.wakeline.runtime.pulsar.TopicLookup;
import io.wakeline.topic.TopicNames;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.pulsar.client.api.PulsarClient;

/** Implements {@link RowBroker} with Pulsar's client. */
public final class PulsarRowBroker extends PulsarEngineClient implements RowBroker {
  private final PulsarClient consumerClient;
  private final String consumerName;
  private final ProducerContext producerContext;
  private final ConnectorMetrics metrics;

  public PulsarRowBroker(
      ConnectorContext hostContext,
      ProducerContext producerContext,
      DefinitionFollower definitionFollower,
      ConnectorMetrics metrics) {
    super(hostContext.getPulsarClient(), definitionFollower);
    this.consumerClient = hostContext.getPulsarClient();
    // A stable name gives a restarted instance the partitions that its store has.
    this.consumerName = hostContext.getQualifiedName() + "-" + hostContext.getInstanceId();
    this.producerContext = producerContext;
    this.metrics = metrics;
  }

  @Override
  public List<String> listDataTopics(String topic) {
    return CheckpointReader.listDataTopics(consumerClient, topic);
  }

  @Override
  public Optional<DataEventSource> subscribe(TablePartition partition, Runnable wakeUp)
      throws IOException {
    if (!TopicLookup.isExistingTopic(consumerClient, partition.dataTopic())) {
      return Optional.empty();
    }
    List<String> topics =
        PulsarCalls.awaitResult(
            TopicLookup.fetchPartitions(
                consumerClient, partition.dataTopic(), /* autoCreate= */ false));
    if (topics.size() != partition.partitionCount()) {
      return Optional.empty();
    }
    DataTopicConsumer consumer =
        DataTopicConsumer.subscribe(
            consumerClient,
            topics.get(partition.index()),
            TopicNames.ROW_SUBSCRIPTION,
            consumerName,
            wakeUp);
    return Optional.of(
        new PulsarDataEventSource(consumer, metrics.createRecorder(partition.getTableName())));
  }

  @Override
  public OwnedPartition acquireOwnership(TablePartition partition, Runnable wakeUp) {
    return new PulsarOwnedPartition(producerContext, partition, wakeUp);
  }
}
