package io.wakeline.row;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.wakeline.event.RecordReader;
import io.wakeline.event.SchemaProperties;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.avro.JsonProperties;
import org.apache.avro.Schema;
import org.apache.pulsar.common.schema.SchemaType;
import org.jspecify.annotations.Nullable;

/**
 * Converts the keys and values of one schema of a data topic to those of the row topic, whose
 * fields are all scalars, since Pulsar's JDBC sink takes no others. Avro bytes that have only such
 * fields are returned as they are. Thread-safe.
 */
public final class RowConverter {
  private static final Set<Schema.Type> SCALAR_TYPES =
      Set.of(
          Schema.Type.STRING,
          Schema.Type.BOOLEAN,
          Schema.Type.INT,
          Schema.Type.LONG,
          Schema.Type.FLOAT,
          Schema.Type.DOUBLE);

  private final RowSchema rowSchema;

  /** Each reader is null if the bytes need no conversion. */
  private final @Nullable RecordReader keyReader;

  private final @Nullable RecordReader valueReader;

  private RowConverter(
      RowSchema rowSchema, @Nullable RecordReader keyReader, @Nullable RecordReader valueReader) {
    this.rowSchema = rowSchema;
    this.keyReader = keyReader;
    this.valueReader = valueReader;
  }

  /** Returns the converter for a KeyValue schema whose key and value both have {@code type}. */
  public static RowConverter forKeyValue(
      SchemaType type, String keyDefinition, String valueDefinition) {
    Schema key = new Schema.Parser().parse(keyDefinition);
    Schema value = new Schema.Parser().parse(valueDefinition);
    return new RowConverter(
        RowSchema.parse(
            flattenRecord(key, key.getFields()), flattenRecord(value, value.getFields())),
        createReader(type, key),
        createReader(type, value));
  }

  /**
   * Returns the converter for the {@code json} format, in which only a message's key tells which
   * fields of {@code definition} are key columns.
   */
  public static RowConverter forJson(String definition, byte[] messageKey) throws IOException {
    Schema record = new Schema.Parser().parse(definition);
    RecordReader reader = new RecordReader(SchemaType.JSON, definition.getBytes(UTF_8));
    Set<String> keyNames = reader.readJsonFieldNames(messageKey);
    List<Schema.Field> keyFields =
        record.getFields().stream()
            .filter(field -> keyNames.contains(SchemaProperties.cqlName(field)))
            .toList();
    List<Schema.Field> valueFields =
        record.getFields().stream()
            .filter(field -> !keyFields.contains(field) && SchemaProperties.nanosOf(field) == null)
            .toList();
    return new RowConverter(
        RowSchema.parse(
            flattenRecord(record, keyFields),
            flattenRecord(record, valueFields.isEmpty() ? keyFields : valueFields)),
        reader,
        reader);
  }

  public RowSchema getRowSchema() {
    return rowSchema;
  }

  public byte[] convertKey(byte[] key) throws IOException {
    return keyReader == null ? key : rowSchema.encodeKey(readColumns(keyReader, key));
  }

  public byte[] convertValue(byte[] value) throws IOException {
    return valueReader == null ? value : rowSchema.encodeValue(readColumns(valueReader, value));
  }

  private static Map<String, @Nullable Object> readColumns(RecordReader reader, byte[] bytes)
      throws IOException {
    Map<String, @Nullable Object> columns = reader.readRecord(bytes);
    columns.replaceAll((name, value) -> ValueFlattener.flattenValue(value));
    return columns;
  }

  private static @Nullable RecordReader createReader(SchemaType type, Schema record) {
    boolean isFlat =
        type == SchemaType.AVRO
            && record.getFields().stream()
                .map(FlatRecordCodec::getNonNullType)
                .allMatch(fieldType -> flattenType(fieldType).equals(fieldType));
    return isFlat ? null : new RecordReader(type, record.toString().getBytes(UTF_8));
  }

  private static String flattenRecord(Schema record, List<Schema.Field> fields) {
    return RowSchema.defineRecord(
        record,
        fields.stream()
            .filter(field -> SchemaProperties.nanosOf(field) == null)
            .map(RowConverter::flattenField)
            .toList());
  }

  private static Schema.Field flattenField(Schema.Field field) {
    Schema type = flattenType(FlatRecordCodec.getNonNullType(field));
    Schema.Field flatField =
        field.schema().isUnion()
            ? new Schema.Field(
                field.name(),
                Schema.createUnion(Schema.create(Schema.Type.NULL), type),
                null,
                JsonProperties.NULL_VALUE)
            : new Schema.Field(
                field.name(),
                type,
                null,
                SCALAR_TYPES.contains(field.schema().getType()) ? field.defaultVal() : "");
    flatField.addAllProps(field);
    return flatField;
  }

  private static Schema flattenType(Schema type) {
    if ("time-micros".equals(type.getProp("logicalType"))) {
      // Nanoseconds, for which Avro has no logical type.
      return Schema.create(Schema.Type.LONG);
    }
    return SCALAR_TYPES.contains(type.getType()) ? type : Schema.create(Schema.Type.STRING);
  }
}
