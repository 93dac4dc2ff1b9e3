package io.wakeline.faults;

import io.wakeline.faults.cluster.FaultTestCluster;
import io.wakeline.faults.cluster.NetworkPartition;
import io.wakeline.faults.cluster.NetworkPartition.Direction;
import io.wakeline.faults.cluster.NetworkPartition.Endpoint;
import io.wakeline.faults.cluster.NodeController;
import io.wakeline.faults.workload.Workload;
import io.wakeline.local.RunningProcess;
import io.wakeline.local.ServerInstance;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The faults of the soak. Each is reverted before the next, and none ends a connector or the first
 * node, whose leaks a restart would hide.
 */
record SoakFaults(ScenarioContext context, Workload workload) {
  private static final List<Duration> DURATIONS =
      Stream.of(2, 5, 10, 20, 40).map(Duration::ofSeconds).toList();

  private record NamedFault(String name, Runnable action) {}

  /** Injects and reverts a fault, and returns its name. */
  String injectRandomFault() {
    NamedFault fault =
        context.chooseRandom(
            List.of(
                new NamedFault("kill", this::restartServer),
                new NamedFault("suspension", this::suspendProcess),
                new NamedFault("client partition", this::partitionClient),
                new NamedFault("node partition", this::partitionNode),
                new NamedFault("bundle move", this::moveBundles)));
    fault.action().run();
    context.getCluster().waitUntilAllNodesUp();
    return fault.name();
  }

  private void restartServer() {
    FaultTestCluster cluster = context.getCluster();
    CrashScenarios.restartServer(
        context,
        context.chooseRandom(
            List.of(
                cluster.getNodes().get(1).server(),
                cluster.getNodes().get(2).server(),
                cluster.getBrokers().get(1),
                cluster.getSearchServer())));
  }

  private void suspendProcess() {
    FaultTestCluster cluster = context.getCluster();
    Map<String, RunningProcess> processes =
        new LinkedHashMap<>(SoakScenario.findMeasuredProcesses(context));
    processes.put("second broker", cluster.getBrokers().get(1).getProcess());
    processes.put("search", cluster.getSearchServer().getProcess());
    Map.Entry<String, RunningProcess> target =
        context.chooseRandom(List.copyOf(processes.entrySet()));
    Duration duration = context.chooseRandom(DURATIONS);
    context.logProgress("SIGSTOP of the %s for %s".formatted(target.getKey(), duration));
    target.getValue().suspend();
    try {
      context.waitFor(duration);
    } finally {
      target.getValue().resume();
    }
  }

  private void partitionClient() {
    FaultTestCluster cluster = context.getCluster();
    Endpoint source = Endpoint.of(context.getConnectors().getSource());
    Endpoint sink = Endpoint.of(context.getConnectors().getSink());
    Endpoint agent = Endpoint.of(cluster.getNodes().get(0).server());
    List<Endpoint> brokers = cluster.getBrokers().stream().map(Endpoint::of).toList();
    List<Endpoint> nodes =
        cluster.getNodes().stream().map(node -> Endpoint.of(node.server())).toList();
    Map.Entry<Endpoint, List<Endpoint>> link =
        context.chooseRandom(
            List.of(
                Map.entry(agent, brokers),
                Map.entry(source, brokers),
                Map.entry(source, nodes),
                Map.entry(source, List.of(agent)),
                Map.entry(sink, brokers),
                Map.entry(sink, List.of(Endpoint.of(cluster.getSearchServer())))));
    partition(link.getKey(), link.getValue());
  }

  private void partitionNode() {
    NodeController node = context.chooseRandom(context.getCluster().getNodes());
    partition(Endpoint.of(node.server()), PartitionScenarios.listPeers(context.getCluster(), node));
  }

  private void partition(Endpoint endpoint, List<Endpoint> peers) {
    Direction direction = context.chooseRandom(List.of(Direction.values()));
    Duration duration = context.chooseRandom(DURATIONS);
    context.logProgress(
        "%s partition of %s from %s for %s"
            .formatted(
                direction,
                endpoint.processName(),
                peers.stream().map(Endpoint::processName).toList(),
                duration));
    try (NetworkPartition partition = new NetworkPartition(endpoint, direction, peers)) {
      context.waitFor(duration);
      context.waitUntil("dropped packets", () -> partition.countDroppedPackets() > 0);
    }
  }

  private void moveBundles() {
    ServerInstance broker = context.chooseRandom(context.getCluster().getBrokers());
    context.logProgress("moving the bundles to " + broker.getDefinition().getName());
    BrokerScenarios.moveAllTopics(context, workload, broker);
  }
}
