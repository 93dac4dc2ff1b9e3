package io.wakeline.runtime.checkpoint;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import io.wakeline.protocol.SourceInfo;
import io.wakeline.runtime.signal.ColumnFilter;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The engine's durable state for one partition of a data topic. It covers only events that Pulsar
 * has stored.
 *
 * @param formatVersion the version of this record's layout
 * @param logTopic the log topic, without the partition suffix
 * @param dataTopic the data topic, without the partition suffix
 * @param subscription the engine's subscription on the log topic
 * @param partitionCount the number of topic partitions; 1 for a non-partitioned topic
 * @param firstCapturedAtEpochMillis the time of the first checkpoint of this topic partition
 * @param writtenAtEpochMillis the time of this checkpoint; the engine writes one at least every few
 *     seconds while an agent runs
 * @param messagePosition the message id of the last completed frame, as {@code ledger:entry}
 * @param watermarkMillis the events up to {@code lastVersion} reflect every write before this epoch
 *     time; 0 until there is such a time
 * @param lastVersion the version of the last event, or 0 before the first event
 * @param maxReservedVersion the upper bound on the versions of all events, including those not yet
 *     stored
 * @param schemaFingerprint the table's schema when the table was last captured
 * @param agents the last completed frame of each node, by host id
 * @param silentNodes the addresses of live nodes from whose agent no frame has arrived recently
 * @param snapshots the unfinished initial and resync snapshots
 * @param hasExpiries whether the table's expiry topic is in use
 * @param problem the error that blocks the table, with its fix
 * @param warnings the problems that do not block the table, such as an excluded column
 * @param parkedReads the reads that fail in Cassandra and that the engine retries, as a Base64 log
 *     frame
 * @param replication the table's local replication factors, or null until they have been observed
 * @param columnFilters the pattern of each {@link ColumnFilter} of the table, by connector
 * @param definitionRevision the revision of the stored table definition that all later events obey,
 *     or 0 if the table has none
 * @param paused whether the table is paused, so that no event follows this checkpoint
 * @param pendingExpiryScans the host ids of the nodes that have yet to accept a request to scan for
 *     hidden TTLs
 */
public record EngineCheckpoint(
    @JsonProperty("format") int formatVersion,
    @JsonProperty("keyspace") String keyspace,
    @JsonProperty("table") String table,
    @JsonProperty("logTopic") String logTopic,
    @JsonProperty("dataTopic") String dataTopic,
    @JsonProperty("subscription") String subscription,
    @JsonProperty("partition") int topicPartition,
    @JsonProperty("partitionCount") int partitionCount,
    @JsonProperty("firstServed") long firstCapturedAtEpochMillis,
    @JsonProperty("written") long writtenAtEpochMillis,
    @JsonProperty("position") @Nullable String messagePosition,
    @JsonProperty("completeUpTo") long watermarkMillis,
    @JsonProperty("lastVersion") long lastVersion,
    @JsonProperty("ceiling") long maxReservedVersion,
    @JsonProperty("shape") @Nullable SchemaFingerprint schemaFingerprint,
    @JsonProperty("agents") Map<String, AgentProgress> agents,
    @JsonProperty("silentNodes") List<String> silentNodes,
    @JsonProperty("scans") List<SnapshotState> snapshots,
    @JsonProperty("hasExpiries") boolean hasExpiries,
    @JsonProperty("problem") @Nullable String problem,
    @JsonProperty("warnings") List<String> warnings,
    @JsonProperty("parkedReads") @Nullable String parkedReads,
    @JsonProperty("replication") @Nullable ReplicationFactors replication,
    @JsonProperty("columnFilters") @JsonSetter(nulls = Nulls.AS_EMPTY)
        Map<String, String> columnFilters,
    @JsonProperty("definitionRevision") long definitionRevision,
    @JsonProperty("paused") boolean paused,
    @JsonProperty("pendingExpiryScans") @JsonSetter(nulls = Nulls.AS_EMPTY)
        List<UUID> pendingExpiryScans) {

  public static final int FORMAT_VERSION = 1;

  /** Whether a table is captured, has CDC disabled, or is dropped. */
  public enum CaptureState {
    @JsonProperty("SERVED")
    CAPTURED,
    @JsonProperty("CDC_OFF")
    CDC_OFF,
    @JsonProperty("DROPPED")
    DROPPED
  }

  /**
   * The hashes of a table's schema that determine whether a later schema changes the events of
   * existing rows.
   *
   * @param identityHash a hash of the parts that must not change: the primary key, the dropped
   *     columns, and the settings that affect the encoding of an event
   * @param fieldHashes a hash of each column and each user type field; a compatible schema may add
   *     hashes but not remove any
   */
  public record SchemaFingerprint(
      @JsonProperty("state") CaptureState state,
      @JsonProperty("tableId") UUID tableId,
      @JsonProperty("identity") long identityHash,
      @JsonProperty("fields") List<Long> fieldHashes) {}

  /**
   * The local replication factors. They differ while a snapshot populates new replicas through read
   * repair.
   *
   * @param repairedFactor the greatest replication factor at which a quorum has every write
   * @param targetFactor the current replication factor
   */
  public record ReplicationFactors(
      @JsonProperty("repaired") int repairedFactor, @JsonProperty("target") int targetFactor) {}

  /**
   * The {@link SourceInfo} fields of an agent's frame, and the time at which the frame was
   * published.
   */
  public record AgentProgress(
      @JsonProperty("datacenter") String datacenter,
      @JsonProperty("run") long runId,
      @JsonProperty("sequence") long sequenceNumber,
      @JsonProperty("published") long publishedAtEpochMillis,
      @JsonProperty("completeUpTo") long watermarkMillis,
      @JsonProperty("segment") long segmentId,
      @JsonProperty("offset") int segmentOffset,
      @JsonProperty("rawBytes") long cdcRawBytes,
      @JsonProperty("rawLimitBytes") long cdcRawLimitBytes,
      @JsonProperty("rawSince") long cdcRawSinceEpochMillis) {
    public static AgentProgress of(SourceInfo sourceInfo, long publishedAtEpochMillis) {
      SourceInfo.AgentOffset agentOffset = sourceInfo.getAgentOffset();
      return new AgentProgress(
          sourceInfo.getDatacenter(),
          sourceInfo.getFrameSequence().getRunId(),
          sourceInfo.getFrameSequence().getSequenceNumber(),
          publishedAtEpochMillis,
          agentOffset.getWatermarkMillis(),
          agentOffset.getSegmentId(),
          agentOffset.getSegmentOffset(),
          agentOffset.getCdcRawBytes(),
          agentOffset.getCdcRawLimitBytes(),
          agentOffset.getCdcRawSinceEpochMillis());
    }
  }

  /**
   * A snapshot of the tokens from {@code firstToken} to {@code lastToken}, which resumes at {@code
   * nextToken}.
   *
   * @param rowCount the number of rows that the snapshot has published
   */
  public record SnapshotState(
      @JsonProperty("first") long firstToken,
      @JsonProperty("next") long nextToken,
      @JsonProperty("last") long lastToken,
      @JsonProperty("sweep") boolean sweep,
      @JsonProperty("reason") String reason,
      @JsonProperty("started") long startedAtEpochMillis,
      @JsonProperty("rows") long rowCount) {
    /**
     * Returns the completed fraction of the token range, from 0 to 1. The name has no {@code get}
     * prefix, which would make it a JSON property.
     */
    public double computeCompletedFraction() {
      return firstToken == lastToken
          ? 0
          : ((double) nextToken - firstToken) / ((double) lastToken - firstToken);
    }
  }

  public byte[] toBytes() {
    return CheckpointCodec.encodeCheckpoint(this);
  }

  public static EngineCheckpoint fromBytes(byte[] json) {
    return CheckpointCodec.decodeCheckpoint(
        json, EngineCheckpoint.class, EngineCheckpoint::formatVersion, FORMAT_VERSION);
  }
}
