package io.wakeline.agent.publish;

import io.wakeline.agent.commitlog.LogPosition;
import io.wakeline.protocol.FrameCodec;
import io.wakeline.protocol.LogFrame;
import io.wakeline.protocol.MutationEntry;
import io.wakeline.protocol.ReadScope;
import io.wakeline.protocol.SourceInfo;
import io.wakeline.topic.TokenRangePartitioner;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;

/** Batches entries into sequence-numbered frames, for one run on one open topic. */
final class FrameBatcher {
  private static final int TARGET_FRAME_ENTRY_COUNT = 4_000;
  private static final int TARGET_FRAME_BYTES = 256 << 10;

  private final TopicConnection connection;
  private final NodeStatus nodeStatus;
  private final long runId = ThreadLocalRandom.current().nextLong(1, 1L << 48);
  private final long[] firstSequencesOfRun;
  private final long[] nextSequences;
  private final List<List<MutationEntry>> pendingEntries = new ArrayList<>();
  private final long[] pendingBytes;
  private UUID tableId = new UUID(0, 0);
  private long fingerprint;
  private long watermarkMillis;
  private LogPosition logPosition = LogPosition.ORIGIN;

  FrameBatcher(TopicConnection connection, NodeStatus nodeStatus, long[] savedSequences) {
    this.connection = connection;
    this.nodeStatus = nodeStatus;
    firstSequencesOfRun =
        Arrays.copyOf(
            savedSequences, Math.max(savedSequences.length, connection.getPartitionCount()));
    nextSequences = firstSequencesOfRun.clone();
    pendingBytes = new long[connection.getPartitionCount()];
    for (int topicPartition = 0; topicPartition < pendingBytes.length; topicPartition++) {
      pendingEntries.add(new ArrayList<>());
    }
  }

  /** Sets the table id and fingerprint of all later frames, and returns whether either changed. */
  boolean setTable(UUID newTableId, long schemaFingerprint) {
    if (newTableId.equals(tableId) && schemaFingerprint == fingerprint) {
      return false;
    }
    flush();
    tableId = newTableId;
    fingerprint = schemaFingerprint;
    return true;
  }

  /** Records that all entries before {@code epochMillis} and {@code position} have been added. */
  void advanceWatermark(long epochMillis, LogPosition position) {
    watermarkMillis = Math.max(watermarkMillis, epochMillis);
    logPosition = position;
  }

  void lowerWatermark(long stepMillis) {
    watermarkMillis = Math.max(0, watermarkMillis - stepMillis);
  }

  /** Adds the entries of one update. They share a frame unless they exceed a frame's limit. */
  void addEntries(long token, List<MutationEntry> entries) {
    int topicPartition = TokenRangePartitioner.getTopicPartition(token, pendingEntries.size());
    List<MutationEntry> frameEntries = pendingEntries.get(topicPartition);
    if (!frameEntries.isEmpty()
        && (frameEntries.size() + entries.size() > TARGET_FRAME_ENTRY_COUNT
            || pendingBytes[topicPartition] >= TARGET_FRAME_BYTES)) {
      sendFrame(topicPartition);
    }
    for (MutationEntry entry : entries) {
      if (frameEntries.size() == LogFrame.MAX_ENTRIES) {
        sendFrame(topicPartition);
      }
      frameEntries.add(entry);
      pendingBytes[topicPartition] += estimateSizeBytes(entry);
    }
  }

  /**
   * Adds {@code entry} to every topic partition that carries a token from {@code firstToken} to
   * {@code lastToken}, inclusive.
   */
  void broadcastEntry(MutationEntry entry, long firstToken, long lastToken) {
    int lastTopicPartition =
        TokenRangePartitioner.getTopicPartition(lastToken, pendingEntries.size());
    for (int topicPartition =
            TokenRangePartitioner.getTopicPartition(firstToken, pendingEntries.size());
        topicPartition <= lastTopicPartition;
        topicPartition++) {
      addEntries(
          TokenRangePartitioner.getFirstToken(topicPartition, pendingEntries.size()),
          List.of(entry));
    }
  }

  /** Sends the pending entries. */
  void flush() {
    for (int topicPartition = 0; topicPartition < pendingEntries.size(); topicPartition++) {
      if (!pendingEntries.get(topicPartition).isEmpty()) {
        sendFrame(topicPartition);
      }
    }
  }

  /** Sends a frame to every topic partition, with or without entries. */
  void sendHeartbeat() {
    for (int topicPartition = 0; topicPartition < pendingEntries.size(); topicPartition++) {
      sendFrame(topicPartition);
    }
  }

  long[] getNextSequences() {
    return nextSequences.clone();
  }

  private void sendFrame(int topicPartition) {
    SourceInfo sourceInfo =
        new SourceInfo(
            nodeStatus.getHostId(),
            nodeStatus.getDatacenter(),
            tableId,
            fingerprint,
            new SourceInfo.FrameSequence(
                runId, firstSequencesOfRun[topicPartition], nextSequences[topicPartition]++),
            new SourceInfo.AgentOffset(
                watermarkMillis,
                logPosition.getSegmentId(),
                logPosition.getOffset(),
                nodeStatus.getRawBytes(),
                nodeStatus.getRawLimitBytes(),
                nodeStatus.getRawSinceEpochMillis()));
    List<MutationEntry> entries = pendingEntries.get(topicPartition);
    connection.sendFrame(
        topicPartition,
        FrameCodec.encode(new LogFrame(pendingEntries.size(), sourceInfo, entries)));
    entries.clear();
    pendingBytes[topicPartition] = 0;
  }

  private static long estimateSizeBytes(MutationEntry entry) {
    ReadScope scope = entry.getScope();
    byte[] payload = entry.getPayload();
    return 16L
        + scope.getPartitionKey().length
        + estimateSizeBytes(scope.getStart())
        + estimateSizeBytes(scope.getEnd())
        + 5L * entry.getExpiryEpochSeconds().length
        + (payload == null ? 0 : payload.length);
  }

  private static long estimateSizeBytes(byte[][] values) {
    long sizeBytes = 0;
    for (byte[] value : values) {
      sizeBytes += value.length + 1;
    }
    return sizeBytes;
  }
}
