package io.wakeline.admin.plan;

import io.wakeline.admin.client.DeployedConnector;
import io.wakeline.engine.config.EngineSettings;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Plans the members of the shared connectors of one kind. An instance is used for one plan.
 *
 * <p>Pulsar cannot change a sink's inputs, so a sink is replaced. Its successor is created first,
 * and joins the same Failover subscription, so an interruption leaves no table without a sink.
 */
final class SharedConnectorPlanner {
  private final ConnectorStepFactory stepFactory;
  private final DeployedConnector.Kind kind;
  private final List<DeployedConnector> sharedConnectors;
  private final Set<String> usedNames;

  SharedConnectorPlanner(
      ConnectorStepFactory stepFactory,
      DeployedConnector.Kind kind,
      List<DeployedConnector> connectors) {
    this.stepFactory = stepFactory;
    this.kind = kind;
    this.sharedConnectors =
        connectors.stream()
            .filter(connector -> connector.kind() == kind && ManagedConnectors.isShared(connector))
            .toList();
    this.usedNames =
        connectors.stream()
            .map(DeployedConnector::name)
            .collect(Collectors.toCollection(HashSet::new));
  }

  List<DeployedConnector> getSharedConnectors() {
    return sharedConnectors;
  }

  /**
   * Returns whether {@code connector} remains from an interrupted replacement: another has the same
   * subscription and more members.
   */
  boolean isSuperseded(DeployedConnector connector) {
    NavigableSet<String> members = ManagedConnectors.getMembers(connector);
    return sharedConnectors.contains(connector)
        && sharedConnectors.stream()
            .filter(
                other ->
                    other.sharesSearchCluster(connector)
                        && other.subscription().equals(connector.subscription()))
            .map(ManagedConnectors::getMembers)
            .anyMatch(
                otherMembers ->
                    otherMembers.size() > members.size() && otherMembers.containsAll(members));
  }

  PlanStep planCreation(Map<String, String> settings, NavigableSet<String> members) {
    return stepFactory.planCreation(
        kind == DeployedConnector.Kind.SINK
            ? new ConnectorBlueprint(kind, allocateName(), settings, List.copyOf(members))
            : new ConnectorBlueprint(
                kind, allocateName(), addMembers(settings, members), List.of()));
  }

  /**
   * Plans that {@code connector}, or its successor, has {@code settings} and exactly {@code
   * members}, which differ from its own.
   */
  List<PlanStep> planMembers(
      DeployedConnector connector, Map<String, String> settings, NavigableSet<String> members) {
    if (members.isEmpty()) {
      return List.of(stepFactory.planDeletion(connector));
    }
    if (kind != DeployedConnector.Kind.SINK) {
      return List.of(stepFactory.planUpdate(connector, addMembers(settings, members)));
    }
    List<PlanStep> steps = new ArrayList<>();
    if (sharedConnectors.stream().map(ManagedConnectors::getMembers).noneMatch(members::equals)) {
      steps.add(
          stepFactory.planSink(
              new ConnectorBlueprint(kind, allocateName(), settings, List.copyOf(members)),
              connector));
    }
    steps.add(stepFactory.planDeletion(connector));
    return steps;
  }

  private String allocateName() {
    ConnectorNames names = stepFactory.getConnectorNames();
    int number = 1;
    while (!usedNames.add(names.formatSharedName(kind, number))) {
      number++;
    }
    return names.formatSharedName(kind, number);
  }

  private static Map<String, String> addMembers(
      Map<String, String> settings, NavigableSet<String> members) {
    Map<String, String> sourceSettings = new TreeMap<>(settings);
    sourceSettings.put(EngineSettings.INCLUDE_TABLES.getName(), String.join(",", members));
    return sourceSettings;
  }
}
