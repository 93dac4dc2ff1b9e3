package io.wakeline.rows.task;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamWriteFeature;
import io.wakeline.row.RowSchema;
import io.wakeline.rows.spi.DiffMessage;
import io.wakeline.rows.spi.EventHeader;
import io.wakeline.rows.spi.TablePartition;
import io.wakeline.rows.spi.TableRow;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.StringWriter;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Writes the JSON envelopes of a diff topic, and reads their rows back. Thread-safe. */
final class DiffCodec {
  /**
   * The fast writer prints the same digits on every JDK, so {@code before} repeats {@code after}.
   */
  private static final JsonFactory JSON_FACTORY =
      JsonFactory.builder().enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER).build();

  private final TablePartition partition;
  private final InstantSource wallClock;

  DiffCodec(TablePartition partition, InstantSource wallClock) {
    this.partition = partition;
    this.wallClock = wallClock;
  }

  /** Encodes the change from {@code before} to {@code after}, at most one of which is null. */
  DiffMessage encodeDiff(
      long sequence, @Nullable TableRow before, @Nullable TableRow after, EventHeader header)
      throws IOException {
    TableRow row = Objects.requireNonNullElse(after, before);
    String creationOp = header.fromSnapshot() ? "r" : "c";
    String op = before == null ? creationOp : after == null ? "d" : "u";
    ByteArrayOutputStream envelope = new ByteArrayOutputStream(512);
    try (JsonGenerator json = JSON_FACTORY.createGenerator(envelope)) {
      json.writeStartObject();
      json.writeFieldName("before");
      writeColumns(json, before == null ? null : before.decodeColumns());
      json.writeFieldName("after");
      writeColumns(json, after == null ? null : after.decodeColumns());
      json.writeStringField("op", op);
      json.writeObjectFieldStart("source");
      json.writeStringField("connector", "wakeline");
      json.writeStringField("keyspace", partition.keyspace());
      json.writeStringField("table", partition.table());
      json.writeNumberField("partition", partition.index());
      json.writeNumberField("sequence", sequence);
      json.writeNumberField("version", header.version());
      json.writeBooleanField("snapshot", header.fromSnapshot());
      json.writeNumberField("ts_ms", header.eventTimeMillis());
      json.writeEndObject();
      json.writeNumberField("ts_ms", wallClock.millis());
      json.writeEndObject();
    }
    StringWriter key = new StringWriter();
    try (JsonGenerator json = JSON_FACTORY.createGenerator(key)) {
      writeColumns(json, row.schema().decodeKey(row.key()));
    }
    return new DiffMessage(
        sequence, row.position(), key.toString(), envelope.toByteArray(), header);
  }

  /** Returns the {@code after} row of {@code diff}, which has {@code schema}; null for a delete. */
  static @Nullable TableRow decodeAfterRow(DiffMessage diff, RowSchema schema) throws IOException {
    try (JsonParser json = JSON_FACTORY.createParser(diff.envelope())) {
      json.nextToken();
      while (json.nextFieldName() != null && !json.currentName().equals("after")) {
        json.nextToken();
        json.skipChildren();
      }
      if (json.nextToken() != JsonToken.START_OBJECT) {
        return null;
      }
      // Numbers stay text, so that a float is parsed once, and keeps the sign of zero.
      Map<String, @Nullable String> columns = new HashMap<>();
      for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
        columns.put(name, json.nextToken() == JsonToken.VALUE_NULL ? null : json.getText());
      }
      return new TableRow(
          diff.position(),
          diff.header().version(),
          schema,
          schema.encodeKey(columns),
          schema.encodeValue(columns));
    }
  }

  /**
   * Returns the key of {@code diff} as on the row topic. A deleted row may have older column names.
   */
  static byte[] decodeKey(DiffMessage diff, RowSchema schema) throws IOException {
    Map<String, @Nullable String> columns = new HashMap<>();
    try (JsonParser json = JSON_FACTORY.createParser(diff.key())) {
      json.nextToken();
      for (String name : schema.getKeyColumnNames()) {
        json.nextFieldName();
        columns.put(name, json.nextToken() == JsonToken.VALUE_NULL ? null : json.getText());
      }
    }
    return schema.encodeKey(columns);
  }

  private static void writeColumns(
      JsonGenerator json, @Nullable Map<String, @Nullable Object> columns) throws IOException {
    if (columns == null) {
      json.writeNull();
      return;
    }
    json.writeStartObject();
    for (Map.Entry<String, @Nullable Object> column : columns.entrySet()) {
      json.writeObjectField(column.getKey(), column.getValue());
    }
    json.writeEndObject();
  }
}
