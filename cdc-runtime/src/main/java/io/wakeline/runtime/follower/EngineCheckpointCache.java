package io.wakeline.runtime.follower;

import io.wakeline.runtime.checkpoint.EngineCheckpoint;
import java.io.IOException;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Caches the latest engine checkpoint of one topic partition. Not thread-safe.
 *
 * <p>{@code follower} delivers checkpoints asynchronously, and only those stored after the
 * connector started. The checkpoint topic is therefore read directly on first use, and before a
 * version is rejected.
 */
public final class EngineCheckpointCache {
  private final EngineClient engine;
  private final String topicPartition;
  private final Supplier<@Nullable EngineCheckpoint> follower;
  private @Nullable EngineCheckpoint lastFollowedCheckpoint;
  private @Nullable EngineCheckpoint latestCheckpoint;
  private boolean loaded;
  private EngineCheckpoint.@Nullable SchemaFingerprint observedFingerprint;
  private long fingerprintObservedAtEpochMillis;

  public EngineCheckpointCache(
      EngineClient engine, String topicPartition, Supplier<@Nullable EngineCheckpoint> follower) {
    this.engine = engine;
    this.topicPartition = topicPartition;
    this.follower = follower;
  }

  public static boolean hasState(EngineCheckpoint checkpoint, EngineCheckpoint.CaptureState state) {
    return checkpoint.schemaFingerprint() != null
        && checkpoint.schemaFingerprint().state() == state;
  }

  /** Returns the latest checkpoint, or null if no engine has processed the topic partition. */
  public @Nullable EngineCheckpoint getLatest() throws IOException {
    EngineCheckpoint followedCheckpoint = follower.get();
    if (!Objects.equals(followedCheckpoint, lastFollowedCheckpoint)) {
      lastFollowedCheckpoint = followedCheckpoint;
      latestCheckpoint = followedCheckpoint;
    }
    if (latestCheckpoint == null && !loaded) {
      reloadCheckpoint();
    }
    return latestCheckpoint;
  }

  /**
   * Returns a time, by the engine's clock, after which all events have the schema of the latest
   * checkpoint; 0 without a checkpoint. It changes only when that schema changes.
   */
  public long getSchemaObservedAtEpochMillis() throws IOException {
    EngineCheckpoint checkpoint = getLatest();
    if (checkpoint != null
        && !Objects.equals(checkpoint.schemaFingerprint(), observedFingerprint)) {
      observedFingerprint = checkpoint.schemaFingerprint();
      fingerprintObservedAtEpochMillis = checkpoint.writtenAtEpochMillis();
    }
    return fingerprintObservedAtEpochMillis;
  }

  /**
   * Returns whether the engine cannot have assigned {@code version}. The engine stores its maximum
   * reserved version before it publishes any version up to that maximum.
   */
  public boolean exceedsMaxReservedVersion(long version) throws IOException {
    if (!exceedsCachedMaxReservedVersion(version)) {
      return false;
    }
    reloadCheckpoint();
    return exceedsCachedMaxReservedVersion(version);
  }

  private boolean exceedsCachedMaxReservedVersion(long version) throws IOException {
    EngineCheckpoint checkpoint = getLatest();
    return checkpoint != null && version > checkpoint.maxReservedVersion();
  }

  private void reloadCheckpoint() throws IOException {
    latestCheckpoint = engine.readCheckpoint(topicPartition).orElse(null);
    loaded = true;
  }
}
