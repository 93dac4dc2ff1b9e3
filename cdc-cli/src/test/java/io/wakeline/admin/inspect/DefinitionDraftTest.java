package io.wakeline.admin.inspect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.wakeline.admin.client.CassandraTableName;
import io.wakeline.runtime.definition.TableDefinition;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DefinitionDraftTest {
  private static final CassandraTableName TABLE = new CassandraTableName("shop", "Products");

  @Test
  void convertsEveryKeyBetweenYamlAndJson() {
    DefinitionDraft draft =
        DefinitionDraft.fromYaml(
            TABLE,
            """
        tables:
          shop.Products:
            columns: "[a-z_]+"
            excludeColumns: [email, "no"]
            partitions: 4
            rowTopic: true
            validation: {interval: 1h}
            index:
              name: products
              filter: "row.price > 0.0 # 'a': b"
              settings: {number_of_shards: 2}
              mappings: {dynamic: false, properties: {title: {index_prefixes: {}}}}
              fields:
                phone: {hash: sha256, key: "${env:KEY}"}
                note: {drop: true}
                location: {geoPoint: {lat: a, lon: b}}
        """);
    JsonNode json = draft.getForms().definition();
    assertThat(json.at("/index/fields/phone").toString())
        .isEqualTo("{\"hash\":\"sha256\",\"key\":\"${env:KEY}\"}");
    assertThat(DefinitionDraft.fromJson(TABLE, json).getEntry().definition())
        .isEqualTo(draft.getEntry().definition());
  }

  @Test
  void omitsDefaultsButNotIndexFalse() {
    assertThat(DefinitionDraft.toJson(TableDefinition.DEFAULT).toString()).isEqualTo("{}");
    assertThat(DefinitionDraft.toJson(TableDefinition.DEFAULT.withIndex(null)).toString())
        .isEqualTo("{\"index\":false}");
  }

  @Test
  void preservesAnyColumnNameAsStrippedText() {
    Random random = new Random(1);
    List<String> fragments =
        List.of(
            ": ", "#", "\n", "\"", "'", "- ", "{", "]", "&a", "*a", "!!", "null", "~", "1e3",
            "true", "é", "\t", "\u0007", "<<", "010", "\\");
    for (int i = 0; i < 300; i++) {
      String name =
          random
              .ints(1 + random.nextInt(3), 0, fragments.size())
              .mapToObj(fragments::get)
              .collect(Collectors.joining());
      ObjectNode json = JsonNodeFactory.instance.objectNode();
      json.putArray("excludeColumns").add(name);
      if (!name.isBlank()) {
        assertThat(DefinitionDraft.fromJson(TABLE, json).getEntry().definition().excludeColumns())
            .containsExactly(name.strip());
      }
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      tables: {shop.other: {}} | the one entry shop.Products
      tables: {shop.*: {}} | the one entry shop.Products
      {tables: {shop.Products: {}}, sink: {indexName: a}} | no other section
      tables: [ | not valid YAML
      """)
  void refusesAnythingButTheTablesOwnEntry(String yaml, String expectedText) {
    assertThatThrownBy(() -> DefinitionDraft.fromYaml(TABLE, yaml))
        .hasMessageContaining(expectedText);
  }
}
