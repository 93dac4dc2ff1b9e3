package io.wakeline.sink.elasticsearch.document;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.wakeline.cql.CqlColumn;
import io.wakeline.cql.CqlTable;
import io.wakeline.cql.CqlType;
import io.wakeline.cql.CqlType.MapOf;
import io.wakeline.cql.CqlType.ScalarType;
import io.wakeline.cql.CqlType.VectorOf;
import io.wakeline.encode.EventEncoder;
import io.wakeline.encode.OutputFormat;
import io.wakeline.sink.elasticsearch.config.DocumentOptions;
import io.wakeline.sink.elasticsearch.config.SinkSettings;
import io.wakeline.sink.spi.DataTopicSchema;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the documents and mappings for the table (k text PRIMARY KEY, v type). */
class SearchFieldsTest {
  private static final CqlType INT_MAP = new MapOf(ScalarType.TEXT, ScalarType.INT);
  private static final CqlType VECTOR = new VectorOf(ScalarType.FLOAT, 2);
  private static final DocumentOptions OPTIONS =
      SinkSettings.parse(Map.of("elasticSearchUrl", "http://h"), name -> null).documentOptions();

  private ObjectNode description;
  private ObjectNode properties;

  @BeforeEach
  void createIndex() throws IOException {
    description =
        (ObjectNode)
            parseJson(
                """
                {'settings': {'index': {'version': {'created': '8537000'}, 'mapping': {'total_fields': {'limit': '10000'}},
                   'routing': {'allocation': {'include': {'_tier_preference': 'data_content'}}}}},
                 'mappings': {'_meta': {'wakeline': {'mappingVersion': 2}}, '_source': {'excludes': ['_wakeline_fields']}}}
                """);
    properties = description.withObject("/mappings/properties");
  }

  @Test
  void appendsTheKeyAndTheMapEntriesOutsideTheSource() throws IOException {
    DocumentWriter writer = createWriter(createSchema(INT_MAP));
    writeDocument(writer, "{'a.b':7}");
    applyUpdates(writer);

    assertThat(writeDocument(writer, "{'a.b':7}"))
        .isEqualTo(
            parseJson(
                "{'v':{'a.b':7},'_wakeline_fields':{'key':{'k':'x'},'entries':[{'v%2E_wakeline_keys':'a.b'},{'v%2Ea%2Eb':7}]}}"));
    assertThat(writer.toSourceJson(toBytes("{'k':'x'}"), toBytes("{'v':{'a.b':7}}")))
        .isEqualTo(toBytes("{'v':{'a.b':7}}"));
    assertThat(properties.at("/v/properties/a.b/path").asText())
        .isEqualTo("_wakeline_fields.entries.v%2Ea%2Eb");
    assertThat(properties.at("/_wakeline_fields/properties/key/properties/k/copy_to").asText())
        .isEqualTo("k");
    assertThat(writer.getSearchFieldPlanner().needsUpdate()).isFalse();
  }

  @Test
  void doesNotCopyAKeyColumnThatIsAFlattenedMap() throws IOException {
    JsonNode keyProperties = parseJson("{'m':{'type':'flattened'}}");
    SearchFieldPlanner planner = new SearchFieldPlanner();
    planner.requireKeyCopies(keyProperties, keyProperties);

    assertThat(
            planner
                .planUpdate(description, true)
                .at("/_wakeline_fields/properties/key/properties/m"))
        .isEqualTo(MappingBuilder.createUnindexedMapping());
  }

  @Test
  void listsThePathsThatMayLackAField() throws IOException {
    DocumentWriter writer =
        createWriter(
            createSchema(new MapOf(ScalarType.TEXT, new MapOf(ScalarType.TEXT, ScalarType.INT))));
    writeDocument(writer, "{'a':{'mapped':1}}");
    applyUpdates(writer);

    assertThat(writeDocument(writer, "{'a':{'mapped':1,'pending':2}}").findValuesAsText("v._keyed"))
        .containsExactly("a\0", "a.pending\0");
  }

  @Test
  void leavesAnIndexOfTheFirstReleaseUnchangedAndNamesWhatItLacks() throws IOException {
    description.withObjectProperty("mappings").remove(List.of("_meta", "_source"));
    DataTopicSchema schema = createSchema(INT_MAP);
    DocumentWriter writer = createWriter(schema);

    assertThat(writeDocument(writer, "{'a':7}")).isEqualTo(parseJson("{'v':{'a':7}}"));
    assertThat(properties)
        .isEqualTo(
            parseJson("{'v':{'type':'flattened','meta':{'wakeline':'true'},'ignore_above':256}}"));
    assertThat(writer.getSearchFieldPlanner().needsUpdate()).isFalse();
    assertThat(findMissingFeatures(INT_MAP))
        .containsExactly(
            "The key column k cannot be searched.",
            "The values of the map v are compared as text.");
    properties.removeAll();
    assertThat(findMissingFeatures(VECTOR)).contains("The vector v does not answer kNN queries.");
    assertThat(findMissingFeatures(ScalarType.VARINT))
        .contains("The number v cannot be matched exactly.");
    properties.putObject("v").put("type", "keyword");
    assertThat(findMissingFeatures(ScalarType.VARINT)).hasSize(1);
  }

  @Test
  void ignoresADynamicFieldWithTheNameOfAPrototype() throws IOException {
    properties.withObject("/spec/properties/_wakeline_value").put("type", "long");

    applyUpdates(createWriter(createSchema(ScalarType.INT)));

    assertThat(properties.path("spec").has("enabled")).isFalse();
  }

  @Test
  void findsNothingMissingInANewIndex() throws IOException {
    createWriter(createSchema(INT_MAP));

    assertThat(findMissingFeatures(INT_MAP)).isEmpty();
  }

  @Test
  void omitsAKeyColumnThatIsMarkedSo() throws IOException {
    DataTopicSchema schema = createSchema(ScalarType.INT);
    schema.key().getField("k").addProp(DocumentWriter.OMITTED_KEY_PROPERTY, true);

    assertThat(writeDocument(createWriter(schema), "1")).isEqualTo(parseJson("{'v':1}"));
    assertThat(properties.has("k")).isFalse();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "l2_norm | [0.0,0.0] | v",
        "cosine | [0.0,0.0] | v__unindexed",
        "cosine | [0.0,1.0] | v",
        "l2_norm | ['NaN',1.0] | v__unindexed",
        "l2_norm | [3.0E38,1.0] | v__unindexed"
      })
  void renamesAVectorThatItsFieldWouldReject(String similarity, String vector, String expectedName)
      throws IOException {
    properties.putObject("v").put("type", "dense_vector").put("similarity", similarity);
    DocumentWriter writer = createWriter(createSchema(VECTOR));

    assertThat(writeDocument(writer, vector).path(expectedName)).isEqualTo(parseJson(vector));
    applyUpdates(writer);
    assertThat(properties.has(expectedName)).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"4096, dense_vector", "4097, float"})
  void mapsAVectorForKnnUpToTheServersLimit(int dimensions, String expectedType)
      throws IOException {
    createWriter(createSchema(new VectorOf(ScalarType.FLOAT, dimensions)));

    assertThat(properties.at("/v/type").asText()).isEqualTo(expectedType);
  }

  @Test
  void reportsAMapInsideANestedObjectAsUnmapped() throws IOException {
    properties.putObject("v").put("type", "nested");
    DocumentWriter writer =
        createWriter(
            createSchema(
                new CqlType.UserType("ks", "u", List.of(new CqlType.UserTypeField("m", INT_MAP)))));

    writeDocument(writer, "{'m':{'a':1}}");
    applyUpdates(writer);

    assertThat(writer.getSearchFieldPlanner().getWarnings("i"))
        .singleElement()
        .asString()
        .contains("v.m");
  }

  @Test
  void reservesHalfOfTheFieldLimitForColumns() throws IOException {
    description.withObject("/settings/index/mapping/total_fields").put("limit", "200");
    DocumentWriter writer = createWriter(createSchema(INT_MAP));

    writeDocument(
        writer,
        IntStream.range(0, 500).mapToObj(i -> "'k" + i + "':1").collect(joining(",", "{", "}")));
    applyUpdates(writer);

    assertThat(properties.findValues("type")).hasSizeBetween(80, 110);
    assertThat(writer.getSearchFieldPlanner().findUnguardedMaps()).containsExactly("v");
  }

  /**
   * Interleaves the steps of several instances, each of which applies an update that it planned
   * from an earlier mapping. A key that gets a field after a document with it was sent would be
   * answered wrongly.
   */
  @Test
  void neverMapsAKeyAfterADocumentWithItWasSent() throws IOException {
    for (int seed = 0; seed < 40; seed++) {
      createIndex();
      description.withObject("/settings/index/mapping/total_fields").put("limit", "120");
      if (seed % 2 == 0) {
        description.withObject("/settings/index").remove("routing");
      }
      Random random = new Random(seed);
      List<SinkInstance> instances =
          List.of(new SinkInstance(), new SinkInstance(), new SinkInstance());
      Set<String> keysSentUnmapped = new HashSet<>();
      for (int step = 0; step < 300; step++) {
        instances.get(random.nextInt(instances.size())).runStep(random, keysSentUnmapped);
      }

      assertThat(keysSentUnmapped).as("seed %d", seed).isNotEmpty().noneMatch(this::isMapped);
    }
  }

  private final class SinkInstance {
    private final DocumentWriter writer = createWriter(createSchema(INT_MAP));
    private final List<String> unsentKeys = new ArrayList<>();
    private JsonNode plannedUpdate = MappingBuilder.UNMAPPED;

    void runStep(Random random, Set<String> keysSentUnmapped) throws IOException {
      if (unsentKeys.isEmpty()) {
        random
            .ints(4, 0, 40)
            .distinct()
            .forEach(i -> unsentKeys.add("k" + i / 2 + (i % 2 == 0 ? "" : ".x")));
        unsentKeys.add("other" + random.nextInt(30));
        writeDocument(
            writer,
            unsentKeys.stream().map(key -> "'" + key + "':1").collect(joining(",", "{", "}")));
      } else if (!plannedUpdate.isEmpty()) {
        // The server rejects an update that makes a name both a field and an object.
        if (plannedUpdate
            .at("/v/properties")
            .propertyStream()
            .noneMatch(field -> hasObjectConflict(field.getKey()))) {
          FakeIndexMapping.applyUpdate(properties, plannedUpdate);
        }
        plannedUpdate = MappingBuilder.UNMAPPED;
      } else {
        plannedUpdate = writer.getSearchFieldPlanner().planUpdate(toServerDescription(), true);
        if (plannedUpdate.isEmpty()) {
          unsentKeys.removeIf(SearchFieldsTest.this::isMapped);
          assertThat(
                  unsentKeys.isEmpty()
                      || !writer.getSearchFieldPlanner().findUnguardedMaps().isEmpty())
              .isTrue();
          keysSentUnmapped.addAll(unsentKeys);
          unsentKeys.clear();
        }
      }
    }
  }

  private boolean isMapped(String key) {
    return properties.at("/v/properties").has(key);
  }

  private boolean hasObjectConflict(String key) {
    return !IndexCapabilities.from(description).isElasticsearch()
        && isMapped(key.endsWith(".x") ? key.replace(".x", "") : key + ".x");
  }

  /** Returns a copy of the description in which, as on OpenSearch, a dotted name is an object. */
  private JsonNode toServerDescription() {
    ObjectNode copy = description.deepCopy();
    if (!IndexCapabilities.from(description).isElasticsearch()) {
      ObjectNode fields = copy.withObject("/mappings/properties/v/properties");
      for (String name :
          fields
              .propertyStream()
              .map(Map.Entry::getKey)
              .filter(key -> key.endsWith(".x"))
              .toList()) {
        fields
            .putObject(name.replace(".x", ""))
            .putObject("properties")
            .set("x", fields.remove(name));
      }
    }
    return copy;
  }

  private List<String> findMissingFeatures(CqlType type) {
    return MissingFeatureFinder.findMissingFeatures(description, createSchema(type), OPTIONS);
  }

  private void applyUpdates(DocumentWriter writer) {
    JsonNode update = writer.getSearchFieldPlanner().planUpdate(description, true);
    while (!update.isEmpty()) {
      assertThat(FakeIndexMapping.applyUpdate(properties, update)).isTrue();
      update = writer.getSearchFieldPlanner().planUpdate(description, true);
    }
  }

  /** Maps the columns of {@code schema}, and returns its writer. */
  private DocumentWriter createWriter(DataTopicSchema schema) {
    MappingBuilder mappings = new MappingBuilder(IndexCapabilities.from(description));
    JsonNode required = DocumentWriter.buildMappingProperties(schema, OPTIONS, mappings);
    FakeIndexMapping.applyUpdate(
        properties, MappingComparator.findMissingProperties(required, properties));
    return new DocumentWriter(
        schema, OPTIONS, new IndexLayout(properties.deepCopy(), mappings, ""));
  }

  private static JsonNode writeDocument(DocumentWriter writer, String value) throws IOException {
    JsonBuffer buffer = new JsonBuffer();
    buffer.writeBytes(toBytes("  \n"));
    writer.writeDocument(toBytes("{'k':'x'}"), toBytes("{'v':" + value + "}"), buffer, out -> {});
    return JsonBuffer.MAPPER.readTree(buffer.toByteArray());
  }

  private static DataTopicSchema createSchema(CqlType type) {
    EventEncoder encoder =
        EventEncoder.of(
            new CqlTable(
                "ks",
                "t",
                List.of(new CqlColumn("k", ScalarType.TEXT, false)),
                List.of(),
                List.of(new CqlColumn("v", type, false)),
                List.of()),
            OutputFormat.KEY_VALUE_JSON);
    return DataTopicSchema.fromKeyValue(
        encoder.createKeySchema(), encoder.createValueSchema(), true);
  }

  private static JsonNode parseJson(String json) throws IOException {
    return JsonBuffer.MAPPER.readTree(toBytes(json));
  }

  private static byte[] toBytes(String json) {
    return json.replace('\'', '"').getBytes(UTF_8);
  }
}
