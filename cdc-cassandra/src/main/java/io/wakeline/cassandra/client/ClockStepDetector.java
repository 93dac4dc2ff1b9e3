package io.wakeline.cassandra.client;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;

/**
 * Counts the times that a node's clock was set back. It compares bounds on the offset of that clock
 * from a monotonic clock, so a slow response cannot look like a step. Not thread-safe.
 */
final class ClockStepDetector {
  /** TTLs have this resolution, and a leap second does not exceed it. */
  private static final Duration MAX_IGNORED_STEP = Duration.ofSeconds(1);

  private final Map<UUID, Long> minOffsetMillisByHostId = new HashMap<>();
  private long backwardStepCount;

  /** Records that the offset of the node {@code hostId} is within these bounds. */
  void recordOffset(UUID hostId, long minOffsetMillis, long maxOffsetMillis) {
    Long previousMinOffsetMillis = minOffsetMillisByHostId.put(hostId, minOffsetMillis);
    if (previousMinOffsetMillis != null
        && previousMinOffsetMillis - maxOffsetMillis > MAX_IGNORED_STEP.toMillis()) {
      backwardStepCount++;
    }
  }

  long getBackwardStepCount() {
    return backwardStepCount;
  }
}
