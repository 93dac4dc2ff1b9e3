package io.wakeline.rows.task;

import io.wakeline.row.RowSchema;
import io.wakeline.rows.spi.DiffMessage;
import io.wakeline.rows.spi.OutputTopic;
import io.wakeline.rows.spi.OwnedPartition;
import io.wakeline.rows.spi.RowMessage;
import io.wakeline.rows.spi.RowMetric;
import io.wakeline.rows.spi.RowSummary;
import io.wakeline.rows.spi.TablePartition;
import io.wakeline.rows.spi.TableRow;
import io.wakeline.rows.store.RowStore;
import io.wakeline.runtime.checkpoint.RowCheckpoint;
import io.wakeline.runtime.checkpoint.RowCheckpoint.OutputState;
import io.wakeline.runtime.checkpoint.RowCheckpoint.RecoveryState;
import io.wakeline.runtime.checkpoint.RowCheckpoint.TopicOffset;
import io.wakeline.time.MonotonicTime;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes the store, the row topic and the diff topic agree at the start of a session.
 *
 * <p>It fences both topics, and reads what they have after the checkpoint. A store that lacks the
 * checkpoint's commit is rebuilt, not caught up, because compaction discards deletes. The
 * checkpoint's {@link RowSummary} then shows whether the row topic was correct.
 */
final class SessionRecovery implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SessionRecovery.class);

  /** Exceeds the number of diffs in one commit, which a lost tail may have had. */
  static final long LOST_TAIL_SEQUENCE_GAP = 1_000_000;

  /** A compaction during a rebuild can discard deletes that the reader has yet to reach. */
  private static final int MAX_REBUILD_ATTEMPTS = 2;

  private final RowTaskContext context;
  private final TablePartition partition;
  private final OwnedPartition ownership;
  private final RowCheckpoint checkpoint;
  private final RowStore store;
  private final OutputTopic<RowMessage> rowTopic;
  private final @Nullable OutputTopic<DiffMessage> diffTopic;
  private final UncommittedMessages uncommitted = new UncommittedMessages();
  private final MonotonicTime startTime;
  private final RowSummary expectedSummary;

  /** Whether there is no committed state: the table is new, or Pulsar has lost its checkpoint. */
  private final boolean isFirstSession;

  private @Nullable RowSchema schema;
  private TopicOffset rowOffset;
  private TopicOffset diffOffset;
  private long diffSequence;
  private @Nullable String diffSnapshotPosition;
  private @Nullable String repairReason;
  private @Nullable StoreRebuilder rebuilder;
  private int rebuildCount;
  private @Nullable String snapshotReason;

  /**
   * The state from which a session continues.
   *
   * @param schema the schema of the row topic's producer, or null before the first row
   * @param isRebuilt whether the store is new, and so is valid for no commit yet
   * @param repairReason why all rows must be republished, or null
   * @param snapshotReason why the row topic is incomplete, or null
   */
  record RecoveredState(
      RecoveryState state,
      ChangePublisher publisher,
      OutputTopic<RowMessage> rowTopic,
      @Nullable RowSchema schema,
      @Nullable String diffSnapshotPosition,
      boolean isRebuilt,
      @Nullable String repairReason,
      @Nullable String snapshotReason) {}

  SessionRecovery(
      RowTaskContext context,
      TablePartition partition,
      OwnedPartition ownership,
      RowCheckpoint checkpoint,
      RowStore store,
      boolean writesDiffs)
      throws IOException {
    this.context = context;
    this.partition = partition;
    this.ownership = ownership;
    this.checkpoint = checkpoint;
    this.store = store;
    this.startTime = context.getCurrentTime();
    this.isFirstSession = checkpoint.recovery().commitId() == 0;
    OutputState output = checkpoint.recovery().output();
    this.rowOffset = output.rowOffset();
    this.diffOffset = output.diffOffset();
    this.diffSequence = output.diffSequence();
    this.diffSnapshotPosition = output.diffSnapshotPosition();
    this.diffTopic = writesDiffs || checkpoint.diffTopic() ? ownership.openDiffTopic() : null;
    this.rowTopic = ownership.openRowTopic();
    // Without a schema in the checkpoint, no former owner can have a producer.
    if (output.keySchema() != null && output.valueSchema() != null) {
      schema = RowSchema.parse(output.keySchema(), output.valueSchema());
      ownership.setRowSchema(schema);
    }
    boolean isStoreValid = false;
    boolean isRowTailLost = false;
    if (!isFirstSession) {
      TopicTail tail = TopicTail.readMessages(rowTopic, rowOffset, uncommitted::addRowMessage);
      isRowTailLost = !tail.isIntact();
      repairReason = isRowTailLost ? "it lacks the checkpoint's last message" : null;
      long commitId = checkpoint.recovery().commitId();
      isStoreValid =
          rowOffset.lastPosition() != null
              && (isRowTailLost ? store.isAtCommit(commitId) : store.includesCommit(commitId));
      if (isRowTailLost && isStoreValid) {
        // The remaining messages may follow a gap, so their events must be applied again.
        uncommitted.clearRowMessages();
      }
      rowOffset = tail.offset();
    }
    expectedSummary =
        uncommitted.applyToSummary(
            new RowSummary(checkpoint.rowCount(), output.rowDigest()),
            checkpoint.recovery().commitId());
    boolean isDiffTailLost = false;
    if (diffTopic != null) {
      TopicTail tail = TopicTail.readMessages(diffTopic, diffOffset, this::addUncommittedDiff);
      diffOffset = tail.offset();
      isDiffTailLost = !tail.isIntact();
      diffSequence += isDiffTailLost ? LOST_TAIL_SEQUENCE_GAP : 0;
    }
    if (isRowTailLost && (!isStoreValid || isDiffTailLost)) {
      snapshotReason = "Pulsar has discarded the row topic's last messages";
    }
    if (!isStoreValid) {
      rebuilder = startRebuild();
    }
  }

  /** Continues a rebuild. Returns whether {@link #finishRecovery} may be called. */
  boolean runStep() throws IOException {
    StoreRebuilder current = rebuilder;
    if (current == null) {
      return true;
    }
    if (!current.runStep()) {
      return false;
    }
    current.close();
    RowSummary rebuiltSummary = current.getRowSummary();
    if (!rebuiltSummary.equals(expectedSummary)
        && !isFirstSession
        && rebuildCount < MAX_REBUILD_ATTEMPTS) {
      rebuilder = startRebuild();
      return false;
    }
    LOG.info(
        "Rebuilt the store of {}: {} rows in {} ms",
        partition.getName(),
        rebuiltSummary.rowCount(),
        context.getCurrentTime().durationSince(startTime).toMillis());
    if (!rebuiltSummary.equals(expectedSummary)) {
      snapshotReason =
          rebuiltSummary.rowCount() == expectedSummary.rowCount()
              ? "the row topic's rows differ from its checkpoint's digest"
              : "the row topic has %d rows, but its checkpoint has %d"
                  .formatted(rebuiltSummary.rowCount(), expectedSummary.rowCount());
      repairReason = isFirstSession ? null : snapshotReason;
    }
    if (isFirstSession) {
      rowOffset = ChangePublisher.advanceOffset(rowOffset, current.getLastPosition());
      schema = current.getLastSchema();
      if (schema != null) {
        ownership.setRowSchema(schema);
      }
    }
    return true;
  }

  /** Publishes the row messages that are missing, and turns the diff topic on or off. */
  RecoveredState finishRecovery(ColumnProjection projection, boolean writesDiffs)
      throws IOException {
    ChangePublisher publisher = new ChangePublisher(context, partition, rowTopic, projection);
    RowSummary storeSummary = rebuilder != null ? rebuilder.getRowSummary() : store.readSummary();
    publisher.restoreRowState(rowOffset, uncommitted.applyToStore(store, storeSummary));
    publisher.setCommitId(checkpoint.recovery().commitId());
    uncommitted.rollForward(new RowWriter(store, publisher));
    overwriteForeignMessages(publisher);
    publisher.restoreDiffState(writesDiffs ? diffTopic : null, diffOffset, diffSequence);
    if (!writesDiffs) {
      diffSnapshotPosition = null;
      if (diffTopic != null) {
        diffTopic.close();
      }
    } else if (!checkpoint.diffTopic()) {
      diffSnapshotPosition = EventApplier.ALL_POSITIONS.from();
    }
    return new RecoveredState(
        buildState(),
        publisher,
        rowTopic,
        schema,
        diffSnapshotPosition,
        rebuilder != null,
        repairReason,
        snapshotReason);
  }

  @Override
  public void close() {
    if (rebuilder != null) {
      rebuilder.close();
    }
  }

  private RecoveryState buildState() {
    RecoveryState state = checkpoint.recovery();
    long replayVersion = Math.max(state.replayVersion(), uncommitted.getMaxVersion());
    long unknownVersion = state.unknownVersion();
    if (rebuilder != null) {
      unknownVersion = Math.max(unknownVersion, state.lastUnchangedVersion());
      replayVersion = Math.max(replayVersion, rebuilder.getMaxVersion());
    }
    return new RecoveryState(
        state.commitId(),
        state.output(),
        replayVersion,
        state.lastUnchangedVersion(),
        unknownVersion,
        state.oversizedRows(),
        state.columnPatterns());
  }

  private StoreRebuilder startRebuild() throws IOException {
    rebuildCount++;
    context.countEvents(partition, RowMetric.STORE_REBUILDS, 1);
    return new StoreRebuilder(store, rowTopic);
  }

  private void addUncommittedDiff(DiffMessage diff) throws IOException {
    if (diff.sequence() <= diffSequence) {
      return;
    }
    diffSequence = diff.sequence();
    if (diffSnapshotPosition != null) {
      diffSnapshotPosition = RowStore.getNextPosition(diff.position());
    } else if (checkpoint.diffTopic() && schema != null) {
      uncommitted.addDiff(diff, schema);
    }
  }

  /** Sends the true state of each key that another program wrote while this function was down. */
  private void overwriteForeignMessages(ChangePublisher publisher) throws IOException {
    if (schema == null) {
      return;
    }
    for (byte[] key : uncommitted.getForeignKeys()) {
      TableRow row = store.findByKey(key);
      if (row == null) {
        publisher.republishDelete(key, "", checkpoint.lastVersion());
      } else {
        TableRow currentRow =
            new TableRow(
                row.position(),
                row.version(),
                schema,
                key,
                schema.encodeValue(row.decodeColumns()));
        store.updateRow(currentRow);
        publisher.republishRow(row, currentRow);
      }
    }
  }
}
