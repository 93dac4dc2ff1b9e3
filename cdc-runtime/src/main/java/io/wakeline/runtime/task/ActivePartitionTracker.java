package io.wakeline.runtime.task;

import io.wakeline.time.MonotonicTime;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;

/** Tracks whether many topic partitions have had some kind of activity recently. Thread-safe. */
public final class ActivePartitionTracker {
  /** The number of active topic partitions from which their fixed costs justify a delay. */
  public static final int THRESHOLD_COUNT = 20;

  /** Exceeds the longest interval between two commits of an active topic partition. */
  private static final Duration ACTIVITY_WINDOW = Duration.ofSeconds(10);

  /** The {@code THRESHOLD_COUNT} most recently active topic partitions, oldest first. */
  private final Map<String, MonotonicTime> activityTimes = new LinkedHashMap<>(16, 0.75f, true);

  public synchronized void recordActivity(String topicPartition, MonotonicTime now) {
    activityTimes.put(topicPartition, now);
    if (activityTimes.size() > THRESHOLD_COUNT) {
      activityTimes.remove(activityTimes.keySet().iterator().next());
    }
  }

  /** Returns whether {@code THRESHOLD_COUNT} topic partitions were active within the window. */
  public synchronized boolean hasManyActive(MonotonicTime now) {
    return activityTimes.size() == THRESHOLD_COUNT
        && now.isBefore(activityTimes.values().iterator().next().plus(ACTIVITY_WINDOW));
  }
}
