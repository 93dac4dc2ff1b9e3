package io.wakeline.rows.task;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.rows.spi.RowMessage;
import io.wakeline.runtime.checkpoint.RowCheckpoint.RepairState;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Discards messages of a row topic whose compacted ledger has ten rows. */
class RowTopicRepairTest {
  private final RowTaskHarness harness =
      new RowTaskHarness(new Random(1), Map.of("diffTopic", true));
  private final FakeEngine engine = harness.engine;
  private final FakeBroker broker = harness.broker;
  private final FakeTopicLog<RowMessage> rowLog = broker.rowLog;

  @BeforeEach
  void writeCompactedRows() {
    IntStream.range(0, 10).forEach(key -> engine.writeRow(key, "x".repeat(100_000)));
    harness.runUntilWatermark();
    harness.compactRowTopic();
  }

  @Test
  void repairsATruncatedTopicWithoutDiffsOrASnapshot() {
    engine.changeSchema("int", true);
    engine.writeRow(1, "second");
    engine.deleteRow(2);
    harness.runUntilWatermark();
    int diffCount = broker.diffLog.getHistory().size();
    rowLog.clearAllBacklogs();
    harness.runUntilWatermark();
    rowLog.trimSkippedMessages();
    harness.assertRowTopicEqualsTable();
    rowLog.reloadTopic();
    harness.assertRowTopicEqualsTable();

    assertThat(broker.diffLog.getHistory()).hasSize(diffCount);
    harness.startInstanceWithoutStore();
    engine.writeRow(3, "second");
    harness.runUntilWatermark();
    harness.assertDiffTopicEqualsTable();
    assertThat(engine.getSignalCount()).isZero();
  }

  @Test
  void aRepairHoldsTheWatermarkAndResumesAfterARestart() {
    long watermarkMillis = broker.checkpoint.watermarkMillis();
    rowLog.clearAllBacklogs();
    harness.runSteps(2);
    assertThat(broker.checkpoint.activity()).contains("Pulsar has discarded messages");
    assertThat(broker.checkpoint.watermarkMillis()).isEqualTo(watermarkMillis);
    assertThat(rowLog.getHistory()).hasSizeBetween(11, 19);

    harness.startInstance();
    harness.runUntilWatermark();
    assertThat(rowLog.getHistory()).hasSize(20);
    assertThat(broker.checkpoint.activity()).isNull();
  }

  @Test
  void aRebuildDetectsAnOldRowAtTheSameRowCount() {
    engine.writeRow(1, "second");
    harness.runUntilWatermark();
    rowLog.clearCompactionBacklog();
    rowLog.trimSkippedMessages();
    harness.startInstanceWithoutStore();
    harness.runUntilWatermark();

    harness.assertRowTopicEqualsTable();
    assertThat(engine.getSignalCount()).isOne();
  }

  @Test
  void anAuditDetectsMessagesThatOnlyTheCompactorHasSkipped() {
    engine.writeRow(1, "second");
    engine.deleteRow(2);
    harness.runUntilWatermark();
    rowLog.clearCompactionBacklog();
    rowLog.trimSkippedMessages();
    harness.runAudit();

    harness.assertRowTopicEqualsTable();
    assertThat(engine.getSignalCount()).isZero();
  }

  @Test
  void aCompactionDuringAnAuditStartsNoRepair() {
    IntStream.range(0, 4100).forEach(index -> engine.writeRow(9, "v" + index));
    harness.runUntilWatermark();
    harness.runStep(0, (int) RowTopicAuditor.MIN_INTERVAL.toMillis());
    engine.deleteRow(1);
    harness.runStep(1, 1000);
    harness.compactRowTopic();
    harness.runUntilWatermark();

    harness.assertRowTopicEqualsTable();
    assertThat(rowLog.getHistory()).filteredOn(message -> message.row() == null).hasSize(2);
    assertThat(broker.checkpoint.recovery().output().repair()).isEqualTo(RepairState.INITIAL);
  }
}
