package io.wakeline.row;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.wakeline.event.SchemaProperties;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaNormalization;
import org.apache.pulsar.common.schema.KeyValue;
import org.apache.pulsar.common.schema.SchemaInfo;
import org.jspecify.annotations.Nullable;

/**
 * The key and value schemas of a row topic's messages. A row is a map from CQL names to {@code
 * String}, {@code Boolean}, {@code Integer}, {@code Long}, {@code Float}, {@code Double} or null.
 * Thread-safe.
 */
public final class RowSchema {
  private final String keyDefinition;
  private final String valueDefinition;
  private final long fingerprint;
  private final List<String> keyTypes;
  private final FlatRecordCodec keyCodec;
  private final FlatRecordCodec valueCodec;

  private RowSchema(String keyDefinition, String valueDefinition) {
    this.keyDefinition = keyDefinition;
    this.valueDefinition = valueDefinition;
    this.fingerprint =
        SchemaNormalization.fingerprint64((keyDefinition + valueDefinition).getBytes(UTF_8));
    Schema keyRecord = new Schema.Parser().parse(keyDefinition);
    this.keyTypes = keyRecord.getFields().stream().map(field -> field.schema().toString()).toList();
    this.keyCodec = new FlatRecordCodec(keyRecord);
    this.valueCodec = new FlatRecordCodec(new Schema.Parser().parse(valueDefinition));
  }

  /** Parses two Avro schemas. */
  public static RowSchema parse(String keyDefinition, String valueDefinition) {
    return new RowSchema(keyDefinition, valueDefinition);
  }

  /** Parses the KeyValue schema of a row topic's message. */
  public static RowSchema from(SchemaInfo schemaInfo) {
    KeyValue<byte[], byte[]> definitions = KeyValue.decode(schemaInfo.getSchema(), KeyValue::new);
    return parse(
        new String(definitions.getKey(), UTF_8), new String(definitions.getValue(), UTF_8));
  }

  /**
   * Returns whether two rows have the same values. An absent column counts as null, because a row
   * keeps its schema until one of its values changes.
   */
  public static boolean isSameRow(
      Map<String, ? extends @Nullable Object> first,
      Map<String, ? extends @Nullable Object> second) {
    return Stream.concat(first.keySet().stream(), second.keySet().stream())
        .allMatch(name -> Objects.equals(first.get(name), second.get(name)));
  }

  public String getKeyDefinition() {
    return keyDefinition;
  }

  public String getValueDefinition() {
    return valueDefinition;
  }

  /** Returns the CQL names of the key columns, in order. */
  public List<String> getKeyColumnNames() {
    return keyCodec.getColumnNames();
  }

  /** Returns a hash of both definitions. */
  public long getFingerprint() {
    return fingerprint;
  }

  /** Returns whether a key has the same encoding in both schemas. Column names may differ. */
  public boolean hasSameKeyTypes(RowSchema other) {
    return keyTypes.equals(other.keyTypes);
  }

  /** Returns this schema without the value columns whose CQL names {@code isPublished} rejects. */
  public RowSchema retainColumns(Predicate<String> isPublished) {
    Schema key = new Schema.Parser().parse(keyDefinition);
    Schema value = new Schema.Parser().parse(valueDefinition);
    List<Schema.Field> fields =
        value.getFields().stream()
            .filter(
                field ->
                    key.getField(field.name()) != null
                        || isPublished.test(SchemaProperties.cqlName(field)))
            .toList();
    if (fields.size() == value.getFields().size()) {
      return this;
    }
    return parse(
        keyDefinition,
        defineRecord(
            value,
            (fields.isEmpty() ? key.getFields() : fields)
                .stream().map(field -> new Schema.Field(field, field.schema())).toList()));
  }

  /**
   * Returns the definition of a record that has the name and the properties of {@code template}.
   */
  static String defineRecord(Schema template, List<Schema.Field> fields) {
    Schema record =
        Schema.createRecord(
            template.getName(), template.getDoc(), template.getNamespace(), false, fields);
    record.addAllProps(template);
    return record.toString();
  }

  /** Returns the key columns. */
  public Map<String, @Nullable Object> decodeKey(byte[] key) {
    Map<String, @Nullable Object> columns = new LinkedHashMap<>();
    keyCodec.decodeInto(key, columns);
    return columns;
  }

  /** Returns all columns, key columns first. */
  public Map<String, @Nullable Object> decodeRow(byte[] key, byte[] value) {
    Map<String, @Nullable Object> columns = decodeKey(key);
    valueCodec.decodeInto(value, columns);
    return columns;
  }

  /** Encodes the key columns of {@code row}, in which a number or a boolean may be text. */
  public byte[] encodeKey(Map<String, ? extends @Nullable Object> row) {
    return keyCodec.encodeColumns(row);
  }

  /** Encodes the value columns of {@code row}, in which a number or a boolean may be text. */
  public byte[] encodeValue(Map<String, ? extends @Nullable Object> row) {
    return valueCodec.encodeColumns(row);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RowSchema schema && fingerprint == schema.fingerprint;
  }

  @Override
  public int hashCode() {
    return Long.hashCode(fingerprint);
  }
}
