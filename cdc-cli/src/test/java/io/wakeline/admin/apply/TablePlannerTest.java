package io.wakeline.admin.apply;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.admin.client.CassandraTableName;
import io.wakeline.admin.client.TableConnectors;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.runtime.definition.IndexDefinition;
import io.wakeline.runtime.definition.IndexGeneration;
import io.wakeline.runtime.definition.SourceLines;
import io.wakeline.runtime.definition.StoredDefinition;
import io.wakeline.runtime.definition.TableDefinitions;
import io.wakeline.runtime.definition.TableDefinitions.TableEntry;
import io.wakeline.sink.spi.AssignedGeneration;
import java.io.StringReader;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.yaml.snakeyaml.Yaml;

class TablePlannerTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      {}                                               | {index: {filter: row.a}}                        | SNAPSHOT
      {index: {filter: row.a}}                         | {index: {filter: row.b, pipeline: p}}           | SNAPSHOT
      {}                                               | {excludeColumns: [a]}                           | SNAPSHOT
      {index: false}                                   | {}                                              | SNAPSHOT
      {}                                               | {index: false}                                  |
      {}                                               | {index: {settings: {index.refresh_interval: 5s}}} |
      {index: {settings: {refresh_interval: 5s}}}      | {}                                              | REINDEX
      {}                                               | {index: {settings: {number_of_shards: 2}}}      | REINDEX
      {}                                               | {index: {name: other}}                          | REINDEX
      {}                                               | {index: {routing: k}}                           | REINDEX
      {}                                               | {index: {fields: {a: {drop: true}}}}            | REINDEX
      {}                                               | {index: {mappings: {properties: {a: {type: text}}}}} | REINDEX
      {index: {mappings: {properties: {a: {type: text}}}}} | {index: {mappings: {properties: {a: {type: text, index_prefixes: {}}}}}} | REINDEX
      {}                                               | {index: {settings: {analysis.filter.f.stopwords: []}}} | REINDEX
      """)
  void namesTheCostOfAChange(String stored, String declared, PlanCost.CostKind expectedCost) {
    StoredDefinition current = parseStored(stored);

    TablePlan plan = planIndexedTable(current, declared);

    assertThat(plan.costs())
        .extracting(PlanCost::kind)
        .isEqualTo(Stream.ofNullable(expectedCost).toList());
    assertThat(plan.changes()).isNotEmpty();
    assertThat(plan.storesDefinition()).isTrue();
    assertThat(plan.needsReindex()).isEqualTo(expectedCost == PlanCost.CostKind.REINDEX);
    assertThat(plan.target().live())
        .isEqualTo(plan.needsReindex() ? current.live() : parseStored(declared).live());
  }

  @Test
  void listsEachChangedKey() {
    TablePlan plan =
        planIndexedTable(
            parseStored("{excludeColumns: [a], index: {filter: row.a}}"),
            "{index: {filter: row.b, fields: {c: {drop: true}, d: {from: e}}}}");

    assertThat(plan.changes())
        .map(change -> change.path() + " " + change.oldValue() + " " + change.newValue())
        .containsExactly(
            "excludeColumns [\"a\"] null",
            "index.fields.c.drop null true",
            "index.fields.d.from null \"e\"",
            "index.filter \"row.a\" \"row.b\"");
  }

  @Test
  void anEqualDefinitionOnOtherLinesChangesNothing() {
    TablePlan plan =
        planIndexedTable(parseStored("{excludeColumns: [a, b]}"), "\n\n  excludeColumns: [b, a]");

    assertThat(plan.storesDefinition()).isFalse();
    assertThat(plan.changes()).isEmpty();
    assertThat(plan.costs()).isEmpty();
  }

  @Test
  void resumesAnInterruptedReindex() {
    String declared = "{index: {name: other}}";
    StoredDefinition interrupted = planIndexedTable(parseStored("{}"), declared).target();

    TablePlan plan = planIndexedTable(interrupted, declared);

    assertThat(plan.storesDefinition()).isFalse();
    assertThat(plan.needsReindex()).isTrue();
    assertThat(plan.changes()).extracting(DefinitionChange::path).containsExactly("index.name");
  }

  @Test
  void aFilterIsNotChangedInPlaceWhileAnotherGenerationIsBuilt() {
    StoredDefinition stored = parseStored("{}");
    StoredDefinition building =
        stored.withGenerations(
            stored.live(), new IndexGeneration(1, IndexDefinition.DEFAULT, SourceLines.NONE));

    assertThat(planIndexedTable(building, "{index: {filter: row.a}}").needsReindex()).isTrue();
  }

  @Test
  void aNewTableGetsItsIndexWithoutAReindex() {
    TablePlan plan =
        TablePlanner.planTable(
            new TableFacts(createPipeline(parseStored("{}").withRevision(0)), false, false, false),
            parseEntry("{index: {name: other}}"));

    assertThat(plan.needsReindex()).isFalse();
    assertThat(plan.target().live().index().name()).isEqualTo("other");
    assertThat(plan.costs()).extracting(PlanCost::kind).containsExactly(PlanCost.CostKind.SNAPSHOT);
  }

  @Test
  void aLostDefinitionIsStoredAgainEvenIfItIsTheDefault() {
    TablePipeline pipeline = createPipeline(parseStored("{}").withRevision(0));

    assertThat(
            TablePlanner.planTable(new TableFacts(pipeline, true, true, false), parseEntry("{}"))
                .storesDefinition())
        .isFalse();
    assertThat(
            TablePlanner.planTable(new TableFacts(pipeline, true, true, true), parseEntry("{}"))
                .storesDefinition())
        .isTrue();
  }

  @Test
  void keepsAPauseAndKeepsTheDefinitionOfATableWithoutAnEntry() {
    StoredDefinition paused = parseStored("{excludeColumns: [a]}").withPaused(true);

    assertThat(planIndexedTable(paused, "{}").target().paused()).isTrue();
    assertThat(
            TablePlanner.planTable(new TableFacts(createPipeline(paused), true, true, false), null)
                .target())
        .isEqualTo(paused);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      {}                 | {rowTopic: true}                      | [SNAPSHOT, STORAGE]          | 0
      {}                 | {diffTopic: true}                     | [SNAPSHOT, STORAGE, STORAGE] | 0
      {}                 | {rowTopic: true, excludeColumns: [a]} | [SNAPSHOT, STORAGE]          | 1
      {rowTopic: true}   | {rowTopic: true, diffTopic: true}     | [STORAGE]                    | 0
      {diffTopic: true}  | {rowTopic: true}                      | []                           | 1
      {diffTopic: true}  | {}                                    | []                           | 2
      """)
  void namesTheCostOfRowTopics(
      String stored, String declared, String expectedCosts, int expectedNoteCount) {
    TablePlan plan = planIndexedTable(parseStored(stored), declared);

    assertThat(plan.costs().stream().map(PlanCost::kind).toList()).hasToString(expectedCosts);
    assertThat(plan.notes()).hasSize(expectedNoteCount);
    assertThat(plan.storesDefinition()).isTrue();
  }

  private static TablePlan planIndexedTable(StoredDefinition current, String declared) {
    return TablePlanner.planTable(
        new TableFacts(createPipeline(current), true, current.live() != null, false),
        parseEntry(declared));
  }

  private static TablePipeline createPipeline(StoredDefinition definition) {
    return new TablePipeline(
        new CassandraTableName("ks", "t"),
        "log",
        "data",
        new TableConnectors(List.of(), Map.of(), List.of(), List.of()),
        definition,
        AssignedGeneration.DEFAULT);
  }

  private static StoredDefinition parseStored(String yaml) {
    TableEntry entry = parseEntry(yaml);
    return StoredDefinition.of(entry.definition(), entry.sourceLines()).withRevision(5);
  }

  private static TableEntry parseEntry(String yaml) {
    return TableDefinitions.fromYaml(
            new Yaml().compose(new StringReader("ks.t: " + yaml)), "cdc.yaml")
        .getEntries()
        .get(0);
  }
}
