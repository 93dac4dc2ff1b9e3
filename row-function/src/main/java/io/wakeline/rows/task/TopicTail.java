package io.wakeline.rows.task;

import io.wakeline.rows.spi.OutputReader;
import io.wakeline.rows.spi.OutputReader.StoredMessage;
import io.wakeline.rows.spi.OutputTopic;
import io.wakeline.runtime.checkpoint.RowCheckpoint.TopicOffset;
import io.wakeline.runtime.pulsar.MessagePosition;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * The result of reading the messages that an output topic has after a checkpoint.
 *
 * @param isIntact whether the topic still has the checkpoint's last message, and so all later ones
 * @param offset the end of the topic
 */
record TopicTail(boolean isIntact, TopicOffset offset) {
  /** Receives the messages in order. */
  interface MessageHandler<M> {
    void handleMessage(M message) throws IOException;
  }

  static <M> TopicTail readMessages(
      OutputTopic<M> topic, TopicOffset offset, MessageHandler<M> handler) throws IOException {
    MessagePosition committedPosition = parsePosition(offset.lastPosition());
    boolean isIntact = committedPosition == null;
    MessagePosition lastPosition = null;
    try (OutputReader<M> reader = topic.openReader(parsePosition(offset.releasedPosition()))) {
      for (StoredMessage<M> stored = reader.readNext();
          stored != null;
          stored = reader.readNext()) {
        int order =
            committedPosition == null ? 1 : stored.messagePosition().compareTo(committedPosition);
        isIntact |= order == 0;
        if (order > 0) {
          lastPosition = stored.messagePosition();
          handler.handleMessage(stored.message());
        }
      }
    }
    return new TopicTail(isIntact, ChangePublisher.advanceOffset(offset, lastPosition));
  }

  private static @Nullable MessagePosition parsePosition(@Nullable String text) {
    return text == null ? null : MessagePosition.parse(text);
  }
}
