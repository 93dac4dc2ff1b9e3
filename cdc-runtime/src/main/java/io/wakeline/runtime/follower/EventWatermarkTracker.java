package io.wakeline.runtime.follower;

import io.wakeline.runtime.checkpoint.EngineCheckpoint;
import io.wakeline.runtime.checkpoint.PendingSnapshot;
import io.wakeline.runtime.pulsar.MessagePosition;
import io.wakeline.time.MonotonicTime;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Tracks the watermark of a consumer of one partition of a data topic, and decides when it needs a
 * resync snapshot. This class does no I/O. Each cause of a snapshot is cleared when it is detected,
 * so it results in one request.
 */
public class EventWatermarkTracker {
  /**
   * How long the consumer waits for events that the engine has stored before it considers them
   * lost.
   */
  public static final Duration MISSING_EVENT_TIMEOUT = Duration.ofSeconds(5);

  private static final int MAX_PENDING_CHECKPOINTS = 32;

  /** Engine checkpoints whose events are not all applied yet, oldest first. */
  private final Deque<EngineCheckpoint> pendingCheckpoints = new ArrayDeque<>();

  private @Nullable EngineCheckpoint latestCheckpoint;
  private final String stageName;
  private long lastSeenVersion;
  private long watermarkMillis;
  private long snapshotVersion;
  private @Nullable PendingSnapshot pendingSnapshot;
  private long awaitedVersion;
  private MonotonicTime awaitedSince = MonotonicTime.ORIGIN;

  /** Restores a tracker. {@code stageName} names the consumer in the reason of a snapshot. */
  public EventWatermarkTracker(
      String stageName,
      long lastSeenVersion,
      long watermarkMillis,
      long snapshotVersion,
      @Nullable PendingSnapshot pendingSnapshot) {
    this.stageName = stageName;
    this.lastSeenVersion = lastSeenVersion;
    this.watermarkMillis = watermarkMillis;
    this.snapshotVersion = snapshotVersion;
    this.pendingSnapshot = pendingSnapshot;
  }

  /**
   * Withdraws the watermark and requires a snapshot, which covers the events up to {@code version}.
   */
  public void invalidateWatermark(String reason, long version) {
    lastSeenVersion = version;
    watermarkMillis = 0;
    requireSnapshot(reason);
  }

  public void resetSnapshotVersion() {
    snapshotVersion = 0;
  }

  /**
   * Replaces a {@code lastSeenVersion} that came from another producer's message with the last
   * version of {@code engineCheckpoint}, and requires a snapshot.
   */
  public void resetLastVersion(EngineCheckpoint engineCheckpoint) {
    requireSnapshot(
        "version "
            + lastSeenVersion
            + " was not assigned by the engine, and may have hidden a gap");
    lastSeenVersion = engineCheckpoint.lastVersion();
  }

  /**
   * Records an event, and requires a snapshot if {@code previousVersion} reveals a gap. A version
   * that was seen before, as after a restart or a rewind, is not checked.
   */
  public void recordEvent(long version, long previousVersion) {
    awaitedVersion = 0;
    if (pendingSnapshot != null
        && pendingSnapshot.messagePosition() != null
        && pendingSnapshot.firstVersion() == 0) {
      pendingSnapshot =
          new PendingSnapshot(
              pendingSnapshot.reason(),
              pendingSnapshot.requestedAtEpochMillis(),
              pendingSnapshot.messagePosition(),
              version);
    }
    if (version <= lastSeenVersion) {
      return;
    }
    if (previousVersion > lastSeenVersion) {
      requireSnapshot("events before version " + version + " never reached the " + stageName);
    } else if (previousVersion == 0 && lastSeenVersion > 0) {
      requireSnapshot("the data topic has started over");
    }
    lastSeenVersion = version;
  }

  public void recordCheckpoint(EngineCheckpoint checkpoint) {
    if (checkpoint.equals(latestCheckpoint)) {
      return;
    }
    latestCheckpoint = checkpoint;
    if (pendingCheckpoints.size() == MAX_PENDING_CHECKPOINTS) {
      pendingCheckpoints.removeLast();
    }
    pendingCheckpoints.addLast(checkpoint);
  }

  /**
   * Records that this instance owns the topic partition and that no event is available.
   *
   * @return whether events are overdue, in which case the caller must call {@link #markEventsLost}
   *     or {@link #resetMissingEventTimeout}
   */
  public boolean recordIdle(MonotonicTime now) {
    if (latestCheckpoint == null || latestCheckpoint.lastVersion() <= lastSeenVersion) {
      awaitedVersion = 0;
    } else if (awaitedVersion == 0) {
      awaitedVersion = latestCheckpoint.lastVersion();
      awaitedSince = now;
    }
    return awaitedVersion > 0 && now.hasReached(awaitedSince.plus(MISSING_EVENT_TIMEOUT));
  }

  public void markEventsLost() {
    requireSnapshot("events up to version " + awaitedVersion + " are no longer on the data topic");
    lastSeenVersion = awaitedVersion;
    awaitedVersion = 0;
  }

  public void resetMissingEventTimeout() {
    awaitedVersion = 0;
  }

  /** Records that all events up to {@code version} are applied, including sweeps. */
  public void recordAppliedVersion(long version) {
    while (!pendingCheckpoints.isEmpty()
        && pendingCheckpoints.peekFirst().lastVersion() <= version) {
      EngineCheckpoint reachedCheckpoint = pendingCheckpoints.removeFirst();
      if (pendingSnapshot != null && isSnapshotComplete(pendingSnapshot, reachedCheckpoint)) {
        completeSnapshot(pendingSnapshot.firstVersion() - 1);
      }
      // The engine's watermark decreases when Cassandra's clocks are set back. The earlier one
      // would then claim writes that are yet to come, even during a snapshot.
      long engineWatermarkMillis = reachedCheckpoint.watermarkMillis();
      if (engineWatermarkMillis > 0
          && (pendingSnapshot == null || engineWatermarkMillis < watermarkMillis)) {
        watermarkMillis = engineWatermarkMillis;
      }
    }
  }

  /**
   * Records that each row of the topic partition has been written with a version above {@code
   * version}.
   */
  public void completeSnapshot(long version) {
    pendingSnapshot = null;
    snapshotVersion = Math.max(snapshotVersion, version);
  }

  /**
   * Records that the signal for {@code request} is stored in the log topic at {@code
   * messagePosition}.
   */
  void recordSnapshotRequested(
      PendingSnapshot request, long nowEpochMillis, MessagePosition messagePosition) {
    pendingSnapshot =
        new PendingSnapshot(request.reason(), nowEpochMillis, messagePosition.toString(), 0);
  }

  String getStageName() {
    return stageName;
  }

  public long getSnapshotVersion() {
    return snapshotVersion;
  }

  public @Nullable EngineCheckpoint getLatestCheckpoint() {
    return latestCheckpoint;
  }

  public @Nullable PendingSnapshot getPendingSnapshot() {
    return pendingSnapshot;
  }

  public long getLastSeenVersion() {
    return lastSeenVersion;
  }

  public long getWatermarkMillis() {
    return watermarkMillis;
  }

  /**
   * Requires a new snapshot. A snapshot in progress does not suffice, because it may already have
   * passed the missing rows.
   */
  public void requireSnapshot(String reason) {
    pendingSnapshot = new PendingSnapshot(reason, 0, null, 0);
  }

  /**
   * Returns whether {@code engineCheckpoint} shows that the snapshot of {@code request} is
   * complete. The engine discards a signal for a table that is not captured, and may park part of a
   * snapshot; neither counts as completion.
   */
  private static boolean isSnapshotComplete(
      PendingSnapshot request, EngineCheckpoint engineCheckpoint) {
    if (request.requestedAtEpochMillis() == 0
        || !engineCheckpoint.snapshots().isEmpty()
        || engineCheckpoint.parkedReads() != null
        || !EngineCheckpointCache.hasState(
            engineCheckpoint, EngineCheckpoint.CaptureState.CAPTURED)) {
      return false;
    }
    if (request.messagePosition() == null) {
      // Release 0.1.0 stored only the time of the request.
      return engineCheckpoint.watermarkMillis() > request.requestedAtEpochMillis();
    }
    return engineCheckpoint.messagePosition() != null
        && MessagePosition.parse(engineCheckpoint.messagePosition())
                .compareTo(MessagePosition.parse(request.messagePosition()))
            >= 0;
  }
}
