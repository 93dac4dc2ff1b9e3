package io.wakeline.sink.spi;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.wakeline.runtime.checkpoint.PendingSnapshot;
import io.wakeline.topic.TopicNames;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The sink's checkpoint for one partition of a data topic. Times are epoch milliseconds.
 *
 * @param dataTopic the data topic, without the partition suffix
 * @param indexId the id of the index that the other components describe
 * @param lastVersion the version of the last applied event, or 0
 * @param messagePosition the message id of that event, as {@code ledger:entry}
 * @param searchableUpToMillis a search reflects every write before this time; 0 if no such time is
 *     known
 * @param writtenAtEpochMillis when this checkpoint was written
 * @param pendingSnapshot the resync snapshot that the index requires, or null
 * @param hasStaticRows whether a static-only row was ever indexed, which other rows must supersede
 * @param errorMessage why the topic partition makes no progress, or null
 * @param documentSettings the settings that the documents were written with; null if written by
 *     0.1.0
 * @param positionRepair the state of the repair of documents without a row position; null if
 *     written by 0.1.0
 * @param warnings unexpected conditions that do not stop the topic partition; null if written by
 *     0.1.0
 * @param openDeadLetters the state of a {@code DeadLetterTracker}; null if it is empty
 * @param definitionState how the table's stored definition applies; null if it has none
 */
public record SinkCheckpoint(
    @JsonProperty("keyspace") String keyspace,
    @JsonProperty("table") String table,
    @JsonProperty("dataTopic") String dataTopic,
    @JsonProperty("partition") int partition,
    @JsonProperty("subscription") String subscription,
    @JsonProperty("index") String index,
    @JsonProperty("indexId") String indexId,
    @JsonProperty("lastVersion") long lastVersion,
    @JsonProperty("position") @Nullable String messagePosition,
    @JsonProperty("searchableUpTo") long searchableUpToMillis,
    @JsonProperty("written") long writtenAtEpochMillis,
    @JsonProperty("refresh") @Nullable PendingSnapshot pendingSnapshot,
    @JsonProperty("staticRows") boolean hasStaticRows,
    @JsonProperty("problem") @Nullable String errorMessage,
    @JsonProperty("documentSettings") @Nullable Map<String, String> documentSettings,
    @JsonProperty("positionRepair") @Nullable RepairState positionRepair,
    @JsonProperty("warnings") @Nullable List<String> warnings,
    @JsonProperty("openDeadLetters") @Nullable List<String> openDeadLetters,
    @JsonProperty("definition") @Nullable DefinitionState definitionState) {

  /**
   * The state of a topic partition with respect to its table's stored definition.
   *
   * @param revision the revision that the sink obeys
   * @param paused whether the sink has stopped consuming, because the table is paused
   * @param switchState the progress of moving the readers to this generation
   * @param standbyRejection why this generation, as a standby, last rejected a row; null if it has
   *     rejected none
   */
  public record DefinitionState(
      @JsonProperty("revision") long revision,
      @JsonProperty("paused") boolean paused,
      @JsonProperty("switch") SwitchState switchState,
      @JsonProperty("rejection") @Nullable String standbyRejection) {
    public static final DefinitionState NONE =
        new DefinitionState(0, false, SwitchState.NONE, null);
  }

  /** The progress of a switch in one topic partition. */
  public enum SwitchState {
    /** No switch to this generation is in progress. */
    @JsonProperty("none")
    NONE,
    /** The generation is live, but readers still search the other one, which may be ahead. */
    @JsonProperty("catchingUp")
    CATCHING_UP,
    /**
     * The generation has every event that the other one has, and waits for the other partitions.
     */
    @JsonProperty("ready")
    READY
  }

  /**
   * The repair state of the index's documents that have no row position.
   *
   * @param snapshotVersion a completed snapshot has given each row of the topic partition a higher
   *     version than this
   * @param hasForeignDocuments whether the index contained another writer's documents at the last
   *     check
   * @param indexReplaced whether the index has replaced one without such documents, and is not yet
   *     checked
   * @param repairing whether this topic partition needs the other partitions to take a snapshot too
   */
  public record RepairState(
      @JsonProperty("refreshedVersion") long snapshotVersion,
      @JsonProperty("foreignDocuments") boolean hasForeignDocuments,
      @JsonProperty("replaced") boolean indexReplaced,
      @JsonProperty("repairing") boolean repairing) {
    public static final RepairState INITIAL = new RepairState(0, false, false, false);
  }

  @JsonIgnore
  public RepairState getRepairState() {
    return positionRepair == null ? RepairState.INITIAL : positionRepair;
  }

  @JsonIgnore
  public DefinitionState getEffectiveDefinitionState() {
    return definitionState == null ? DefinitionState.NONE : definitionState;
  }

  /** Returns the revision of the stored definition that the sink obeys, or 0. */
  public long definitionRevision() {
    return getEffectiveDefinitionState().revision();
  }

  /** Returns whether the sink has stopped consuming, because the table is paused. */
  public boolean paused() {
    return getEffectiveDefinitionState().paused();
  }

  /** Returns a builder for the checkpoint of a topic partition that has not written to an index. */
  public static Builder builder() {
    return new Builder();
  }

  public Builder toBuilder() {
    return new Builder(this);
  }

  public SinkCheckpoint withErrorMessage(@Nullable String errorMessage, long nowEpochMillis) {
    return toBuilder().errorMessage(errorMessage).writtenAtEpochMillis(nowEpochMillis).build();
  }

  /** Sets the components of a checkpoint by name. */
  public static final class Builder {
    private String keyspace = "";
    private String table = "";
    private String dataTopic = "";
    private int partition;
    private String subscription = "";
    private String index = "";
    private String indexId = "";
    private long lastVersion;
    private @Nullable String messagePosition;
    private long searchableUpToMillis;
    private long writtenAtEpochMillis;
    private @Nullable PendingSnapshot pendingSnapshot;
    private boolean hasStaticRows;
    private @Nullable String errorMessage;
    private @Nullable Map<String, String> documentSettings;
    private @Nullable RepairState positionRepair;
    private @Nullable List<String> warnings;
    private @Nullable List<String> openDeadLetters;

    private @Nullable DefinitionState definitionState;

    private Builder() {}

    private Builder(SinkCheckpoint checkpoint) {
      keyspace = checkpoint.keyspace;
      table = checkpoint.table;
      dataTopic = checkpoint.dataTopic;
      partition = checkpoint.partition;
      subscription = checkpoint.subscription;
      index = checkpoint.index;
      indexId = checkpoint.indexId;
      lastVersion = checkpoint.lastVersion;
      messagePosition = checkpoint.messagePosition;
      searchableUpToMillis = checkpoint.searchableUpToMillis;
      writtenAtEpochMillis = checkpoint.writtenAtEpochMillis;
      pendingSnapshot = checkpoint.pendingSnapshot;
      hasStaticRows = checkpoint.hasStaticRows;
      errorMessage = checkpoint.errorMessage;
      documentSettings = checkpoint.documentSettings;
      positionRepair = checkpoint.positionRepair;
      warnings = checkpoint.warnings;
      openDeadLetters = checkpoint.openDeadLetters;
      definitionState = checkpoint.definitionState;
    }

    /** Sets where the events come from. {@code topicPartition} is a partition of a data topic. */
    public Builder source(SinkTableName tableName, String topicPartition, String subscription) {
      this.keyspace = tableName.keyspace();
      this.table = tableName.table();
      this.dataTopic = TopicNames.getBaseTopic(topicPartition);
      this.partition = TopicNames.getPartitionIndex(topicPartition);
      this.subscription = subscription;
      return this;
    }

    public Builder index(String index, String indexId) {
      this.index = index;
      this.indexId = indexId;
      return this;
    }

    public Builder lastVersion(long lastVersion) {
      this.lastVersion = lastVersion;
      return this;
    }

    public Builder messagePosition(@Nullable String messagePosition) {
      this.messagePosition = messagePosition;
      return this;
    }

    public Builder searchableUpToMillis(long searchableUpToMillis) {
      this.searchableUpToMillis = searchableUpToMillis;
      return this;
    }

    public Builder writtenAtEpochMillis(long writtenAtEpochMillis) {
      this.writtenAtEpochMillis = writtenAtEpochMillis;
      return this;
    }

    public Builder pendingSnapshot(@Nullable PendingSnapshot pendingSnapshot) {
      this.pendingSnapshot = pendingSnapshot;
      return this;
    }

    public Builder hasStaticRows(boolean hasStaticRows) {
      this.hasStaticRows = hasStaticRows;
      return this;
    }

    public Builder errorMessage(@Nullable String errorMessage) {
      this.errorMessage = errorMessage;
      return this;
    }

    public Builder documentSettings(@Nullable Map<String, String> documentSettings) {
      this.documentSettings = documentSettings;
      return this;
    }

    public Builder positionRepair(@Nullable RepairState positionRepair) {
      this.positionRepair = positionRepair;
      return this;
    }

    public Builder warnings(@Nullable List<String> warnings) {
      this.warnings = warnings;
      return this;
    }

    public Builder openDeadLetters(List<String> messageIds) {
      this.openDeadLetters = messageIds.isEmpty() ? null : messageIds;
      return this;
    }

    public Builder definitionState(DefinitionState definitionState) {
      this.definitionState = definitionState.equals(DefinitionState.NONE) ? null : definitionState;
      return this;
    }

    public SinkCheckpoint build() {
      return new SinkCheckpoint(
          keyspace,
          table,
          dataTopic,
          partition,
          subscription,
          index,
          indexId,
          lastVersion,
          messagePosition,
          searchableUpToMillis,
          writtenAtEpochMillis,
          pendingSnapshot,
          hasStaticRows,
          errorMessage,
          documentSettings,
          positionRepair,
          warnings,
          openDeadLetters,
          definitionState);
    }
  }
}
