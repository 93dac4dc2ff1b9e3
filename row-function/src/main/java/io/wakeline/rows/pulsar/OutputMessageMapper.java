package io.wakeline.rows.pulsar;

import io.wakeline.event.EventDecoder;
import io.wakeline.event.EventProperties;
import io.wakeline.row.RowProperties;
import io.wakeline.row.RowSchema;
import io.wakeline.rows.spi.ChangeType;
import io.wakeline.rows.spi.DiffMessage;
import io.wakeline.rows.spi.EventHeader;
import io.wakeline.rows.spi.RowMessage;
import io.wakeline.rows.spi.TableRow;
import io.wakeline.runtime.pulsar.PreEncodedSchema;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.TypedMessageBuilder;
import org.apache.pulsar.common.schema.KeyValue;
import org.apache.pulsar.common.schema.KeyValueEncodingType;
import org.apache.pulsar.common.schema.SchemaType;
import org.jspecify.annotations.Nullable;

/** Converts between Pulsar's messages and those of row topics and diff topics. Not thread-safe. */
final class OutputMessageMapper {
  private static final String PREVIOUS_HASH_PROPERTY = "previousHash";

  private final Map<ByteBuffer, RowSchema> schemasByVersion = new HashMap<>();

  static Schema<KeyValue<byte[], byte[]>> createPulsarSchema(String name, RowSchema schema) {
    return Schema.KeyValue(
        new PreEncodedSchema(name, SchemaType.AVRO, schema.getKeyDefinition()),
        new PreEncodedSchema(name, SchemaType.AVRO, schema.getValueDefinition()),
        KeyValueEncodingType.SEPARATED);
  }

  static void populateRowMessage(
      TypedMessageBuilder<KeyValue<byte[], byte[]>> builder, RowMessage message) {
    builder
        .value(new KeyValue<>(message.key(), message.row() == null ? null : message.row().value()))
        .property(RowProperties.CHANGE, Objects.requireNonNull(message.change()).getWireName());
    if (message.previousHash() != 0) {
      builder.property(PREVIOUS_HASH_PROPERTY, Long.toString(message.previousHash()));
    }
    populateHeader(builder, message.position(), message.header());
  }

  static void populateDiffMessage(TypedMessageBuilder<byte[]> builder, DiffMessage message) {
    builder
        .key(message.key())
        .value(message.envelope())
        .property(RowProperties.SEQUENCE, Long.toString(message.sequence()));
    populateHeader(builder, message.position(), message.header());
  }

  /** Returns null for a message that has no binary key, and so concerns no row. */
  @Nullable RowMessage readRowMessage(Message<?> message) {
    if (!message.hasKey() || !message.hasBase64EncodedKey()) {
      return null;
    }
    byte[] key = message.getKeyBytes();
    ChangeType change = ChangeType.fromWireName(message.getProperty(RowProperties.CHANGE));
    String position = message.getProperty(EventProperties.POSITION);
    EventHeader header = readHeader(message);
    if (change == null || position == null || header.version() == 0) {
      return new RowMessage(null, "", key, null, header, 0);
    }
    TableRow row =
        change == ChangeType.DELETE
            ? null
            : new TableRow(
                position, header.version(), resolveSchema(message), key, message.getData());
    return new RowMessage(
        change, position, key, row, header, parseLongProperty(message, PREVIOUS_HASH_PROPERTY, 0));
  }

  /** Returns null for another program's message. */
  static @Nullable DiffMessage readDiffMessage(Message<?> message) {
    long sequence = parseLongProperty(message, RowProperties.SEQUENCE, 0);
    String position = message.getProperty(EventProperties.POSITION);
    return sequence == 0 || position == null
        ? null
        : new DiffMessage(
            sequence, position, message.getKey(), message.getData(), readHeader(message));
  }

  /** Reads the header of a message of any of the three topics. Its version is 0 if it has none. */
  static EventHeader readHeader(Message<?> message) {
    long version = parseLongProperty(message, EventProperties.VERSION, 0);
    long writeTimeMillis = parseLongProperty(message, EventProperties.WRITETIME, 0) / 1000;
    long eventTimeMillis = writeTimeMillis > 0 ? writeTimeMillis : message.getEventTime();
    return new EventHeader(
        version,
        parseLongProperty(message, EventProperties.PREVIOUS, version - 1),
        EventDecoder.isSnapshot(message),
        eventTimeMillis > 0 ? eventTimeMillis : message.getPublishTime());
  }

  static long parseLongProperty(Message<?> message, String name, long defaultValue) {
    String text = message.getProperty(name);
    try {
      return text == null ? defaultValue : Long.parseLong(text);
    } catch (NumberFormatException e) {
      return defaultValue;
    }
  }

  private static void populateHeader(
      TypedMessageBuilder<?> builder, String position, EventHeader header) {
    builder
        .eventTime(header.eventTimeMillis())
        .property(EventProperties.VERSION, Long.toString(header.version()))
        .property(EventProperties.POSITION, position);
    if (header.fromSnapshot()) {
      builder.property(EventProperties.SNAPSHOT, "true");
    }
  }

  private RowSchema resolveSchema(Message<?> message) {
    return schemasByVersion.computeIfAbsent(
        ByteBuffer.wrap(message.getSchemaVersion()),
        version -> RowSchema.from(message.getReaderSchema().orElseThrow().getSchemaInfo()));
  }
}
