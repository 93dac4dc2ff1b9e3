package io.wakeline.sink.task;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.runtime.checkpoint.EngineCheckpoint;
import io.wakeline.sink.spi.DataTopicSchema;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SinkSnapshotRequestTest extends SinkTaskFixture {
  private static final int TIMEOUT_SECONDS =
      (int) SinkWatermarkTracker.MISSING_EVENT_TIMEOUT.toSeconds() + 2;

  @Test
  void requestsNoSnapshotAfterAVersionJumpARestartOrARewind() throws Exception {
    publishRow(SCHEMA, Map.of("version", "100", "previous", "0"), 1, 10);
    publishRow(SCHEMA, Map.of("version", "500", "previous", "100"), 1, 11);
    storeEngineCheckpoint(500);
    runForSeconds(1);
    restartSink(Map.of());
    publishRow(501, 1, 12);
    runForSeconds(1);
    broker.acknowledgedCount = 0;
    restartSink(Map.of());
    runForSeconds(TIMEOUT_SECONDS);

    assertThat(broker.snapshotRequests).isEmpty();
    assertThat(getDocuments()).isEqualTo(Map.of(buildDocumentId(1), "{\"v\":12}"));
    assertThat(readSinkCheckpoint().lastVersion()).isEqualTo(501);
    assertThat(readSinkCheckpoint().messagePosition()).isEqualTo("1:2");
  }

  @Test
  void requestsOneSnapshotForAGapAndHoldsTheWatermarkUntilItCompletes() throws Exception {
    publishRow(1, 1, 10);
    storeEngineCheckpoint(1);
    long initialWatermarkMillis = nowMillis;
    runForSeconds(1);
    publishRow(5, 2, 20);
    storeEngineCheckpoint(5);
    runForSeconds(2);
    restartSink(Map.of());
    storeEngineCheckpoint(5, new EngineCheckpoint.SnapshotState(0, 1, 2, true, "", nowMillis, 0));
    runForSeconds(2);
    assertThat(broker.snapshotRequests).hasSize(1);
    assertThat(readSinkCheckpoint().searchableUpToMillis()).isEqualTo(initialWatermarkMillis);

    storeEngineCheckpoint(6);
    long finalWatermarkMillis = nowMillis;
    runForSeconds(2);
    assertThat(readSinkCheckpoint().searchableUpToMillis()).isEqualTo(initialWatermarkMillis);

    publishSweep(6, 0, 9, 5);
    runForSeconds(1);
    assertThat(readSinkCheckpoint().searchableUpToMillis()).isEqualTo(finalWatermarkMillis);
    assertThat(readSinkCheckpoint().pendingSnapshot()).isNull();
  }

  @Test
  void lowersTheWatermarkWhenCassandrasClockIsSetBack() throws Exception {
    publishRow(1, 1, 10);
    long correctMillis = nowMillis;
    nowMillis += 3_600_000;
    storeEngineCheckpoint(1);
    nowMillis = correctMillis;
    runForSeconds(TIMEOUT_SECONDS);
    assertThat(readSinkCheckpoint().searchableUpToMillis()).isGreaterThan(nowMillis);

    storeEngineCheckpoint(1);
    long engineWatermarkMillis = nowMillis;
    runForSeconds(TIMEOUT_SECONDS);

    assertThat(readSinkCheckpoint().searchableUpToMillis()).isEqualTo(engineWatermarkMillis);
  }

  @Test
  void persistsTheRequestWhilePulsarIsUnavailable() throws Exception {
    broker.unavailable = true;
    publishRow(5, 1, 10);
    storeEngineCheckpoint(5);
    runForSeconds(2);
    broker.unavailable = false;
    restartSink(Map.of());
    runForSeconds(3);

    assertThat(broker.snapshotRequests).hasSize(1);
  }

  @Test
  void requestsASnapshotWhenTheTopicIsRecreated() throws Exception {
    publishRow(1, 1, 10);
    publishRow(SCHEMA, Map.of("version", "900", "previous", "0"), 2, 20);
    storeEngineCheckpoint(900);
    runForSeconds(2);

    assertThat(broker.snapshotRequests).containsExactly("sink: the data topic has started over");
  }

  @Test
  void requestsASnapshotForMissingEventsOnlyAsTheOwner() throws Exception {
    broker.isOwner = false;
    storeEngineCheckpoint(77);
    runForSeconds(TIMEOUT_SECONDS);
    assertThat(searchServer.requests).isEmpty();

    broker.isOwner = true;
    runForSeconds(3 * TIMEOUT_SECONDS);

    assertThat(broker.snapshotRequests).hasSize(1);
    assertThat(readSinkCheckpoint().searchableUpToMillis()).isZero();
  }

  @Test
  void waitsForEventsInTheBrokersBacklog() throws Exception {
    broker.deliveryPaused = true;
    publishRow(1, 1, 10);
    storeEngineCheckpoint(1);
    runForSeconds(3 * TIMEOUT_SECONDS);
    broker.deliveryPaused = false;
    runForSeconds(1);

    assertThat(broker.snapshotRequests).isEmpty();
    assertThat(getDocuments()).containsOnlyKeys(buildDocumentId(1));
  }

  @Test
  void requestsASnapshotWhenAnIdleIndexIsDeleted() throws Exception {
    publishRow(1, 1, 10);
    storeEngineCheckpoint(1);
    runForSeconds(1);
    searchServer.deleteIndex("ks.t");
    storeEngineCheckpoint(1);
    runForSeconds(TIMEOUT_SECONDS);

    assertThat(broker.snapshotRequests).containsExactly("sink: the index was deleted or replaced");
    assertThat(readSinkCheckpoint().searchableUpToMillis()).isZero();
  }

  @Test
  void requestsASnapshotWhenTheIndexIsRestoredFromABackup() throws Exception {
    publishRow(1, 1, 10);
    storeEngineCheckpoint(1);
    runForSeconds(1);
    searchServer.restoreIndex("ks.t");
    runForSeconds(TIMEOUT_SECONDS);

    assertThat(broker.snapshotRequests).hasSize(1);
  }

  @Test
  void makesAnEmptyTableSearchable() throws Exception {
    storeEngineCheckpoint(0);
    long watermarkMillis = nowMillis;
    runForSeconds(1);

    assertThat(readSinkCheckpoint().searchableUpToMillis()).isEqualTo(watermarkMillis);
    assertThat(broker.snapshotRequests).isEmpty();
  }

  @Test
  void preventsAFormerOwnerFromWritingTheCheckpointOrRequestingASnapshot() throws Exception {
    publishRow(1, 1, 10);
    storeEngineCheckpoint(1);
    runForSeconds(1);
    publishRow(2, 2, 20);
    publishRow(3, 3, 30);
    createTask().runOnce(() -> false);
    assertThat(readSinkCheckpoint().lastVersion()).isEqualTo(3);
    broker.acknowledgedCount = 0;
    runForSeconds(1);

    assertThat(broker.acknowledgedCount).isZero();
    assertThat(broker.snapshotRequests).isEmpty();
  }

  @Test
  void rebuildsForAnotherTypeOnceEvenIfOldEventsAreReplayed() throws Exception {
    DataTopicSchema textSchema = createSchema("string");
    publishRow(1, 1, 10);
    publishRow(textSchema, Map.of("version", "2"), 2, "\"x\"");
    storeEngineCheckpoint(2);
    runForSeconds(2);
    broker.acknowledgedCount = 0;
    restartSink(Map.of());
    runForSeconds(2);

    assertThat(getDocuments()).isEqualTo(Map.of(buildDocumentId(2), "{\"v\":\"x\"}"));
    assertThat(searchServer.countRequests("DELETE /ks.t")).isOne();
    assertThat(broker.snapshotRequests).hasSize(1);
  }

  @Test
  void neverRebuildsForAFieldThatTheUserMapped() throws Exception {
    storeEngineCheckpoint(0);
    runForSeconds(1);
    searchServer.mapField("ks.t", "v", "keyword");
    publishRow(1, 1, 10);
    runForSeconds(1);

    assertThat(getDocuments()).isEqualTo(Map.of(buildDocumentId(1), "{\"v\":10}"));
    assertThat(searchServer.countRequests("DELETE /ks.t")).isZero();
  }

  @Test
  void neverRebuildsForEventsThatNoSnapshotCouldRestore() throws Exception {
    publishRow(0, 1, 10);
    publishRow(createSchema("string"), Map.of(), 2, "\"x\"");
    runForSeconds(1);

    assertThat(getDocuments())
        .isEqualTo(
            Map.of(buildDocumentId(1), "{\"v\":10}", buildDocumentId(2), "{\"v_as_text\":\"x\"}"));
  }
}
