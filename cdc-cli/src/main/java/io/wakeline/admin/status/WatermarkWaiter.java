package io.wakeline.admin.status;

import io.wakeline.admin.client.CassandraGateway;
import io.wakeline.admin.client.DefinitionGateway;
import io.wakeline.admin.client.OutageTolerantCondition;
import io.wakeline.admin.client.PollingDeadline;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.admin.progress.ProgressIndicator;
import io.wakeline.admin.progress.ProgressListener;
import io.wakeline.admin.text.UnitFormat;
import java.time.Instant;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Waits until every write made before the call has passed through the pipeline.
 *
 * <p>The target time is read from Cassandra, since watermarks use its nodes' clocks. An engine
 * whose watermark exceeds the target time has processed a frame that was sent after that time, and
 * therefore has also received every signal sent before it. Once the resulting snapshots have
 * completed, the sink or the row function must reach the engine's last versions.
 */
public final class WatermarkWaiter {
  private final CassandraGateway cassandra;
  private final CheckpointLoader checkpointLoader;
  private final StatusService statusService;
  private final DefinitionGateway definitions;

  public WatermarkWaiter(
      CassandraGateway cassandra,
      CheckpointLoader checkpointLoader,
      StatusService statusService,
      DefinitionGateway definitions) {
    this.definitions = definitions;
    this.cassandra = cassandra;
    this.checkpointLoader = checkpointLoader;
    this.statusService = statusService;
  }

  /**
   * Waits until {@code lastStage} has passed the current Cassandra time, and returns that time.
   * Polling continues while a server is unreachable.
   */
  public Instant awaitWatermark(
      TablePipeline pipeline,
      PipelineStage lastStage,
      PollingDeadline deadline,
      ProgressListener progressListener) {
    return awaitWatermark(pipeline, Set.of(lastStage), deadline, progressListener);
  }

  /** Waits for the engine, and for each of {@code lastStages} that the table has. */
  public Instant awaitWatermark(
      TablePipeline pipeline,
      Set<PipelineStage> lastStages,
      PollingDeadline deadline,
      ProgressListener progressListener) {
    cassandra.requireCdc(pipeline.table());
    if (pipeline.definition().paused()) {
      throw new AdminException(
          ErrorKind.FAILED,
          "%s is paused, so no write reaches its index. Run: ./cdc resume %1$s"
              .formatted(pipeline.table()));
    }
    Instant targetTime = cassandra.readLatestNodeTime();
    WatermarkPoller poller = new WatermarkPoller(pipeline);
    awaitCondition(
        pipeline,
        "catch up to " + targetTime,
        progress -> poller.hasPassedTarget(lastStages, targetTime.toEpochMilli(), progress),
        deadline,
        progressListener);
    return targetTime;
  }

  /**
   * Waits only until the stages up to {@code lastStage}, and any row function, have consumers and
   * the agents are publishing.
   */
  public void awaitStart(
      TablePipeline pipeline,
      PipelineStage lastStage,
      PollingDeadline deadline,
      ProgressListener progressListener) {
    awaitCondition(
        pipeline,
        "start",
        progress -> hasStarted(pipeline, lastStage, progress),
        deadline,
        progressListener);
  }

  /**
   * Polls {@code condition}, also while a server is unreachable. After {@code deadline}, throws
   * that the table did not perform {@code awaitedAction}.
   */
  public void awaitCondition(
      TablePipeline pipeline,
      String awaitedAction,
      Predicate<ProgressIndicator> condition,
      PollingDeadline deadline,
      ProgressListener progressListener) {
    ErrorKind errorKind;
    try (ProgressIndicator progress = progressListener.startPhase("Waiting")) {
      OutageTolerantCondition tolerantCondition =
          new OutageTolerantCondition(() -> condition.test(progress), progress);
      if (deadline.waitUntil(tolerantCondition)) {
        return;
      }
      errorKind = tolerantCondition.getTimeoutKind();
    }
    throw new AdminException(errorKind, formatTimeoutMessage(pipeline, awaitedAction, deadline));
  }

  private boolean hasStarted(
      TablePipeline pipeline, PipelineStage lastStage, ProgressIndicator progress) {
    TableStatus report = statusService.readTableStatus(pipeline);
    RowFunctionStatus rowFunction = report.rowFunction();
    if (report.agentGroup().agents().isEmpty() || !report.agentGroup().silentNodes().isEmpty()) {
      progress.showWaiting("for the agents");
    } else if (!report.engine().stageStatus().subscription().attached()
        || (lastStage == PipelineStage.SINK
            && pipeline.hasIndex()
            && !report.index().sink().subscription().attached())
        || (rowFunction != null && !rowFunction.stageStatus().subscription().attached())) {
      progress.showWaiting("for the connectors to start");
    } else {
      return true;
    }
    return false;
  }

  /** Returns a message that includes the current status of the table. */
  public String formatTimeoutMessage(
      TablePipeline pipeline, String awaitedAction, PollingDeadline deadline) {
    ClusterStatus status =
        statusService.readClusterStatus(pipeline.table(), TableDiagnosis.DEFAULT_MAX_LAG);
    return "%s did not %s within %s.%n%s"
        .formatted(
            pipeline.table(),
            awaitedAction,
            UnitFormat.formatDuration(deadline.getTimeout()),
            StatusFormatter.formatStatus(status));
  }

  /** The state of one call of {@code awaitWatermark}. */
  private final class WatermarkPoller {
    private final TablePipeline pipeline;
    private @Nullable PipelineCheckpoints targetCheckpoints;

    WatermarkPoller(TablePipeline pipeline) {
      this.pipeline = pipeline;
    }

    /**
     * A reindex can change the live generation during the wait, so the definition is read again.
     */
    private boolean hasSinkReached(PipelineCheckpoints checkpoints, long targetEpochMillis) {
      TablePipeline latest =
          definitions
              .readDefinition(pipeline.dataTopic())
              .map(pipeline::withDefinition)
              .orElse(pipeline);
      return Stream.concat(Stream.of(latest.generation()), latest.generation().findOther().stream())
          .filter(
              generation ->
                  generation.isLive() || generation.number() == pipeline.generation().number())
          .allMatch(
              generation ->
                  checkpoints
                      .withPipeline(latest.withGeneration(generation))
                      .hasSinkReached(targetEpochMillis));
    }

    private boolean hasPassedTarget(
        Set<PipelineStage> lastStages, long targetEpochMillis, ProgressIndicator progress) {
      if (targetCheckpoints == null) {
        PipelineCheckpoints checkpoints = checkpointLoader.loadCheckpoints(pipeline);
        if (checkpoints.showSnapshotProgress(progress, "backfill")) {
          return false;
        } else if (checkpoints.summarizeEngine().watermarkMillis() <= targetEpochMillis
            || checkpoints.summarizeEngine().revision().lowest()
                < pipeline.definition().revision()) {
          progress.showWaiting("for the agents and the engine");
          return false;
        } else if (checkpoints.summarizeEngine().watermarkMillis()
            > cassandra.readLatestNodeTime().toEpochMilli()) {
          progress.showWaiting("for a watermark from after Cassandra's clocks were set back");
          return false;
        }
        targetCheckpoints = checkpoints;
      }
      if (lastStages.contains(PipelineStage.ROW_FUNCTION)
          && pipeline.hasRowTopic()
          && !targetCheckpoints.hasRowFunctionReached(targetEpochMillis)) {
        progress.showWaiting("for the row function");
        return false;
      }
      if (lastStages.contains(PipelineStage.SINK)
          && pipeline.hasIndex()
          && !hasSinkReached(targetCheckpoints, targetEpochMillis)) {
        progress.showWaiting("for the sink");
        return false;
      }
      return true;
    }
  }
}
