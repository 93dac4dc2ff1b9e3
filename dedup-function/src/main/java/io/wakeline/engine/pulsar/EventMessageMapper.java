package io.wakeline.engine.pulsar;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.wakeline.encode.OutputFormat;
import io.wakeline.engine.spi.OutputEvent;
import io.wakeline.engine.spi.PartitionOwnership.EventSchema;
import io.wakeline.event.EventProperties;
import io.wakeline.position.Sweep;
import io.wakeline.protocol.MutationEntry;
import io.wakeline.runtime.pulsar.PreEncodedSchema;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.TypedMessageBuilder;
import org.apache.pulsar.common.schema.KeyValue;
import org.apache.pulsar.common.schema.KeyValueEncodingType;
import org.apache.pulsar.common.schema.SchemaType;
import org.jspecify.annotations.Nullable;

/** Builds the Pulsar schema and the messages of a data topic, for each output format. */
final class EventMessageMapper {
  private static final byte[] JSON_DELETE = {'{', '}'};

  private EventMessageMapper() {}

  static void populateMessage(
      TypedMessageBuilder<Object> message, OutputEvent event, OutputFormat format) {
    byte[] key = event.key();
    if (format == OutputFormat.JSON) {
      message.value(event.value() == null ? JSON_DELETE : event.value());
      if (key != null) {
        message.key(new String(key, UTF_8));
      }
    } else {
      message.value(key == null ? null : new KeyValue<>(key, event.value()));
      if (event.writeTimeMicros() != MutationEntry.NO_WRITE_TIME) {
        message.property(EventProperties.WRITETIME, Long.toString(event.writeTimeMicros()));
      }
    }
    message.property(EventProperties.VERSION, Long.toString(event.version()));
    if (event.previousVersion() != OutputEvent.CONSECUTIVE) {
      message.property(EventProperties.PREVIOUS, Long.toString(event.previousVersion()));
    }
    if (event.fromSnapshot()) {
      message.property(EventProperties.SNAPSHOT, "true");
    }
    Sweep sweep = event.sweep();
    if (sweep == null) {
      message.property(EventProperties.POSITION, event.rowPosition());
    } else {
      message
          .property(EventProperties.OP, EventProperties.SWEEP)
          .property(EventProperties.FROM, sweep.range().from())
          .property(EventProperties.TO, sweep.range().to())
          .property(EventProperties.BELOW, Long.toString(sweep.belowVersion()));
    }
  }

  /**
   * Returns the Pulsar schema. If {@code schema} is null, the topic keeps its current schema, and
   * only sweeps without a key can be sent.
   */
  @SuppressWarnings("unchecked") // The format determines both the schema and the message values.
  static Schema<Object> createSchema(
      String name, OutputFormat format, @Nullable EventSchema schema) {
    return (Schema<Object>) createUntypedSchema(name, format, schema);
  }

  private static Schema<?> createUntypedSchema(
      String name, OutputFormat format, @Nullable EventSchema schema) {
    if (schema == null) {
      return Schema.AUTO_PRODUCE_BYTES();
    }
    SchemaType type = format == OutputFormat.KEY_VALUE_AVRO ? SchemaType.AVRO : SchemaType.JSON;
    PreEncodedSchema value = new PreEncodedSchema(name, type, schema.value());
    return format == OutputFormat.JSON
        ? value
        : Schema.KeyValue(
            new PreEncodedSchema(name, type, schema.key()), value, KeyValueEncodingType.SEPARATED);
  }
}
