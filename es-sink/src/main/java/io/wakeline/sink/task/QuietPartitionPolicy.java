package io.wakeline.sink.task;

import io.wakeline.runtime.task.ActivePartitionTracker;
import io.wakeline.time.MonotonicTime;
import java.time.Duration;

/**
 * Decides when one session delays work in order to save requests. That applies only to a quiet
 * topic partition among many others: one with few events in a commit, whose cost is therefore
 * mostly that of its requests and index refreshes.
 */
final class QuietPartitionPolicy {
  private static final int MAX_EVENTS_PER_COMMIT = 100;

  /** Bounds how often an index with a persistent fault delays the commits of other tables. */
  private static final Duration SHARING_BACKOFF = Duration.ofMinutes(1);

  private final String topicPartition;
  private final ActivePartitionTracker writingPartitions;
  private final ActivePartitionTracker advancingPartitions;
  private long committedEventCount;
  private boolean isQuiet;
  private boolean defersBulks;
  private MonotonicTime sharingAllowedAt = MonotonicTime.ORIGIN;

  QuietPartitionPolicy(SinkTaskContext context, String topicPartition) {
    this.topicPartition = topicPartition;
    this.writingPartitions = context.writingPartitions();
    this.advancingPartitions = context.advancingPartitions();
  }

  /** Records the start of a commit of what {@code pipeline} has stored. */
  void recordCommit(BulkPipeline pipeline, boolean watermarkAdvances, MonotonicTime now) {
    BulkPipeline.SinkOffset offset = pipeline.getStoredOffset();
    long eventCount = offset == null ? 0 : offset.eventCount() - committedEventCount;
    committedEventCount += eventCount;
    if (eventCount > 0) {
      writingPartitions.recordActivity(topicPartition, now);
    }
    if (watermarkAdvances) {
      advancingPartitions.recordActivity(topicPartition, now);
    }
    isQuiet = pipeline.isEmpty() && eventCount <= MAX_EVENTS_PER_COMMIT;
    defersBulks = isQuiet && eventCount > 0 && writingPartitions.hasManyActive(now);
  }

  /**
   * Returns whether a small batch waits for the next commit. The first write after a commit without
   * events never waits.
   */
  boolean defersBulks() {
    return defersBulks;
  }

  /** Returns whether the last recorded commit may share its requests with other sessions. */
  boolean sharesCommit(MonotonicTime now) {
    return isQuiet && now.hasReached(sharingAllowedAt) && advancingPartitions.hasManyActive(now);
  }

  void recordSharedCommitFailure(MonotonicTime now) {
    sharingAllowedAt = now.plus(SHARING_BACKOFF);
  }
}
