package io.wakeline.rows.pulsar;

import io.wakeline.rows.spi.OutputReader;
import io.wakeline.rows.spi.OutputTopic;
import io.wakeline.runtime.pulsar.InFlightSends;
import io.wakeline.runtime.pulsar.MessagePosition;
import io.wakeline.runtime.pulsar.OrderedProducer;
import io.wakeline.runtime.pulsar.PulsarCalls;
import io.wakeline.runtime.pulsar.RetentionSubscription;
import io.wakeline.runtime.pulsar.SubscriptionCursor;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.ProducerAccessMode;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.Schema;
import org.jspecify.annotations.Nullable;

/**
 * A partition of an output topic. A subscription that trails the checkpoint retains the messages
 * that a recovery needs.
 *
 * @param <M> the type of the messages
 * @param <V> the type of their values in Pulsar
 */
abstract class PulsarOutputTopic<M, V> implements OutputTopic<M> {
  private final PulsarClient client;
  private final String topic;
  private final InFlightSends inFlightSends;
  private final OrderedProducer<V> producer;
  private final Consumer<byte[]> retentionConsumer;
  private @Nullable MessagePosition releasedPosition;

  PulsarOutputTopic(
      PulsarClient client, String topic, InFlightSends inFlightSends, OrderedProducer<V> producer)
      throws IOException {
    this.client = client;
    this.topic = topic;
    this.inFlightSends = inFlightSends;
    this.producer = producer;
    this.retentionConsumer = RetentionSubscription.createTrailingConsumer(client, topic);
  }

  abstract PulsarOutputReader.MessageParser<M> createParser();

  final OrderedProducer<V> getProducer() {
    return producer;
  }

  /** Opens or replaces the producer, and fences any other. */
  final void openProducer(Schema<V> schema) throws IOException {
    requireConnected();
    producer.openTopic(
        topic, client.newProducer(schema).accessMode(ProducerAccessMode.ExclusiveWithFencing));
  }

  @Override
  public final CompletableFuture<Void> flush() {
    producer.flush();
    return inFlightSends.whenStored();
  }

  @Override
  public final @Nullable MessagePosition awaitStored() throws IOException {
    PulsarCalls.awaitResult(flush());
    requireConnected();
    MessageId lastId = producer.awaitLastMessageId();
    return lastId == null ? null : MessagePosition.of(lastId);
  }

  @Override
  public final OutputReader<M> openReader(@Nullable MessagePosition position) throws IOException {
    return new PulsarOutputReader<>(
        client,
        topic,
        position == null ? MessageId.earliest : position.toMessageId(),
        false,
        createParser());
  }

  @Override
  public final OutputReader<M> openCompactedReader() throws IOException {
    return new PulsarOutputReader<>(client, topic, MessageId.earliest, true, createParser());
  }

  @Override
  public final void releaseMessages(MessagePosition position) {
    if (!position.equals(releasedPosition)) {
      releasedPosition = position;
      PulsarCalls.ignoreResult(
          retentionConsumer.acknowledgeCumulativeAsync(position.toMessageId()));
    }
  }

  @Override
  public final MessagePosition fetchRetentionCursor() {
    return MessagePosition.of(SubscriptionCursor.fetchFromBroker(retentionConsumer).markDeleteId());
  }

  @Override
  public final void close() {
    PulsarCalls.ignoreResult(producer.close());
    PulsarCalls.ignoreResult(retentionConsumer.closeAsync());
  }

  private void requireConnected() throws IOException {
    if (producer.hasDisconnected()) {
      throw new IOException("The connection to " + topic + " was lost.");
    }
  }
}
