package io.wakeline.agent.commitlog;

import java.time.Duration;
import java.util.Iterator;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Maps commit log positions to wall-clock times, using samples of the head position. */
public final class PositionTimeIndex {
  private static final Duration FULL_RESOLUTION_PERIOD = Duration.ofSeconds(5);

  private final NavigableMap<LogPosition, Long> epochMillisByPosition = new TreeMap<>();
  private long lastEpochMillis;

  /**
   * Adds a sample. The caller must read {@code epochMillis} before {@code headPosition}. If the
   * clock was set back, the earlier samples are too, since they would claim writes that are yet to
   * come.
   *
   * @return by how many milliseconds the clock was set back, or 0
   */
  public long addSample(long epochMillis, LogPosition headPosition) {
    long stepMillis = Math.max(0, lastEpochMillis - epochMillis);
    if (stepMillis > 0) {
      epochMillisByPosition.replaceAll((position, sampleMillis) -> sampleMillis - stepMillis);
    }
    lastEpochMillis = epochMillis;
    epochMillisByPosition.put(headPosition, epochMillis);
    return stepMillis;
  }

  /**
   * Returns an epoch millisecond such that all writes applied before it precede {@code position},
   * or 0 if unknown.
   */
  public long getEpochMillisAt(LogPosition position) {
    Map.Entry<LogPosition, Long> sample = epochMillisByPosition.floorEntry(position);
    return sample == null ? 0 : sample.getValue();
  }

  /**
   * Retains the recent samples, and the last sample of each segment from {@code minSegmentId} on.
   */
  public void pruneSamples(long nowEpochMillis, long minSegmentId) {
    long segmentId = -1;
    boolean belowMinSegment = false;
    Iterator<Map.Entry<LogPosition, Long>> samples =
        epochMillisByPosition.descendingMap().entrySet().iterator();
    while (samples.hasNext()) {
      Map.Entry<LogPosition, Long> sample = samples.next();
      boolean lastOfSegment = sample.getKey().getSegmentId() != segmentId;
      segmentId = sample.getKey().getSegmentId();
      if (belowMinSegment
          || !(lastOfSegment
              || Math.abs(nowEpochMillis - sample.getValue())
                  < FULL_RESOLUTION_PERIOD.toMillis())) {
        samples.remove();
      }
      belowMinSegment = segmentId < minSegmentId;
    }
  }
}
