package io.wakeline.system.model;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.cql.CqlType;
import io.wakeline.environment.TestEnvironment;
import io.wakeline.event.Change;
import io.wakeline.event.ChangeDecoder;
import io.wakeline.example.TableCopy;
import io.wakeline.topic.TopicNames;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.Reader;

/**
 * Runs the workload of one table in rounds. After each round, the data topic, the index, the change
 * stream, the row topic and the diff topic must converge to the result of {@code SELECT *}. Without
 * these pauses, the engine would read little more than the final state.
 */
final class TableWorkloadRunner {
  /** The kinds of operation that a table's workload may contain. */
  enum WorkloadType {
    /** The table has a change stream, so CDC remains enabled. */
    STREAMED,
    /**
     * The table has rows from before CDC was enabled, and CDC is disabled and enabled again during
     * the workload.
     */
    INTERRUPTED,
    COUNTERS
  }

  private static final int WRITES_PER_ROUND = 30;

  private final TestEnvironment environment;
  private final ModelTable table;
  private final WorkloadType workloadType;
  private final TableCopy tableCopy = new TableCopy();
  private final ChangeStreamReplayer replayer = new ChangeStreamReplayer();
  private final ChangeDecoder decoder = new ChangeDecoder();
  private final Set<UUID> changeIds = new HashSet<>();
  private final List<Change> duplicateChanges = new ArrayList<>();
  private int comparedRowCount;

  TableWorkloadRunner(TestEnvironment environment, ModelTable table, WorkloadType workloadType) {
    this.environment = environment;
    this.table = table;
    this.workloadType = workloadType;
  }

  /** Runs {@code roundCount} rounds, and returns the number of rows compared. */
  int runRounds(int roundCount) throws IOException {
    try (Reader<?> eventReader = environment.createReader(table.dataTopic);
        Reader<?> changeReader =
            environment.createReader(TopicNames.getChangeTopic(table.dataTopic));
        RowTopicsVerifier rowTopics = new RowTopicsVerifier(environment, table)) {
      table.create(workloadType != WorkloadType.INTERRUPTED);
      if (workloadType == WorkloadType.INTERRUPTED) {
        writeThenEnableCdc();
      }
      for (int round = 1; round <= roundCount; round++) {
        table.executeWrites(WRITES_PER_ROUND / 2);
        table.executeRandomDdl(this::interruptCdc);
        // The change stream reflects a new schema only with the next write.
        table.executeStatement(table.writeGenerator.generateRowWrite());
        table.executeWrites(table.random.nextIntBetween(0, WRITES_PER_ROUND));
        table.addComment("compare, round " + round);
        TestEnvironment.waitUntilAsserted(() -> assertOutputsMatchTable(eventReader, changeReader));
        TestEnvironment.waitUntilAsserted(rowTopics::assertTopicsMatchTable);
        if (round == (roundCount + 1) / 2) {
          rowTopics.compactRowTopic();
        }
      }
      table.waitForShortTtls();
      table.addComment("compare, after the last expiry");
      TestEnvironment.waitUntilAsserted(() -> assertOutputsMatchTable(eventReader, changeReader));
      TestEnvironment.waitUntilAsserted(rowTopics::assertTopicsMatchTable);
      // The row topic now has a compacted part, followed by the messages of the later rounds.
      rowTopics.assertNewConsumersMatchTable();
      rowTopics.assertCompactedTopicMatchesTable();
      assertThat(duplicateChanges).as("duplicate changes").isEmpty();
    }
    return comparedRowCount;
  }

  private void interruptCdc() {
    if (workloadType == WorkloadType.INTERRUPTED) {
      table.executeStatement("ALTER TABLE " + table.schema.name + " WITH cdc = false");
      writeThenEnableCdc();
    }
  }

  /**
   * Writes rows without TTLs, then enables CDC. Only a snapshot can find these rows, and CQL does
   * not expose the TTL of a row without cells.
   */
  private void writeThenEnableCdc() {
    table.writeGenerator.setTtlsAllowed(false);
    table.executeWrites(WRITES_PER_ROUND / 2);
    table.writeGenerator.setTtlsAllowed(true);
    table.executeStatement("ALTER TABLE " + table.schema.name + " WITH cdc = true");
  }

  private void assertOutputsMatchTable(Reader<?> eventReader, Reader<?> changeReader)
      throws IOException {
    drainReader(eventReader, tableCopy::apply);
    drainReader(changeReader, this::replayChange);
    List<NormalizedRow> expectedRows = table.selectRows();

    RowAssertions.assertSameRowsInOrder(
        "The data topic of " + table.qualifiedName,
        tableCopy.rows().stream().map(row -> NormalizedRow.of(row.key(), row.columns())).toList(),
        expectedRows);
    if (workloadType == WorkloadType.STREAMED) {
      assertThat(replayer.getGapReasons())
          .as("gaps in the change stream of %s", table.qualifiedName)
          .isEmpty();
      RowAssertions.assertSameRowsInOrder(
          "The change stream of " + table.qualifiedName,
          withUnorderedSets(replayer.computeRows(Instant.now().getEpochSecond())),
          withUnorderedSets(expectedRows));
    }
    new IndexDocumentVerifier(table.schema)
        .assertIndexMatches(environment.getIndex(table.qualifiedName), expectedRows);
    comparedRowCount += expectedRows.size();
  }

  private void replayChange(Message<?> message) {
    Change change = decoder.decode(message);
    if (!changeIds.add(change.id())) {
      duplicateChanges.add(change);
    }
    replayer.applyChange(change);
  }

  /**
   * Converts the sets in {@code rows} to an unordered form, because the change stream contains a
   * set's elements but not their order.
   */
  private List<NormalizedRow> withUnorderedSets(List<NormalizedRow> rows) {
    List<NormalizedRow> result = new ArrayList<>();
    for (NormalizedRow row : rows) {
      Map<String, Object> columns = new HashMap<>(row.columns());
      for (RandomTableGenerator.GeneratedColumn column : table.schema.valueColumns) {
        if (column.isMultiCell()
            && column.type() instanceof CqlType.SetOf
            && columns.get(column.name()) instanceof List<?> set) {
          columns.put(column.name(), set.stream().collect(groupingBy(e -> e, counting())));
        }
      }
      result.add(new NormalizedRow(row.key(), columns));
    }
    return result;
  }

  static <T> void drainReader(Reader<T> reader, Consumer<? super Message<T>> consumer)
      throws IOException {
    for (Message<T> message; (message = reader.readNext(1, MILLISECONDS)) != null; ) {
      consumer.accept(message);
    }
  }
}
