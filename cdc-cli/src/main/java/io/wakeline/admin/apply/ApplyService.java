package io.wakeline.admin.apply;

import io.wakeline.admin.client.CassandraTableName;
import io.wakeline.admin.client.PipelineLoader;
import io.wakeline.admin.client.PollingDeadline;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.definition.RevisionWaiter;
import io.wakeline.admin.progress.ProgressListener;
import io.wakeline.admin.reindex.ReindexOptions;
import io.wakeline.admin.reindex.ReindexService;
import io.wakeline.admin.status.PipelineStage;
import io.wakeline.admin.status.WatermarkWaiter;
import io.wakeline.runtime.definition.StoredDefinition;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Completes a plan whose steps have been executed. It also runs for a plan without steps, which
 * finishes an interrupted command.
 */
public final class ApplyService {
  private static final Duration START_TIMEOUT = Duration.ofMinutes(2);

  private final PipelineLoader pipelineLoader;
  private final WatermarkWaiter watermarkWaiter;
  private final RevisionWaiter revisionWaiter;
  private final ReindexService reindexService;
  private final RowTopicCompactor rowTopicCompactor;

  public ApplyService(
      PipelineLoader pipelineLoader,
      WatermarkWaiter watermarkWaiter,
      RevisionWaiter revisionWaiter,
      ReindexService reindexService,
      RowTopicCompactor rowTopicCompactor) {
    this.pipelineLoader = pipelineLoader;
    this.watermarkWaiter = watermarkWaiter;
    this.revisionWaiter = revisionWaiter;
    this.reindexService = reindexService;
    this.rowTopicCompactor = rowTopicCompactor;
  }

  /**
   * Waits until the connectors run and obey the definitions, and then reindexes the tables and
   * compacts the row topics that need it. Returns the resulting pipelines.
   */
  public List<TablePipeline> completePlan(
      ApplyPlan plan, ApplyOptions options, ProgressListener progressListener) {
    List<CassandraTableName> tables = plan.tables().stream().map(TablePlan::getTable).toList();
    Duration timeout = options.timeout();
    PollingDeadline totalDeadline =
        timeout == null ? PollingDeadline.unlimited() : new PollingDeadline(timeout);
    Supplier<PollingDeadline> deadlines =
        () -> timeout == null ? new PollingDeadline(START_TIMEOUT) : totalDeadline;
    PipelineStage lastStage = plan.request().withSink() ? PipelineStage.SINK : PipelineStage.ENGINE;
    Map<CassandraTableName, TablePlan> reindexPlans =
        plan.tables().stream()
            .filter(TablePlan::needsReindex)
            .collect(Collectors.toMap(TablePlan::getTable, Function.identity()));
    List<TablePipeline> pipelines = pipelineLoader.loadPipelines().getPipelines(tables);
    for (TablePipeline pipeline : pipelines) {
      // A reindex waits for its own revisions, and can replace a live index that is
      // blocked.
      if (!reindexPlans.containsKey(pipeline.table())) {
        revisionWaiter.awaitRevisionAtAllStages(pipeline, deadlines.get(), progressListener);
        if (!pipeline.definition().paused()) {
          watermarkWaiter.awaitStart(pipeline, lastStage, deadlines.get(), progressListener);
        }
      }
    }
    for (TablePipeline pipeline : pipelines) {
      ReindexOptions reindexOptions =
          new ReindexOptions(totalDeadline.getRemainingTime(), false, options.deleteOldIndex());
      TablePlan reindexPlan = reindexPlans.get(pipeline.table());
      if (reindexPlan != null) {
        StoredDefinition target = reindexPlan.target();
        reindexService.reindexTable(
            pipeline,
            Objects.requireNonNull(target.definition().index()),
            target.sourceLines(),
            reindexOptions,
            progressListener);
      } else if (pipeline.definition().standby() != null && !pipeline.definition().paused()) {
        reindexService.completeSwitch(pipeline, reindexOptions, progressListener);
      }
    }
    List<TablePipeline> resultPipelines = pipelineLoader.loadPipelines().getPipelines(tables);
    Set<CassandraTableName> tablesToCompact =
        plan.tables().stream()
            .filter(TablePlan::needsCompaction)
            .map(TablePlan::getTable)
            .collect(Collectors.toSet());
    resultPipelines.stream()
        .filter(pipeline -> tablesToCompact.contains(pipeline.table()))
        .forEach(
            pipeline ->
                rowTopicCompactor.compactRowTopic(pipeline, totalDeadline, progressListener));
    return resultPipelines;
  }
}
