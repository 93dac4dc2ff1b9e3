package io.wakeline.admin.verify;

import io.wakeline.admin.client.PulsarGateway;
import io.wakeline.admin.client.ReaderDrainer;
import io.wakeline.admin.client.TopicAdmin;
import io.wakeline.event.EventProperties;
import io.wakeline.position.RowPositionEncoder;
import io.wakeline.row.RowSchema;
import io.wakeline.runtime.pulsar.MessagePosition;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Reader;
import org.apache.pulsar.client.api.Schema;

/** Reads a row topic as a new consumer does: the compacted rows, and then the later messages. */
final class RowTopicScanner {
  private static final int RECEIVER_QUEUE_SIZE = 200;

  private final PulsarGateway pulsar;
  private final TopicAdmin topicAdmin;
  private final String rowTopic;

  /** A schema does not change for a version, unless the topic is created again. */
  private final Map<ByteBuffer, RowSchema> schemasByVersion = new HashMap<>();

  RowTopicScanner(PulsarGateway pulsar, TopicAdmin topicAdmin, String rowTopic) {
    this.pulsar = pulsar;
    this.topicAdmin = topicAdmin;
    this.rowTopic = rowTopic;
  }

  /**
   * Passes the messages after {@code startPositions}, up to the current end, to {@code
   * messageConsumer}. A topic partition that is not in the map is read from its start.
   *
   * @return the position of the last message read from each topic partition
   */
  Map<String, MessagePosition> readMessages(
      Map<String, MessagePosition> startPositions, Consumer<RowFingerprint> messageConsumer) {
    Map<String, MessagePosition> endPositions = new HashMap<>(startPositions);
    for (String partition : topicAdmin.listPartitions(rowTopic)) {
      MessagePosition startPosition = startPositions.get(partition);
      pulsar.callWithClient(
          client -> {
            try (Reader<?> reader =
                client
                    .newReader(Schema.AUTO_CONSUME())
                    .topic(partition)
                    .readCompacted(true)
                    .receiverQueueSize(RECEIVER_QUEUE_SIZE)
                    .startMessageId(
                        startPosition == null ? MessageId.earliest : startPosition.toMessageId())
                    .create()) {
              ReaderDrainer.drainReader(
                  reader,
                  () -> true,
                  message -> {
                    messageConsumer.accept(toFingerprint(message));
                    endPositions.put(partition, MessagePosition.of(message.getMessageId()));
                  });
            }
            return true;
          });
    }
    return endPositions;
  }

  private RowFingerprint toFingerprint(Message<?> message) {
    byte[] key = message.hasKey() ? message.getKeyBytes() : new byte[0];
    try {
      String rowPosition =
          Objects.requireNonNullElse(message.getProperty(EventProperties.POSITION), "");
      if (!rowPosition.isEmpty()) {
        RowPositionEncoder.decodeToken(rowPosition);
      }
      RowSchema schema =
          schemasByVersion.computeIfAbsent(
              ByteBuffer.wrap(Objects.requireNonNull(message.getSchemaVersion())),
              unused -> RowSchema.from(message.getReaderSchema().orElseThrow().getSchemaInfo()));
      return RowFingerprint.of(schema, key, message.getData(), rowPosition);
    } catch (RuntimeException e) {
      // Another producer can write anything, and that is a difference.
      return RowFingerprint.ofUndecodable(key, message.getData());
    }
  }
}
