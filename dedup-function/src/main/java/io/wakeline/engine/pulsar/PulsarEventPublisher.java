package io.wakeline.engine.pulsar;

import io.wakeline.encode.OutputFormat;
import io.wakeline.engine.spi.EventPublisher;
import io.wakeline.engine.spi.OutputEvent;
import io.wakeline.engine.spi.PartitionOwnership;
import io.wakeline.runtime.pulsar.InFlightSends;
import io.wakeline.runtime.pulsar.OrderedProducer;
import io.wakeline.runtime.pulsar.PulsarCalls;
import io.wakeline.topic.TopicNames;
import org.apache.pulsar.client.api.ProducerAccessMode;
import org.jspecify.annotations.Nullable;

/** Publishes events through an exclusive producer, which fences that of the previous owner. */
final class PulsarEventPublisher implements EventPublisher, AutoCloseable {
  private final PulsarTopicPartition topicPartition;
  private final OutputFormat format;
  private final InFlightSends inFlightSends;
  private final OrderedProducer<Object> producer;

  /** Creates a publisher. {@code confirmOwnership} runs after each opening of the producer. */
  PulsarEventPublisher(
      PulsarTopicPartition topicPartition, InFlightSends inFlightSends, Runnable confirmOwnership) {
    this.topicPartition = topicPartition;
    this.format = topicPartition.context().config().format();
    this.inFlightSends = inFlightSends;
    this.producer = topicPartition.createOrderedProducer(inFlightSends, confirmOwnership);
  }

  /** Opens the producer with {@code schema}, or with the topic's current schema if it is null. */
  void openTopic(PartitionOwnership.@Nullable EventSchema schema) {
    String name = TopicNames.getLocalName(topicPartition.route().dataTopic());
    producer.openTopic(
        topicPartition.lookUpDataTopic(),
        topicPartition
            .context()
            .client()
            .newProducer(EventMessageMapper.createSchema(name, format, schema))
            .accessMode(ProducerAccessMode.ExclusiveWithFencing));
  }

  @Override
  public void publishEvent(OutputEvent event) {
    producer.sendMessage(
        event.getSizeBytes(),
        message -> EventMessageMapper.populateMessage(message, event, format));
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
  public void close() {
    PulsarCalls.ignoreResult(producer.close());
  }
}
