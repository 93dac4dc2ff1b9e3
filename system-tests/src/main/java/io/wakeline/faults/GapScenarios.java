package io.wakeline.faults;

import static io.wakeline.faults.ScenarioContext.checkExpectation;

import io.wakeline.faults.cluster.ConnectorController;
import io.wakeline.faults.cluster.FaultTestCluster;
import io.wakeline.faults.cluster.NodeController;
import io.wakeline.faults.history.AnomalyReport;
import io.wakeline.faults.history.AnomalyType;
import io.wakeline.faults.workload.Workload;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * Scenarios in which changes, including deletes of indexed rows, are discarded before they are
 * consumed. No write follows, so the pipeline must detect the gap on its own.
 */
final class GapScenarios {
  private static final int GAP_WRITE_COUNT = 1000;

  private GapScenarios() {}

  static void purgeLogTopic(ScenarioContext context) throws IOException {
    ConnectorController connectors = context.getConnectors();
    Workload workload = context.startWorkload();
    connectors.deployOnly(connectors.getSink());
    writeDuringGap(context, workload);
    context.getCluster().getTopicAdmin().truncateTopic(workload.getLogTopic());
    connectors.deployOnly(connectors.getSource(), connectors.getSink());
    context.waitForLogLine(
        connectors.getSource(), workload.getQualifiedTableName(), "are missing from the log topic");
  }

  static void purgeDataTopic(ScenarioContext context) throws IOException {
    ConnectorController connectors = context.getConnectors();
    Workload workload = context.startWorkload();
    connectors.deployOnly(connectors.getSource());
    writeDuringGap(context, workload);
    long writtenEpochMillis = System.currentTimeMillis();
    context.waitUntil(
        "the engine to publish",
        () -> workload.readCheckpoint().orElseThrow().watermarkMillis() > writtenEpochMillis);
    context.getCluster().getTopicAdmin().truncateTopic(workload.getDataTopic());
    connectors.deployOnly(connectors.getSource(), connectors.getSink());
    context.waitForLogLine(
        connectors.getSink(), workload.getQualifiedTableName(), "Requesting a resync snapshot");
  }

  /** Deletes the index once under load, and once while the table is idle. */
  static void deleteIndex(ScenarioContext context) throws IOException {
    Workload workload = context.startWorkload();
    context.waitForRandomWriteCount(workload);
    workload.deleteIndex();
    workload.generateWrites(GAP_WRITE_COUNT);
    context.waitForLogLine(
        context.getConnectors().getSink(),
        workload.getQualifiedTableName(),
        "the index was deleted");
    workload.pauseAndWaitForWatermark();
    workload.deleteIndex();
    long deletedEpochMillis = System.currentTimeMillis();
    workload.pauseAndWaitForConvergence();
    context.addNote(
        "an idle index was complete again after %d s"
            .formatted((System.currentTimeMillis() - deletedEpochMillis) / 1000));
  }

  /**
   * Deletes the segments on all three replicas, because any one replica would compensate for the
   * others.
   */
  static void loseSegments(ScenarioContext context) throws IOException {
    Workload workload = context.startWorkload();
    loseWrites(
        context,
        workload,
        () -> {
          closeSegments(context);
          context.getCluster().getNodes().forEach(NodeController::deleteCdcSegments);
        });
  }

  /**
   * Stops Pulsar and makes writes, which {@code discardAction} then removes from {@code cdc_raw}.
   */
  static void loseWrites(ScenarioContext context, Workload workload, Runnable discardAction) {
    FaultTestCluster cluster = context.getCluster();
    List<Long> initialGapCounts = getGapCounts(cluster);
    cluster.getPulsarServer().kill();
    waitUntilAgentsBlocked(context, workload);
    writeDuringGap(context, workload);
    discardAction.run();
    cluster.getPulsarServer().start();
    for (int i = 0; i < initialGapCounts.size(); i++) {
      int nodeIndex = i;
      context.waitUntil(
          "each agent to report a gap",
          () -> getGapCounts(cluster).get(nodeIndex) > initialGapCounts.get(nodeIndex));
    }
  }

  /** Returns the number of gaps that each node's agent has reported. */
  static List<Long> getGapCounts(FaultTestCluster cluster) {
    return cluster.getNodes().stream().map(node -> node.getAgentMetric("Gaps")).toList();
  }

  static void waitUntilAgentsBlocked(ScenarioContext context, Workload workload) {
    for (NodeController node : context.getCluster().getNodes()) {
      context.waitUntil(
          "the agents to abort their in-flight frames",
          () ->
              node.server()
                  .readLog()
                  .contains("Cannot publish " + workload.getQualifiedTableName()));
    }
  }

  /**
   * Writes to a table without CDC until every segment with CDC data is full. Pause the load first.
   */
  static void closeSegments(ScenarioContext context) {
    FaultTestCluster cluster = context.getCluster();
    cluster.executeDdl(
        "CREATE TABLE IF NOT EXISTS "
            + FaultTestCluster.KEYSPACE
            + ".filler (k int PRIMARY KEY, v blob)");
    for (int i = 0; i < 2 * FaultTestCluster.SEGMENT_SIZE_MIB; i++) {
      cluster
          .getCqlSession()
          .execute(
              "INSERT INTO " + FaultTestCluster.KEYSPACE + ".filler (k, v) VALUES (0, ?)",
              ByteBuffer.allocate(1 << 20));
    }
    for (NodeController node : cluster.getNodes()) {
      context.waitUntil("the segments to be closed", () -> !node.hasOpenCdcSegment());
    }
  }

  private static void writeDuringGap(ScenarioContext context, Workload workload) {
    workload.generateWrites(GAP_WRITE_COUNT);
    AnomalyReport indexAnomalies = workload.pauseAndCheck().indexAnomalies();
    context.addNote(
        "the gap contained %,d new rows, %d updated and %d deleted"
            .formatted(
                indexAnomalies.getCount(AnomalyType.LOST),
                indexAnomalies.getCount(AnomalyType.STALE),
                indexAnomalies.getCount(AnomalyType.RESURRECTED)));
    checkExpectation(
        indexAnomalies.getCount(AnomalyType.RESURRECTED) > 0, "deletes of indexed rows in the gap");
  }
}
