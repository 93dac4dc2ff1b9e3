package io.wakeline.event;

import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.common.schema.KeyValue;
import org.apache.pulsar.common.schema.SchemaInfo;
import org.apache.pulsar.common.schema.SchemaType;
import org.jspecify.annotations.Nullable;

/**
 * Decodes the messages of data topics, in any output format, into {@link Event}s. Read the topics
 * with {@code Schema.AUTO_CONSUME()}. Thread-safe.
 *
 * <p>The decoder takes only bytes and schema definitions from Pulsar, so it works with whichever
 * copy of Avro the client uses.
 */
public final class EventDecoder {
  private static final byte[] JSON_DELETE = {'{', '}'};

  /**
   * The readers for one schema. {@code singleRecord} is true in the {@code json} format, where one
   * schema describes the value and a subset of its fields describes the key.
   */
  private record KeyValueReaders(RecordReader key, RecordReader value, boolean singleRecord) {}

  private final SchemaCache<KeyValueReaders> readerCache =
      new SchemaCache<>(EventDecoder::createReaders);

  /** Decodes {@code message}, or throws {@link UndecodableEventException} if it is not an event. */
  public Event decode(Message<?> message) {
    try {
      long version = getLongProperty(message, EventProperties.VERSION).orElse(0);
      String op = message.getProperty(EventProperties.OP);
      if (op == null) {
        return decodeRowEvent(message, version);
      }
      if (!op.equals(EventProperties.SWEEP)) {
        throw new IllegalArgumentException("this version of the API does not support op=" + op);
      }
      return new Event.Sweep(
          version,
          getRequiredProperty(message, EventProperties.FROM),
          getRequiredProperty(message, EventProperties.TO),
          Long.parseLong(getRequiredProperty(message, EventProperties.BELOW)));
    } catch (IOException | RuntimeException e) {
      throw new UndecodableEventException(message, "data", e);
    }
  }

  /**
   * Returns whether {@code message} is a row that a snapshot has read, rather than a change. Apply
   * it like any other event: after a gap, a snapshot is what delivers the missed changes.
   */
  public static boolean isSnapshot(Message<?> message) {
    return Boolean.parseBoolean(message.getProperty(EventProperties.SNAPSHOT));
  }

  /**
   * Returns the key columns of {@code message}, or an empty map if it has no key. The key of a
   * sweep within one partition has null clustering columns.
   */
  public Map<String, @Nullable Object> decodeKey(Message<?> message) {
    try {
      return message.hasKey() ? readKey(readerCache.getOrParse(message), message) : Map.of();
    } catch (IOException | RuntimeException e) {
      throw new UndecodableEventException(message, "data", e);
    }
  }

  private static Map<String, @Nullable Object> readKey(KeyValueReaders readers, Message<?> message)
      throws IOException {
    byte[] keyBytes = Objects.requireNonNull(message.getKeyBytes(), "it has no key");
    Map<String, @Nullable Object> key = readers.key().readRecord(keyBytes);
    if (readers.singleRecord()) {
      key.keySet().retainAll(readers.key().readJsonFieldNames(keyBytes));
    }
    return key;
  }

  private Event decodeRowEvent(Message<?> message, long version) throws IOException {
    KeyValueReaders readers = readerCache.getOrParse(message);
    Map<String, @Nullable Object> key = readKey(readers, message);
    String position = Objects.requireNonNullElse(message.getProperty(EventProperties.POSITION), "");
    OptionalLong writeTime = getLongProperty(message, EventProperties.WRITETIME);
    byte[] value = message.getData();
    if (value == null
        || value.length == 0
        || (readers.singleRecord() && Arrays.equals(value, JSON_DELETE))) {
      return new Event.Delete(version, position, key, writeTime);
    }
    Map<String, @Nullable Object> columns = readers.value().readRecord(value);
    columns.keySet().removeAll(key.keySet());
    return new Event.Upsert(version, position, key, columns, writeTime);
  }

  private static KeyValueReaders createReaders(SchemaInfo schemaInfo) {
    if (schemaInfo.getType() == SchemaType.KEY_VALUE) {
      return createReaders(schemaInfo, KeyValue.decode(schemaInfo.getSchema(), KeyValue::new));
    }
    if (schemaInfo.getType() != SchemaType.JSON) {
      throw new IllegalArgumentException(
          "its schema has the type " + schemaInfo.getType() + "; expected KEY_VALUE or JSON");
    }
    RecordReader reader = new RecordReader(SchemaType.JSON, schemaInfo.getSchema());
    return new KeyValueReaders(reader, reader, true);
  }

  private static KeyValueReaders createReaders(
      SchemaInfo schemaInfo, KeyValue<byte[], byte[]> definitions) {
    return new KeyValueReaders(
        createReader(schemaInfo, "key.schema.type", definitions.getKey()),
        createReader(schemaInfo, "value.schema.type", definitions.getValue()),
        false);
  }

  private static RecordReader createReader(
      SchemaInfo schemaInfo, String typeProperty, byte[] definition) {
    return new RecordReader(
        SchemaType.valueOf(schemaInfo.getProperties().getOrDefault(typeProperty, "BYTES")),
        definition);
  }

  private static OptionalLong getLongProperty(Message<?> message, String property) {
    String text = message.getProperty(property);
    return text == null ? OptionalLong.empty() : OptionalLong.of(Long.parseLong(text));
  }

  private static String getRequiredProperty(Message<?> message, String property) {
    return Objects.requireNonNull(message.getProperty(property), "it has no " + property);
  }
}
