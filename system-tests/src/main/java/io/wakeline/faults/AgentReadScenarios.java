package io.wakeline.faults;

import static io.wakeline.faults.ScenarioContext.checkExpectation;

import io.wakeline.environment.PreviousRelease;
import io.wakeline.environment.ServerVersions;
import io.wakeline.environment.TestEnvironment;
import io.wakeline.faults.cluster.ConnectorController;
import io.wakeline.faults.cluster.FaultTestCluster;
import io.wakeline.faults.workload.Workload;
import io.wakeline.local.CassandraNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Scenarios in which the agents can serve only a part of the engine's reads. */
final class AgentReadScenarios {
  private static final int WRITE_COUNT = 1500;

  /** Each path must read this many keys. Concurrent writes alone cause fewer fallbacks. */
  private static final int MIN_READ_COUNT = WRITE_COUNT / 10;

  private AgentReadScenarios() {}

  /**
   * Makes each write reach only two of three replicas, with no hint for the third, by lowering the
   * replication factor meanwhile. The engine is stopped for that time, since it would repair the
   * table after a rise of the factor.
   */
  static void readStaleReplica(ScenarioContext context) throws IOException {
    FaultTestCluster cluster = context.getCluster();
    ConnectorController connectors = context.getConnectors();
    cluster.executeDdl(formatCreateKeyspace("stale", 3));
    Workload workload = startWorkload(context, "stale");
    workload.pauseAndWaitForWatermark();
    connectors.deployOnly(connectors.getSink());

    cluster.executeDdl(formatCreateKeyspace("stale", 2).replaceFirst("CREATE", "ALTER"));
    workload.generateWrites(WRITE_COUNT);
    workload.getLoadGenerator().pause();
    cluster.executeDdl(formatCreateKeyspace("stale", 3).replaceFirst("CREATE", "ALTER"));

    AgentReadCounts initialCounts = AgentReadCounts.from(context);
    connectors.deployOnly(connectors.getSource(), connectors.getSink());
    checkBothPaths(context, workload, initialCounts);
  }

  /**
   * Adds a node with the agent of release 0.1.0, which holds one of the two replicas of some rows.
   */
  static void mixAgentVersions(ScenarioContext context) throws IOException {
    FaultTestCluster cluster = context.getCluster();
    Path oldAgentJar = PreviousRelease.buildCheckout().resolve("cdc-agent/target/cdc-agent.jar");
    int nodeNumber = cluster.getNodes().size() + 1;
    cluster.addNode(
        nodeWithCurrentAgent ->
            ServerVersions.fromSystemProperties()
                .createCassandraNode(nodeNumber)
                .withAgent(oldAgentJar, CassandraNode.AGENT_PARAMETERS));
    cluster.waitUntilAllNodesUp();
    cluster.executeDdl(formatCreateKeyspace("mixed", 2));
    Workload workload = startWorkload(context, "mixed");
    AgentReadCounts initialCounts = AgentReadCounts.from(context);
    workload.generateWrites(WRITE_COUNT);
    checkBothPaths(context, workload, initialCounts);
    workload.getLoadGenerator().resume();
    context.waitUntil(
        "the checkpoint to warn of the old agent",
        () -> NodeLifecycleScenarios.warnsOfOldAgents(workload));
  }

  private static String formatCreateKeyspace(String keyspace, int replicaCount) {
    return TestEnvironment.formatCreateKeyspace(
        keyspace, Map.of(CassandraNode.DEFAULT_DATACENTER, replicaCount));
  }

  private static Workload startWorkload(ScenarioContext context, String keyspace)
      throws IOException {
    return context.startWorkload(
        new Workload.WorkloadConfig(
            keyspace,
            context.getTableName(),
            0,
            true,
            List.of(context.getCluster().getCqlSession())));
  }

  private static void checkBothPaths(
      ScenarioContext context, Workload workload, AgentReadCounts initialCounts) {
    workload.pauseAndWaitForConvergence();
    AgentReadCounts counts = AgentReadCounts.from(context).subtract(initialCounts);
    context.addNote(counts.toString());
    checkExpectation(
        Math.min(counts.servedCount(), counts.fallbackCount()) >= MIN_READ_COUNT,
        "at least %d reads through the agents, and as many over CQL".formatted(MIN_READ_COUNT));
  }
}
