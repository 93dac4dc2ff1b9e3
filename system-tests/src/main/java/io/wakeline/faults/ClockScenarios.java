package io.wakeline.faults;

import static io.wakeline.faults.ScenarioContext.checkExpectation;

import io.wakeline.environment.IndexProbe;
import io.wakeline.faults.cluster.ConnectorController;
import io.wakeline.faults.cluster.FakeClock;
import io.wakeline.faults.cluster.FaultTestCluster;
import io.wakeline.faults.history.Observation;
import io.wakeline.faults.workload.Workload;
import io.wakeline.local.ConnectorSpec;
import io.wakeline.local.RunningProcess;
import io.wakeline.local.ServerInstance;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;

/** Scenarios in which the wall clocks of the processes differ or jump, with TTLs pending. */
final class ClockScenarios {
  private static final int WRITE_COUNT = 600;
  private static final int EXPIRING_ROW_COUNT = 100;

  /** Long enough that the engine first schedules the expiries in a coarse bucket. */
  private static final int TTL_SECONDS = 20;

  private static final Duration LARGE_OFFSET = Duration.ofHours(1);

  private static final String TTL_TABLE = FaultTestCluster.KEYSPACE + ".long_ttl";

  private ClockScenarios() {}

  /**
   * The watermark follows the slowest node and an expiry can wait for the broker, so their offsets
   * are small. The engine restarts with a clock that is far behind the versions that it has
   * assigned.
   */
  static void skewClocks(ScenarioContext context) throws IOException {
    FaultTestCluster cluster = context.getCluster();
    ConnectorController connectors = context.getConnectors();
    setOffset(context, cluster.getNodes().get(0).server(), Duration.ofSeconds(10));
    setOffset(context, cluster.getNodes().get(1).server(), Duration.ofSeconds(-5));
    setOffset(context, cluster.getPulsarServer(), Duration.ofSeconds(20));
    setOffset(context, connectors.getSource(), LARGE_OFFSET);
    setOffset(context, connectors.getSink(), LARGE_OFFSET.negated());
    Workload workload = context.startWorkload();
    writeAndWaitForExpiries(context, workload);

    setOffset(context, connectors.getSource(), LARGE_OFFSET.negated());
    workload.getLoadGenerator().resume();
    context.killAndWaitForRestart(connectors.getSource());
    writeAndWaitForExpiries(context, workload);
    workload.pauseAndWaitForWatermark();
    setAllOffsets(context, Duration.ZERO);
    context.addNote("nodes 15 s apart; connectors an hour ahead and behind");
  }

  /** Steps the clocks of the connectors, and then of all nodes, an hour ahead and back. */
  static void stepClocks(ScenarioContext context) throws IOException {
    FaultTestCluster cluster = context.getCluster();
    Workload workload = context.startWorkload();
    for (Duration offset : List.of(LARGE_OFFSET, Duration.ZERO)) {
      setConnectorOffsets(context, offset);
      workload.generateWrites(WRITE_COUNT);
    }

    IndexProbe ttlIndex = insertRowWithLongTtl(context);
    setNodeOffsets(context, LARGE_OFFSET);
    workload.generateWrites(WRITE_COUNT);
    context.runCli("backfill", TTL_TABLE);
    context.waitUntil("the row to expire early", () -> ttlIndex.fetchDocumentIds().isEmpty());
    // This makes the nodes generate time UUIDs, which never go back, from the wrong time.
    context.runCli("wait", workload.getQualifiedTableName());
    checkExpectation(
        workload.fetchSinkWatermarkMillis() > System.currentTimeMillis(),
        "a watermark in the future");
    setNodeOffsets(context, Duration.ZERO);
    context.waitUntil(
        "the sink's watermark to follow the clocks back",
        () -> workload.fetchSinkWatermarkMillis() < System.currentTimeMillis());
    context.waitUntil("the expired row to return", () -> !ttlIndex.fetchDocumentIds().isEmpty());
    writeAndWaitForExpiries(context, workload);

    workload.generateWrites(WRITE_COUNT);
    workload.getLoadGenerator().pause();
    context.runCli("wait", workload.getQualifiedTableName());
    checkExpectation(
        workload.pauseAndCheck().indexAnomalies().isClean(), "a complete index after cdc wait");
    context.runCli("status", workload.getQualifiedTableName());
    context.addNote(
        "the connectors, then %d nodes, jumped an hour and back"
            .formatted(cluster.getNodes().size()));
  }

  /**
   * Inserts a row that is expired only while the nodes' clocks are ahead, and returns its index.
   */
  private static IndexProbe insertRowWithLongTtl(ScenarioContext context) {
    FaultTestCluster cluster = context.getCluster();
    cluster.executeDdl(
        "CREATE TABLE %s (k int PRIMARY KEY, v int) WITH cdc = true".formatted(TTL_TABLE));
    cluster
        .getCqlSession()
        .execute(
            "INSERT INTO %s (k, v) VALUES (1, 1) USING TTL %d"
                .formatted(TTL_TABLE, LARGE_OFFSET.toSeconds() / 2));
    IndexProbe index = cluster.getEnvironment().getIndex(TTL_TABLE);
    context.waitUntil("the row to be indexed", () -> !index.fetchDocumentIds().isEmpty());
    return index;
  }

  private static void writeAndWaitForExpiries(ScenarioContext context, Workload workload) {
    workload.writeUntilIndexChanges();
    List<Integer> keys =
        workload.getLoadGenerator().insertExpiringRows(EXPIRING_ROW_COUNT, TTL_SECONDS);
    workload.generateWrites(WRITE_COUNT);
    workload.pauseAndWaitForConvergence();
    checkExpectation(
        workload.getTopicView().getObservations().stream()
            .anyMatch(
                observation ->
                    observation.value() != Observation.ABSENT && keys.contains(observation.key())),
        "events of the rows before they expired");
    context.logProgress("the rows have expired");
  }

  private static void setAllOffsets(ScenarioContext context, Duration offset) {
    setNodeOffsets(context, offset);
    setConnectorOffsets(context, offset);
    setOffset(context, context.getCluster().getPulsarServer(), offset);
  }

  private static void setNodeOffsets(ScenarioContext context, Duration offset) {
    context.getCluster().getNodes().forEach(node -> setOffset(context, node.server(), offset));
  }

  private static void setConnectorOffsets(ScenarioContext context, Duration offset) {
    setOffset(context, context.getConnectors().getSource(), offset);
    setOffset(context, context.getConnectors().getSink(), offset);
  }

  private static void setOffset(ScenarioContext context, ServerInstance server, Duration offset) {
    setOffset(context, server.getDefinition().getName(), server::getProcess, offset);
  }

  /** Pulsar may restart an instance whose clock jumps ahead, for missing its health checks. */
  private static void setOffset(ScenarioContext context, ConnectorSpec connector, Duration offset) {
    setOffset(
        context,
        connector.getName(),
        () -> context.getConnectors().findProcess(connector, 0).orElseThrow(),
        offset);
  }

  private static void setOffset(
      ScenarioContext context,
      String processName,
      Callable<RunningProcess> process,
      Duration offset) {
    context.logProgress("the clock of %s gets the offset %s".formatted(processName, offset));
    context.getCluster().getClock(processName).setOffset(offset);
    context.waitUntil(
        "the clock of %s to change; it needs libfaketime".formatted(processName),
        () -> FakeClock.hasOffset(process.call(), offset));
  }
}
