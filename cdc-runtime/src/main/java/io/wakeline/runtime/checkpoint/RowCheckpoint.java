package io.wakeline.runtime.checkpoint;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.wakeline.runtime.pulsar.LastMessageReader;
import io.wakeline.runtime.pulsar.TopicLookup;
import io.wakeline.topic.TopicNames;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.pulsar.client.api.PulsarClient;
import org.jspecify.annotations.Nullable;

/**
 * The row function's durable state for one partition of a data topic. It covers only messages that
 * Pulsar has stored.
 *
 * @param dataTopic the data topic, without the partition suffix
 * @param partitionCount the number of topic partitions; 1 for a non-partitioned topic
 * @param writtenAtEpochMillis the time of this checkpoint; the owner writes one every few seconds
 * @param lastVersion the version of the last applied event, or 0
 * @param watermarkMillis the row topic and the diff topic reflect every write before this epoch
 *     time; 0 if no such time is known
 * @param definitionRevision the revision of the stored table definition that is obeyed, or 0
 * @param diffTopic whether the diff topic is written
 * @param rowCount the number of live rows in this partition of the row topic
 * @param pendingSnapshot the resync snapshot that the row topic requires, or null
 * @param activity the work that delays events, such as a rebuild of the store, or null
 * @param problem the error that makes the topics wrong or stops them, with its fix, or null
 */
public record RowCheckpoint(
    @JsonProperty("format") int formatVersion,
    @JsonProperty("keyspace") String keyspace,
    @JsonProperty("table") String table,
    @JsonProperty("dataTopic") String dataTopic,
    @JsonProperty("partition") int partition,
    @JsonProperty("partitionCount") int partitionCount,
    @JsonProperty("written") long writtenAtEpochMillis,
    @JsonProperty("lastVersion") long lastVersion,
    @JsonProperty("watermark") long watermarkMillis,
    @JsonProperty("definitionRevision") long definitionRevision,
    @JsonProperty("diffTopic") boolean diffTopic,
    @JsonProperty("rowCount") long rowCount,
    @JsonProperty("pendingSnapshot") @Nullable PendingSnapshot pendingSnapshot,
    @JsonProperty("activity") @Nullable String activity,
    @JsonProperty("problem") @Nullable String problem,
    @JsonProperty("recovery") RecoveryState recovery) {

  public static final int FORMAT_VERSION = 1;

  /**
   * What the next owner needs to continue.
   *
   * @param commitId the random id of the last commit that changed the store; 0 before the first
   *     commit
   * @param replayVersion the events below this version have produced all their messages
   * @param lastUnchangedVersion the version of the last event that left its row unchanged, and so
   *     is recorded only in the store
   * @param unknownVersion the store may lack the versions of events up to this one
   * @param columnPatterns the patterns that all published value columns match
   */
  public record RecoveryState(
      @JsonProperty("commitId") long commitId,
      @JsonProperty("output") OutputState output,
      @JsonProperty("replayVersion") long replayVersion,
      @JsonProperty("lastUnchangedVersion") long lastUnchangedVersion,
      @JsonProperty("unknownVersion") long unknownVersion,
      @JsonProperty("oversizedRows") OversizedRows oversizedRows,
      @JsonProperty("columnPatterns") List<String> columnPatterns) {
    public static final RecoveryState INITIAL =
        new RecoveryState(
            0, OutputState.INITIAL, 0, 0, 0, new OversizedRows(Map.of(), false), List.of());
  }

  /**
   * The state of the row topic and the diff topic.
   *
   * @param keySchema the Avro schema of the keys of all later messages; null before the first row
   * @param valueSchema the same for their values
   * @param diffSequence the sequence number of the last diff, or 0
   * @param diffSnapshotPosition the first row position that a newly enabled diff topic has yet to
   *     receive, or null
   * @param rowDigest the sum of the hashes of all live rows
   */
  public record OutputState(
      @JsonProperty("keySchema") @Nullable String keySchema,
      @JsonProperty("valueSchema") @Nullable String valueSchema,
      @JsonProperty("rows") TopicOffset rowOffset,
      @JsonProperty("diffs") TopicOffset diffOffset,
      @JsonProperty("diffSequence") long diffSequence,
      @JsonProperty("diffSnapshotPosition") @Nullable String diffSnapshotPosition,
      @JsonProperty("rowDigest") long rowDigest,
      @JsonProperty("repair") RepairState repair) {
    public static final OutputState INITIAL =
        new OutputState(
            null, null, TopicOffset.EMPTY, TopicOffset.EMPTY, 0, null, 0, RepairState.INITIAL);
  }

  /**
   * The state of the last repair of the row topic, which republishes every row.
   *
   * @param nextRowPosition the first row position that has yet to be republished, or null if no
   *     repair is in progress
   * @param startPosition the message position after which the repair's messages follow, or null
   * @param handledCursorPosition the last position to which Pulsar has moved the retention
   *     subscription past unreleased messages, or null
   */
  public record RepairState(
      @JsonProperty("nextRow") @Nullable String nextRowPosition,
      @JsonProperty("start") @Nullable String startPosition,
      @JsonProperty("handledCursor") @Nullable String handledCursorPosition) {
    public static final RepairState INITIAL = new RepairState(null, null, null);
  }

  /**
   * The end of an output topic. Both message positions have the form {@code ledger:entry}.
   *
   * @param releasedPosition the previous {@code lastPosition}; all later messages are retained
   * @param lastPosition the position of the last committed message, or null
   */
  public record TopicOffset(
      @JsonProperty("released") @Nullable String releasedPosition,
      @JsonProperty("last") @Nullable String lastPosition) {
    public static final TopicOffset EMPTY = new TopicOffset(null, null);
  }

  /**
   * The rows that are too large for the row topic.
   *
   * @param versionsByPosition the version of each row's event
   * @param truncated whether there are more such rows than are listed
   */
  public record OversizedRows(
      @JsonProperty("versions") Map<String, Long> versionsByPosition,
      @JsonProperty("truncated") boolean truncated) {}

  /** Returns the latest checkpoint of a partition of {@code dataTopic}. Creates no topic. */
  public static Optional<RowCheckpoint> readLatest(
      PulsarClient client, String dataTopic, int partition) throws IOException {
    String topic = TopicNames.getRowCheckpointTopic(dataTopic, partition);
    if (!TopicLookup.isExistingTopic(client, topic)) {
      return Optional.empty();
    }
    return LastMessageReader.read(client, CheckpointReader.resolveFirstPartition(client, topic))
        .map(message -> fromBytes(message.getData()));
  }

  /** Returns a copy that reports other conditions, and has the same state. */
  public RowCheckpoint withStatus(
      long nowEpochMillis, @Nullable String newActivity, @Nullable String newProblem) {
    return new RowCheckpoint(
        formatVersion,
        keyspace,
        table,
        dataTopic,
        partition,
        partitionCount,
        nowEpochMillis,
        lastVersion,
        watermarkMillis,
        definitionRevision,
        diffTopic,
        rowCount,
        pendingSnapshot,
        newActivity,
        newProblem,
        recovery);
  }

  public byte[] toBytes() {
    return CheckpointCodec.encodeCheckpoint(this);
  }

  public static RowCheckpoint fromBytes(byte[] json) {
    return CheckpointCodec.decodeCheckpoint(
        json, RowCheckpoint.class, RowCheckpoint::formatVersion, FORMAT_VERSION);
  }
}
