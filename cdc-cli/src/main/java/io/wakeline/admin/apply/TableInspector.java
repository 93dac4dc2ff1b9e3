package io.wakeline.admin.apply;

import io.wakeline.admin.client.IndexFeatureChecker;
import io.wakeline.admin.client.RowTopicGateway;
import io.wakeline.admin.client.SearchGatewayPool;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.definition.DefinitionAdmin;
import io.wakeline.admin.status.CheckpointLoader;
import io.wakeline.admin.status.PipelineCheckpoints;

/** Reads the facts that a table's plan depends on. */
public final class TableInspector {

  private final CheckpointLoader checkpointLoader;
  private final SearchGatewayPool searchGateways;
  private final DefinitionAdmin definitionAdmin;
  private final IndexFeatureChecker featureChecker;
  private final RowTopicGateway rowTopics;

  public TableInspector(
      CheckpointLoader checkpointLoader,
      SearchGatewayPool searchGateways,
      DefinitionAdmin definitionAdmin,
      IndexFeatureChecker featureChecker,
      RowTopicGateway rowTopics) {
    this.rowTopics = rowTopics;
    this.checkpointLoader = checkpointLoader;
    this.searchGateways = searchGateways;
    this.definitionAdmin = definitionAdmin;
    this.featureChecker = featureChecker;
  }

  /**
   * Reads the facts of {@code pipeline}. The search cluster is required only if {@code needsSearch}
   * is true.
   */
  TableFacts readFacts(TablePipeline pipeline, boolean hasCdc, boolean needsSearch) {
    PipelineCheckpoints checkpoints = checkpointLoader.loadCheckpoints(pipeline);
    // An index that no sink has written is not this table's yet, even if it has the table's name.
    boolean isIndexed =
        needsSearch
            && pipeline.hasIndex()
            && searchGateways.getGateway(pipeline).findIndex(pipeline.table()).isPresent()
            && checkpoints.hasSinkCheckpoint();
    return new TableFacts(
        pipeline,
        hasCdc && !checkpoints.getEngineCheckpoints().isEmpty(),
        isIndexed,
        definitionAdmin.isDefinitionLost(pipeline));
  }

  /** Returns {@code plan}, with a cost if its row topic has rows with another set of columns. */
  TablePlan addCompactionCost(TablePlan plan) {
    TablePipeline target = plan.getTargetPipeline();
    return target.hasRowTopic()
            && !target.definition().paused()
            && rowTopics.needsCompaction(target)
        ? plan.withCost(
            new PlanCost(
                PlanCost.CostKind.COMPACTION,
                "once every row has the new set of columns, the row topic is compacted, so that a new reader gets no other"))
        : plan;
  }

  /** Returns {@code plan}, with a note if a reindex would give its index more features. */
  TablePlan addIndexNotes(TablePlan plan) {
    return featureChecker
        .describeMissingFeatures(plan.current())
        .map(text -> plan.withNote(text + " To gain this: ./cdc reindex " + plan.getTable()))
        .orElse(plan);
  }
}
