package io.wakeline.sink.pulsar;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.wakeline.runtime.follower.DataTopicConsumer;
import io.wakeline.sink.spi.DataTopicSchema;
import io.wakeline.sink.spi.SinkRecord;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.ConsumerBuilder;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.SchemaSerializationException;
import org.apache.pulsar.client.api.schema.GenericRecord;
import org.apache.pulsar.client.api.schema.KeyValueSchema;
import org.apache.pulsar.common.schema.KeyValueEncodingType;
import org.apache.pulsar.common.schema.SchemaInfo;
import org.apache.pulsar.common.schema.SchemaType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class PulsarEventConsumerTest {
  private static final String KEY = "{\"p\":1,\"c\":2}";
  private static final Schema<?> ROW_SCHEMA =
      createSchema(
          SchemaType.JSON,
          "{'type':'record','name':'t','fields':[{'name':'p','type':'int'},{'name':'c','type':'int'}]}");

  private PulsarEventConsumer eventConsumer;
  private Message<?> nextMessage;
  private long disconnectedAtEpochMillis;

  /**
   * Adds the method of the Pulsar client's implementation class that the event consumer calls by
   * reflection.
   */
  interface ResizableConsumer extends Consumer<GenericRecord> {
    void setCurrentReceiverQueueSize(int size);
  }

  @BeforeEach
  @SuppressWarnings("unchecked") // A proxy has no type arguments.
  void createConsumer() throws IOException {
    ResizableConsumer consumer =
        createStub(
            ResizableConsumer.class,
            Map.of(
                "receive", (Supplier<?>) () -> nextMessage,
                "getLastDisconnectedTimestamp", (Supplier<?>) () -> disconnectedAtEpochMillis));
    eventConsumer =
        new PulsarEventConsumer(
            new DataTopicConsumer(
                createStub(ConsumerBuilder.class, Map.of("subscribe", consumer)), () -> {}));
  }

  static Stream<Named<Supplier<Schema<?>>>> provideForeignSchemas() {
    Map<String, Object> inline =
        Map.of(
            "getKeySchema", ROW_SCHEMA,
            "getValueSchema", ROW_SCHEMA,
            "getKeyValueEncodingType", KeyValueEncodingType.INLINE);
    return Stream.of(
        Named.of("an inline pair", () -> createStub(KeyValueSchema.class, inline)),
        Named.of("no record", () -> createSchema(SchemaType.AVRO, "'string'")),
        Named.of("deleted", () -> createSchema(SchemaType.BYTES, "")),
        Named.of(
            "Protobuf", createFailingSupplier(new IllegalArgumentException("not supported yet"))));
  }

  @ParameterizedTest
  @MethodSource("provideForeignSchemas")
  void returnsAMessageOfAForeignSchemaWithADecodeError(Supplier<Schema<?>> schema)
      throws Exception {
    SinkRecord event = deliverMessage(schema, KEY, Map.of());

    assertThat(event.decodeError()).isNotNull();
    assertThat(event.value()).asString(UTF_8).isEqualTo(KEY);
  }

  @Test
  void failsWhileTheSchemaCannotBeFetched() {
    RuntimeException timeout = new SchemaSerializationException(new IOException("timed out"));

    assertThatThrownBy(() -> deliverMessage(createFailingSupplier(timeout), KEY, Map.of()))
        .isSameAs(timeout);
  }

  @Test
  void returnsAKeyThatIsNotJsonWithADecodeError() throws Exception {
    assertThat(deliverMessage(() -> ROW_SCHEMA, "{oops", Map.of()).decodeError())
        .contains("not JSON");
  }

  @ParameterizedTest
  @ValueSource(strings = {"text", "{\"other\":1}", "{\"p\":1}"})
  void takesTheKeyColumnsFromTheEngineAndNotFromAForeignKey(String foreignKey) throws Exception {
    deliverMessage(() -> ROW_SCHEMA, foreignKey, Map.of());
    DataTopicSchema schema = deliverMessage(() -> ROW_SCHEMA, KEY, Map.of("version", "1")).schema();

    assertThat(schema.valueIncludesKey()).isTrue();
    assertThat(schema.key().getFields()).hasSize(2);
    assertThat(deliverMessage(() -> ROW_SCHEMA, foreignKey, Map.of()).schema()).isSameAs(schema);
  }

  @Test
  void failsAfterADisconnectSinceTheTopicMayHaveOtherSchemas() throws Exception {
    deliverMessage(() -> ROW_SCHEMA, KEY, Map.of());
    disconnectedAtEpochMillis = 1;

    assertThatThrownBy(() -> deliverMessage(() -> ROW_SCHEMA, KEY, Map.of()))
        .isInstanceOf(IOException.class);
  }

  private SinkRecord deliverMessage(
      Supplier<Schema<?>> schema, String key, Map<String, String> properties) throws IOException {
    nextMessage =
        createStub(
            Message.class,
            Map.of(
                "size",
                KEY.length(),
                "hasKey",
                true,
                "getKeyBytes",
                key.getBytes(UTF_8),
                "getData",
                KEY.getBytes(UTF_8),
                "getSchemaVersion",
                new byte[8],
                "getReaderSchema",
                (Supplier<?>) () -> Optional.of(schema.get()),
                "getProperties",
                properties,
                "hasProperty",
                !properties.isEmpty(),
                "getPublishTime",
                1L));
    return eventConsumer.poll();
  }

  private static Supplier<Schema<?>> createFailingSupplier(RuntimeException failure) {
    return () -> {
      throw failure;
    };
  }

  private static Schema<?> createSchema(SchemaType type, String definition) {
    byte[] json = definition.replace('\'', '"').getBytes(UTF_8);
    SchemaInfo info = createStub(SchemaInfo.class, Map.of("getType", type, "getSchema", json));
    return createStub(Schema.class, Map.of("getSchemaInfo", info));
  }

  /**
   * Creates a stub that returns {@code resultsByMethod} by method name. Any other method returns
   * the stub if its return type is {@code type}, as in a builder, and otherwise null.
   */
  private static <T> T createStub(Class<T> type, Map<String, ?> resultsByMethod) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (self, method, arguments) -> {
              Object result = resultsByMethod.get(method.getName());
              if (result == null && method.getReturnType() == type) {
                return self;
              }
              return result instanceof Supplier<?> supplier ? supplier.get() : result;
            }));
  }
}
