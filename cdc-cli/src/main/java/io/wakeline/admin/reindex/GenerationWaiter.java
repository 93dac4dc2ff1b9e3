package io.wakeline.admin.reindex;

import io.wakeline.admin.client.PollingDeadline;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.admin.progress.ProgressIndicator;
import io.wakeline.admin.progress.ProgressListener;
import io.wakeline.admin.status.CheckpointLoader;
import io.wakeline.admin.status.PipelineCheckpoints;
import io.wakeline.admin.status.PipelineStage;
import io.wakeline.admin.status.WatermarkWaiter;
import io.wakeline.runtime.task.MonotonicClock;
import io.wakeline.sink.spi.SinkCheckpoint;
import io.wakeline.time.MonotonicTime;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;

/** Waits until the sinks have brought an index generation to a required state. */
public final class GenerationWaiter {
  /** An error that lasts this long ends a wait. A shorter one may be a restart of a server. */
  private static final Duration ERROR_TIMEOUT = Duration.ofSeconds(45);

  private final CheckpointLoader checkpointLoader;
  private final WatermarkWaiter watermarkWaiter;
  private final GenerationCatalog catalog;

  public GenerationWaiter(
      CheckpointLoader checkpointLoader,
      WatermarkWaiter watermarkWaiter,
      GenerationCatalog catalog) {
    this.catalog = catalog;
    this.checkpointLoader = checkpointLoader;
    this.watermarkWaiter = watermarkWaiter;
  }

  /** Waits until the generation of {@code pipeline} needs no snapshot, and is being written. */
  void awaitComplete(TablePipeline pipeline, Duration timeout, ProgressListener listener) {
    awaitCheckpoints(
        pipeline,
        "Building",
        checkpoint -> checkpoint.pendingSnapshot() == null && checkpoint.errorMessage() == null,
        timeout,
        listener);
  }

  /**
   * Waits until the generation of {@code pipeline} is complete, and has every write made so far.
   */
  void awaitCaughtUp(TablePipeline pipeline, Duration timeout, ProgressListener listener) {
    awaitComplete(pipeline, timeout, listener);
    for (TablePipeline sinkPipeline : pipeline.listSinkPipelines()) {
      watermarkWaiter.awaitWatermark(
          sinkPipeline, PipelineStage.SINK, new PollingDeadline(timeout), listener);
    }
  }

  /**
   * Waits until the sinks obey the definition of {@code pipeline}, and readers search its live
   * generation.
   */
  void awaitSwitched(TablePipeline pipeline, Duration timeout, ProgressListener listener) {
    // The checkpoint of generation 0 names a revision before its session has found the switch.
    awaitCheckpoints(
        pipeline,
        "Switching",
        checkpoint ->
            checkpoint.getEffectiveDefinitionState().switchState()
                    == SinkCheckpoint.SwitchState.NONE
                && !catalog.isSwitchPending(pipeline),
        timeout,
        listener);
  }

  /**
   * Returns an error that stops a sink from writing the generation of {@code pipeline}, if there is
   * one.
   */
  Optional<String> findError(TablePipeline pipeline) {
    return findError(readSinkCheckpoints(pipeline));
  }

  /** Returns why the standby generation of {@code pipeline} last rejected a row, if it has. */
  Optional<String> findRejection(TablePipeline pipeline) {
    return readSinkCheckpoints(pipeline).stream()
        .map(checkpoint -> checkpoint.getEffectiveDefinitionState().standbyRejection())
        .filter(Objects::nonNull)
        .findFirst();
  }

  private List<SinkCheckpoint> readSinkCheckpoints(TablePipeline pipeline) {
    return pipeline.listSinkPipelines().stream()
        .flatMap(
            sinkPipeline ->
                checkpointLoader.loadCheckpoints(sinkPipeline).readSinkCheckpoints().stream())
        .toList();
  }

  private static Optional<String> findError(List<SinkCheckpoint> checkpoints) {
    return checkpoints.stream()
        .map(SinkCheckpoint::errorMessage)
        .filter(Objects::nonNull)
        .findFirst();
  }

  private void awaitCheckpoints(
      TablePipeline pipeline,
      String phase,
      Predicate<SinkCheckpoint> condition,
      Duration timeout,
      ProgressListener listener) {
    PollingDeadline deadline = new PollingDeadline(timeout);
    try (ProgressIndicator progress = listener.startPhase(phase)) {
      for (TablePipeline sinkPipeline : pipeline.listSinkPipelines()) {
        if (!deadline.waitUntil(
            new CheckpointPoller(sinkPipeline, condition, progress)::pollCheckpoints)) {
          throw new AdminException(
              ErrorKind.TIMEOUT,
              watermarkWaiter.formatTimeoutMessage(
                  pipeline.withDefinition(pipeline.definition()),
                  "finish %s generation %d"
                      .formatted(phase.toLowerCase(Locale.ROOT), pipeline.generation().number()),
                  deadline));
        }
      }
    }
  }

  /** The state of one wait for one sink. */
  private final class CheckpointPoller {
    private final TablePipeline pipeline;
    private final Predicate<SinkCheckpoint> condition;
    private final ProgressIndicator progress;
    private final MonotonicClock clock = MonotonicClock.createSystemClock();
    private MonotonicTime errorFreeAt = clock.now();

    CheckpointPoller(
        TablePipeline pipeline, Predicate<SinkCheckpoint> condition, ProgressIndicator progress) {
      this.pipeline = pipeline;
      this.condition = condition;
      this.progress = progress;
    }

    boolean pollCheckpoints() {
      try {
        return checkCondition(checkpointLoader.loadCheckpoints(pipeline));
      } catch (AdminException e) {
        if (e.getKind() != ErrorKind.UNREACHABLE) {
          throw e;
        }
        errorFreeAt = clock.now();
        progress.showWaiting("a server cannot be reached");
        return false;
      }
    }

    private boolean checkCondition(PipelineCheckpoints checkpoints) {
      List<SinkCheckpoint> sinkCheckpoints = checkpoints.readSinkCheckpoints();
      long revision = pipeline.definition().revision();
      // Before a session has committed, its checkpoint names no index, or another revision.
      if (sinkCheckpoints.size() == checkpoints.getPartitionCount()
          && sinkCheckpoints.stream()
              .allMatch(
                  condition.and(
                      checkpoint ->
                          checkpoint.definitionRevision() >= revision
                              && !checkpoint.indexId().isEmpty()))) {
        return true;
      }
      Optional<String> error = findError(sinkCheckpoints);
      if (error.isEmpty()) {
        errorFreeAt = clock.now();
      } else if (clock.now().isAfter(errorFreeAt.plus(ERROR_TIMEOUT))) {
        throw new AdminException(
            ErrorKind.FAILED,
            "The sink cannot write generation %d of %s: %s%nFix the cause and repeat this command."
                .formatted(pipeline.generation().number(), pipeline.table(), error.get()));
      }
      if (!checkpoints.showSnapshotProgress(progress, "snapshot")) {
        progress.showWaiting(error.orElse("for the sink"));
      }
      return false;
    }
  }
}
