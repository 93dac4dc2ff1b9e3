package io.wakeline.admin.status;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.wakeline.runtime.definition.StoredDefinition;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The state of one table as the servers report it, before diagnosis. This record defines the layout
 * of {@code status --json}.
 *
 * @param rowFunction null unless the table has a row topic
 * @param connectionErrors the error message of each unreachable server
 */
public record TableStatus(
    @JsonProperty("table") String table,
    @JsonProperty("time") Instant time,
    @JsonUnwrapped CaptureOptions capture,
    @JsonUnwrapped DefinitionStatus definition,
    @JsonUnwrapped AgentGroup agentGroup,
    @JsonUnwrapped EngineStatus engine,
    @JsonUnwrapped IndexStatus index,
    @JsonProperty("rowFunction") @JsonInclude(JsonInclude.Include.NON_NULL)
        @Nullable RowFunctionStatus rowFunction,
    @JsonUnwrapped TopicsStatus topics,
    @JsonProperty("unreachable") List<String> connectionErrors) {

  /**
   * The Cassandra options that affect capture.
   *
   * @param cdcEnabled the table's {@code cdc} flag; false for a dropped table, and null if
   *     Cassandra did not respond
   * @param bypassesCommitLog whether the keyspace has {@code durable_writes = false}
   */
  public record CaptureOptions(
      @JsonProperty("cdc") @Nullable Boolean cdcEnabled,
      @JsonProperty("bypassesCommitLog") boolean bypassesCommitLog) {}

  /**
   * The agents of all nodes.
   *
   * @param silentNodes the nodes that are up, but whose agent has published no recent frame
   * @param agentTopic the topic to which the agents write, if the engine reads another
   */
  public record AgentGroup(
      @JsonProperty("agents") List<AgentStatus> agents,
      @JsonProperty("silentNodes") List<String> silentNodes,
      @JsonProperty("agentTopic") @Nullable String agentTopic) {}

  /**
   * The table's stored definition.
   *
   * @param revision the stored revision, or 0 if none is stored
   * @param isLost whether the connectors have obeyed a revision that Pulsar no longer has
   * @param hasIndex false for {@code index: false}
   */
  public record DefinitionStatus(
      @JsonProperty("definitionRevision") long revision,
      @JsonProperty("definitionLost") boolean isLost,
      @JsonProperty("paused") boolean isPaused,
      @JsonProperty("indexed") boolean hasIndex) {
    static DefinitionStatus of(StoredDefinition definition, boolean isLost) {
      return new DefinitionStatus(
          definition.revision(), isLost, definition.paused(), definition.live() != null);
    }
  }

  /** The engine, and the snapshots that it is running. */
  public record EngineStatus(
      @JsonProperty("engine") StageStatus stageStatus,
      @JsonProperty("scans") List<SnapshotStatus> snapshots) {}

  /**
   * The index and its sinks.
   *
   * @param searchableUpTo the index reflects every write before this time
   * @param sink the sink that the command acts on; also the first of {@code sinks}, if there is any
   * @param sinks one element for each subscription of a sink that the functions worker lists
   */
  public record IndexStatus(
      @JsonProperty("searchableUpTo") @Nullable Instant searchableUpTo,
      @JsonProperty("sink") StageStatus sink,
      @JsonProperty("sinks") List<SinkStatus> sinks) {}

  /** The contents of the table's topics. */
  public record TopicsStatus(
      @JsonProperty("deadLetters") long deadLetterCount,
      @JsonProperty("logTopic") TopicHistory logTopic,
      @JsonProperty("dataTopic") TopicHistory dataTopic) {}

  /**
   * The status of one sink of the table.
   *
   * @param deadLetterCount the number of open dead letters that this sink wrote; all of them if it
   *     is the table's only sink
   */
  public record SinkStatus(
      @JsonProperty("index") String index,
      @JsonProperty("subscription") String subscription,
      @JsonProperty("deadLetters") long deadLetterCount,
      @JsonUnwrapped StageStatus stageStatus) {}

  /**
   * The status of one node's agent, from its latest frame.
   *
   * @param checkpoint the agent's commit log segment and offset
   * @param lastFrameTime the publish time of the frame
   */
  public record AgentStatus(
      @JsonUnwrapped AgentNode node,
      @JsonProperty("checkpoint") String checkpoint,
      @JsonProperty("heard") Instant lastFrameTime,
      @JsonUnwrapped Watermark watermark,
      @JsonUnwrapped CdcRawUsage cdcRaw) {}

  /**
   * The Cassandra node of an agent.
   *
   * @param down whether the node is known to be down, in which case the agent's status is stale
   */
  public record AgentNode(
      @JsonProperty("node") String address,
      @JsonProperty("hostId") String hostId,
      @JsonProperty("datacenter") String datacenter,
      @JsonProperty("down") boolean down) {}

  /** The size of a node's {@code cdc_raw}, which holds the writes from {@code since} on. */
  public record CdcRawUsage(
      @JsonProperty("cdcRawBytes") long bytes,
      @JsonProperty("cdcRawLimitBytes") long limitBytes,
      @JsonProperty("cdcRawSince") @Nullable Instant since) {}

  /** A stage's watermark and its age. Both are null until the stage has a watermark. */
  public record Watermark(
      @JsonProperty("completeUpTo") @Nullable Instant time,
      @JsonProperty("lagMillis") @Nullable Long lagMillis) {
    static Watermark of(long epochMillis, Instant now) {
      return new Watermark(
          toInstantOrNull(epochMillis),
          epochMillis == 0 ? null : Math.max(0, now.toEpochMilli() - epochMillis));
    }
  }

  /** The status of one stage, aggregated over all topic partitions. */
  public record StageStatus(
      @JsonProperty("connectors") List<String> connectors,
      @JsonUnwrapped SubscriptionStatus subscription,
      @JsonUnwrapped Watermark watermark,
      @JsonUnwrapped CheckpointStatus checkpoint) {}

  /**
   * A stage's subscription on its input topic.
   *
   * @param attached whether a consumer is connected to every topic partition
   * @param offset the acknowledged positions, as a {@link StageOffset}
   * @param backlog the number of unacknowledged entries
   */
  public record SubscriptionStatus(
      @JsonProperty("attached") boolean attached,
      @JsonProperty("checkpoint") @Nullable String offset,
      @JsonProperty("backlog") long backlog) {}

  /**
   * What a stage reports in its checkpoints.
   *
   * @param firstCapturedTime when the stage first captured the table, if known
   * @param writeTime when the oldest of the topic partitions' checkpoints was written
   * @param problems the errors that block the stage
   * @param definitionRevision the revision that all topic partitions obey, or 0 for none
   */
  public record CheckpointStatus(
      @JsonProperty("since") @Nullable Instant firstCapturedTime,
      @JsonProperty("written") @Nullable Instant writeTime,
      @JsonProperty("problems") List<String> problems,
      @JsonProperty("warnings") List<String> warnings,
      @JsonProperty("definitionRevision") long definitionRevision) {}

  /** A running initial or resync snapshot. {@code completedFraction} ranges from 0 to 1. */
  public record SnapshotStatus(
      @JsonProperty("reason") String reason,
      @JsonProperty("started") Instant startTime,
      @JsonProperty("done") double completedFraction,
      @JsonProperty("rows") long rowCount) {}

  /**
   * The messages that a topic retains. All its partitions retain messages from {@code
   * retainedSince} on.
   *
   * @param publishedCount the number of messages since the brokers loaded the topic's partitions
   */
  public record TopicHistory(
      @JsonProperty("name") String name,
      @JsonProperty("partitions") int partitionCount,
      @JsonProperty("since") @Nullable Instant retainedSince,
      @JsonProperty("bytes") long storageBytes,
      @JsonProperty("published") long publishedCount) {}

  /**
   * Converts {@code epochMillis}, and returns null for 0, which checkpoints store for an unknown
   * time.
   */
  static @Nullable Instant toInstantOrNull(long epochMillis) {
    return epochMillis == 0 ? null : Instant.ofEpochMilli(epochMillis);
  }
}
