package io.wakeline.rows.task;

import io.wakeline.row.RowSchema;
import io.wakeline.rows.config.TableSelector.TableOutputs;
import io.wakeline.rows.spi.OwnedPartition;
import io.wakeline.rows.spi.TablePartition;
import io.wakeline.rows.store.RowStore;
import io.wakeline.runtime.checkpoint.RowCheckpoint;
import io.wakeline.runtime.follower.EventWatermarkTracker;
import io.wakeline.time.MonotonicTime;
import java.io.IOException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Writes the store and the checkpoint of one {@link RowSession}, and decides when that is due. */
final class RowCheckpointCommitter {
  private static final Duration HEARTBEAT_INTERVAL = Duration.ofSeconds(4);
  private static final Duration COMMIT_INTERVAL = Duration.ofSeconds(1);
  private static final Duration WATERMARK_COMMIT_INTERVAL = Duration.ofMillis(250);

  private final RowTaskContext context;
  private final TablePartition partition;
  private final OwnedPartition ownership;
  private final RowStore store;
  private final TableOutputs outputs;
  private final ChangePublisher publisher;
  private final EventWatermarkTracker watermarkTracker;
  private final OversizedRowTracker oversizedRows;
  private final EventApplier applier;
  private final RowTopicRepairer repairer;
  private RowCheckpoint checkpoint;
  private @Nullable String earlierFailure;
  private long definitionRevision;
  private MonotonicTime committedAt = MonotonicTime.ORIGIN;

  /** The components of a session whose state a checkpoint records. */
  record SessionComponents(
      ChangePublisher publisher,
      EventWatermarkTracker watermarkTracker,
      OversizedRowTracker oversizedRows,
      EventApplier applier,
      RowTopicRepairer repairer) {}

  /** The session's own state at the time of a commit. */
  record SessionStatus(
      @Nullable RowSchema schema,
      @Nullable String diffSnapshotPosition,
      boolean hasAuditMismatch) {}

  RowCheckpointCommitter(
      RowTaskContext context,
      RowSession.SessionResources resources,
      TableOutputs outputs,
      SessionComponents components,
      RowCheckpoint restoredCheckpoint) {
    this.context = context;
    this.partition = resources.partition();
    this.ownership = resources.ownership();
    this.store = resources.store();
    this.outputs = outputs;
    this.publisher = components.publisher();
    this.watermarkTracker = components.watermarkTracker();
    this.oversizedRows = components.oversizedRows();
    this.applier = components.applier();
    this.repairer = components.repairer();
    this.checkpoint = restoredCheckpoint;
    this.earlierFailure = restoredCheckpoint.problem();
    this.definitionRevision = restoredCheckpoint.definitionRevision();
  }

  RowCheckpoint getCheckpoint() {
    return checkpoint;
  }

  void setDefinitionRevision(long revision) {
    definitionRevision = revision;
  }

  void clearEarlierFailure() {
    earlierFailure = null;
  }

  /** Waits until the published messages are stored, then writes the store and the checkpoint. */
  void commitState(SessionStatus status) throws IOException {
    publisher.awaitStored();
    long commitId = checkpoint.recovery().commitId();
    if (hasAdvanced()) {
      long previousCommitId = commitId;
      commitId = createCommitId();
      store.commitChanges(previousCommitId, commitId, publisher.getRowSummary());
    }
    writeCheckpoint(commitId, status);
  }

  /** A rebuilt store becomes valid only after the checkpoint has recorded what it lacks. */
  void commitRebuiltStore(SessionStatus status) throws IOException {
    publisher.awaitStored();
    long commitId = checkpoint.recovery().commitId();
    if (commitId == 0 || hasAdvanced()) {
      commitId = createCommitId();
    }
    writeCheckpoint(commitId, status);
    store.commitChanges(commitId, commitId, publisher.getRowSummary());
  }

  MonotonicTime getNextCommitTime(SessionStatus status, boolean hasUncommittedEvents) {
    if (getWatermarkMillis(status) != checkpoint.watermarkMillis()
        || definitionRevision != checkpoint.definitionRevision()
        || !Objects.equals(watermarkTracker.getPendingSnapshot(), checkpoint.pendingSnapshot())) {
      return committedAt.plus(WATERMARK_COMMIT_INTERVAL);
    }
    return committedAt.plus(
        store.hasChanges() || hasUncommittedEvents ? COMMIT_INTERVAL : HEARTBEAT_INTERVAL);
  }

  /**
   * Returns whether a store that has only the last commit is outdated. This store may have needed
   * no change for that, if it was rebuilt or ahead of the checkpoint.
   */
  private boolean hasAdvanced() {
    return store.hasChanges()
        || watermarkTracker.getLastSeenVersion() != checkpoint.lastVersion()
        || publisher.getRowSummary().digest() != checkpoint.recovery().output().rowDigest()
        || !publisher.getRowOffset().equals(checkpoint.recovery().output().rowOffset());
  }

  private long getWatermarkMillis(SessionStatus status) {
    long watermarkMillis = watermarkTracker.getWatermarkMillis();
    boolean isIncomplete =
        status.diffSnapshotPosition() != null
            || repairer.isInProgress()
            || status.hasAuditMismatch()
            || oversizedRows.hasRows()
            || watermarkTracker.getPendingSnapshot() != null;
    return isIncomplete ? Math.min(watermarkMillis, checkpoint.watermarkMillis()) : watermarkMillis;
  }

  private void writeCheckpoint(long commitId, SessionStatus status) throws IOException {
    if (status.schema() != null) {
      repairer.detectDiscardedBacklog(checkpoint.recovery().output().rowOffset());
    }
    checkpoint =
        new RowCheckpoint(
            RowCheckpoint.FORMAT_VERSION,
            partition.keyspace(),
            partition.table(),
            partition.dataTopic(),
            partition.index(),
            partition.partitionCount(),
            context.wallClock().millis(),
            watermarkTracker.getLastSeenVersion(),
            getWatermarkMillis(status),
            definitionRevision,
            outputs.diffTopic(),
            publisher.getRowSummary().rowCount(),
            watermarkTracker.getPendingSnapshot(),
            status.diffSnapshotPosition() == null
                ? repairer.describeActivity()
                : "copying the rows to the diff topic",
            earlierFailure != null ? earlierFailure : oversizedRows.describeProblem(),
            applier.buildState(
                commitId,
                publisher.buildState(
                    status.schema(), status.diffSnapshotPosition(), repairer.getState()),
                outputs.columnPatterns()));
    ownership.writeCheckpoint(checkpoint);
    publisher.setCommitId(commitId);
    committedAt = context.getCurrentTime();
  }

  private static long createCommitId() {
    return ThreadLocalRandom.current().nextLong(1, Long.MAX_VALUE);
  }
}
