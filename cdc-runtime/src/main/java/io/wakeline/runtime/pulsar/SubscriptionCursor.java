package io.wakeline.runtime.pulsar;

import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.MessageId;

/**
 * The cursor of a subscription on the broker. The client's public API does not expose it.
 *
 * @param lastMessageId the id of the topic's last message; its entry id is negative if the topic is
 *     empty
 * @param markDeleteId the id up to which every message is acknowledged, or was discarded by the
 *     broker
 */
public record SubscriptionCursor(MessageId lastMessageId, MessageId markDeleteId) {
  /**
   * Fetches the cursor with a blocking request. {@code consumer} must be on a single topic
   * partition.
   */
  public static SubscriptionCursor fetchFromBroker(Consumer<?> consumer) {
    return PulsarInternals.fetchCursor(consumer);
  }

  public boolean hasBacklog() {
    MessagePosition lastPosition = MessagePosition.of(lastMessageId);
    return lastPosition.entryId() >= 0 && !hasPassed(lastPosition);
  }

  /**
   * Returns whether the message at {@code messagePosition} is no longer in the subscription's
   * backlog.
   */
  public boolean hasPassed(MessagePosition messagePosition) {
    return MessagePosition.of(markDeleteId).compareTo(messagePosition) >= 0;
  }
}
