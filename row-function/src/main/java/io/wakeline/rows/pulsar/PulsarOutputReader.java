package io.wakeline.rows.pulsar;

import io.wakeline.rows.spi.OutputReader;
import io.wakeline.rows.spi.OutputReader.StoredMessage;
import io.wakeline.runtime.pulsar.MessagePosition;
import io.wakeline.runtime.pulsar.PulsarCalls;
import io.wakeline.runtime.pulsar.PulsarInternals;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.Reader;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.schema.GenericRecord;
import org.jspecify.annotations.Nullable;

/** Reads a topic partition with a reader that ends at its last message. */
final class PulsarOutputReader<M> implements OutputReader<M> {
  private static final Duration READ_TIMEOUT = Duration.ofSeconds(30);

  /** The queue is sized in messages, of which each may have megabytes. */
  private static final int RECEIVER_QUEUE_SIZE = 16;

  private final Reader<GenericRecord> reader;
  private final MessageParser<M> parser;

  /** Returns null for a message that is to be skipped. */
  interface MessageParser<M> {
    @Nullable M parseMessage(Message<?> message);
  }

  PulsarOutputReader(
      PulsarClient client,
      String topic,
      MessageId startId,
      boolean readCompacted,
      MessageParser<M> parser)
      throws IOException {
    // A re-created topic numbers its schemas from 0 again.
    PulsarInternals.invalidateSchemaCache(client, topic);
    this.parser = parser;
    this.reader =
        client
            .newReader(Schema.AUTO_CONSUME())
            .topic(topic)
            .startMessageId(startId)
            .readCompacted(readCompacted)
            .receiverQueueSize(RECEIVER_QUEUE_SIZE)
            .create();
  }

  @Override
  public @Nullable StoredMessage<M> readNext() throws IOException {
    while (reader.hasMessageAvailable()) {
      Message<?> message = reader.readNext((int) READ_TIMEOUT.toSeconds(), TimeUnit.SECONDS);
      if (message == null) {
        throw new IOException(
            "Reading %s timed out after %d s"
                .formatted(reader.getTopic(), READ_TIMEOUT.toSeconds()));
      }
      M parsed = parser.parseMessage(message);
      if (parsed != null) {
        return new StoredMessage<>(MessagePosition.of(message.getMessageId()), parsed);
      }
    }
    return null;
  }

  @Override
  public void close() {
    PulsarCalls.ignoreResult(reader.closeAsync());
  }
}
