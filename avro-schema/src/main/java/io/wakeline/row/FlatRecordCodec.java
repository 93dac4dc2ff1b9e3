package io.wakeline.row;

import io.wakeline.event.SchemaProperties;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.jspecify.annotations.Nullable;

/** Encodes and decodes an Avro record whose fields are all scalars. Thread-safe. */
final class FlatRecordCodec {
  private record Column(String cqlName, Schema.Type type, boolean nullable) {}

  private final List<Column> columns;

  FlatRecordCodec(Schema record) {
    columns =
        record.getFields().stream()
            .map(
                field ->
                    new Column(
                        SchemaProperties.cqlName(field),
                        getNonNullType(field).getType(),
                        field.schema().isUnion()))
            .toList();
  }

  static Schema getNonNullType(Schema.Field field) {
    return field.schema().isUnion() ? field.schema().getTypes().get(1) : field.schema();
  }

  List<String> getColumnNames() {
    return columns.stream().map(Column::cqlName).toList();
  }

  /** Adds the fields of the record in {@code bytes} to {@code row}, by CQL name. */
  void decodeInto(byte[] bytes, Map<String, @Nullable Object> row) {
    BinaryDecoder in = DecoderFactory.get().binaryDecoder(bytes, null);
    try {
      for (Column column : columns) {
        boolean isNull = column.nullable && in.readIndex() == 0;
        row.put(column.cqlName, isNull ? null : readScalar(in, column.type));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Encodes this record's columns of {@code row}. A number or a boolean may be given as text. */
  byte[] encodeColumns(Map<String, ? extends @Nullable Object> row) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream(128);
    BinaryEncoder out = EncoderFactory.get().directBinaryEncoder(bytes, null);
    try {
      for (Column column : columns) {
        Object value = row.get(column.cqlName);
        if (column.nullable) {
          out.writeIndex(value == null ? 0 : 1);
        }
        if (value != null || !column.nullable) {
          // An empty uuid or varint in a partition key is decoded as null.
          writeScalar(out, column.type, Objects.requireNonNullElse(value, ""));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  private static Object readScalar(BinaryDecoder in, Schema.Type type) throws IOException {
    return switch (type) {
      case BOOLEAN -> in.readBoolean();
      case INT -> in.readInt();
      case LONG -> in.readLong();
      case FLOAT -> in.readFloat();
      case DOUBLE -> in.readDouble();
      default -> in.readString();
    };
  }

  private static void writeScalar(BinaryEncoder out, Schema.Type type, Object value)
      throws IOException {
    switch (type) {
      case BOOLEAN -> out.writeBoolean(Boolean.parseBoolean(value.toString()));
      case INT, LONG ->
          out.writeLong(
              value instanceof Number number
                  ? number.longValue()
                  : Long.parseLong(value.toString()));
      case FLOAT ->
          out.writeFloat(
              value instanceof Float number ? number : Float.parseFloat(value.toString()));
      case DOUBLE ->
          out.writeDouble(
              value instanceof Double number ? number : Double.parseDouble(value.toString()));
      default -> out.writeString(value.toString());
    }
  }
}
