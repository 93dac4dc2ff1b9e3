package io.wakeline.rows.task;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.rows.spi.ChangeType;
import io.wakeline.rows.spi.DiffMessage;
import io.wakeline.rows.spi.RowMessage;
import io.wakeline.rows.spi.RowMetric;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RowTaskTest {
  private static final Map<String, Object> WITH_DIFFS = Map.of("diffTopic", true);

  private final RowTaskHarness harness = new RowTaskHarness(new Random(1), WITH_DIFFS);
  private final FakeEngine engine = harness.engine;
  private final FakeBroker broker = harness.broker;

  @BeforeEach
  void writeRows() {
    IntStream.range(0, 10).forEach(key -> engine.writeRow(key, "first"));
    harness.runUntilWatermark();
  }

  @Test
  void publishesOneDeleteForEachSweptRowAndNoUnchangedRow() {
    engine.changeSchema("int", true);
    engine.deleteRange(4, 5);
    engine.deleteRow(20);
    assertTopicsEqualTable();

    assertThat(broker.rowLog.getHistory().stream().skip(10))
        .extracting(RowMessage::change)
        .containsExactly(ChangeType.DELETE, ChangeType.DELETE);
  }

  @Test
  void writesDebeziumsEnvelope() {
    engine.writeRow(3, "second");
    harness.runUntilWatermark();

    DiffMessage diff = broker.diffLog.getHistory().get(10);
    assertThat(diff.key()).isEqualTo("{\"k\":3}");
    assertThat(new String(diff.envelope(), UTF_8).replace('"', '\''))
        .startsWith(
            "{'before':{'k':3,'v':'first'},'after':{'k':3,'v':'second'},'op':'u','source':{'connector':'wakeline','keyspace':'ks','table':'t','partition':0,'sequence':11,'version':11,'snapshot':false,'ts_ms':11},'ts_ms':");
  }

  @Test
  void keepsItsStoreAcrossARestart() {
    long rebuildCount = harness.getMetric(RowMetric.STORE_REBUILDS);
    engine.writeRow(1, "second");
    harness.runStep(1, 0);
    harness.startInstance();
    assertTopicsEqualTable();

    assertThat(harness.getMetric(RowMetric.STORE_REBUILDS)).isEqualTo(rebuildCount);
  }

  @Test
  void rebuildsItsStoreWithoutASnapshot() {
    engine.deleteRange(0, 1);
    harness.runUntilWatermark();
    harness.compactRowTopic();
    harness.startInstanceWithoutStore();
    engine.deleteRange(5, 6);
    assertTopicsEqualTable();

    assertThat(engine.getSignalCount()).isZero();
  }

  @Test
  void sparesUnchangedRowsWhoseVersionsWereLostWithTheStore() {
    engine.deleteRange(4, 4);
    harness.runStep(6, 2000);
    harness.startInstanceWithoutStore();
    assertTopicsEqualTable();

    assertThat(broker.rowLog.getHistory()).hasSize(11);
    assertThat(engine.getSignalCount()).isOne();
  }

  @Test
  void requestsASnapshotForALostBacklogWithNoLaterEvent() {
    engine.deleteRow(1);
    broker.discardBacklog(1);
    assertTopicsEqualTable();

    assertThat(engine.getSignalCount()).isOne();
  }

  @Test
  void emptiesTheTopicsOfATableWhoseDropWasLost() {
    engine.dropTable();
    broker.discardBacklog(1);
    assertTopicsEqualTable();

    assertThat(engine.getSignalCount()).isZero();
  }

  @Test
  void refillsADeletedRowTopic() {
    broker.rowLog.discardMessages();
    harness.startInstance();
    harness.runUntilWatermark();

    assertThat(RowTaskHarness.applyByKey(broker.rowLog.readCompacted()))
        .isEqualTo(engine.getRows());
  }

  @Test
  void continuesAfterTheLossOfItsCheckpoint() {
    engine.deleteRow(1);
    broker.checkpoint = null;
    harness.startInstanceWithoutStore();
    harness.runUntilWatermark();

    harness.assertRowTopicEqualsTable();
    assertThat(broker.diffLog.getHistory())
        .extracting(DiffMessage::sequence)
        .isSorted()
        .doesNotHaveDuplicates();
  }

  @Test
  void reusesNoSequenceNumberOfADiscardedDiff() {
    engine.writeRow(1, "second");
    IntStream.range(0, 20).forEach(step -> harness.runStep(1, 0));
    assertThat(broker.diffLog.getHistory()).hasSize(11);
    broker.diffLog.discardMessages();
    harness.startInstance();
    engine.writeRow(2, "second");
    harness.runUntilWatermark();

    assertThat(broker.diffLog.getHistory())
        .extracting(DiffMessage::sequence)
        .isSorted()
        .doesNotHaveDuplicates();
  }

  @Test
  void overwritesAForeignDelete() {
    RowMessage first = broker.rowLog.getHistory().get(0);
    broker.rowLog.appendMessage(new RowMessage(null, "", first.key(), null, first.header(), 0));
    harness.startInstance();

    assertTopicsEqualTable();
  }

  @Test
  void keepsAKeyThatARecreatedTableHasAtAnotherPosition() {
    engine.recreateTable("int", Map.of(1, "first"));
    assertTopicsEqualTable();
    harness.startInstanceWithoutStore();
    engine.deleteRow(1);
    assertTopicsEqualTable();
  }

  @Test
  void aKeyThatMovesAndIsDeletedInOneCommitStaysDeleted() {
    engine.writeRow(1, "second");
    engine.recreateTable("int", Map.of(1, "third"));
    engine.deleteRow(1);
    IntStream.range(0, 20).forEach(step -> harness.runStep(4, 0));
    assertThat(broker.checkpoint.lastVersion()).isEqualTo(10);
    harness.startInstance();

    assertTopicsEqualTable();
  }

  @Test
  void deletesAllOldKeysBeforeTheKeyTypeChanges() {
    engine.recreateTable("string", Map.of(1, "new"));
    assertTopicsEqualTable();

    assertThat(broker.rowLog.getHistory())
        .hasSize(21)
        .last()
        .extracting(RowMessage::change)
        .isEqualTo(ChangeType.CREATE);
  }

  @Test
  void sweepsMoreRowsThanOneCommitHoldsAcrossAFailure() {
    IntStream.range(0, 100).forEach(key -> engine.writeRow(key, "x".repeat(200_000)));
    harness.runUntilWatermark();
    engine.recreateTable("int", Map.of());
    harness.failures.failAfter(25);
    IntStream.range(0, 80).forEach(step -> harness.runStep(1, 0));
    assertTopicsEqualTable();

    assertThat(harness.failures.getFailureCount()).isOne();
  }

  @Test
  void givesANewDiffTopicTheExistingRowsAcrossFailures() {
    for (int operationCount = 0; operationCount < 20; operationCount++) {
      RowTaskHarness other =
          new RowTaskHarness(new Random(operationCount), Map.of("rowTopic", true));
      IntStream.range(0, 5).forEach(key -> other.engine.writeRow(key, "x".repeat(100_000)));
      other.runUntilWatermark();
      other.storeDefinition(WITH_DIFFS);
      other.engine.writeRow(0, "second");
      other.failures.failAfter(operationCount);
      other.runSteps(10);
      other.runUntilWatermark();

      other.assertDiffTopicEqualsTable();
      assertThat(other.broker.checkpoint.recovery().output().diffSequence()).isEqualTo(6);
    }
  }

  @Test
  void anExcludedColumnReachesNeitherTopic() {
    harness.storeDefinition(Map.of("diffTopic", true, "excludeColumns", List.of("v")));
    engine.writeRow(1, "private");
    harness.runUntilWatermark();
    harness.compactRowTopic();

    assertThat(broker.rowLog.readCompacted())
        .hasSize(10)
        .allMatch(message -> !message.row().decodeColumns().containsKey("v"));
    assertThat(broker.diffLog.getHistory().stream().skip(10))
        .isNotEmpty()
        .noneMatch(diff -> new String(diff.envelope(), UTF_8).contains("\"v\""));
  }

  @Test
  void anOversizedRowHoldsTheWatermarkUntilItShrinks() {
    long watermarkMillis = broker.checkpoint.watermarkMillis();
    engine.writeRow(1, "x".repeat(RowTaskHarness.MAX_ROW_BYTES));
    harness.runSteps(3);
    harness.startInstanceWithoutStore();
    harness.runSteps(10);

    assertThat(broker.checkpoint.problem()).contains("lacks 1 rows that exceed maxRowBytes");
    assertThat(broker.checkpoint.watermarkMillis()).isEqualTo(watermarkMillis);
    assertThat(RowTaskHarness.applyByKey(broker.rowLog.getHistory())).doesNotContainKey(1);
    engine.writeRow(1, "small");
    assertTopicsEqualTable();
    assertThat(broker.checkpoint.problem()).isNull();
  }

  @Test
  void moreOversizedRowsThanACheckpointListsHoldTheWatermark() {
    long watermarkMillis = broker.checkpoint.watermarkMillis();
    String value = "x".repeat(RowTaskHarness.MAX_ROW_BYTES);
    engine.setPositionSuffix("c".repeat(2000));
    IntStream.range(10, 20).forEach(key -> engine.writeRow(key, value));
    harness.runSteps(3);
    IntStream.range(10, 19).forEach(engine::deleteRow);
    harness.runSteps(10);

    assertThat(broker.checkpoint.watermarkMillis()).isEqualTo(watermarkMillis);
    assertThat(broker.checkpoint.problem()).contains("lacks 1 rows");
  }

  @Test
  void reportsARepeatedFailureUntilItEnds() {
    broker.permanentFailure = "the topic is missing";
    harness.startInstance();
    harness.runSteps(10);
    assertThat(broker.checkpoint.problem()).isEqualTo("the topic is missing");

    broker.permanentFailure = null;
    harness.runSteps(30);
    assertThat(broker.checkpoint.problem()).isNull();
  }

  @Test
  void retiresWhenTheDefinitionAsksForNoTopic() {
    harness.storeDefinition(Map.of());
    harness.runSteps(1);

    assertThat(harness.task.isRetired()).isTrue();
    assertThat(broker.subscribed).isFalse();
  }

  private void assertTopicsEqualTable() {
    harness.runUntilWatermark();
    harness.assertRowTopicEqualsTable();
    harness.assertDiffTopicEqualsTable();
  }
}
