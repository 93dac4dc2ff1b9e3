package io.wakeline.rows.task;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.row.RowSchema;
import io.wakeline.rows.spi.RowMessage;
import io.wakeline.runtime.checkpoint.RowCheckpoint.RepairState;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/** Runs random writes, schema changes and faults against the row task. */
class RowTaskModelTest {
  private static final List<String> KEY_TYPES = List.of("int", "long", "string");

  @Property(tries = 100, seed = "19", shrinking = ShrinkingMode.OFF)
  void topicsEqualTheTableAfterAnyFaults(@ForAll long seed, @ForAll boolean writesDiffs) {
    new Simulation(seed, writesDiffs).run();
  }

  @Property(tries = 150, seed = "23", shrinking = ShrinkingMode.OFF)
  void compactedRowsEqualTheTableAfterDiscardedMessages(
      @ForAll long seed, @ForAll boolean writesDiffs) {
    new Simulation(seed, writesDiffs).runWithDiscardedMessages();
  }

  /** In this run a rebuild finds an uncommitted delete, and then the former owner returns. */
  @Example
  void aFormerOwnersStoreIsOutdatedByADeleteThatARebuildCommits() {
    new Simulation(-21055, true).run();
  }

  private static final class Simulation {
    private final Random random;
    private final boolean writesDiffs;
    private final RowTaskHarness harness;
    private final List<RowTask> stalledTasks = new ArrayList<>();
    private final List<FakeOrderedStore> otherStores = new ArrayList<>();
    private String keyType = "int";
    private boolean hasRecreatedTable;
    private int writeCount;

    Simulation(long seed, boolean writesDiffs) {
      this.random = new Random(seed);
      this.writesDiffs = writesDiffs;
      this.harness =
          new RowTaskHarness(random, Map.of(writesDiffs ? "diffTopic" : "rowTopic", true));
    }

    void run() {
      for (int round = 0; round < 3; round++) {
        for (int i = 0; i < 100; i++) {
          runRandomStep();
        }
        harness.runUntilWatermark();
        harness.assertRowTopicEqualsTable();
        if (writesDiffs) {
          harness.assertDiffTopicEqualsTable();
        }
      }
      if (!hasRecreatedTable) {
        assertNoKeyGoesBack();
      }
      harness.runAudit();
      assertThat(harness.broker.checkpoint.recovery().output().repair())
          .as("the repair state of a topic that has lost nothing")
          .isEqualTo(RepairState.INITIAL);
    }

    /** Only the rounds that move the compactor's cursor alone may depend on an audit. */
    void runWithDiscardedMessages() {
      FakeTopicLog<RowMessage> rowLog = harness.broker.rowLog;
      for (int round = 0; round < 4; round++) {
        boolean requiresAudit = round % 2 == 1;
        for (int i = 0; i < 60; i++) {
          runRandomStep();
          switch (random.nextInt(40)) {
            case 0, 1 -> {
              if (requiresAudit) {
                rowLog.clearCompactionBacklog();
              } else {
                rowLog.clearAllBacklogs();
              }
            }
            case 2, 3 -> rowLog.trimSkippedMessages();
            case 4 -> rowLog.reloadTopic();
            case 5 -> harness.compactRowTopic();
            default -> {}
          }
        }
        if (requiresAudit) {
          rowLog.trimSkippedMessages();
          rowLog.reloadTopic();
          harness.runAudit();
        }
        harness.runUntilWatermark();
        harness.assertCompactedRowsEqualTable();
        rowLog.trimSkippedMessages();
        harness.assertCompactedRowsEqualTable();
        rowLog.reloadTopic();
        harness.assertCompactedRowsEqualTable();
      }
    }

    private void runRandomStep() {
      changeTable();
      if (random.nextInt(8) == 0) {
        injectFault();
      }
      if (random.nextInt(4) == 0) {
        harness.engine.completeSignals();
        harness.publishEngineCheckpoint();
      }
      harness.runStep(random.nextInt(8), random.nextInt(500));
    }

    private void changeTable() {
      FakeEngine engine = harness.engine;
      int key = random.nextInt(FakeEngine.KEY_COUNT);
      int choice = random.nextInt(400);
      if (choice < 200) {
        engine.writeRow(key, "v" + ++writeCount);
      } else if (choice < 240) {
        engine.writeRow(key, engine.getRows().getOrDefault(key, "v" + ++writeCount));
      } else if (choice < 270) {
        engine.deleteRow(key);
      } else if (choice < 295) {
        engine.deleteRange(key, key + random.nextInt(3));
      } else if (choice < 300) {
        engine.changeSchema(keyType, random.nextBoolean());
      } else if (choice == 300) {
        hasRecreatedTable = true;
        keyType = KEY_TYPES.get(random.nextInt(KEY_TYPES.size()));
        engine.recreateTable(keyType, Map.of(key, "v" + ++writeCount));
      }
    }

    private void injectFault() {
      switch (random.nextInt(9)) {
        case 0 -> harness.startInstance();
        case 1 -> harness.startInstanceWithoutStore();
        case 2 -> harness.compactRowTopic();
        case 3 -> harness.broker.discardBacklog(random.nextInt(10));
        case 4 -> {
          stalledTasks.add(harness.task);
          harness.startInstanceWithoutStore();
        }
        case 5 -> resumeStalledTask();
        case 6 -> {
          // The partition moves, perhaps to an instance with an outdated store.
          otherStores.add(harness.store);
          harness.store =
              otherStores.size() > 1
                  ? otherStores.remove(0)
                  : new FakeOrderedStore(harness.failures);
          harness.startInstance();
        }
        default -> harness.failures.failAfter(random.nextInt(8));
      }
    }

    private void resumeStalledTask() {
      if (!stalledTasks.isEmpty()) {
        RowTask stalledTask = stalledTasks.remove(0);
        harness.broker.deliveryBudget = 20;
        stalledTask.runStep();
        stalledTask.runStep();
      }
    }

    /** Only a producer's resent message, which is the same object, may follow a newer one. */
    private void assertNoKeyGoesBack() {
      RowSchema keySchema = FakeEngine.createSchema("int", false);
      Set<RowMessage> seenMessages = Collections.newSetFromMap(new IdentityHashMap<>());
      Map<Integer, Long> versionsByKey = new HashMap<>();
      for (RowMessage message : harness.broker.rowLog.getHistory()) {
        if (seenMessages.add(message)) {
          int key = (Integer) keySchema.decodeKey(message.key()).get("k");
          long version = message.header().version();
          assertThat(version).isGreaterThanOrEqualTo(versionsByKey.getOrDefault(key, 0L));
          assertThat(harness.engine.wasLive(key, version))
              .as("key %d at version %d", key, version)
              .isEqualTo(message.row() != null);
          versionsByKey.put(key, version);
        }
      }
    }
  }
}
