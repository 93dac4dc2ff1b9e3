package io.wakeline.runtime.deadletter;

import io.wakeline.runtime.deadletter.DeadLetterTracker.DeadLetterState;
import io.wakeline.runtime.pulsar.MessagePosition;
import io.wakeline.runtime.pulsar.RetentionSubscription;
import io.wakeline.runtime.pulsar.SubscriptionCursor;
import java.io.IOException;
import java.time.Duration;
import java.util.Base64;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.Reader;

/** Reads which of a table's dead letters are open. Every method but {@link #close} blocks. */
public final class DeadLetterBacklog implements AutoCloseable {
  private static final Duration READ_TIMEOUT = Duration.ofSeconds(30);

  private final PulsarClient client;
  private final Consumer<byte[]> retentionConsumer;

  public DeadLetterBacklog(PulsarClient client, String dataTopic) throws IOException {
    this.client = client;
    retentionConsumer =
        RetentionSubscription.createPausedConsumer(
            client, DeadLetter.findPartition(client, dataTopic));
  }

  /** Returns the form of {@code messageId} that checkpoints store. */
  public static String encodeMessageId(MessageId messageId) {
    return Base64.getEncoder().encodeToString(messageId.toByteArray());
  }

  /**
   * Returns the state of a dead letter. One that has left the backlog was discarded, unless the
   * topic holds a receipt of {@code cdc dead-letters --retry} that covers it.
   */
  public DeadLetterState readState(String encodedMessageId) throws IOException {
    MessageId messageId = MessageId.fromByteArray(Base64.getDecoder().decode(encodedMessageId));
    MessagePosition position = MessagePosition.of(messageId);
    if (!SubscriptionCursor.fetchFromBroker(retentionConsumer).hasPassed(position)) {
      return DeadLetterState.OPEN;
    }
    return findMessageAfter(messageId, message -> isReceiptFor(message, position)).isPresent()
        ? DeadLetterState.RETRIED
        : DeadLetterState.DISCARDED;
  }

  /** Returns the encoded id of the oldest open dead letter, if there is one. */
  public Optional<String> findOldestOpen() throws IOException {
    SubscriptionCursor cursor = SubscriptionCursor.fetchFromBroker(retentionConsumer);
    return cursor.hasBacklog()
        ? findMessageAfter(cursor.markDeleteId(), message -> !DeadLetter.isReceipt(message))
            .map(DeadLetterBacklog::encodeMessageId)
        : Optional.empty();
  }

  @Override
  public void close() {
    var unused = retentionConsumer.closeAsync();
  }

  private static boolean isReceiptFor(Message<?> message, MessagePosition deadLetterPosition) {
    return DeadLetter.isReceipt(message)
        && MessagePosition.parse(message.getProperty(DeadLetter.RETRIED_AFTER_PROPERTY))
                .compareTo(deadLetterPosition)
            < 0
        && MessagePosition.parse(message.getProperty(DeadLetter.RETRIED_UP_TO_PROPERTY))
                .compareTo(deadLetterPosition)
            >= 0;
  }

  private Optional<MessageId> findMessageAfter(
      MessageId startMessageId, Predicate<Message<?>> filter) throws IOException {
    try (Reader<byte[]> reader =
        client
            .newReader()
            .topic(retentionConsumer.getTopic())
            .startMessageId(startMessageId)
            .receiverQueueSize(16)
            .create()) {
      while (reader.hasMessageAvailable()) {
        Message<byte[]> message = reader.readNext((int) READ_TIMEOUT.toSeconds(), TimeUnit.SECONDS);
        if (message == null) {
          break;
        }
        if (filter.test(message)) {
          return Optional.of(message.getMessageId());
        }
      }
      return Optional.empty();
    }
  }
}
