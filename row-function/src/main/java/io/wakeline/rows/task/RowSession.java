package io.wakeline.rows.task;

import io.wakeline.position.PositionRange;
import io.wakeline.row.RowSchema;
import io.wakeline.rows.config.TableSelector.TableOutputs;
import io.wakeline.rows.spi.DataEvent;
import io.wakeline.rows.spi.DataEventSource;
import io.wakeline.rows.spi.EventHeader;
import io.wakeline.rows.spi.OwnedPartition;
import io.wakeline.rows.spi.RowMetric;
import io.wakeline.rows.spi.TablePartition;
import io.wakeline.rows.spi.TableRow;
import io.wakeline.rows.store.RowStore;
import io.wakeline.rows.store.RowStore.RowPage;
import io.wakeline.runtime.checkpoint.EngineCheckpoint;
import io.wakeline.runtime.checkpoint.RowCheckpoint;
import io.wakeline.runtime.follower.EngineCheckpointCache;
import io.wakeline.runtime.follower.EventWatermarkTracker;
import io.wakeline.runtime.follower.SnapshotRequester;
import io.wakeline.time.MonotonicTime;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * A period in which this instance applies one topic partition without a failure. A commit runs in
 * this order, so that a crash at any point only repeats work:
 *
 * <pre>diffs stored, rows stored, store written, checkpoint stored, events acknowledged</pre>
 */
final class RowSession implements EventApplier.SchemaSwitch, AutoCloseable {
  private static final int EVENTS_PER_BATCH = 1000;

  private final RowTaskContext context;
  private final TablePartition partition;
  private final OwnedPartition ownership;
  private final DataEventSource source;
  private final RowStore store;
  private final TableOutputs outputs;
  private final ChangePublisher publisher;
  private final EventWatermarkTracker watermarkTracker;
  private final SnapshotRequester snapshotRequester;
  private final OversizedRowTracker oversizedRows;
  private final EventApplier applier;
  private final RowTopicRepairer repairer;
  private final RowTopicAuditor auditor;
  private final RowCheckpointCommitter committer;
  private @Nullable RowSchema schema;
  private @Nullable String diffSnapshotPosition;
  private @Nullable DataEvent incompleteEvent;
  private long unreportedEventCount;
  private boolean sweepsDroppedTable;

  /** The resources of a session, which its task opens and closes. */
  record SessionResources(
      TablePartition partition, OwnedPartition ownership, DataEventSource source, RowStore store) {}

  /**
   * Finishes {@code recovery}, which has started from {@code checkpoint}, and commits its result.
   */
  RowSession(
      RowTaskContext context,
      SessionResources resources,
      TableOutputs outputs,
      RowCheckpoint checkpoint,
      SessionRecovery recovery)
      throws IOException {
    this.context = context;
    this.partition = resources.partition();
    this.ownership = resources.ownership();
    this.source = resources.source();
    this.store = resources.store();
    this.outputs = outputs;
    ColumnProjection projection = new ColumnProjection(outputs.columnPatterns());
    SessionRecovery.RecoveredState recovered =
        recovery.finishRecovery(projection, outputs.diffTopic());
    this.publisher = recovered.publisher();
    this.schema = recovered.schema();
    this.diffSnapshotPosition = recovered.diffSnapshotPosition();
    this.watermarkTracker =
        new EventWatermarkTracker(
            "row function",
            checkpoint.lastVersion(),
            checkpoint.watermarkMillis(),
            0,
            checkpoint.pendingSnapshot());
    this.snapshotRequester =
        new SnapshotRequester(
            context.broker(), context.wallClock(), partition.getName(), watermarkTracker);
    this.oversizedRows =
        new OversizedRowTracker(recovered.state().oversizedRows(), context.maxRowBytes());
    this.applier =
        new EventApplier(
            store,
            new RowWriter(store, publisher),
            projection,
            watermarkTracker,
            oversizedRows,
            this,
            recovered.state());
    this.repairer = new RowTopicRepairer(resources, recovered);
    this.auditor = new RowTopicAuditor(context, resources, recovered);
    this.committer =
        new RowCheckpointCommitter(
            context,
            resources,
            outputs,
            new RowCheckpointCommitter.SessionComponents(
                publisher, watermarkTracker, oversizedRows, applier, repairer),
            checkpoint);
    if (recovered.repairReason() != null) {
      repairer.startRepair(recovered.repairReason());
    }
    if (recovered.snapshotReason() != null) {
      watermarkTracker.invalidateWatermark(recovered.snapshotReason(), checkpoint.lastVersion());
    } else if (schema != null
        && !outputs.columnPatterns().equals(recovered.state().columnPatterns())) {
      watermarkTracker.requireSnapshot("the table's excluded columns have changed");
    }
    if (recovered.isRebuilt()) {
      committer.commitRebuiltStore(getStatus());
    }
    commit();
  }

  TableOutputs getOutputs() {
    return outputs;
  }

  void setDefinitionRevision(long revision) {
    committer.setDefinitionRevision(revision);
  }

  /** Stops reporting the failure that ended an earlier session. */
  void clearEarlierFailure() {
    committer.clearEarlierFailure();
  }

  void recordEngineCheckpoint(EngineCheckpoint engineCheckpoint) {
    watermarkTracker.recordCheckpoint(engineCheckpoint);
  }

  /** Does a bounded amount of work. Returns false if there is no more to do now. */
  boolean processBatch(EngineCheckpointCache engineCheckpoints) throws IOException {
    boolean hasMore = true;
    if (auditor.hasMismatch()) {
      if (auditor.resolveMismatch(getRepairVersion())) {
        repairer.startRepair("its compacted rows differ from the store");
      }
      commit();
    } else if (diffSnapshotPosition != null) {
      publishDiffSnapshotPage(diffSnapshotPosition);
    } else if (sweepsDroppedTable) {
      sweepDroppedTablePage();
    } else if (canRepair() && schema != null) {
      repairer.runStep(schema, getRepairVersion());
      commit();
    } else {
      hasMore = applyEvents(engineCheckpoints);
    }
    publisher.flush();
    if (store.isBufferFull()) {
      commit();
    }
    return hasMore;
  }

  /** Continues the audit of the row topic if one is due. Returns whether one is in progress. */
  boolean runAuditStep() throws IOException {
    if (repairer.isInProgress()) {
      auditor.close();
      return false;
    }
    return incompleteEvent == null && auditor.runStep();
  }

  /** Checks for events that will never arrive. Call it when none is available. */
  void handleIdle() {
    if (watermarkTracker.recordIdle(context.getCurrentTime())) {
      if (source.hasBacklog()) {
        watermarkTracker.resetMissingEventTimeout();
      } else {
        watermarkTracker.markEventsLost();
        applier.recordLostEvents(watermarkTracker.getLastSeenVersion());
      }
    }
    // The engine takes no snapshot of a dropped table.
    EngineCheckpoint engineCheckpoint = watermarkTracker.getLatestCheckpoint();
    sweepsDroppedTable =
        watermarkTracker.getPendingSnapshot() != null
            && engineCheckpoint != null
            && EngineCheckpointCache.hasState(
                engineCheckpoint, EngineCheckpoint.CaptureState.DROPPED)
            && engineCheckpoint.lastVersion() == watermarkTracker.getLastSeenVersion();
  }

  /** Commits if a commit is due, and returns when to call this method again. */
  MonotonicTime commitIfDue() throws IOException {
    advanceWatermark();
    if (context.getCurrentTime().hasReached(getNextCommitTime())) {
      commit();
    }
    return getNextCommitTime();
  }

  void commit() throws IOException {
    committer.commitState(getStatus());
    publisher.releaseMessages();
    if (incompleteEvent == null) {
      source.acknowledgeEvents();
    }
    context.countEvents(partition, RowMetric.EVENTS, unreportedEventCount);
    unreportedEventCount = 0;
    if (snapshotRequester.requestSnapshotIfRequired()) {
      context.countEvents(partition, RowMetric.SNAPSHOT_REQUESTS, 1);
    }
  }

  @Override
  public @Nullable RowSchema getSchema() {
    return schema;
  }

  /** The checkpoint comes first, because recovery decodes all later diffs with its schema. */
  @Override
  public void switchSchema(RowSchema newSchema) throws IOException {
    schema = newSchema;
    commit();
    ownership.setRowSchema(newSchema);
  }

  @Override
  public void close() {
    repairer.close();
    auditor.close();
  }

  /** A pending snapshot comes first, since the store may have old rows or excluded columns. */
  private boolean canRepair() {
    return repairer.isInProgress()
        && incompleteEvent == null
        && watermarkTracker.getPendingSnapshot() == null;
  }

  /** Returns the version of the newest event that the store reflects. */
  private long getRepairVersion() {
    return Math.max(
        watermarkTracker.getLastSeenVersion(),
        committer.getCheckpoint().recovery().replayVersion());
  }

  private boolean applyEvents(EngineCheckpointCache engineCheckpoints) throws IOException {
    for (int i = 0; i < EVENTS_PER_BATCH && !store.isBufferFull(); i++) {
      DataEvent event = incompleteEvent != null ? incompleteEvent : source.pollEvent();
      if (event == null) {
        return false;
      }
      if (engineCheckpoints.exceedsMaxReservedVersion(event.header().version())) {
        context.countEvents(partition, RowMetric.MESSAGES_SKIPPED, 1);
        continue;
      }
      incompleteEvent = event;
      if (!applier.applyEvent(event)) {
        return true;
      }
      incompleteEvent = null;
      unreportedEventCount++;
    }
    return true;
  }

  /**
   * Gives a newly enabled diff topic the existing rows, so that each {@code before} has its {@code
   * after}.
   */
  private void publishDiffSnapshotPage(String firstPosition) throws IOException {
    RowPage page =
        store.scanRows(new PositionRange(firstPosition, EventApplier.ALL_POSITIONS.to()));
    long nowEpochMillis = context.wallClock().millis();
    for (TableRow row : page.rows()) {
      publisher.publishDiff(
          null, row, new EventHeader(row.version(), row.version() - 1, true, nowEpochMillis));
    }
    diffSnapshotPosition = page.nextPosition();
    commit();
  }

  private void sweepDroppedTablePage() throws IOException {
    long version = watermarkTracker.getLastSeenVersion();
    if (applier.deleteAllRows(EventHeader.forRepair(version, context.wallClock().millis()))) {
      sweepsDroppedTable = false;
      watermarkTracker.completeSnapshot(version);
    }
  }

  private void advanceWatermark() {
    if (oversizedRows.takeSnapshotRequirement()) {
      watermarkTracker.requireSnapshot("more rows exceeded maxRowBytes than a checkpoint lists");
    }
    watermarkTracker.recordAppliedVersion(watermarkTracker.getLastSeenVersion());
  }

  private MonotonicTime getNextCommitTime() {
    return committer.getNextCommitTime(getStatus(), unreportedEventCount > 0);
  }

  private RowCheckpointCommitter.SessionStatus getStatus() {
    return new RowCheckpointCommitter.SessionStatus(
        schema, diffSnapshotPosition, auditor.hasMismatch());
  }
}
