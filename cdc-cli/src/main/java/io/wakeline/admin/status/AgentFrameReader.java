package io.wakeline.admin.status;

import io.wakeline.admin.client.TopicAdmin;
import io.wakeline.cassandra.spi.ReplicaTopology;
import io.wakeline.protocol.FrameCodec;
import io.wakeline.protocol.MalformedFrameException;
import io.wakeline.protocol.SourceInfo;
import io.wakeline.runtime.checkpoint.EngineCheckpoint;
import io.wakeline.runtime.pulsar.MessagePosition;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.pulsar.client.api.Message;

/**
 * Reads the agents' offsets from the end of a log topic, so that the status does not depend on a
 * running engine.
 */
final class AgentFrameReader {
  /** Exceeds the interval between an idle agent's frames, and is half the silence timeout. */
  private static final Duration MAX_CHECKPOINTED_FRAME_AGE = Duration.ofSeconds(8);

  private AgentFrameReader() {}

  /**
   * Returns, for each host ID, the offset with the lowest watermark among that node's newest frames
   * on {@code logPartitions}. A partition is not read if the engine's checkpoint has a recent frame
   * of each of {@code liveReplicas}.
   */
  static Map<String, EngineCheckpoint.AgentProgress> readSlowestOffsets(
      TopicAdmin topicAdmin,
      List<String> logPartitions,
      PipelineCheckpoints checkpoints,
      List<ReplicaTopology.ReplicaHost> liveReplicas,
      Instant now) {
    Map<String, EngineCheckpoint.AgentProgress> slowestOffsets = new HashMap<>();
    for (int i = 0; i < logPartitions.size(); i++) {
      Map<String, EngineCheckpoint.AgentProgress> latestOffsets =
          new HashMap<>(
              checkpoints.findEngineCheckpoint(i).map(EngineCheckpoint::agents).orElse(Map.of()));
      if (!hasRecentFrames(latestOffsets, liveReplicas, now)) {
        latestOffsets.putAll(readLatestOffsets(topicAdmin, logPartitions.get(i), now));
      }
      latestOffsets.forEach(
          (hostId, offset) ->
              slowestOffsets.merge(
                  hostId, offset, (a, b) -> a.watermarkMillis() <= b.watermarkMillis() ? a : b));
    }
    return slowestOffsets;
  }

  private static boolean hasRecentFrames(
      Map<String, EngineCheckpoint.AgentProgress> offsetsByHostId,
      List<ReplicaTopology.ReplicaHost> liveReplicas,
      Instant now) {
    long oldestMillis = now.minus(MAX_CHECKPOINTED_FRAME_AGE).toEpochMilli();
    return !liveReplicas.isEmpty()
        && liveReplicas.stream()
            .map(host -> offsetsByHostId.get(host.id().toString()))
            .allMatch(offset -> offset != null && offset.publishedAtEpochMillis() >= oldestMillis);
  }

  /**
   * Returns the offset in each node's newest frame, keyed by host ID. Only the frames within {@link
   * SourceInfo#SILENCE_TIMEOUT} of {@code now} and the last frame are read.
   */
  private static Map<String, EngineCheckpoint.AgentProgress> readLatestOffsets(
      TopicAdmin topicAdmin, String topicPartition, Instant now) {
    Map<String, EngineCheckpoint.AgentProgress> offsetsByHostId = new HashMap<>();
    Optional<MessagePosition> lastPosition = topicAdmin.getLastPosition(topicPartition);
    if (lastPosition.isPresent()) {
      MessagePosition firstPosition =
          topicAdmin
              .findFirstPositionSince(topicPartition, now.minus(SourceInfo.SILENCE_TIMEOUT))
              .filter(position -> position.compareTo(lastPosition.get()) < 0)
              .orElse(lastPosition.get());
      topicAdmin.readMessages(
          topicPartition,
          firstPosition,
          lastPosition.get(),
          message ->
              decodeSourceInfo(message)
                  .ifPresent(
                      sourceInfo ->
                          offsetsByHostId.put(
                              sourceInfo.getHostId().toString(),
                              EngineCheckpoint.AgentProgress.of(
                                  sourceInfo, message.getPublishTime()))));
    }
    return offsetsByHostId;
  }

  /**
   * Returns the source info of {@code message}, or empty for a signal or a malformed frame. The
   * engine reports malformed frames.
   */
  private static Optional<SourceInfo> decodeSourceInfo(Message<byte[]> message) {
    try {
      byte[] bytes = message.getData();
      return bytes == null
          ? Optional.empty()
          : Optional.ofNullable(FrameCodec.decode(bytes).getSourceInfo());
    } catch (MalformedFrameException e) {
      return Optional.empty();
    }
  }
}
