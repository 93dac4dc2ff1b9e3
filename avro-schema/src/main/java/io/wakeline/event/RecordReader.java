package io.wakeline.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.pulsar.common.schema.SchemaType;
import org.jspecify.annotations.Nullable;

/** Reads the records of one schema from Avro or JSON bytes. Thread-safe. */
public final class RecordReader {
  /** The mapper has no length limits, because a map key or a blob may be as long as a row. */
  private static final ObjectMapper JSON_MAPPER =
      new ObjectMapper(
          JsonFactory.builder()
              .streamReadConstraints(
                  StreamReadConstraints.builder()
                      .maxNameLength(Integer.MAX_VALUE)
                      .maxStringLength(Integer.MAX_VALUE)
                      .build())
              .build());

  private final Schema schema;
  private final @Nullable GenericDatumReader<Object> avroReader;

  /** Creates a reader of {@code type} for the Avro schema {@code definition}, in UTF-8. */
  public RecordReader(SchemaType type, byte[] definition) {
    if (type != SchemaType.AVRO && type != SchemaType.JSON) {
      throw new IllegalArgumentException(
          "its schema has the type " + type + "; expected AVRO or JSON");
    }
    schema = new Schema.Parser().parse(new String(definition, UTF_8));
    avroReader = type == SchemaType.AVRO ? new OrderPreservingReader(schema) : null;
  }

  /** Decodes a record, and returns its fields by CQL name. */
  public Map<String, @Nullable Object> readRecord(byte[] bytes) throws IOException {
    if (avroReader == null) {
      return JavaValueConverter.convertFields(schema, JSON_MAPPER.readValue(bytes, Map.class));
    }
    BinaryDecoder in = DecoderFactory.get().binaryDecoder(bytes, null);
    Object rawRecord = avroReader.read(null, in);
    if (!in.isEnd()) {
      throw new IOException("it has more bytes than its schema has fields for");
    }
    return JavaValueConverter.convertFields(schema, rawRecord);
  }

  /**
   * Returns the CQL names of the fields that a JSON object contains, including those that are null.
   */
  public Set<String> readJsonFieldNames(byte[] bytes) throws IOException {
    Map<?, ?> object = JSON_MAPPER.readValue(bytes, Map.class);
    return schema.getFields().stream()
        .filter(field -> object.containsKey(field.name()))
        .map(SchemaProperties::cqlName)
        .collect(Collectors.toSet());
  }

  /** Preserves Cassandra's order of map entries, which Avro's fast reader does not. */
  private static final class OrderPreservingReader extends GenericDatumReader<Object> {
    OrderPreservingReader(Schema schema) {
      super(schema, schema, new GenericData().setFastReaderEnabled(false));
    }

    @Override
    protected Object newMap(Object old, int size) {
      return new LinkedHashMap<>();
    }
  }
}
