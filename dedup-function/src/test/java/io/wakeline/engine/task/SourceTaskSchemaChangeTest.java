package io.wakeline.engine.task;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.protocol.MutationEntry;
import io.wakeline.protocol.ReadScope;
import io.wakeline.runtime.checkpoint.EngineCheckpoint;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests a table that is dropped, recreated or altered while a task captures it. */
class SourceTaskSchemaChangeTest {
  private final SourceTaskHarness singleNode = new SourceTaskHarness(1, Map.of());

  @Test
  void sweepsADroppedTableAndResyncsTheRecreatedTable() {
    singleNode.startWithNewTable().sendFromAllNodes(singleNode.putRow(1, 1, 1));
    singleNode.runUntilSettled();
    singleNode.dropTable();
    singleNode.runUntilSettled();
    singleNode.assertInSync();
    assertThat(singleNode.pulsar.checkpoint.schemaFingerprint().state())
        .isEqualTo(EngineCheckpoint.CaptureState.DROPPED);
    singleNode.tableId = new UUID(2, 2);
    singleNode.cassandra.schema = FakeCassandra.createSchema(singleNode.tableId, true, List.of());
    singleNode.putRow(5, 5, 5);
    singleNode.schemaFingerprint++;
    singleNode.sendFromAllNodes();
    singleNode.runUntilSettled();
    singleNode.assertInSync();
  }

  @Test
  void sweepsATableThatIsDroppedImmediatelyAfterATruncate() {
    singleNode.startWithNewTable().sendFromAllNodes(singleNode.putRow(1, 1, 1));
    singleNode.runUntilSettled();
    singleNode.sendFromAllNodes(singleNode.truncateTable());
    singleNode.dropTable();
    singleNode.runUntilSettled();

    singleNode.assertInSync();
  }

  @Test
  void doesNotAssignADroppedTablesExpiriesToTheRecreatedTable() {
    UUID firstTableId = singleNode.tableId;
    ReadScope scope = singleNode.startWithNewTable().putRow(1, 1, 1).getScope();
    singleNode.sendFromAllNodes(
        new MutationEntry(scope, 99, 1, 0, new long[] {1_900_000_000}, null));
    singleNode.dropTable();
    singleNode.createTable(new UUID(2, 2));
    singleNode.runUntilSettled();

    assertThat(singleNode.pulsar.tablesWithExpiries).containsExactly(firstTableId);
  }

  @Test
  void notifiesTheChangeStreamOnceOfADropDuringDowntime() {
    singleNode.startWithNewTable().pulsar.changeTopic.topicCreated = true;
    for (int i = 0; i < 2; i++) {
      singleNode.restartTask();
      singleNode.dropTable();
      singleNode.runUntilSettled();
    }

    assertThat(singleNode.pulsar.changeTopic.events)
        .extracting(event -> event.get("op") + " " + event.get("table"))
        .containsExactly("TRUNCATE " + singleNode.tableId);
  }

  @Test
  void readsNothingWhileCdcIsOffAndResyncsAfterwards() {
    singleNode.startWithNewTable().sendFromAllNodes(singleNode.putRow(1, 1, 1));
    singleNode.runUntilSettled();
    singleNode.cassandra.schema = FakeCassandra.createSchema(singleNode.tableId, false, List.of());
    singleNode.schemaFingerprint++;
    singleNode.sendFromAllNodes(singleNode.putRow(2, 2, 2));
    singleNode.runUntilSettled();
    assertThat(singleNode.pulsar.events).hasSize(1);
    singleNode.deleteRow(1, 1);
    singleNode.cassandra.schema = FakeCassandra.createSchema(singleNode.tableId, true, List.of());
    singleNode.schemaFingerprint++;
    singleNode.sendFromAllNodes();
    singleNode.runUntilSettled();
    singleNode.assertInSync();
  }

  @Test
  void doesNotReadARecreatedTableWithoutCdcBeforeItsSchemaFrameArrives() {
    singleNode.startWithNewTable().sendFromAllNodes(singleNode.putRow(1, 1, 1));
    singleNode.cassandra.schema = FakeCassandra.createSchema(new UUID(2, 2), false, List.of());
    singleNode.runUntilSettled();
    assertThat(singleNode.cassandra.queryCount).isZero();
  }

  @ParameterizedTest
  @ValueSource(longs = {0, -3_600_000, 3_600_000})
  void resyncsAgainWhenANodeAppliesAColumnDropAfterItsSchemaTablesShowedIt(long clockSkewMillis) {
    singleNode.clockSkewMillis = clockSkewMillis;
    singleNode.startWithNewTable().sendFromAllNodes(singleNode.putRow(1, 1, 1));
    singleNode.runUntilSettled();
    singleNode.cassandra.schema =
        FakeCassandra.createSchema(singleNode.tableId, true, List.of("v 2027"));
    singleNode.sendFromAllNodes(singleNode.putRow(2, 2, 2));
    singleNode.runSteps(100, 20);
    // The row's only cell was in the dropped column.
    singleNode.deleteRow(1, 1);
    singleNode.schemaFingerprint++;
    singleNode.sendFromAllNodes();
    singleNode.runUntilSettled();
    singleNode.assertInSync();
  }

  @Test
  void resyncsForAColumnDroppedDuringDowntime() {
    singleNode.startWithNewTable().sendFromAllNodes(singleNode.putRow(1, 1, 1));
    singleNode.runUntilSettled();
    singleNode.restartTask();
    singleNode.putRow(1, 1, 2);
    singleNode.cassandra.schema =
        FakeCassandra.createSchema(singleNode.tableId, true, List.of("v 2027"));
    singleNode.sendFromAllNodes();
    singleNode.runUntilSettled();
    singleNode.assertInSync();
  }

  @Test
  void pausesATableWhoseSchemaIsRejectedAndLosesNothing() {
    singleNode.pulsar.rejectsSchema = true;
    singleNode.sendFromAllNodes(singleNode.putRow(1, 1, 1));
    singleNode.runUntilSettled();
    assertThat(singleNode.pulsar.checkpoint.problem()).isEqualTo("schema rejected");
    assertThat(singleNode.pulsar.acknowledgedCount).isZero();
    singleNode.pulsar.rejectsSchema = false;
    singleNode.runUntilSettled();
    singleNode.assertInSync();
  }
}
