package io.wakeline.admin.apply;

import io.wakeline.admin.client.ParallelQueries;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.definition.DefinitionAdmin;
import io.wakeline.admin.plan.CapturePlanner;
import io.wakeline.admin.plan.ConnectorPlan;
import io.wakeline.admin.plan.ConnectorPlanner;
import io.wakeline.admin.plan.PlanStep;
import io.wakeline.admin.plan.RowFunctionPlanner;
import io.wakeline.admin.plan.RowTopicPlanner;
import io.wakeline.admin.plan.SetupPlanner;
import io.wakeline.admin.plan.TopicPlanner;
import io.wakeline.admin.status.PipelineStage;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Orders the steps of a plan. A definition is stored before anything can capture its table. */
public final class StepPlanner {

  private final SetupPlanner setupPlanner;
  private final TopicPlanner topicPlanner;
  private final DefinitionAdmin definitionAdmin;
  private final CapturePlanner capturePlanner;
  private final ConnectorPlanner connectorPlanner;
  private final RowTopicPlanner rowTopicPlanner;
  private final RowFunctionPlanner rowFunctionPlanner;

  public StepPlanner(
      SetupPlanner setupPlanner,
      TopicPlanner topicPlanner,
      DefinitionAdmin definitionAdmin,
      CapturePlanner capturePlanner,
      ConnectorPlanner connectorPlanner,
      RowTopicPlanner rowTopicPlanner,
      RowFunctionPlanner rowFunctionPlanner) {
    this.setupPlanner = setupPlanner;
    this.topicPlanner = topicPlanner;
    this.definitionAdmin = definitionAdmin;
    this.capturePlanner = capturePlanner;
    this.connectorPlanner = connectorPlanner;
    this.rowTopicPlanner = rowTopicPlanner;
    this.rowFunctionPlanner = rowFunctionPlanner;
  }

  /**
   * Throws unless the topics of {@code pipeline} have, or can get, {@code partitionCount}
   * partitions.
   */
  List<PlanStep> planTopics(TablePipeline pipeline, @Nullable Integer partitionCount) {
    return Stream.concat(
            topicPlanner.planTopicCreation(pipeline, partitionCount).stream(),
            rowTopicPlanner.planCreation(pipeline, partitionCount).stream())
        .toList();
  }

  List<PlanStep> planSteps(
      ApplyRequest request, List<TablePlan> tables, List<PlanStep> topicSteps) {
    List<TablePipeline> pipelines = tables.stream().map(TablePlan::getTargetPipeline).toList();
    boolean isShared = request.table() == null;
    ConnectorPlan engines = connectorPlanner.planStage(PipelineStage.ENGINE, pipelines, isShared);
    ConnectorPlan sinks =
        connectorPlanner.planStage(
            PipelineStage.SINK,
            pipelines.stream()
                .filter(pipeline -> request.withSink() && pipeline.hasIndex())
                .toList(),
            isShared);
    ConnectorPlan rowFunctions = rowFunctionPlanner.planFunctions(pipelines);
    List<PlanStep> topicDeletions =
        ParallelQueries.mapInParallel(
                tables,
                table -> rowTopicPlanner.planDeletion(table.current(), table.getTargetPipeline()))
            .stream()
            .flatMap(List::stream)
            .toList();
    return Stream.of(
            setupPlanner.planSteps(null, null),
            topicSteps,
            tables.stream()
                .filter(TablePlan::storesDefinition)
                .map(this::createDefinitionStep)
                .toList(),
            engines.changes(),
            sinks.changes(),
            rowFunctions.changes(),
            capturePlanner.planCapture(pipelines),
            // The sink is created first, so that it is more likely to be subscribed before the
            // first event.
            sinks.creations(),
            engines.creations(),
            rowFunctions.creations(),
            topicDeletions)
        .flatMap(List::stream)
        .toList();
  }

  private PlanStep createDefinitionStep(TablePlan plan) {
    return new PlanStep(
        "Store the definition of " + plan.getTable(),
        "./cdc enable " + plan.getTable(),
        () -> definitionAdmin.replaceDefinition(plan.current(), plan.target()));
  }
}
