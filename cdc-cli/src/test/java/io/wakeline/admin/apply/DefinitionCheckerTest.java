package io.wakeline.admin.apply;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.admin.client.CassandraTableName;
import io.wakeline.admin.client.ConnectorId;
import io.wakeline.admin.client.DeployedConnector;
import io.wakeline.admin.client.TableConnectors;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.runtime.definition.SourceLines;
import io.wakeline.runtime.definition.StoredDefinition;
import io.wakeline.runtime.definition.TableDefinition;
import io.wakeline.runtime.definition.TableDefinitions;
import io.wakeline.runtime.definition.TableDefinitions.TableEntry;
import io.wakeline.sink.spi.AssignedGeneration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DefinitionCheckerTest {
  private static final CassandraTableName TABLE = new CassandraTableName("ks", "a");

  @Test
  void rejectsTwoTablesWithOneIndexName() {
    TableEntry entry = parseEntry(Map.of("index", Map.of("name", "all")));

    assertThat(
            DefinitionChecker.checkIndexNames(
                new TreeMap<>(Map.of(TABLE, entry, new CassandraTableName("ks", "b"), entry))))
        .singleElement()
        .asString()
        .contains("ks.a and ks.b would have the same index");
  }

  @ParameterizedTest
  @CsvSource({"data, .*, 0", "other, .*, 1", "other, name, 0"})
  void rejectsAnExclusionThatAnEngineOfAnotherTopicWouldIgnore(
      String dataTopic, String columns, int expectedErrorCount) {
    DeployedConnector engine =
        new DeployedConnector(
            new ConnectorId(DeployedConnector.Kind.SOURCE, "a", "b", "c"),
            "io.wakeline.Connector",
            Map.of("columns", columns),
            List.of(),
            "sub",
            dataTopic,
            true);
    TablePipeline pipeline =
        new TablePipeline(
            TABLE,
            "log",
            "data",
            new TableConnectors(List.of(), Map.of(engine, dataTopic), List.of(), List.of()),
            StoredDefinition.of(TableDefinition.DEFAULT, SourceLines.NONE),
            AssignedGeneration.DEFAULT);

    assertThat(
            DefinitionChecker.checkOtherDataTopics(
                pipeline, parseEntry(Map.of("excludeColumns", List.of("email")))))
        .hasSize(expectedErrorCount);
  }

  private static TableEntry parseEntry(Map<String, Object> definition) {
    return TableDefinitions.fromConfig(Map.of("ks.*", definition)).getEntries().get(0);
  }
}
