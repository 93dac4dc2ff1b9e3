package io.wakeline.runtime.follower;

import io.wakeline.runtime.checkpoint.EngineCheckpoint;
import io.wakeline.runtime.checkpoint.PendingSnapshot;
import io.wakeline.runtime.pulsar.MessagePosition;
import java.io.IOException;
import java.time.InstantSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Signals the engine to take the resync snapshots that {@code watermarkTracker} requires. */
public record SnapshotRequester(
    EngineClient engineClient,
    InstantSource wallClock,
    String topicPartition,
    EventWatermarkTracker watermarkTracker) {
  private static final Logger LOG = LoggerFactory.getLogger(SnapshotRequester.class);

  /**
   * Requests the pending snapshot, unless it has been requested or the table is not captured.
   * Returns whether it sent a signal.
   *
   * <p>Call this method only after a checkpoint has stored the pending snapshot. A crash then
   * cannot lose it, and a former owner, whose checkpoint write is rejected, sends no signal.
   */
  public boolean requestSnapshotIfRequired() throws IOException {
    PendingSnapshot snapshot = watermarkTracker.getPendingSnapshot();
    EngineCheckpoint engineCheckpoint = watermarkTracker.getLatestCheckpoint();
    if (snapshot == null
        || snapshot.requestedAtEpochMillis() != 0
        || engineCheckpoint == null
        || !EngineCheckpointCache.hasState(
            engineCheckpoint, EngineCheckpoint.CaptureState.CAPTURED)) {
      return false;
    }
    LOG.warn("Requesting a resync snapshot of {}, because {}.", topicPartition, snapshot.reason());
    MessagePosition signalPosition =
        engineClient.requestSnapshot(
            engineCheckpoint, watermarkTracker.getStageName() + ": " + snapshot.reason());
    watermarkTracker.recordSnapshotRequested(snapshot, wallClock.millis(), signalPosition);
    return true;
  }
}
