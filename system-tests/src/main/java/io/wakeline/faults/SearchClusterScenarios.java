package io.wakeline.faults;

import io.wakeline.faults.cluster.SearchClusterController;
import io.wakeline.faults.cluster.SearchClusterController.ShardCopy;
import io.wakeline.faults.workload.Workload;
import io.wakeline.local.SearchNode;
import io.wakeline.local.ServerInstance;
import java.io.IOException;
import java.util.List;

/** Scenarios for a search cluster of several nodes. */
final class SearchClusterScenarios {
  private static final int WRITE_COUNT_AFTER_FAULT = 300;
  private static final int WRITE_COUNT_WITH_LAG = 1500;

  /** This rate makes a relocation last for some hundreds of writes. */
  private static final String RECOVERY_RATE = "40kb";

  /** This rate is below that at which the workload creates segments. */
  private static final String SEGMENT_COPY_RATE = "8kb";

  private final ScenarioContext context;
  private final Workload workload;
  private final SearchClusterController searchCluster;

  private SearchClusterScenarios(ScenarioContext context) throws IOException {
    this.context = context;
    this.workload = context.startWorkload();
    this.searchCluster =
        new SearchClusterController(
            context.getCluster().getEnvironment().getSearchClient(),
            workload.getQualifiedTableName());
    waitUntilStable();
  }

  static void killPrimary(ScenarioContext context) throws IOException {
    SearchClusterScenarios scenario = new SearchClusterScenarios(context);
    for (int iteration = 0; iteration < context.getIterationCount(); iteration++) {
      scenario.killNodeWithPrimary();
    }
    context.addNote("killed %d times".formatted(context.getIterationCount()));
  }

  static void relocateShards(ScenarioContext context) throws IOException {
    SearchClusterScenarios scenario = new SearchClusterScenarios(context);
    int writeCount = 0;
    for (int iteration = 0; iteration < context.getIterationCount(); iteration++) {
      writeCount += scenario.relocateRandomCopy(true) + scenario.relocateRandomCopy(false);
    }
    context.addNote(
        "%,d writes during %d relocations".formatted(writeCount, 2 * context.getIterationCount()));
  }

  /**
   * Throttles segment replication, so that rows are swept before the replicas have them. The
   * replicas are still throttled when the sink's watermark passes the last write.
   */
  static void delayReplicas(ScenarioContext context) throws IOException {
    SearchClusterScenarios scenario = new SearchClusterScenarios(context);
    SearchClusterController searchCluster = scenario.searchCluster;
    String rateSetting = "indices.replication.max_bytes_per_sec";
    searchCluster.updateClusterSetting(rateSetting, SEGMENT_COPY_RATE);
    try {
      scenario.workload.generateWrites(WRITE_COUNT_WITH_LAG);
      long unreplicatedCount = searchCluster.countUnreplicatedDocuments();
      context.addNote("replicas were %,d documents behind".formatted(unreplicatedCount));
      ScenarioContext.checkExpectation(unreplicatedCount > 0, "the replicas to lag");
      scenario.workload.pauseAndWaitForWatermark();
      ScenarioContext.checkExpectation(
          searchCluster.countUnreplicatedDocuments() == 0,
          "every replica to have all writes once the sink's watermark has passed them");
    } finally {
      searchCluster.updateClusterSetting(rateSetting, null);
    }
  }

  /** Kills a node other than the first, through which the checker reads. */
  private void killNodeWithPrimary() {
    if (listKillablePrimaries().isEmpty()) {
      relocateRandomCopy(true);
    }
    context.waitForRandomWriteCount(workload);
    ShardCopy primary = context.chooseRandom(listKillablePrimaries());
    ServerInstance server = context.getCluster().getServer(primary.node());
    context.logProgress("kill -9 of " + primary);
    server.kill();
    context.waitUntil(
        "a replica to be promoted",
        () ->
            listCopies(true).stream()
                .anyMatch(copy -> copy.shard() == primary.shard() && !copy.equals(primary)));
    // The sink must continue without the node, and later with its recovering replicas.
    workload.generateWrites(WRITE_COUNT_AFTER_FAULT);
    workload.pauseAndWaitForWatermark();
    workload.getLoadGenerator().resume();
    server.start();
    waitUntilStable();
    workload.generateWrites(WRITE_COUNT_AFTER_FAULT);
  }

  /** Moves a primary or a replica, and returns the number of writes that were made meanwhile. */
  private int relocateRandomCopy(boolean isPrimary) {
    String rateSetting = "indices.recovery.max_bytes_per_sec";
    context.waitForRandomWriteCount(workload);
    searchCluster.updateClusterSetting(rateSetting, RECOVERY_RATE);
    try {
      int initialWriteCount = workload.getLoadGenerator().getWriteCount();
      ShardCopy copy = context.chooseRandom(listCopies(isPrimary));
      ShardCopy movedCopy = searchCluster.startRelocation(copy);
      context.logProgress("moving " + copy + " to " + movedCopy.node());
      context.waitUntil("the shard to move", () -> listCopies(isPrimary).contains(movedCopy));
      int writeCount = workload.getLoadGenerator().getWriteCount() - initialWriteCount;
      workload.generateWrites(WRITE_COUNT_AFTER_FAULT);
      return writeCount;
    } finally {
      searchCluster.updateClusterSetting(rateSetting, null);
    }
  }

  private List<ShardCopy> listKillablePrimaries() {
    return listCopies(true).stream().filter(copy -> !copy.node().equals(SearchNode.NAME)).toList();
  }

  private List<ShardCopy> listCopies(boolean isPrimary) {
    return searchCluster.listStartedCopies().stream()
        .filter(copy -> copy.isPrimary() == isPrimary)
        .toList();
  }

  private void waitUntilStable() {
    int nodeCount = context.getCluster().getSearchServers().size();
    context.waitUntil("a green search cluster", () -> searchCluster.isStable(nodeCount));
  }
}
