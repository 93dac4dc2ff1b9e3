package io.wakeline.engine.dedup;

import io.wakeline.cassandra.spi.ReplicaTopology;
import io.wakeline.protocol.SourceInfo;
import io.wakeline.runtime.checkpoint.EngineCheckpoint;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Tracks the frames of each node's agent, in order to detect gaps and to compute the watermark. */
public final class AgentProgressTracker {

  /** The time after a table is first captured within which every working agent sends a frame. */
  private static final Duration FIRST_CONTACT_WINDOW = Duration.ofMinutes(1);

  /** How long the offset of a node that has left the cluster is retained after its last frame. */
  private static final Duration REMOVED_NODE_RETENTION = Duration.ofHours(1);

  private final long firstCapturedAtEpochMillis;
  private final Map<String, EngineCheckpoint.AgentProgress> receivedOffsets;
  private final Map<String, EngineCheckpoint.AgentProgress> finishedOffsets;
  private long newestFinishedEpochMillis;
  private long firstContactStartEpochMillis;

  public AgentProgressTracker(
      Map<String, EngineCheckpoint.AgentProgress> restoredOffsets,
      long firstCapturedAtEpochMillis) {
    this.firstCapturedAtEpochMillis = firstCapturedAtEpochMillis;
    this.firstContactStartEpochMillis = firstCapturedAtEpochMillis;
    this.receivedOffsets = new HashMap<>(restoredOffsets);
    this.finishedOffsets = new TreeMap<>(restoredOffsets);
  }

  /**
   * Returns whether the frame of {@code sourceInfo} is the first of an agent's run that this task
   * has received.
   */
  public boolean isNewRun(SourceInfo sourceInfo) {
    EngineCheckpoint.AgentProgress lastOffset =
        receivedOffsets.get(sourceInfo.getHostId().toString());
    return lastOffset == null || lastOffset.runId() != sourceInfo.getFrameSequence().getRunId();
  }

  /**
   * Returns whether this is the first frame received from a node, and is so early that the node's
   * earlier frames may precede the start of the capture. Those frames may also have been purged
   * since.
   */
  public boolean isFirstContact(SourceInfo sourceInfo, long publishedAtEpochMillis) {
    return !receivedOffsets.containsKey(sourceInfo.getHostId().toString())
        && (receivedOffsets.isEmpty()
            || publishedAtEpochMillis
                < firstContactStartEpochMillis + FIRST_CONTACT_WINDOW.toMillis());
  }

  /**
   * Records a received frame, and returns a description of the gap before it, or null if there is
   * none.
   */
  public @Nullable String recordReceivedFrame(SourceInfo sourceInfo, long publishedAtEpochMillis) {
    if (receivedOffsets.isEmpty()) {
      // A column filter may have created the checkpoint long before CDC was enabled.
      firstContactStartEpochMillis = Math.max(firstCapturedAtEpochMillis, publishedAtEpochMillis);
    }
    EngineCheckpoint.AgentProgress lastOffset =
        receivedOffsets.put(
            sourceInfo.getHostId().toString(),
            EngineCheckpoint.AgentProgress.of(sourceInfo, publishedAtEpochMillis));
    SourceInfo.FrameSequence frameSequence = sourceInfo.getFrameSequence();
    long expectedSequence;
    if (lastOffset == null) {
      expectedSequence = 0;
    } else if (lastOffset.runId() == frameSequence.getRunId()) {
      expectedSequence = lastOffset.sequenceNumber() + 1;
      if (frameSequence.getSequenceNumber() < lastOffset.sequenceNumber()) {
        // Pulsar may redeliver old frames, and then skip ahead when their acknowledgement arrives.
        receivedOffsets.put(sourceInfo.getHostId().toString(), lastOffset);
      }
    } else {
      // A new run repeats sequence numbers, so frames of the old run cannot substitute for the
      // first frames of the new run.
      expectedSequence =
          Math.min(lastOffset.sequenceNumber() + 1, frameSequence.getFirstSequenceNumber());
    }
    return frameSequence.getSequenceNumber() <= expectedSequence
        ? null
        : "frames %d to %d of node %s are missing from the log topic"
            .formatted(
                expectedSequence, frameSequence.getSequenceNumber() - 1, sourceInfo.getHostId());
  }

  /** Records that the frame of {@code sourceInfo} and all earlier frames are finished. */
  public void recordFinishedFrame(SourceInfo sourceInfo, long publishedAtEpochMillis) {
    EngineCheckpoint.AgentProgress lastOffset =
        finishedOffsets.put(
            sourceInfo.getHostId().toString(),
            EngineCheckpoint.AgentProgress.of(sourceInfo, publishedAtEpochMillis));
    // A time from before the node's clock was set back would make every agent appear silent.
    boolean isSetBack =
        lastOffset != null && publishedAtEpochMillis < lastOffset.publishedAtEpochMillis();
    newestFinishedEpochMillis =
        isSetBack
            ? publishedAtEpochMillis
            : Math.max(newestFinishedEpochMillis, publishedAtEpochMillis);
  }

  /**
   * Evicts the offsets of nodes that have left {@code topology}. A later frame from such a node
   * would count as a gap.
   */
  public void evictRemovedNodes(ReplicaTopology topology) {
    for (String hostId : List.copyOf(finishedOffsets.keySet())) {
      EngineCheckpoint.AgentProgress newestOffset = receivedOffsets.get(hostId);
      if (newestOffset != null
          && newestFinishedEpochMillis - newestOffset.publishedAtEpochMillis()
              > REMOVED_NODE_RETENTION.toMillis()
          && !topology.isMember(UUID.fromString(hostId))) {
        receivedOffsets.remove(hostId);
        finishedOffsets.remove(hostId);
      }
    }
  }

  public Map<String, EngineCheckpoint.AgentProgress> getFinishedOffsets() {
    return new TreeMap<>(finishedOffsets);
  }

  /**
   * Returns the time before which the writes of all {@code liveHosts} are finished, or 0 if it is
   * unknown.
   */
  public long getWatermarkMillis(List<ReplicaTopology.ReplicaHost> liveHosts) {
    return liveHosts.stream()
        .map(host -> finishedOffsets.get(host.id().toString()))
        .mapToLong(offset -> offset == null ? 0 : offset.watermarkMillis())
        .min()
        .orElse(0);
  }

  /**
   * Returns the addresses of the {@code liveHosts} whose agents have stopped sending frames.
   * Silence is measured in publish times of the log topic, so that a backlog does not make an agent
   * appear silent.
   */
  public List<String> findSilentNodes(List<ReplicaTopology.ReplicaHost> liveHosts) {
    return liveHosts.stream()
        .filter(
            host -> {
              EngineCheckpoint.AgentProgress offset = finishedOffsets.get(host.id().toString());
              long lastFrameEpochMillis =
                  offset == null ? firstCapturedAtEpochMillis : offset.publishedAtEpochMillis();
              return newestFinishedEpochMillis - lastFrameEpochMillis
                  > SourceInfo.SILENCE_TIMEOUT.toMillis();
            })
        .map(ReplicaTopology.ReplicaHost::address)
        .sorted()
        .toList();
  }
}
