package io.wakeline.rows.pulsar;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.wakeline.event.EventProperties;
import io.wakeline.position.PositionRange;
import io.wakeline.position.Sweep;
import io.wakeline.row.RowConverter;
import io.wakeline.rows.spi.DataEvent;
import io.wakeline.rows.spi.DataEventSource;
import io.wakeline.rows.spi.EventHeader;
import io.wakeline.rows.spi.RowMetric;
import io.wakeline.runtime.follower.DataTopicConsumer;
import io.wakeline.runtime.metrics.MetricRecorder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.apache.avro.AvroRuntimeException;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.schema.KeyValueSchema;
import org.apache.pulsar.common.schema.SchemaInfo;
import org.apache.pulsar.common.schema.SchemaType;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Converts the messages of a data topic, in any output format, to events. A message that cannot be
 * converted is skipped. If it was the engine's, the next version reveals a gap, which is repaired.
 */
final class PulsarDataEventSource implements DataEventSource {
  private static final Logger LOG = LoggerFactory.getLogger(PulsarDataEventSource.class);
  private static final byte[] JSON_DELETE = {'{', '}'};

  private final DataTopicConsumer consumer;
  private final MetricRecorder metrics;
  private final Map<ByteBuffer, EventFormat> formatsByVersion = new HashMap<>();
  private @Nullable MessageId unacknowledgedId;
  private boolean hasLoggedSkip;

  private record EventFormat(RowConverter converter, boolean isSingleRecord) {}

  PulsarDataEventSource(DataTopicConsumer consumer, MetricRecorder metrics) {
    this.consumer = consumer;
    this.metrics = metrics;
  }

  @Override
  public @Nullable DataEvent pollEvent() throws IOException {
    for (Message<?> message = consumer.poll(); message != null; message = consumer.poll()) {
      unacknowledgedId = message.getMessageId();
      try {
        return convertMessage(message);
      } catch (IOException | IllegalArgumentException | AvroRuntimeException e) {
        metrics.recordValue(RowMetric.MESSAGES_SKIPPED, 1);
        if (!hasLoggedSkip) {
          hasLoggedSkip = true;
          LOG.warn(
              "Skipped the message {} of {}, which is not an event: {}",
              message.getMessageId(),
              message.getTopicName(),
              e.getMessage());
        }
      }
    }
    return null;
  }

  @Override
  public void acknowledgeEvents() {
    if (unacknowledgedId != null) {
      consumer.acknowledge(unacknowledgedId);
      unacknowledgedId = null;
    }
  }

  @Override
  public boolean hasBacklog() {
    return consumer.hasBacklog();
  }

  @Override
  public boolean isOwner() {
    return consumer.isOwner();
  }

  @Override
  public void unsubscribe() throws IOException {
    consumer.unsubscribe();
  }

  @Override
  public void close() {
    consumer.close();
  }

  private DataEvent convertMessage(Message<?> message) throws IOException {
    EventHeader header = OutputMessageMapper.readHeader(message);
    if (header.version() <= 0) {
      throw new IOException("it has no positive version");
    }
    if (EventProperties.SWEEP.equals(message.getProperty(EventProperties.OP))) {
      PositionRange range =
          new PositionRange(
              getRequiredProperty(message, EventProperties.FROM),
              getRequiredProperty(message, EventProperties.TO));
      return new DataEvent.RangeDelete(
          header,
          new Sweep(range, Long.parseLong(getRequiredProperty(message, EventProperties.BELOW))));
    }
    String position = getRequiredProperty(message, EventProperties.POSITION);
    byte[] value = message.getData();
    if (value == null || value.length == 0) {
      return new DataEvent.Delete(header, position);
    }
    if (!message.hasKey() || message.getSchemaVersion() == null) {
      throw new IOException("it has no key or no schema");
    }
    byte[] key = message.getKeyBytes();
    EventFormat format = resolveFormat(message, key);
    if (format.isSingleRecord && Arrays.equals(value, JSON_DELETE)) {
      return new DataEvent.Delete(header, position);
    }
    RowConverter converter = format.converter;
    return new DataEvent.Upsert(
        header,
        position,
        converter.getRowSchema(),
        converter.convertKey(key),
        converter.convertValue(value));
  }

  /** Pulsar's exception for a registry that is unavailable propagates, so the event is retried. */
  private EventFormat resolveFormat(Message<?> message, byte[] key) throws IOException {
    ByteBuffer schemaVersion = ByteBuffer.wrap(message.getSchemaVersion());
    EventFormat format = formatsByVersion.get(schemaVersion);
    if (format == null) {
      Schema<?> schema = message.getReaderSchema().orElseThrow();
      if (schema instanceof KeyValueSchema<?, ?> pair) {
        SchemaInfo keyInfo = pair.getKeySchema().getSchemaInfo();
        format =
            new EventFormat(
                RowConverter.forKeyValue(
                    keyInfo.getType(),
                    getDefinition(keyInfo),
                    getDefinition(pair.getValueSchema().getSchemaInfo())),
                false);
      } else {
        format =
            new EventFormat(RowConverter.forJson(getDefinition(schema.getSchemaInfo()), key), true);
      }
      formatsByVersion.put(schemaVersion, format);
    }
    return format;
  }

  private static String getDefinition(SchemaInfo info) throws IOException {
    if (info.getType() != SchemaType.AVRO && info.getType() != SchemaType.JSON) {
      throw new IOException(
          "its schema has the type " + info.getType() + "; expected AVRO or JSON");
    }
    return new String(info.getSchema(), UTF_8);
  }

  private static String getRequiredProperty(Message<?> message, String name) throws IOException {
    String value = message.getProperty(name);
    if (value == null) {
      throw new IOException("it has no property " + name);
    }
    return value;
  }
}
