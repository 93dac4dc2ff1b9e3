package io.wakeline.faults;

import static io.wakeline.faults.ScenarioContext.checkExpectation;

import io.wakeline.environment.ServerVersions;
import io.wakeline.environment.TestEnvironment;
import io.wakeline.faults.cluster.ConnectorController;
import io.wakeline.faults.cluster.FaultTestCluster;
import io.wakeline.faults.cluster.NodeController;
import io.wakeline.faults.workload.Workload;
import io.wakeline.local.CassandraNode;
import io.wakeline.local.ConnectorSpec;
import io.wakeline.local.RunningProcess;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Scenarios that replace, remove or upgrade Cassandra nodes under load. */
final class NodeLifecycleScenarios {
  private static final int WRITE_COUNT = 600;

  private NodeLifecycleScenarios() {}

  /** Replaces a killed node with an empty one, which has another address and host id. */
  static void replaceNode(ScenarioContext context) throws IOException {
    FaultTestCluster cluster = context.getCluster();
    Workload workload = context.startWorkload();
    NodeController deadNode = cluster.getNodes().get(2);
    context.waitForRandomWriteCount(workload);
    cluster.removeNode(deadNode);
    context.waitUntil(
        "the other nodes to report it as down",
        () -> cluster.getNodes().stream().allMatch(node -> node.getLiveNodeCount() == 2));
    NodeController newNode =
        cluster.addNode(
            node ->
                node.withBootstrap()
                    .withJvmOption(
                        "-Dcassandra.replace_address_first_boot="
                            + deadNode.getAddress().getHostString())
                    // The node waits this long, by default 60 s, to see that the other is dead.
                    .withJvmOption("-Dcassandra.broadcast_interval_ms=12000"));
    cluster.waitUntilAllNodesUp();
    workload.generateWrites(WRITE_COUNT);
    workload.pauseAndWaitForWatermark();
    checkExpectation(newNode.getStreamedBytes() > 0, "the new node to receive a stream");
    checkExpectation(newNode.getAgentMetric("MutationsRead") > 0, "the new node to receive writes");
    context.addNote(
        "the new node received %,d bytes by streaming".formatted(newNode.getStreamedBytes()));
  }

  /**
   * With two replicas on three nodes, the remaining nodes take over ranges that they did not have.
   */
  static void decommissionNode(ScenarioContext context) throws IOException {
    FaultTestCluster cluster = context.getCluster();
    cluster.executeDdl(
        TestEnvironment.formatCreateKeyspace(
            "shrunk", Map.of(CassandraNode.DEFAULT_DATACENTER, 2)));
    Workload workload =
        context.startWorkload(
            new Workload.WorkloadConfig(
                "shrunk", context.getTableName(), 0, true, List.of(cluster.getCqlSession())));
    NodeController leavingNode = cluster.getNodes().get(1);
    context.waitForRandomWriteCount(workload);
    context.logProgress("decommissioning");
    leavingNode.decommission();
    context.logProgress("the node has left the ring, and still runs");
    workload.generateWrites(WRITE_COUNT);
    workload.pauseAndWaitForWatermark();
    cluster.removeNode(leavingNode);
    cluster.waitUntilAllNodesUp();
    workload.generateWrites(WRITE_COUNT);
    long streamedBytes = cluster.getNodes().get(0).getStreamedBytes();
    checkExpectation(streamedBytes > 0, "a remaining node to receive a stream");
    context.addNote(
        "a remaining node has received %,d bytes by streaming".formatted(streamedBytes));
  }

  static void upgradeCassandra(ScenarioContext context) throws IOException {
    Workload workload = context.startWorkload();
    for (NodeController node : context.getCluster().getNodes()) {
      checkExpectation(node.getReleaseVersion().startsWith("4.1."), "Cassandra 4.1");
      node.definition().withVersion(CassandraNode.DEFAULT_VERSION);
      restartWithNewDefinition(context, workload, node);
      checkExpectation(
          node.getReleaseVersion().equals(CassandraNode.DEFAULT_VERSION), "Cassandra 5.0");
    }
    context.addNote("4.1 to " + CassandraNode.DEFAULT_VERSION + ", one node at a time");
  }

  /** Follows the order in docs/install.md: the sink, the source, and then each agent. */
  static void upgradeWakeline(ScenarioContext context) throws IOException {
    FaultTestCluster cluster = context.getCluster();
    ConnectorController connectors = context.getConnectors();
    Workload workload = context.startWorkload();
    for (ConnectorSpec oldConnector : List.of(connectors.getSink(), connectors.getSource())) {
      context.waitForRandomWriteCount(workload);
      context.logProgress("upgrading the " + oldConnector);
      RunningProcess oldProcess = context.getProcess(oldConnector, 0);
      ConnectorSpec newConnector =
          ConnectorSpec.loadShipped(
              cluster.getEnvironment().getRootDirectory(), oldConnector.getKind());
      cluster.getEnvironment().getWorkerClient().updateConnector(newConnector);
      context.waitUntil("the old instance to exit", () -> !oldProcess.isAlive());
      cluster.getEnvironment().getWorkerClient().waitUntilRunning(newConnector);
      workload.pauseAndWaitForWatermark();
    }
    workload.getLoadGenerator().resume();
    context.waitUntil("the checkpoint to warn of the old agents", () -> warnsOfOldAgents(workload));
    for (NodeController node : cluster.getNodes()) {
      ServerVersions.withAgent(node.definition(), "");
      restartWithNewDefinition(context, workload, node);
    }
    context.waitUntil("the warning of old agents to end", () -> !warnsOfOldAgents(workload));
    context.addNote("0.1.0 to this checkout, one process at a time");
  }

  static boolean warnsOfOldAgents(Workload workload) throws IOException {
    return workload.readCheckpoint().orElseThrow().warnings().toString().contains("upgrade");
  }

  private static void restartWithNewDefinition(
      ScenarioContext context, Workload workload, NodeController node) throws IOException {
    context.waitForRandomWriteCount(workload);
    context.logProgress("upgrading " + node.definition().getName());
    node.drain();
    node.server().kill();
    node.server().prepareLaunch();
    node.server().start();
    context.getCluster().waitUntilAllNodesUp();
    workload.generateWrites(WRITE_COUNT);
    workload.pauseAndWaitForWatermark();
    checkExpectation(node.getAgentMetric("Gaps") == 0, "no gap after a drain");
    workload.getLoadGenerator().resume();
  }
}
