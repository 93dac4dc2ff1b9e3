package io.wakeline.engine.pulsar;

import io.wakeline.engine.spi.DeadLetterPublisher;
import io.wakeline.runtime.deadletter.DeadLetter;
import io.wakeline.runtime.deadletter.DeadLetterBacklog;
import io.wakeline.runtime.deadletter.DeadLetterTracker;
import io.wakeline.runtime.pulsar.InFlightSends;
import io.wakeline.runtime.pulsar.PulsarCalls;
import java.util.List;
import java.util.Map;
import org.apache.pulsar.client.api.Producer;
import org.jspecify.annotations.Nullable;

/** Publishes the dead letters of one topic partition, and runs their {@link DeadLetterGuard}. */
final class PulsarDeadLetterPublisher implements DeadLetterPublisher, AutoCloseable {
  /** The checkpoint property with the tracked message ids, oldest first, separated by commas. */
  private static final String MESSAGE_IDS_PROPERTY = "openDeadLetters";

  private static final int MESSAGE_OVERHEAD_BYTES = 400;

  private final PulsarTopicPartition topicPartition;
  private final InFlightSends inFlightSends;
  private final DeadLetterTracker tracker;
  private @Nullable Producer<byte[]> producer;
  private @Nullable DeadLetterGuard guard;

  /** Creates a publisher. {@code restoredProperties} are those of the last checkpoint. */
  PulsarDeadLetterPublisher(
      PulsarTopicPartition topicPartition,
      InFlightSends inFlightSends,
      Map<String, String> restoredProperties) {
    this.topicPartition = topicPartition;
    this.inFlightSends = inFlightSends;
    String messageIds = restoredProperties.getOrDefault(MESSAGE_IDS_PROPERTY, "");
    tracker =
        new DeadLetterTracker(messageIds.isEmpty() ? List.of() : List.of(messageIds.split(",")));
  }

  /** Starts the guard, unless it is running. */
  void startGuard(Runnable requestSnapshots) {
    if (guard == null) {
      guard = new DeadLetterGuard(topicPartition, tracker, requestSnapshots);
    }
  }

  /** Checks the open dead letters, and returns whether a loss may be unsignalled afterwards. */
  boolean hasUnsignalledLoss() {
    return guard != null && !tracker.getMessageIds().isEmpty() && !guard.tryCheckBacklog();
  }

  /**
   * Returns the state to store with a checkpoint. Call it once that checkpoint's sends are stored.
   * Thread-safe.
   */
  Map<String, String> getProperties() {
    return Map.of(MESSAGE_IDS_PROPERTY, String.join(",", tracker.getMessageIds()));
  }

  @Override
  public void publishDeadLetter(DeadLetter deadLetter, byte[] payload) {
    if (producer == null) {
      producer =
          PulsarCalls.callUnchecked(
              () ->
                  DeadLetter.openProducer(
                      topicPartition.context().client(), topicPartition.route().dataTopic()));
    }
    inFlightSends.add(
        producer
            .newMessage()
            .properties(deadLetter.toProperties())
            .value(payload)
            .sendAsync()
            .thenAccept(id -> tracker.recordDeadLetter(DeadLetterBacklog.encodeMessageId(id))),
        payload.length + MESSAGE_OVERHEAD_BYTES);
  }

  @Override
  public void close() {
    if (guard != null) {
      guard.close();
    }
    if (producer != null) {
      PulsarCalls.ignoreResult(producer.closeAsync());
    }
  }
}
