package io.wakeline.runtime.pulsar;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Map;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.common.schema.SchemaInfo;
import org.apache.pulsar.common.schema.SchemaType;

/** Declares a schema to Pulsar for bytes that are already encoded with it. */
public final class PreEncodedSchema implements Schema<byte[]> {
  private final SchemaInfo info;

  /** Creates a schema. {@code avroSchemaJson} describes JSON payloads as well as Avro payloads. */
  public PreEncodedSchema(String name, SchemaType type, String avroSchemaJson) {
    this.info =
        SchemaInfo.builder()
            .name(name)
            .type(type)
            .schema(avroSchemaJson.getBytes(UTF_8))
            .properties(Map.of())
            .build();
  }

  @Override
  public byte[] encode(byte[] message) {
    return message;
  }

  @Override
  public SchemaInfo getSchemaInfo() {
    return info;
  }

  @Override
  public Schema<byte[]> clone() {
    return this;
  }
}
