package io.wakeline.engine.task;

import io.wakeline.runtime.task.ActivePartitionTracker;
import io.wakeline.time.MonotonicTime;
import java.time.Duration;

/**
 * Decides when a session's next commit is due. A commit costs a message and an acknowledgement,
 * which at a few writes a second is a large part of a table's cost. While many topic partitions are
 * active, one with such a rate therefore commits when its writes pause, or after {@link
 * #MAX_QUIET_INTERVAL}. Events are published without waiting for a commit.
 */
final class CommitSchedule {
  static final Duration INTERVAL = Duration.ofMillis(500);
  static final Duration MAX_QUIET_INTERVAL = Duration.ofSeconds(2);
  static final int MAX_QUIET_FRAME_BYTES = 16 << 10;

  private final ActivePartitionTracker readingPartitions;
  private final String topicPartition;
  private MonotonicTime earliestDueTime = MonotonicTime.ORIGIN;
  private MonotonicTime latestDueTime = MonotonicTime.ORIGIN;
  private MonotonicTime deferredDueTime = MonotonicTime.ORIGIN;
  private long uncommittedFrameBytes;

  CommitSchedule(ActivePartitionTracker readingPartitions, String topicPartition) {
    this.readingPartitions = readingPartitions;
    this.topicPartition = topicPartition;
  }

  void recordFrame(int sizeBytes) {
    uncommittedFrameBytes += sizeBytes;
  }

  /** Records the start of a query batch. The progress of a snapshot is never deferred. */
  void recordBatch(MonotonicTime now, boolean hasSnapshot) {
    readingPartitions.recordActivity(topicPartition, now);
    deferredDueTime =
        !hasSnapshot && readingPartitions.hasManyActive(now)
            ? MonotonicTime.min(now.plus(INTERVAL), latestDueTime)
            : MonotonicTime.ORIGIN;
  }

  void recordCommit(MonotonicTime now) {
    earliestDueTime = now.plus(INTERVAL);
    latestDueTime = now.plus(MAX_QUIET_INTERVAL);
    uncommittedFrameBytes = 0;
  }

  MonotonicTime getDueTime() {
    return uncommittedFrameBytes <= MAX_QUIET_FRAME_BYTES
            && deferredDueTime.isAfter(earliestDueTime)
        ? deferredDueTime
        : earliestDueTime;
  }
}
