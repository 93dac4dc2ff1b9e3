package io.wakeline.runtime.definition;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.wakeline.config.ConfigDefinition;
import io.wakeline.config.Configuration;
import io.wakeline.runtime.definition.TableDefinitions.TableEntry;
import io.wakeline.runtime.signal.ColumnFilter;
import java.io.IOException;
import java.io.StringReader;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.YAMLException;

class TableDefinitionsTest {
  private static final String CATALOG =
      """
      shop.*: {}
      shop.products:
        excludeColumns: [owner_email]
        partitions: 4
        index:
          name: products-{tenant}
          filter: row.active && row.price > 0.0
          routing: tenant
          pipeline: enrich
          settings: {number_of_shards: 2, ratio: 0.5}
          mappings:
            properties:
              title: {type: text, index: false}
          fields:
            title: {from: name}
            phone: {hash: sha256, key: "${file:/run/key}"}
            spec: {parse: json}
            location: {geoPoint: {lat: lat, lon: lon}}
            margin: {expression: row.price - row.cost}
            note: {drop: true}
      shop.audit:
        index: false
      """;

  /** A definition in format 1. Every later release must decode it. */
  private static final String FORMAT_1 =
      """
      {"format":1,"revision":7,"definition":{"columns":null,"excludeColumns":["a"],"partitions":2,
      "index":null},"sourceLines":{"source":"cdc.yaml","lines":{"":3}},"paused":true,
      "live":{"number":2,"index":{"name":"n","filter":"row.b","routing":null,"pipeline":null,
      "settings":{},"mappings":{},"fields":{"p":{"from":null,"hash":null,"key":null,"parse":null,
      "geoPoint":{"lat":"x","lon":"y"},"expression":null,"drop":false}}},
      "sourceLines":{"source":"cdc.yaml","lines":{"index.filter":5}}},"standby":null}
      """;

  @Test
  void parsesEveryKey() {
    TableEntry entry = parseYaml(CATALOG).findEntry("shop", "products").orElseThrow();
    IndexDefinition index = entry.definition().index();
    assertThat(entry.definition().partitions()).isEqualTo(4);
    assertThat(List.of(index.name(), index.filter(), index.routing(), index.pipeline()))
        .containsExactly("products-{tenant}", "row.active && row.price > 0.0", "tenant", "enrich");
    assertThat(index.settings().toString()).isEqualTo("{\"number_of_shards\":2,\"ratio\":0.5}");
    assertThat(index.mappings().at("/properties/title/index").isBoolean()).isTrue();
    assertThat(index.fields().get("phone"))
        .isEqualTo(
            new FieldDefinition(null, "sha256", "${file:/run/key}", null, null, null, false));
    assertThat(index.fields().get("note").drop()).isTrue();
    assertThat(entry.sourceLines().createError(List.of("index", "fields", "margin"), "Bad."))
        .hasToString("cdc.yaml, line 19: index.fields.margin: Bad.");
  }

  @Test
  void prefersAnExactNameToAWildcard() {
    TableDefinitions definitions = parseYaml(CATALOG + "Other.Orders: {partitions: 2}");
    assertThat(definitions.find("shop", "audit").orElseThrow().live()).isNull();
    assertThat(definitions.find("shop", "carts").orElseThrow().definition())
        .isEqualTo(TableDefinition.DEFAULT);
    assertThat(definitions.find("other", "orders")).isPresent();
    assertThat(definitions.find("other", "carts")).isEmpty();
  }

  @Test
  void givesEqualDefinitionsForYamlAndConnectorConfig() throws IOException {
    Map<String, Object> values = new Yaml().load(CATALOG);
    String json = new ObjectMapper().writeValueAsString(values);
    String windowsFile = "\uFEFF" + CATALOG.replace("\n", "  \r\n");
    for (TableDefinitions definitions :
        List.of(
            TableDefinitions.fromConfig(values),
            TableDefinitions.fromConfig(json.replaceAll(":([24])([,}])", ":$1.0$2")),
            parseYaml(windowsFile))) {
      assertThat(listDefinitions(definitions)).isEqualTo(listDefinitions(parseYaml(CATALOG)));
    }
    assertThat(TableDefinitions.fromConfig(null).getEntries()).isEmpty();
  }

  @Test
  void readsTheConnectorOptionWithoutFlattening() {
    ConfigDefinition catalog = new ConfigDefinition("sink");
    catalog.addOption(TableDefinitions.OPTION);
    Configuration valid = new Configuration(catalog, Map.of("tables", new Yaml().load(CATALOG)));
    assertThat(listDefinitions(valid.get(TableDefinitions.OPTION)))
        .isEqualTo(listDefinitions(parseYaml(CATALOG)));
    Configuration invalid =
        new Configuration(
            catalog, Map.of("tables", Map.of("a.b", Map.of("partitions", "hunter2"))));
    assertThatThrownBy(invalid::throwIfInvalid)
        .hasMessageContaining("tables.a.b: partitions: Expected an integer")
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void storesRowTopicsAndValidation() throws IOException {
    StoredDefinition stored =
        parseYaml(
                "a.b: {rowTopic: true, diffTopic: true, validation: {interval: 90m, repair: true}}")
            .find("a", "b")
            .orElseThrow();
    ValidationDefinition validation = new ValidationDefinition("90m", true);
    assertThat(StoredDefinition.fromBytes(stored.toBytes()).definition())
        .isEqualTo(
            new TableDefinition(
                null, List.of(), null, IndexDefinition.DEFAULT, true, true, validation));
    assertThat(validation.getIntervalDuration()).hasMinutes(90);
  }

  @Test
  void omitsDisabledFeaturesFromTheStoredDefinition() {
    StoredDefinition stored =
        parseYaml("a.b: {rowTopic: false, diffTopic: false, validation: false}")
            .find("a", "b")
            .orElseThrow();
    assertThat(stored.definition()).isEqualTo(TableDefinition.DEFAULT);
    assertThat(
            stored
                .withDefinition(stored.definition(), SourceLines.NONE)
                .withGenerations(null, null)
                .toBytes())
        .asString(StandardCharsets.UTF_8)
        .doesNotContain("rowTopic", "diffTopic", "validation", "RowFunction");
  }

  @Test
  void resolvesMergeKeys() {
    TableDefinitions definitions =
        parseYaml(
            "a.a: &base {partitions: 2, excludeColumns: [x]}\na.b: {<<: *base, partitions: 3}");
    assertThat(definitions.find("a", "b").orElseThrow().definition())
        .isEqualTo(new TableDefinition(null, List.of("x"), 3, IndexDefinition.DEFAULT));
  }

  @Test
  void reportsAllErrorsWithTheirLines() {
    String yaml =
        CATALOG
            .replace("partitions: 4", "partitions: 0")
            .replace("routing:", "ruoting:")
            .replace("\"${file:/run/key}\"", "hunter2");
    InvalidDefinitionException exception =
        catchThrowableOfType(InvalidDefinitionException.class, () -> parseYaml(yaml));
    assertThat(exception.getErrors()).extracting(DefinitionError::line).containsExactly(4, 8, 16);
    assertThat(exception).hasMessageNotContaining("hunter2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {rowTopic: rows}                                | Expected true or false
          {diffTopic: }                                   | Expected a value
          {validation: 24h}                               | Expected a map
          {validation: {interval: daily}}                 | Expected a duration
          {validation: {interval: 0s}}                    | Expected a duration
          {validation: {interval: 366d}}                  | Expected a duration
          {validation: {repair: 1}}                       | Expected true or false
          {validation: {period: 1h}}                      | Unknown key
          {excludeColumns: a}                             | Expected a list
          {columns: "("}                                  | regular expression
          {partitions: 1, partitions: 2}                  | given twice
          {index: products}                               | Expected false, or a map
          {index: {filter: }}                             | Expected a value
          {index: {filter: ! row.hidden}}                 | Put quotes
          {index: {filter: !row.hidden }}                 | Put quotes
          {index: {name: Products}}                       | lower case
          {index: {fields: {a: {}}}}                      | Expected one of from
          {index: {fields: {a: {drop: false}}}}           | Expected true
          {index: {fields: {a: {hash: md5}}}}             | Expected sha256
          {index: {fields: {a: {drop: true, from: b}}}}   | only with hash or parse
          {index: {fields: {a: {geoPoint: {lat: b}}}}}    | two column names
          &loop {index: {settings: {a: *loop}}}           | at most 48 levels
          """)
  void rejectsInvalidDefinition(String definition, String expectedMessage) {
    assertThatThrownBy(() -> parseYaml("a.b: " + definition))
        .isInstanceOf(InvalidDefinitionException.class)
        .hasMessageContaining(expectedMessage);
  }

  @Test
  void rejectsAnOversizedDefinition() {
    Map<String, ?> index = Map.of("settings", Map.of("a", "x".repeat(128 << 10)));
    assertThatThrownBy(() -> TableDefinitions.fromConfig(Map.of("a.b", Map.of("index", index))))
        .hasMessageContaining("tables.a.b: A definition may have at most 128 KiB");
  }

  @Test
  void excludesColumnsByExactName() {
    String pattern =
        new TableDefinition("[^z]*", List.of("Email", "a.b", "\\E"), null, null).getColumnPattern();
    Pattern intersection = ColumnFilter.intersectPatterns(List.of(pattern, "[^y]*"));
    assertThat(List.of("Email", "email", "email2", "a.b", "axb", "\\E", "z", "y"))
        .filteredOn(intersection.asMatchPredicate())
        .containsExactly("email2", "axb");
  }

  @Test
  void decodesFormat1AndRejectsWhatItCannotObey() throws IOException {
    StoredDefinition stored = decodeJson(FORMAT_1);
    assertThat(stored.paused()).isTrue();
    assertThat(stored.live().index().fields().get("p").geoPoint().lon()).isEqualTo("y");
    assertThatThrownBy(() -> decodeJson(FORMAT_1.replace("\"format\":1", "\"format\":2")))
        .hasMessageContaining("format 2; expected 1");
    assertThatThrownBy(() -> decodeJson(FORMAT_1.replace("columns", "maskColumns")))
        .isInstanceOf(IOException.class);
  }

  /** A mutated file is rejected with line numbers, or gives definitions that survive storage. */
  @Test
  void parsesOrRejectsMutatedFiles() throws IOException {
    Random random = new Random(1);
    List<String> fragments =
        List.of(
            ":", " ", "\n", "{", "}", "[]", "~", "1e99", "-0.0", "<<", "&a ", "*a", "!", "- ", "é");
    int acceptedCount = 0;
    int rejectedCount = 0;
    for (int i = 0; i < 2000; i++) {
      StringBuilder yaml = new StringBuilder(CATALOG);
      for (int mutation = random.nextInt(3); mutation >= 0; mutation--) {
        int start = random.nextInt(yaml.length());
        yaml.replace(
            start, start + random.nextInt(8), fragments.get(random.nextInt(fragments.size())));
      }
      try {
        for (TableEntry entry : parseYaml(yaml.toString()).getEntries()) {
          StoredDefinition stored = StoredDefinition.of(entry.definition(), entry.sourceLines());
          assertThat(StoredDefinition.fromBytes(stored.toBytes())).as("%s", yaml).isEqualTo(stored);
        }
        acceptedCount++;
      } catch (InvalidDefinitionException e) {
        assertThat(e.getErrors()).as("%s", yaml).isNotEmpty().allMatch(error -> error.line() > 0);
        rejectedCount++;
      } catch (YAMLException e) {
        // The caller reports syntax errors.
      }
    }
    assertThat(List.of(acceptedCount, rejectedCount)).allMatch(count -> count > 50);
  }

  private static StoredDefinition decodeJson(String json) throws IOException {
    return StoredDefinition.fromBytes(json.getBytes(StandardCharsets.UTF_8));
  }

  private static List<TableDefinition> listDefinitions(TableDefinitions definitions) {
    return definitions.getEntries().stream().map(TableEntry::definition).toList();
  }

  private static TableDefinitions parseYaml(String yaml) {
    return TableDefinitions.fromYaml(new Yaml().compose(new StringReader(yaml)), "cdc.yaml");
  }
}
