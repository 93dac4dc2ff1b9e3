package io.wakeline.engine.pulsar;

import io.wakeline.engine.expiry.ExpiryGuard;
import io.wakeline.runtime.pulsar.MessagePosition;
import io.wakeline.runtime.pulsar.PulsarCalls;
import io.wakeline.runtime.pulsar.RetentionSubscription;
import io.wakeline.runtime.pulsar.StateTopicProducerFactory;
import io.wakeline.runtime.pulsar.SubscriptionCursor;
import io.wakeline.runtime.task.RetryBackoff;
import java.time.Clock;
import java.time.Duration;
import java.util.concurrent.CompletionException;
import org.apache.pulsar.client.api.CompressionType;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.TypedMessageBuilder;

/**
 * Sends delayed messages to an expiry topic, within the broker's limits. It uses one topic
 * partition, so that markers and frames are totally ordered.
 *
 * <p>Sends time out, because the client otherwise waits indefinitely on a blocking backlog quota.
 * The timeout ends the session, and the next session's producer handles the quota.
 */
final class ExpiryProducer implements ExpiryGuard.MarkerTopic, AutoCloseable {
  /**
   * A marker is retained for at most twice this delay, so a message TTL or time quota of one week
   * is never reached.
   */
  private static final Duration MAX_DELAY = Duration.ofDays(3);

  private static final Duration MIN_DELAY = Duration.ofSeconds(1);
  private static final String DELIVER_AT_PROPERTY = "deliverAt";
  private static final String TYPE_PROPERTY = "type";
  private static final String MARKER_TYPE = "marker";
  private static final String PROBE_TYPE = "probe";

  private final Clock wallClock;
  private final Consumer<byte[]> retentionConsumer;
  private final Producer<byte[]> producer;
  private long maxDelayMillis = MAX_DELAY.toMillis();
  private boolean hasDiscardedBacklog;

  ExpiryProducer(PulsarContext context, String topic) {
    wallClock = context.wallClock();
    String partitionTopic = PulsarTopicPartition.lookUpPartitionTopics(context, topic).get(0);
    // The subscription is created before the producer, or Pulsar would retain no messages.
    retentionConsumer =
        PulsarCalls.callUnchecked(
            () -> RetentionSubscription.createPausedConsumer(context.client(), partitionTopic));
    try {
      producer =
          StateTopicProducerFactory.createProducer(
              context
                  .client()
                  .newProducer()
                  .topic(partitionTopic)
                  .enableBatching(false)
                  .compressionType(CompressionType.LZ4),
              retentionConsumer,
              () -> hasDiscardedBacklog = true);
    } catch (RuntimeException e) {
      PulsarCalls.ignoreResult(retentionConsumer.closeAsync());
      throw e;
    }
  }

  static boolean isMarker(Message<?> message) {
    return MARKER_TYPE.equals(message.getProperty(TYPE_PROPERTY));
  }

  static boolean isProbe(Message<?> message) {
    return PROBE_TYPE.equals(message.getProperty(TYPE_PROPERTY));
  }

  /** Returns whether a backlog quota forced the constructor to discard the pending expiries. */
  boolean hasDiscardedBacklog() {
    return hasDiscardedBacklog;
  }

  /**
   * Finds a delay that the broker accepts. It must be called before any other send, because the
   * client reports a rejected delay only for the oldest message in flight.
   */
  void probeMaxDelay() {
    while (true) {
      try {
        MessageId probeId = sendControlMessage(PROBE_TYPE, Long.MAX_VALUE);
        PulsarCalls.callUnchecked(
            () -> {
              retentionConsumer.acknowledge(probeId);
              return probeId;
            });
        return;
      } catch (CompletionException e) {
        maxDelayMillis /= 2;
        if (!(RetryBackoff.unwrapCause(e) instanceof PulsarClientException.NotAllowedException)
            || maxDelayMillis < MIN_DELAY.toMillis()) {
          throw e;
        }
      }
    }
  }

  /**
   * Returns a message that is delivered at {@code deliverAtEpochMillis}, or after the maximum delay
   * if that is earlier.
   */
  TypedMessageBuilder<byte[]> createMessage(long deliverAtEpochMillis) {
    long limitedEpochMillis = Math.min(deliverAtEpochMillis, wallClock.millis() + maxDelayMillis);
    return producer
        .newMessage()
        .deliverAt(limitedEpochMillis)
        .property(DELIVER_AT_PROPERTY, Long.toString(limitedEpochMillis));
  }

  /** Returns the time for which {@code message} was scheduled, or 0 if it does not say. */
  static long getDeliverAtEpochMillis(Message<?> message) {
    String value = message.getProperty(DELIVER_AT_PROPERTY);
    return value != null && value.matches("\\d{1,15}") ? Long.parseLong(value) : 0;
  }

  @Override
  public MessagePosition sendMarker(long deliverAtEpochMillis) {
    return MessagePosition.of(sendControlMessage(MARKER_TYPE, deliverAtEpochMillis));
  }

  @Override
  public boolean hasLeftBacklog(MessagePosition messagePosition) {
    return SubscriptionCursor.fetchFromBroker(retentionConsumer).hasPassed(messagePosition);
  }

  boolean isConnected() {
    return producer.isConnected();
  }

  @Override
  public void close() {
    PulsarCalls.ignoreResult(producer.closeAsync());
    PulsarCalls.ignoreResult(retentionConsumer.closeAsync());
  }

  private MessageId sendControlMessage(String type, long deliverAtEpochMillis) {
    return PulsarCalls.awaitResult(
        createMessage(deliverAtEpochMillis)
            .property(TYPE_PROPERTY, type)
            .value(new byte[0])
            .sendAsync());
  }
}
