package io.wakeline.sink.task;

import io.wakeline.time.MonotonicTime;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Decides when the next commit of one session is due, and whether a small batch waits for it. */
final class SinkCommitSchedule {
  private static final Duration COMMIT_INTERVAL = Duration.ofSeconds(1);
  private static final Duration SWEEP_INTERVAL = Duration.ofMillis(250);
  private static final int MAX_DEFERRED_BYTES = 16 << 10;
  private static final int MAX_DUE_SWEEPS = 2000;

  private final SinkTaskContext context;
  private final BulkPipeline pipeline;
  private final QuietPartitionPolicy quietPolicy;
  private final GenerationSwitch generationSwitch;
  private BulkPipeline.@Nullable SinkOffset committedOffset;
  private MonotonicTime committedAt = MonotonicTime.ORIGIN;

  SinkCommitSchedule(
      SinkTaskContext context,
      BulkPipeline pipeline,
      QuietPartitionPolicy quietPolicy,
      GenerationSwitch generationSwitch) {
    this.context = context;
    this.pipeline = pipeline;
    this.quietPolicy = quietPolicy;
    this.generationSwitch = generationSwitch;
  }

  /** Starts the interval until the next commit. */
  void restartInterval() {
    committedAt = context.getCurrentTime();
  }

  void setCommittedOffset(BulkPipeline.@Nullable SinkOffset offset) {
    committedOffset = offset;
  }

  BulkPipeline.@Nullable SinkOffset getCommittedOffset() {
    return committedOffset;
  }

  boolean hasUncommittedEvents() {
    return !Objects.equals(pipeline.getStoredOffset(), committedOffset);
  }

  /** Returns whether the open batch waits for the next commit. */
  boolean isDeferringBatch() {
    return isUsingQuietInterval() && pipeline.hasOnlySmallOpenBatch(MAX_DEFERRED_BYTES);
  }

  boolean isCommitDue() {
    return pipeline.getDueSweepCount() >= MAX_DUE_SWEEPS
        || context.getCurrentTime().hasReached(getNextCommitTime());
  }

  /**
   * Returns when the next commit is due. Each batch of sweeps refreshes the index, so a busy topic
   * partition accumulates sweeps for longer.
   */
  MonotonicTime getNextCommitTime() {
    if ((pipeline.isEmpty() && pipeline.getDueSweepCount() > 0)
        || generationSwitch.isInProgress()) {
      return committedAt.plus(SWEEP_INTERVAL);
    }
    return committedAt.plus(
        isUsingQuietInterval() ? context.settings().quietFlushInterval() : COMMIT_INTERVAL);
  }

  /** Any bulk between two commits ends the deferral, so a burst of events has the usual latency. */
  private boolean isUsingQuietInterval() {
    return quietPolicy.defersBulks() && !hasUncommittedEvents();
  }
}
