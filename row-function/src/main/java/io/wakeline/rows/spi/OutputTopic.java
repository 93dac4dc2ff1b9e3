package io.wakeline.rows.spi;

import io.wakeline.runtime.pulsar.MessagePosition;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One partition of a row topic or a diff topic, to which only this owner can send. */
public interface OutputTopic<M> extends AutoCloseable {
  /** Sends {@code message} asynchronously. */
  void sendMessage(M message);

  /** Sends any partial batch. The future completes when all messages so far are stored. */
  CompletableFuture<Void> flush();

  /**
   * Waits until all messages are stored, and returns the position of the last; null if none was
   * sent.
   *
   * @throws IOException if the connection was lost at any time, since the topic may be a new one
   */
  @Nullable MessagePosition awaitStored() throws IOException;

  /** Reads every retained message after {@code position}, or from the start if it is null. */
  OutputReader<M> openReader(@Nullable MessagePosition position) throws IOException;

  /** Reads the compacted topic and all later messages. */
  OutputReader<M> openCompactedReader() throws IOException;

  /** Stops retaining the messages up to {@code position}. */
  void releaseMessages(MessagePosition position);

  /**
   * Fetches the position up to which messages are no longer retained. It is past the released
   * position if Pulsar has discarded the backlog.
   */
  MessagePosition fetchRetentionCursor();

  @Override
  void close();
}
