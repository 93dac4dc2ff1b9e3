package io.wakeline.engine.pulsar;

import io.wakeline.engine.changestream.ChangeStreamPublisher;
import io.wakeline.engine.config.TableRoute;
import io.wakeline.engine.spi.ChangeStream;
import io.wakeline.engine.spi.ColumnFilterStore;
import io.wakeline.engine.spi.FrameConsumer;
import io.wakeline.engine.spi.PartitionOwnership;
import io.wakeline.engine.spi.SourcePartition;
import io.wakeline.position.PositionRange;
import io.wakeline.position.RowPositionEncoder;
import io.wakeline.runtime.definition.StoredDefinition;
import io.wakeline.runtime.pulsar.InFlightSends;
import io.wakeline.runtime.pulsar.OrderedProducer;
import io.wakeline.runtime.pulsar.PulsarCalls;
import io.wakeline.runtime.pulsar.TopicLookup;
import io.wakeline.runtime.task.RetriableException;
import io.wakeline.runtime.task.RetryBackoff;
import io.wakeline.topic.TokenRangePartitioner;
import io.wakeline.topic.TopicNames;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.stream.IntStream;

/** A partition of a table's topics in Pulsar. */
public record PulsarTopicPartition(
    PulsarContext context, TableRoute route, int index, int count, String logTopic)
    implements SourcePartition {

  /**
   * Returns all topic partitions of {@code route}, and creates its log topic if it does not exist.
   */
  public static List<PulsarTopicPartition> listForRoute(PulsarContext context, TableRoute route) {
    List<String> topics = lookUpPartitionTopics(context, route.logTopic());
    return IntStream.range(0, topics.size())
        .mapToObj(i -> new PulsarTopicPartition(context, route, i, topics.size(), topics.get(i)))
        .toList();
  }

  @Override
  public String subscription() {
    return context.logConsumer().subscription();
  }

  @Override
  public FrameConsumer subscribe(Runnable wakeUp) {
    return new PulsarFrameConsumer(
        context.logConsumer().client(),
        logTopic,
        subscription(),
        context.logConsumer().consumerName(),
        wakeUp);
  }

  @Override
  public PartitionOwnership acquireOwnership(Runnable wakeUp) {
    return new FencedPartitionOwnership(this, wakeUp);
  }

  @Override
  public ChangeStream openChangeStream(Runnable wakeUp) {
    PositionRange positionRange =
        RowPositionEncoder.encodeTokenRange(
            TokenRangePartitioner.getFirstToken(index, count),
            TokenRangePartitioner.getLastToken(index, count));
    return new ChangeStreamPublisher(
        context.changeStreamContext(),
        route,
        positionRange,
        new PulsarChangeTopicProducer(this, wakeUp));
  }

  @Override
  public Optional<StoredDefinition> getDefinition(long obeyedRevision) throws IOException {
    return context.definitionFollower().getDefinition(route.dataTopic(), obeyedRevision);
  }

  @Override
  public Optional<StoredDefinition> reloadDefinition(long obeyedRevision) throws IOException {
    return context.definitionFollower().reloadDefinition(route.dataTopic(), obeyedRevision);
  }

  @Override
  public ColumnFilterStore getColumnFilterStore() {
    return new PulsarColumnFilterStore(
        context.client(), TopicNames.getColumnFilterTopic(route.dataTopic()));
  }

  <T> OrderedProducer<T> createOrderedProducer(
      InFlightSends inFlightSends, Runnable confirmOwnership) {
    return new OrderedProducer<>(
        index,
        context.commitExecutor(),
        context.scheduler().getClock(),
        inFlightSends,
        confirmOwnership);
  }

  String lookUpDataTopic() {
    return lookUpPartitionTopics(context, route.dataTopic()).get(index);
  }

  /**
   * Throws if the partition count has changed, because keys would move between partitions and lose
   * their order.
   */
  void checkPartitionCount(int capturedPartitionCount) {
    int logPartitionCount = lookUpPartitionTopics(context, route.logTopic()).size();
    int dataPartitionCount = lookUpPartitionTopics(context, route.dataTopic()).size();
    if (logPartitionCount != dataPartitionCount) {
      throw new RetriableException(
          "%s has %d partitions, but %s has %d. Give both the same number."
              .formatted(
                  route.logTopic(), logPartitionCount, route.dataTopic(), dataPartitionCount));
    }
    if (logPartitionCount != capturedPartitionCount || logPartitionCount != count) {
      throw new RetriableException(
          "The topics now have %d partitions, but events were ordered over %d. Stop the engine, let all consumers catch up, delete the topics %s, and start the engine again."
              .formatted(
                  logPartitionCount,
                  capturedPartitionCount,
                  TopicNames.getCheckpointTopic(route.dataTopic(), 0).replaceFirst("0$", "*")));
    }
  }

  static List<String> lookUpPartitionTopics(PulsarContext context, String topic) {
    try {
      return PulsarCalls.awaitResult(
          TopicLookup.fetchPartitions(context.client(), topic, /* autoCreate= */ true));
    } catch (CompletionException e) {
      throw new RetriableException(
          "The topic %s cannot be looked up. If its namespace is missing, run ./cdc setup. %s"
              .formatted(topic, RetryBackoff.unwrapCause(e).getMessage()),
          e);
    }
  }
}
