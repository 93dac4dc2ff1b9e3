package io.wakeline.engine.reselect;

import io.wakeline.cassandra.spi.ReadException;
import io.wakeline.cassandra.spi.RowKey;
import io.wakeline.engine.dedup.OffsetTracker;
import io.wakeline.engine.dedup.OffsetTracker.PendingFrame;
import io.wakeline.engine.dedup.ReadReason;
import io.wakeline.engine.dedup.ReplicaDeduplicator;
import io.wakeline.engine.snapshot.RetrySchedule;
import io.wakeline.engine.snapshot.SnapshotQueue;
import io.wakeline.protocol.FrameCodec;
import io.wakeline.protocol.LogFrame;
import io.wakeline.protocol.MutationEntry;
import io.wakeline.protocol.ReadScope;
import io.wakeline.runtime.task.MonotonicClock;
import io.wakeline.time.MonotonicTime;
import java.time.Duration;
import java.util.Arrays;
import java.util.Base64;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Holds the rows, clustering ranges and partitions that Cassandra fails to read, each with its own
 * retry schedule.
 *
 * <p>A parked read is stored in the checkpoint, so its frame is acknowledged and the table
 * continues. The watermark does not advance while any read is parked. A retry is an ordinary read
 * in a later batch, which preserves the order of a key's events. The read is removed from the
 * checkpoint only by a commit that follows its events.
 */
public final class ParkedReadQueue {
  static final int MAX_READ_COUNT = 1000;
  private static final int MAX_KEY_BYTES = 64 << 10;
  private static final int MAX_LOGGED_KEY_BYTES = 100;

  private static final class ParkedRead {
    final MutationEntry entry;
    RetrySchedule schedule;

    /** The sequence number of the retry in progress, or null if there is none. */
    @Nullable Long retryId;

    ParkedRead(MutationEntry entry, RetrySchedule schedule) {
      this.entry = entry;
      this.schedule = schedule;
    }
  }

  private final Map<ReadScope, ParkedRead> reads = new LinkedHashMap<>();
  private long retryCount;
  private final SnapshotQueue snapshotQueue;
  private final boolean sweepsEnabled;
  private final MonotonicClock monotonicClock;

  /**
   * Restores the reads in {@code encodedReads}, a result of {@link #toCheckpoint}. They are due
   * immediately.
   *
   * @param sweepsEnabled whether a snapshot deletes rows, and can therefore replace any read
   */
  public ParkedReadQueue(
      @Nullable String encodedReads,
      SnapshotQueue snapshotQueue,
      boolean sweepsEnabled,
      MonotonicClock monotonicClock) {
    this.snapshotQueue = snapshotQueue;
    this.sweepsEnabled = sweepsEnabled;
    this.monotonicClock = monotonicClock;
    if (encodedReads != null) {
      RetrySchedule immediateSchedule =
          new RetrySchedule(
              "It failed before the engine restarted.",
              Duration.ZERO,
              Duration.ZERO,
              MonotonicTime.ORIGIN);
      for (MutationEntry entry :
          FrameCodec.decode(Base64.getDecoder().decode(encodedReads)).getEntries()) {
        reads.put(entry.getScope(), new ParkedRead(entry, immediateSchedule));
      }
    }
  }

  public int size() {
    return reads.size();
  }

  public void clear() {
    reads.clear();
  }

  /** Returns the reads as a Base64-encoded log frame, or null if there are none. */
  public @Nullable String toCheckpoint() {
    List<MutationEntry> entries = reads.values().stream().map(read -> read.entry).toList();
    return entries.isEmpty()
        ? null
        : Base64.getEncoder().encodeToString(FrameCodec.encode(new LogFrame(1, null, entries)));
  }

  /**
   * Returns the operator message about parked reads and parked snapshots, or null if there are
   * none.
   */
  public @Nullable String describeProblem() {
    int parkedCount = reads.size() + snapshotQueue.getParkedCount();
    if (parkedCount == 0) {
      return null;
    }
    String firstDescription =
        reads.values().stream()
            .map(read -> formatKey(read.entry.getScope()) + ": " + read.schedule.cause())
            .findFirst()
            .orElseGet(snapshotQueue::describeFirstParked);
    return "Parked reads, retried while other reads continue: %d. The first is %s"
        .formatted(parkedCount, firstDescription);
  }

  /** Makes every read due, after an event that may have removed the cause of its failure. */
  public void resetDelays() {
    reads.values().forEach(read -> read.schedule = read.schedule.withoutDelay());
  }

  /**
   * Passes the due reads to {@code reader}, and returns the monotonic time at which the next one is
   * due.
   */
  public MonotonicTime retryDueReads(
      MonotonicTime now, OffsetTracker offsetTracker, ReplicaDeduplicator.ReadHandler reader) {
    if (reads.isEmpty()) {
      return MonotonicTime.NEVER;
    }
    List<ParkedRead> dueReads =
        streamIdleReads().filter(read -> now.hasReached(read.schedule.dueTime())).toList();
    if (!dueReads.isEmpty()) {
      Long retryId = ++retryCount;
      dueReads.forEach(read -> read.retryId = retryId);
      PendingFrame retryFrame = offsetTracker.addLocalWork(() -> finishRetry(retryId));
      dueReads.forEach(
          read -> reader.requestRead(read.entry, retryFrame.retain(), ReadReason.SINGLE));
      retryFrame.release();
    }
    return streamIdleReads()
        .map(read -> read.schedule.dueTime())
        .reduce(MonotonicTime.NEVER, MonotonicTime::min);
  }

  /** Returns whether a retry that has not started yet will read {@code scope}. */
  boolean willReadScope(ReadScope scope) {
    if (reads.isEmpty()) {
      return false;
    }
    ParkedRead read =
        reads.get(
            scope.getKind() == ReadScope.Kind.STATICS
                ? ReadScope.forPartition(scope.getPartitionKey())
                : scope);
    return read != null && read.retryId == null;
  }

  /**
   * Parks the read of {@code scope} that failed for {@code request}.
   *
   * @return false if there is no capacity, in which case {@code request} must stay queued
   */
  boolean tryPark(ReadRequest request, ReadScope scope, ReadException failure) {
    ParkedRead parked = reads.get(scope);
    if (parked != null) {
      parked.schedule =
          RetrySchedule.createAfterFailure(parked.schedule, failure, size(), monotonicClock.now());
      parked.retryId = null;
    } else if (hasCapacity()) {
      MutationEntry entry =
          new MutationEntry(
              scope,
              MutationEntry.NO_DIGEST,
              request.entry.getWriteTimeMicros(),
              request.sizeKib,
              new long[0],
              null);
      RetrySchedule schedule =
          RetrySchedule.createAfterFailure(null, failure, size() + 1, monotonicClock.now());
      reads.put(scope, new ParkedRead(entry, schedule));
    } else if (sweepsEnabled && failure.getKind() == ReadException.FailureKind.REPLICA_FAILURE) {
      // Timeouts and a lost quorum are excluded, or an outage would become a snapshot of the whole
      // table.
      RowKey key = request.key;
      snapshotQueue.parkToken(key.token(), failure);
    } else {
      return false;
    }
    return true;
  }

  /**
   * Removes the reads that succeeded in {@code retryId}. Each success makes two more reads due, so
   * that all are retried soon after a common cause ends.
   */
  private void finishRetry(Long retryId) {
    int countBefore = size();
    reads.values().removeIf(read -> retryId.equals(read.retryId));
    streamIdleReads()
        .sorted(Comparator.comparing(read -> read.schedule.dueTime()))
        .limit(2L * (countBefore - size()))
        .forEach(read -> read.schedule = read.schedule.withoutDelay());
  }

  private Stream<ParkedRead> streamIdleReads() {
    return reads.values().stream().filter(read -> read.retryId == null);
  }

  private boolean hasCapacity() {
    return size() < MAX_READ_COUNT
        && reads.keySet().stream().mapToLong(ParkedReadQueue::countKeyBytes).sum() < MAX_KEY_BYTES;
  }

  private static long countKeyBytes(ReadScope scope) {
    return scope.getPartitionKey().length
        + Stream.concat(Arrays.stream(scope.getStart()), Arrays.stream(scope.getEnd()))
            .mapToLong(value -> value.length)
            .sum();
  }

  private static String formatKey(ReadScope scope) {
    byte[] key = scope.getPartitionKey();
    return "in partition 0x%s (token %d)"
        .formatted(
            HexFormat.of().formatHex(key, 0, Math.min(key.length, MAX_LOGGED_KEY_BYTES)),
            RowKey.computeToken(key));
  }
}
