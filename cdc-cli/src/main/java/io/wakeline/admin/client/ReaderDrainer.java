package io.wakeline.admin.client;

import io.wakeline.runtime.pulsar.MessagePosition;
import java.io.IOException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.Reader;

/** Reads a topic partition up to its current end, so that a read ends at any publish rate. */
public final class ReaderDrainer {
  private ReaderDrainer() {}

  /**
   * Passes messages to {@code visitor} while {@code shouldContinue} is true. The end comes from the
   * reader, because the admin API does not count messages that only a compacted ledger retains.
   */
  public static void drainReader(
      Reader<?> reader, BooleanSupplier shouldContinue, Consumer<Message<?>> visitor)
      throws IOException {
    MessagePosition endPosition = MessagePosition.of(reader.getLastMessageIds().get(0));
    while (shouldContinue.getAsBoolean() && reader.hasMessageAvailable()) {
      Message<?> message = TopicAdmin.readNextMessage(reader);
      if (MessagePosition.of(message.getMessageId()).compareTo(endPosition) > 0) {
        return;
      }
      visitor.accept(message);
    }
  }
}
