package io.wakeline.runtime.pulsar;

import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.Reader;
import org.apache.pulsar.client.api.SubscriptionMode;

/** Reads the last message of a topic that stores state. */
public final class LastMessageReader {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  private LastMessageReader() {}

  /** Returns the last message of {@code topic}, which is non-partitioned or one partition. */
  public static Optional<Message<byte[]>> read(PulsarClient client, String topic)
      throws IOException {
    // A single reader that starts at MessageId.latest, inclusive, would seek. Closing a reader soon
    // after a seek can make the client drop the connection that all its other topics share.
    MessageId lastMessageId;
    // Before Pulsar 3.2, only a consumer returns the id of the last message.
    try (Consumer<byte[]> tailConsumer =
        client
            .newConsumer()
            .topic(topic)
            .subscriptionName("wakeline-last-" + UUID.randomUUID())
            .subscriptionMode(SubscriptionMode.NonDurable)
            .receiverQueueSize(2)
            .subscribe()) {
      lastMessageId = tailConsumer.getLastMessageIds().get(0);
    }
    try (Reader<byte[]> reader =
        client
            .newReader()
            .topic(topic)
            .receiverQueueSize(2)
            .startMessageId(lastMessageId)
            .startMessageIdInclusive()
            .create()) {
      if (!reader.hasMessageAvailable()) {
        return Optional.empty();
      }
      Message<byte[]> message = reader.readNext((int) TIMEOUT.toSeconds(), TimeUnit.SECONDS);
      if (message == null) {
        throw new IOException(
            "Reading the last message of %s timed out after %d s"
                .formatted(topic, TIMEOUT.toSeconds()));
      }
      return Optional.of(message);
    }
  }
}
