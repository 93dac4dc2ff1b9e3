package io.wakeline.faults;

import static io.wakeline.faults.ScenarioContext.checkExpectation;

import io.wakeline.faults.cluster.ConnectorController;
import io.wakeline.faults.cluster.FaultTestCluster;
import io.wakeline.faults.cluster.NetworkPartition;
import io.wakeline.faults.cluster.NetworkPartition.Direction;
import io.wakeline.faults.cluster.NetworkPartition.Endpoint;
import io.wakeline.faults.cluster.NodeController;
import io.wakeline.faults.workload.Workload;
import io.wakeline.local.ConnectorSpec;
import io.wakeline.local.ServerInstance;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Scenarios that drop the packets between two processes, in one direction or in both. */
final class PartitionScenarios {
  private static final int WRITE_COUNT = 300;

  /** Longer than the timeouts of a Cassandra read and of the broker's keep-alive. */
  private static final Duration SHORT_PARTITION = Duration.ofSeconds(10);

  /** Longer than the timeouts of the clients too. */
  private static final Duration LONG_PARTITION = Duration.ofSeconds(70);

  record PlannedPartition(Direction direction, Duration duration) {}

  private PartitionScenarios() {}

  static void partitionAgent(ScenarioContext context) throws IOException {
    FaultTestCluster cluster = context.getCluster();
    partitionClient(
        context,
        Endpoint.of(cluster.getNodes().get(0).server()),
        List.of(cluster.getPulsarServer()));
  }

  static void partitionSource(ScenarioContext context) throws IOException {
    partitionEngine(context, context.getConnectors().getSource());
  }

  static void partitionFunction(ScenarioContext context) throws IOException {
    ConnectorController connectors = context.getConnectors();
    connectors.deployOnly(connectors.getFunction(), connectors.getSink());
    partitionEngine(context, connectors.getFunction());
  }

  static void partitionSink(ScenarioContext context) throws IOException {
    FaultTestCluster cluster = context.getCluster();
    partitionClient(
        context,
        Endpoint.of(context.getConnectors().getSink()),
        List.of(cluster.getSearchServer(), cluster.getPulsarServer()));
  }

  /**
   * Separates one node from the other two, while all clients reach all three. The index must stay
   * complete meanwhile, because a quorum remains.
   */
  static void partitionNodes(ScenarioContext context) throws IOException {
    FaultTestCluster cluster = context.getCluster();
    Workload workload = context.startWorkload();
    for (Direction direction : Direction.values()) {
      NodeController isolatedNode = context.chooseRandom(cluster.getNodes());
      List<Endpoint> peers = listPeers(cluster, isolatedNode);
      context.waitForRandomWriteCount(workload);
      context.logProgress(direction + " partition of " + isolatedNode.definition().getName());
      try (NetworkPartition partition =
          new NetworkPartition(Endpoint.of(isolatedNode.server()), direction, peers)) {
        context.waitUntil(
            "a node to report another as down",
            () ->
                cluster.getNodes().stream()
                    .anyMatch(node -> node.getLiveNodeCount() < cluster.getNodes().size()));
        workload.generateWrites(WRITE_COUNT);
        workload.pauseAndWaitForWatermark();
        context.addNote(formatDroppedPackets(partition, direction));
        workload.getLoadGenerator().resume();
      }
      cluster.waitUntilAllNodesUp();
    }
    workload.generateWrites(WRITE_COUNT);
  }

  static List<Endpoint> listPeers(FaultTestCluster cluster, NodeController node) {
    return cluster.getNodes().stream()
        .filter(other -> !other.equals(node))
        .map(other -> Endpoint.of(other.server()))
        .toList();
  }

  private static void partitionEngine(ScenarioContext context, ConnectorSpec host)
      throws IOException {
    FaultTestCluster cluster = context.getCluster();
    partitionClient(
        context,
        Endpoint.of(host),
        List.of(cluster.getNodes().get(0).server(), cluster.getPulsarServer()));
  }

  /** The first iteration has a short partition in each direction, and each later one a long one. */
  static List<PlannedPartition> planPartitions(ScenarioContext context) {
    List<Direction> directions = List.of(Direction.values());
    List<PlannedPartition> plan = new ArrayList<>();
    directions.forEach(direction -> plan.add(new PlannedPartition(direction, SHORT_PARTITION)));
    for (int iteration = 1; iteration < context.getIterationCount(); iteration++) {
      plan.add(new PlannedPartition(context.chooseRandom(directions), LONG_PARTITION));
    }
    return plan;
  }

  private static void partitionClient(
      ScenarioContext context, Endpoint client, List<ServerInstance> servers) throws IOException {
    Workload workload = context.startWorkload();
    int partitionCount = 0;
    for (ServerInstance server : servers) {
      for (PlannedPartition planned : planPartitions(context)) {
        partitionOnce(context, workload, client, planned.direction(), server, planned.duration());
        partitionCount++;
      }
    }
    context.addNote(partitionCount + " partitions");
  }

  /**
   * No write follows the partition, so none can hide a row that a delayed packet has made stale.
   */
  private static void partitionOnce(
      ScenarioContext context,
      Workload workload,
      Endpoint client,
      Direction direction,
      ServerInstance server,
      Duration duration) {
    workload.generateWrites(WRITE_COUNT);
    context.logProgress(direction + " partition from " + server.getDefinition().getName());
    try (NetworkPartition partition =
        new NetworkPartition(client, direction, List.of(Endpoint.of(server)))) {
      context.waitFor(duration);
      workload.pauseAndCheckWatermark();
      context.logProgress(formatDroppedPackets(partition, direction));
      checkExpectation(
          !workload.pauseAndCheck().indexAnomalies().isClean(), "the partition to delay writes");
    }
    workload.pauseAndWaitForWatermark();
  }

  static String formatDroppedPackets(NetworkPartition partition, Direction direction) {
    long packetCount = partition.countDroppedPackets();
    checkExpectation(packetCount > 0, "dropped packets");
    return "%s: %,d packets dropped"
        .formatted(direction.name().toLowerCase(Locale.ROOT), packetCount);
  }
}
