package io.wakeline.sink.task;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.runtime.checkpoint.EngineCheckpoint;
import io.wakeline.runtime.checkpoint.EngineCheckpointBuilder;
import io.wakeline.runtime.task.ActivePartitionTracker;
import io.wakeline.sink.spi.DataTopicSchema;
import io.wakeline.sink.spi.SinkCheckpoint;
import io.wakeline.sink.spi.SinkCheckpointStore;
import io.wakeline.time.MonotonicTime;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** Runs many tasks with one context, each only when it is due or has been woken. */
class QuietTablesTest extends SinkTaskFixture {
  private static final int TABLE_COUNT = 3;
  private static final int STEP_MILLIS = 100;
  private static final String CHECKPOINT_BULK = "/wakeline-checkpoints/_bulk";

  private final List<QuietTable> tables = new ArrayList<>();

  /** The number of further topic partitions that count as active, but have no task. */
  private int simulatedPartitionCount = ActivePartitionTracker.THRESHOLD_COUNT - TABLE_COUNT;

  private final class QuietTable {
    final String indexName;
    final String topic;
    final FakeBrokerClient tableBroker = new FakeBrokerClient();
    final SinkTask tableTask;
    private final String tableName;
    private final DataTopicSchema schema;
    private MonotonicTime dueAt = MonotonicTime.ORIGIN;
    private boolean isWoken;
    int rowCount;

    QuietTable(String tableName) {
      this.tableName = tableName;
      indexName = "ks." + tableName;
      topic = "persistent://public/astracdc/data-" + indexName;
      schema = createSchema(tableName, "int");
      tableTask =
          new SinkTask(
              new SinkTaskContext(
                  context.settings(),
                  context.target(),
                  tableBroker,
                  context.metrics(),
                  context.wallClock(),
                  context.monotonicClock(),
                  context.largeRowPermits(),
                  context.writingPartitions(),
                  context.advancingPartitions(),
                  context.sharedCommits()),
              topic,
              () -> tableBroker.storedCheckpoint,
              () -> isWoken = true);
    }

    void writeRow() {
      rowCount++;
      tableBroker.publishEvent(
          schema,
          ("{\"p\":\"a\",\"c\":" + rowCount + "}").getBytes(UTF_8),
          "{\"v\":1}".getBytes(UTF_8),
          Map.of("version", "" + rowCount, "position", POSITION_PREFIX + rowCount));
      isWoken = true;
    }

    void advanceEngineWatermark() {
      tableBroker.storedCheckpoint =
          new EngineCheckpointBuilder()
              .keyspace("ks")
              .table(tableName)
              .logTopic("log")
              .dataTopic(topic)
              .subscription("sub")
              .partitionCount(1)
              .watermarkMillis(nowMillis)
              .lastVersion(rowCount)
              .maxReservedVersion(maxReservedVersion)
              .schemaFingerprint(
                  new EngineCheckpoint.SchemaFingerprint(
                      tableState, new UUID(0, 0), 0, fieldHashes))
              .build();
    }

    boolean isRunnable() {
      return isWoken || context.getCurrentTime().hasReached(dueAt);
    }

    void runTask() throws InterruptedException {
      isWoken = false;
      dueAt = tableTask.runOnce(() -> false);
    }

    SinkCheckpointStore.Entry openCheckpointEntry() throws IOException {
      return context.target().getCheckpointStore(0).openEntry(topic);
    }

    SinkCheckpoint readCheckpoint() throws IOException {
      return openCheckpointEntry().getCheckpoint();
    }
  }

  @Test
  void sendsOneBulkForEachTableAndSharesTheOtherRequests() throws Exception {
    startTables();

    writeForMillis(1000);

    assertThat(searchServer.countRequests("/_bulk")).isEqualTo(TABLE_COUNT + 1);
    assertThat(searchServer.countRequests(CHECKPOINT_BULK)).isOne();
    assertThat(searchServer.countRequests("/_refresh")).isOne();
    assertThat(searchServer.requests).hasSize(TABLE_COUNT + 3);
  }

  @Test
  void acknowledgesAndAdvancesOnlyOverSearchableRows() throws Exception {
    startTables();
    long startMillis = nowMillis;

    for (int step = 0; step < 20; step++) {
      writeForMillis(STEP_MILLIS);
      for (QuietTable table : tables) {
        SinkCheckpoint checkpoint = table.readCheckpoint();
        assertThat(searchServer.getSearchableIds(table.indexName).size())
            .isGreaterThanOrEqualTo((int) checkpoint.lastVersion());
        assertThat(table.tableBroker.acknowledgedCount).isEqualTo(checkpoint.lastVersion());
      }
    }

    for (QuietTable table : tables) {
      assertThat(table.readCheckpoint().searchableUpToMillis()).isGreaterThan(startMillis);
    }
  }

  @Test
  void defersAndSharesNothingBelowTheThreshold() throws Exception {
    simulatedPartitionCount--;
    startTables();

    writeForMillis(1000);

    assertThat(searchServer.countRequests("/_bulk")).isEqualTo(TABLE_COUNT * 1000 / STEP_MILLIS);
    assertThat(searchServer.countRequests(CHECKPOINT_BULK)).isZero();
  }

  @Test
  void writesADeferredRowWithinTheFlushIntervalWithoutAnotherEvent() throws Exception {
    restartSink(Map.of("quietFlushIntervalInMs", 3000));
    startTables();
    writeForMillis(3000);
    assertThat(searchServer.countRequests("/_bulk") - searchServer.countRequests(CHECKPOINT_BULK))
        .isEqualTo(TABLE_COUNT);

    idleForMillis(3000);

    for (QuietTable table : tables) {
      assertThat(searchServer.getDocuments(table.indexName)).hasSize(table.rowCount);
    }
  }

  @Test
  void sendsABurstAndTheFirstRowOfAnIdleTableAtOnce() throws Exception {
    startTables();
    QuietTable table = tables.get(0);
    for (int i = 0; i < 500; i++) {
      table.writeRow();
    }
    idleForMillis(2 * STEP_MILLIS);
    assertThat(searchServer.getDocuments(table.indexName)).hasSize(table.rowCount);

    idleForMillis(2500);
    QuietTable idleTable = tables.get(1);
    idleTable.writeRow();
    idleForMillis(2 * STEP_MILLIS);

    assertThat(searchServer.getDocuments(idleTable.indexName)).hasSize(idleTable.rowCount);
  }

  @Test
  void advancesTheOtherTablesWhileOneIndexFailsToRefresh() throws Exception {
    startTables();
    searchServer.requestFailureStatus =
        request -> request.contains("/_refresh") && request.contains("ks.t0-") ? 500 : 0;
    long failedAtMillis = nowMillis;

    writeForMillis(2000);

    assertOnlyFirstTableStoppedAt(failedAtMillis);
  }

  @Test
  void advancesTheOtherTablesWhileOneRefreshGetsNoResponse() throws Exception {
    startTables();
    searchServer.requestFailureStatus =
        request ->
            request.contains("/_refresh") && request.contains(",")
                ? StubSearchServer.NO_RESPONSE
                : 0;
    long failedAtMillis = nowMillis;

    writeForMillis(3000);

    assertThat(searchServer.requests)
        .filteredOn(request -> request.endsWith("/_refresh") && request.contains(","))
        .hasSize(1);
    for (QuietTable table : tables) {
      assertThat(table.readCheckpoint().searchableUpToMillis()).isGreaterThan(failedAtMillis);
    }
  }

  @Test
  void doesNotAdvanceOverARestoredIndex() throws Exception {
    startTables();
    searchServer.restoreIndex("ks.t0");
    long failedAtMillis = nowMillis;

    writeForMillis(1000);

    assertOnlyFirstTableStoppedAt(failedAtMillis);
  }

  @Test
  void doesNotAdvanceWhileTheNameHasASecondIndex() throws Exception {
    startTables();
    searchServer.createIndex("copy", "{'aliases':{'ks.t0':{}}}");
    long failedAtMillis = nowMillis;

    writeForMillis(1000);

    assertOnlyFirstTableStoppedAt(failedAtMillis);
  }

  @Test
  void fencesAFormerOwnerInASharedCommit() throws Exception {
    startTables();
    QuietTable table = tables.get(0);
    int acknowledgedCount = table.tableBroker.acknowledgedCount;
    SinkCheckpointStore.Entry newOwnerEntry = table.openCheckpointEntry();
    newOwnerEntry.writeCheckpoint(newOwnerEntry.getCheckpoint());

    for (int step = 0; step < 10 && searchServer.countRequests(CHECKPOINT_BULK) == 0; step++) {
      writeForMillis(STEP_MILLIS);
    }
    assertThat(searchServer.countRequests(CHECKPOINT_BULK)).isOne();

    assertThat(newOwnerEntry.isSuperseded()).isFalse();
    assertThat(table.tableBroker.acknowledgedCount).isEqualTo(acknowledgedCount);
    assertThat(tables).filteredOn(other -> other.tableTask.isFailing()).containsExactly(table);
  }

  private void assertOnlyFirstTableStoppedAt(long failedAtMillis) throws IOException {
    assertThat(tables.get(0).readCheckpoint().searchableUpToMillis())
        .isLessThanOrEqualTo(failedAtMillis);
    for (QuietTable table : tables.subList(1, tables.size())) {
      assertThat(table.readCheckpoint().searchableUpToMillis()).isGreaterThan(failedAtMillis);
    }
  }

  /** Starts the tasks, and writes until all of them are in their steady state. */
  private void startTables() throws InterruptedException {
    for (int i = 0; i < TABLE_COUNT; i++) {
      tables.add(new QuietTable("t" + i));
    }
    idleForMillis(STEP_MILLIS);
    writeForMillis(2400);
    searchServer.requests.clear();
  }

  private void writeForMillis(int durationMillis) throws InterruptedException {
    for (int elapsedMillis = 0; elapsedMillis < durationMillis; elapsedMillis += STEP_MILLIS) {
      tables.forEach(QuietTable::writeRow);
      idleForMillis(STEP_MILLIS);
    }
  }

  private void idleForMillis(int durationMillis) throws InterruptedException {
    for (int elapsedMillis = 0; elapsedMillis < durationMillis; elapsedMillis += STEP_MILLIS) {
      nowMillis += STEP_MILLIS;
      tables.forEach(QuietTable::advanceEngineWatermark);
      for (int i = 0; i < simulatedPartitionCount; i++) {
        context.writingPartitions().recordActivity("other" + i, context.getCurrentTime());
        context.advancingPartitions().recordActivity("other" + i, context.getCurrentTime());
      }
      while (tables.stream().anyMatch(QuietTable::isRunnable)) {
        for (QuietTable table : tables) {
          if (table.isRunnable()) {
            table.runTask();
          }
        }
      }
    }
  }
}
