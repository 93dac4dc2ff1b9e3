package io.wakeline.engine.expiry;

import io.wakeline.protocol.LogFrame;
import io.wakeline.protocol.MutationEntry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;

/**
 * Groups expiries into few delayed messages, as a hierarchical timing wheel.
 *
 * <p>A near expiry is grouped by its second. A distant one shares a coarse bucket that is delivered
 * before any of its entries is due, and is then regrouped more finely. For any mix of TTLs, a flush
 * therefore produces a few dozen messages, and an entry is redelivered a few times.
 */
public final class ExpiryTimingWheel {
  private static final int FAN_OUT = 8;
  private static final TimeSlot OVERDUE_SLOT = new TimeSlot(1, 0);

  /** Entries that are delivered again at {@code dueEpochSecond}. */
  public record ExpiryBucket(long dueEpochSecond, List<MutationEntry> entries) {}

  private record TimeSlot(long widthSeconds, long startEpochSecond) {}

  private final RandomGenerator random;
  private final Map<TimeSlot, ExpiryBucket> openBuckets = new HashMap<>();
  private final List<ExpiryBucket> fullBuckets = new ArrayList<>();

  public ExpiryTimingWheel(RandomGenerator random) {
    this.random = random;
  }

  /**
   * Adds an {@code entry} that has exactly one expiry. One before {@code nowEpochSecond} is
   * delivered at once, and not at that time, because the caller's clock may be ahead of
   * Cassandra's.
   */
  public void add(MutationEntry entry, long nowEpochSecond) {
    long expiryEpochSecond = entry.getExpiryEpochSeconds()[0];
    long widthSeconds = 1;
    while (widthSeconds * FAN_OUT * 2 <= expiryEpochSecond - nowEpochSecond) {
      widthSeconds *= FAN_OUT;
    }
    TimeSlot slot =
        expiryEpochSecond < nowEpochSecond
            ? OVERDUE_SLOT
            : new TimeSlot(widthSeconds, expiryEpochSecond / widthSeconds * widthSeconds);
    // The delivery times of coarse buckets have jitter, so that they do not delay entries that are
    // due.
    ExpiryBucket bucket =
        openBuckets.computeIfAbsent(
            slot,
            s ->
                new ExpiryBucket(
                    s.startEpochSecond
                        - (s.widthSeconds == 1
                            ? 0
                            : s.widthSeconds / 2 + random.nextLong(s.widthSeconds / 4)),
                    new ArrayList<>()));
    bucket.entries.add(entry);
    if (bucket.entries.size() == LogFrame.MAX_ENTRIES) {
      fullBuckets.add(openBuckets.remove(slot));
    }
  }

  /** Removes and returns the buckets that have reached the entry limit of a frame. */
  public List<ExpiryBucket> takeFullBuckets() {
    List<ExpiryBucket> removedBuckets = List.copyOf(fullBuckets);
    fullBuckets.clear();
    return removedBuckets;
  }

  public List<ExpiryBucket> takeAllBuckets() {
    fullBuckets.addAll(openBuckets.values());
    openBuckets.clear();
    return takeFullBuckets();
  }
}
