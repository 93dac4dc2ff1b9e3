package io.wakeline.sink.task;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.sink.spi.SinkCheckpointStore;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Tests the repair of documents that were reindexed from a {@code _source} without their row
 * position.
 */
class RowPositionRepairerTest extends SinkTaskFixture {
  private long lastVersion;

  @BeforeEach
  void indexTwoRows() throws Exception {
    publishRow(SCHEMA, Map.of("version", "" + EPOCH_VERSION, "previous", "0"), 1, 10);
    lastVersion = EPOCH_VERSION + 1;
    publishRow(lastVersion, 2, 20);
    commitEngineCheckpoint();
  }

  @Test
  void holdsTheWatermarkAndDeletesADocumentThatASweepMissed() throws Exception {
    long watermarkMillis = readSinkCheckpoint().searchableUpToMillis();
    searchServer.writeWithoutPosition("ks.t", buildDocumentId(1));
    searchServer.writeWithoutPosition("ks.t", buildDocumentId(2));
    searchServer.writeWithoutPosition("ks.t", "foreign");
    publishNextSweep(1, 2);
    commitEngineCheckpoint();
    assertThat(readSinkCheckpoint().searchableUpToMillis()).isEqualTo(watermarkMillis);
    assertThat(broker.snapshotRequests).hasSize(1);

    publishSnapshotOfSecondRow();
    assertThat(getDocuments()).containsOnlyKeys(buildDocumentId(2), "foreign");
    assertThat(readSinkCheckpoint().searchableUpToMillis()).isGreaterThan(watermarkMillis);

    publishNextSweep(0, 9);
    commitEngineCheckpoint();
    assertThat(getDocuments()).containsOnlyKeys("foreign");
    assertThat(broker.snapshotRequests).hasSize(1);
  }

  @Test
  void deletesNothingUntilEveryPartitionHasCompletedASnapshot() throws Exception {
    partitionCount = 2;
    searchServer.writeWithoutPosition("ks.t", buildDocumentId(1));
    publishNextSweep(1, 2);
    commitEngineCheckpoint();
    SinkCheckpointStore.Entry otherPartitionEntry =
        context.target().getCheckpointStore(0).openEntry(TOPIC + "-partition-1");
    otherPartitionEntry.writeCheckpoint(readSinkCheckpoint());
    publishSnapshotOfSecondRow();
    assertThat(getDocuments()).containsOnlyKeys(buildDocumentId(1), buildDocumentId(2));

    otherPartitionEntry.writeCheckpoint(readSinkCheckpoint());
    runForSeconds(2);
    assertThat(getDocuments()).containsOnlyKeys(buildDocumentId(2));
  }

  @Test
  void deletesNothingWhileTheEngineHasParkedReads() throws Exception {
    searchServer.writeWithoutPosition("ks.t", buildDocumentId(1));
    publishNextSweep(5, 6);
    commitEngineCheckpoint();
    parkedReads = "frame";
    publishSnapshotOfSecondRow();

    assertThat(getDocuments()).containsOnlyKeys(buildDocumentId(1), buildDocumentId(2));
  }

  @ParameterizedTest
  @ValueSource(strings = {"DELETE", "IGNORE"})
  void requestsASnapshotWithoutASweepToRestoreSearchFields(String nullValueAction)
      throws Exception {
    restartSink(Map.of("nullValueAction", nullValueAction));
    runForSeconds(2);
    publishSnapshotOfSecondRow();
    int requestCount = broker.snapshotRequests.size();
    searchServer.writeWithoutPosition("ks.t", buildDocumentId(2));
    storeEngineCheckpoint(lastVersion);
    runForSeconds(20);
    assertThat(broker.snapshotRequests).hasSize(requestCount + 1);

    publishSnapshotOfSecondRow();
    runForSeconds(40);
    assertThat(broker.snapshotRequests).hasSize(requestCount + 1);
  }

  @Test
  void requestsASnapshotForAnOlderIndexOnlyAfterASweepOrToJoinARepair() throws Exception {
    searchServer
        .getDescription("ks.t")
        .withObject("/mappings/_meta/wakeline")
        .remove("mappingVersion");
    restartSink(Map.of());
    runForSeconds(2);
    partitionCount = 2;
    searchServer.writeWithoutPosition("ks.t", buildDocumentId(1));
    storeEngineCheckpoint(lastVersion);
    runForSeconds(20);
    assertThat(broker.snapshotRequests).isEmpty();

    context
        .target()
        .getCheckpointStore(0)
        .openEntry(TOPIC + "-partition-1")
        .writeCheckpoint(readSinkCheckpoint().withErrorMessage(null, 0));
    searchServer.getCheckpointSources().stream()
        .filter(record -> record.path("written").asLong() == 0)
        .forEach(record -> record.withObjectProperty("positionRepair").put("repairing", true));
    runForSeconds(20);
    assertThat(broker.snapshotRequests).hasSize(1);
  }

  @Test
  void backsOffAndReportsDocumentsThatKeepLosingTheirPosition() throws Exception {
    for (int i = 0; i < 5; i++) {
      publishRow(++lastVersion, 2, 20);
      runForSeconds(1);
      searchServer.writeWithoutPosition("ks.t", buildDocumentId(2));
      publishNextSweep(5, 6);
      commitEngineCheckpoint();
    }

    assertThat(broker.snapshotRequests).hasSize(3);
    assertThat(readSinkCheckpoint().errorMessage()).contains("keep losing");
  }

  @Test
  void reportsButKeepsUnmatchedDocumentsOfAReplacementIndex() throws Exception {
    searchServer.deleteIndex("ks.t");
    searchServer.createIndex("copy", "{'aliases':{'ks.t':{}}}");
    searchServer.writeWithoutPosition("copy", buildDocumentId(1));
    searchServer.writeWithoutPosition("copy", buildDocumentId(2));
    runForSeconds(8);
    publishSnapshotOfSecondRow();
    assertThat(readSinkCheckpoint().errorMessage()).contains("_reindex");
    assertThat(readSinkCheckpoint().searchableUpToMillis()).isZero();
    assertThat(searchServer.getDocuments("copy")).hasSize(2);

    searchServer.deleteDocument("copy", buildDocumentId(1));
    runForSeconds(2);
    assertThat(readSinkCheckpoint().errorMessage()).isNull();
    assertThat(readSinkCheckpoint().searchableUpToMillis()).isPositive();
  }

  @Test
  void advancesTheWatermarkAfterOneStalledCheck() throws Exception {
    AtomicInteger checkCount = delayChecks(40, 1);
    publishNextSweep(5, 6);
    commitEngineCheckpoint();
    assertThat(checkCount).hasValue(1);

    long sweepEpochMillis = nowMillis;
    publishNextSweep(5, 6);
    commitEngineCheckpoint();

    assertThat(readSinkCheckpoint().searchableUpToMillis()).isEqualTo(sweepEpochMillis);
  }

  @Test
  void pausesBetweenChecksThatAreAlwaysSlow() throws Exception {
    AtomicInteger checkCount = delayChecks(4, Integer.MAX_VALUE);
    for (int i = 0; i < 10; i++) {
      publishNextSweep(5, 6);
      commitEngineCheckpoint();
    }
    assertThat(checkCount).hasValue(2);

    runForSeconds(20);
    assertThat(checkCount).hasValue(3);
  }

  /**
   * Makes each of the next {@code delayedCheckCount} checks take {@code delaySeconds}, and returns
   * a counter of all checks.
   */
  private AtomicInteger delayChecks(int delaySeconds, int delayedCheckCount) {
    AtomicInteger checkCount = new AtomicInteger();
    searchServer.requestFailureStatus =
        request -> {
          if (request.contains("/_search")
              && request.contains("must_not")
              && checkCount.incrementAndGet() <= delayedCheckCount) {
            nowMillis += delaySeconds * 1000L;
          }
          return 0;
        };
    return checkCount;
  }

  private void publishNextSweep(int from, int to) {
    lastVersion++;
    publishSweep(lastVersion, from, to, lastVersion);
  }

  private void publishSnapshotOfSecondRow() throws Exception {
    publishRow(
        SCHEMA, Map.of("version", "" + (lastVersion + 100), "previous", "" + lastVersion), 2, 20);
    lastVersion += 101;
    publishSweep(lastVersion, 0, 9, lastVersion - 1);
    commitEngineCheckpoint();
  }

  private void commitEngineCheckpoint() throws Exception {
    storeEngineCheckpoint(lastVersion);
    runForSeconds(3);
  }
}
