package io.wakeline.admin.plan;

import io.wakeline.admin.client.CassandraTableName;
import io.wakeline.admin.client.ConnectorAdmin;
import io.wakeline.admin.client.DeployedConnector;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.status.PipelineStage;
import io.wakeline.engine.config.EngineSettings;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Plans the connectors of tables. A connector that this command did not create is only ever
 * started.
 */
public final class ConnectorPlanner {

  private final ConnectorAdmin connectorAdmin;
  private final ConnectorSettings connectorSettings;
  private final ConnectorStepFactory stepFactory;

  public ConnectorPlanner(
      ConnectorAdmin connectorAdmin,
      ConnectorSettings connectorSettings,
      ConnectorStepFactory stepFactory) {
    this.connectorAdmin = connectorAdmin;
    this.connectorSettings = connectorSettings;
    this.stepFactory = stepFactory;
  }

  /**
   * Plans that each of {@code pipelines} has a running connector for {@code stage}. New connectors
   * are shared if {@code isShared} is true, and otherwise dedicated.
   */
  public ConnectorPlan planStage(
      PipelineStage stage, List<TablePipeline> pipelines, boolean isShared) {
    StagePlanner planner = new StagePlanner(stage, pipelines);
    planner.planConnectors(isShared);
    return new ConnectorPlan(planner.changes, planner.creations);
  }

  /** Plans that no connector of this command has the table of {@code pipeline} any more. */
  List<PlanStep> planRemoval(TablePipeline pipeline) {
    List<PlanStep> steps = new ArrayList<>();
    for (DeployedConnector connector :
        Stream.concat(pipeline.engines().stream(), pipeline.sinks().stream()).toList()) {
      if (ManagedConnectors.isDedicated(connector, pipeline.table())) {
        steps.add(stepFactory.planDeletion(connector));
      } else if (ManagedConnectors.isShared(connector)) {
        SharedConnectorPlanner sharedPlanner =
            new SharedConnectorPlanner(
                stepFactory, connector.kind(), connectorAdmin.listConnectors());
        NavigableSet<String> members = ManagedConnectors.getMembers(connector);
        members.remove(ManagedConnectors.toMember(connector.kind(), pipeline));
        steps.addAll(
            sharedPlanner.isSuperseded(connector)
                ? List.of(stepFactory.planDeletion(connector))
                : sharedPlanner.planMembers(connector, connector.settings(), members));
      }
    }
    return steps;
  }

  /** The state of one call of {@code planStage}. */
  private final class StagePlanner {
    private final PipelineStage stage;
    private final DeployedConnector.Kind kind;
    private final List<TablePipeline> pipelines;
    private final Set<String> requestedMembers;
    private final SharedConnectorPlanner sharedPlanner;
    private final Set<DeployedConnector> plannedConnectors = new HashSet<>();
    private final List<PlanStep> changes = new ArrayList<>();
    private final List<PlanStep> creations = new ArrayList<>();

    StagePlanner(PipelineStage stage, List<TablePipeline> pipelines) {
      this.stage = stage;
      this.kind =
          stage == PipelineStage.SINK ? DeployedConnector.Kind.SINK : DeployedConnector.Kind.SOURCE;
      this.pipelines = pipelines;
      this.requestedMembers = toMembers(pipelines);
      this.sharedPlanner =
          new SharedConnectorPlanner(stepFactory, kind, connectorAdmin.listConnectors());
    }

    void planConnectors(boolean isShared) {
      List<TablePipeline> uncovered =
          pipelines.stream().filter(pipeline -> stage.getConnectors(pipeline).isEmpty()).toList();
      if (isShared) {
        planSharedConnectors(uncovered);
      } else {
        uncovered.forEach(this::planDedicatedConnector);
      }
      for (TablePipeline pipeline : pipelines) {
        List<DeployedConnector> connectors = stage.getConnectors(pipeline);
        List<DeployedConnector> unplanned =
            connectors.stream().filter(plannedConnectors::add).toList();
        unplanned.forEach(connector -> planSettings(connector, pipeline.table()));
        List<DeployedConnector> remaining =
            connectors.stream()
                .filter(connector -> !sharedPlanner.isSuperseded(connector))
                .toList();
        if (!remaining.isEmpty() && unplanned.contains(remaining.get(0))) {
          planStart(remaining);
        }
      }
    }

    private void planDedicatedConnector(TablePipeline pipeline) {
      Map<String, String> settings = connectorSettings.createSettings(kind, List.of(pipeline));
      if (kind == DeployedConnector.Kind.SOURCE) {
        settings.put(EngineSettings.KEYSPACE.getName(), pipeline.table().keyspace());
        settings.put(EngineSettings.TABLE.getName(), pipeline.table().table());
        settings.put(EngineSettings.EVENTS_TOPIC.getName(), pipeline.logTopic());
      }
      creations.add(
          stepFactory.planCreation(
              new ConnectorBlueprint(
                  kind,
                  stepFactory.getConnectorNames().formatDedicatedName(kind, pipeline.table()),
                  settings,
                  List.of(pipeline.dataTopic()))));
    }

    /**
     * Adds {@code uncovered} to a shared connector that has room for all of them, or else creates
     * connectors.
     */
    private void planSharedConnectors(List<TablePipeline> uncovered) {
      if (uncovered.isEmpty()) {
        return;
      }
      for (DeployedConnector connector : sharedPlanner.getSharedConnectors()) {
        NavigableSet<String> members = ManagedConnectors.getMembers(connector);
        boolean isCompatible =
            requestedMembers.containsAll(members)
                || connectorSettings.matchesConfiguration(connector);
        if (isCompatible
            && !sharedPlanner.isSuperseded(connector)
            && members.size() + uncovered.size() <= ManagedConnectors.MAX_MEMBER_COUNT) {
          members.addAll(toMembers(uncovered));
          changes.addAll(
              sharedPlanner.planMembers(
                  connector, connectorSettings.mergeSettings(connector), members));
          plannedConnectors.add(connector);
          if (kind == DeployedConnector.Kind.SOURCE) {
            planStart(List.of(connector));
          }
          return;
        }
      }
      for (int start = 0; start < uncovered.size(); start += ManagedConnectors.MAX_MEMBER_COUNT) {
        List<TablePipeline> group =
            uncovered.subList(
                start, Math.min(uncovered.size(), start + ManagedConnectors.MAX_MEMBER_COUNT));
        creations.add(
            sharedPlanner.planCreation(
                connectorSettings.createSettings(kind, group), toMembers(group)));
      }
    }

    /** Changes the settings of {@code connector} only if no other table is affected. */
    private void planSettings(DeployedConnector connector, CassandraTableName table) {
      if (sharedPlanner.isSuperseded(connector)) {
        changes.add(stepFactory.planDeletion(connector));
      } else if (ManagedConnectors.isDedicated(connector, table)
          || (ManagedConnectors.isShared(connector)
              && requestedMembers.containsAll(ManagedConnectors.getMembers(connector)))) {
        Map<String, String> settings = connectorSettings.mergeSettings(connector);
        if (!settings.equals(connector.settings())) {
          changes.add(stepFactory.planUpdate(connector, settings));
        }
      } else {
        connectorSettings.requireSameShapingSettings(connector, table);
      }
    }

    private void planStart(List<DeployedConnector> connectors) {
      if (connectors.stream()
          .noneMatch(connector -> connectorAdmin.getState(connector).isRunning())) {
        changes.add(stepFactory.planStart(connectors.get(0)));
      }
    }

    private NavigableSet<String> toMembers(List<TablePipeline> memberPipelines) {
      return memberPipelines.stream()
          .map(pipeline -> ManagedConnectors.toMember(kind, pipeline))
          .collect(Collectors.toCollection(TreeSet::new));
    }
  }
}
