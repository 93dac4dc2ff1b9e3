package io.wakeline.rows.spi;

import io.wakeline.runtime.pulsar.MessagePosition;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Reads an output topic up to its end. */
public interface OutputReader<M> extends AutoCloseable {
  /** A message and its position in the topic. */
  record StoredMessage<M>(MessagePosition messagePosition, M message) {}

  /**
   * Blocks for the next message. Returns null at the end of the topic; a later call returns newer
   * messages.
   */
  @Nullable StoredMessage<M> readNext() throws IOException;

  @Override
  void close();
}
