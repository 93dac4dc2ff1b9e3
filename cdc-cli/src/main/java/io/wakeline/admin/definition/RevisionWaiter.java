package io.wakeline.admin.definition;

import io.wakeline.admin.client.PollingDeadline;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.admin.progress.ProgressListener;
import io.wakeline.admin.status.CheckpointLoader;
import io.wakeline.admin.status.DefinitionRules;
import io.wakeline.admin.status.PipelineCheckpoints;
import io.wakeline.admin.status.PipelineStage;
import io.wakeline.admin.status.WatermarkWaiter;

/** Waits until the connectors' checkpoints name the revision of a table's stored definition. */
public final class RevisionWaiter {

  private final CheckpointLoader checkpointLoader;
  private final WatermarkWaiter watermarkWaiter;

  public RevisionWaiter(CheckpointLoader checkpointLoader, WatermarkWaiter watermarkWaiter) {
    this.checkpointLoader = checkpointLoader;
    this.watermarkWaiter = watermarkWaiter;
  }

  /**
   * Waits until the engine and, if it has an index, each sink of {@code pipeline} obey its
   * definition or a later one. Returns immediately if none is stored.
   */
  public void awaitRevision(
      TablePipeline pipeline, PollingDeadline deadline, ProgressListener progressListener) {
    if (pipeline.definition().revision() == 0) {
      return;
    }
    awaitStage(pipeline, PipelineStage.ENGINE, deadline, progressListener);
    if (pipeline.hasIndex()) {
      for (TablePipeline sinkPipeline : pipeline.splitBySink()) {
        // The command reads checkpoints from one search cluster only.
        if (sinkPipeline.sinks().get(0).sharesSearchCluster(pipeline.sinks().get(0))) {
          awaitStage(sinkPipeline, PipelineStage.SINK, deadline, progressListener);
        }
      }
    }
  }

  /** Like {@link #awaitRevision}, and also waits for the row function of a table that has one. */
  public void awaitRevisionAtAllStages(
      TablePipeline pipeline, PollingDeadline deadline, ProgressListener progressListener) {
    awaitRevision(pipeline, deadline, progressListener);
    if (pipeline.definition().revision() > 0
        && pipeline.hasRowTopic()
        && !pipeline.rowFunctions().isEmpty()) {
      awaitStage(pipeline, PipelineStage.ROW_FUNCTION, deadline, progressListener);
    }
  }

  private void awaitStage(
      TablePipeline pipeline,
      PipelineStage stage,
      PollingDeadline deadline,
      ProgressListener progressListener) {
    AdoptionTracker tracker = new AdoptionTracker(pipeline.definition());
    watermarkWaiter.awaitCondition(
        pipeline,
        "adopt its definition at the " + stage,
        progress -> {
          progress.showWaiting(
              "for the " + stage + " of " + pipeline.table() + " to obey its definition");
          PipelineCheckpoints.StageSummary summary =
              checkpointLoader.loadCheckpoints(pipeline).summarizeStage(stage);
          return switch (tracker.recordCheckpoint(summary)) {
            case ADOPTED -> true;
            case PENDING -> false;
            case IGNORED ->
                throw new AdminException(
                    ErrorKind.FAILED,
                    "%s: %s Upgrade %s, and repeat this command."
                        .formatted(
                            pipeline.table(),
                            DefinitionRules.describeOutdatedStage(stage),
                            stage.getConnectors(pipeline).stream()
                                .map(connector -> "the " + connector)
                                .findFirst()
                                .orElse("it")));
            case BLOCKED ->
                throw new AdminException(
                    ErrorKind.FAILED,
                    "The definition of %s is stored, but the %s is blocked: %s"
                        .formatted(pipeline.table(), stage, String.join(" ", summary.problems())));
          };
        },
        deadline,
        progressListener);
  }
}
