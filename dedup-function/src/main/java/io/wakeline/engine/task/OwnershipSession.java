package io.wakeline.engine.task;

import io.wakeline.cassandra.spi.ReadException;
import io.wakeline.cassandra.spi.ReplicaTopology;
import io.wakeline.engine.dedup.OffsetTracker;
import io.wakeline.engine.dedup.TruncateBarrier;
import io.wakeline.engine.emit.VersionedEventStream;
import io.wakeline.engine.reselect.ParkedReadQueue;
import io.wakeline.engine.snapshot.SnapshotQueue;
import io.wakeline.engine.spi.ChangeStream;
import io.wakeline.engine.spi.EngineMetric;
import io.wakeline.engine.spi.FrameConsumer;
import io.wakeline.engine.spi.FrameConsumer.ReceivedMessage;
import io.wakeline.engine.spi.PartitionOwnership;
import io.wakeline.engine.spi.SourcePartition;
import io.wakeline.runtime.checkpoint.EngineCheckpoint;
import io.wakeline.runtime.task.RetriableException;
import io.wakeline.time.MonotonicTime;
import io.wakeline.topic.TokenRangePartitioner;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One period of ownership of a topic partition. The session contains all of a task's state, so
 * nothing needs to be undone after a failure or a failover: the session is closed, and the next one
 * starts from the checkpoint.
 */
final class OwnershipSession implements AutoCloseable {
  private static final Duration PAUSED_COMMIT_INTERVAL = Duration.ofSeconds(2);
  private static final Duration TRUNCATE_POLL_INTERVAL = Duration.ofMillis(200);

  /** This count exceeds the number of batches within which every kind of read is scheduled once. */
  private static final int BATCHES_TO_RECOVER = 16;

  private final SourcePartition partition;
  private final SourceTaskContext context;
  private final Runnable wakeUp;
  private final PartitionOwnership ownership;
  private final TableDefinitionTracker definitions;
  private final ChangeStream changeStream;
  private final OffsetTracker offsetTracker;
  private final CheckpointCommitter committer;
  private final VersionedEventStream eventStream;
  private final SnapshotQueue snapshotQueue;
  private final ParkedReadQueue parkedReads;
  private final CapturedTable table;
  private final TruncateBarrier truncateBarrier = new TruncateBarrier();
  private final ExclusionLeakDetector leakDetector = new ExclusionLeakDetector();
  private final FrameDispatcher dispatcher;
  private final CommitSchedule commitSchedule;
  private @Nullable String problem;
  private @Nullable String crashProblem;
  private boolean hasFinishedFrames;
  private int batchesSinceError;
  private boolean hasUncommittedState;

  OwnershipSession(
      SourcePartition partition,
      FrameConsumer consumer,
      SourceTaskContext context,
      Runnable wakeUp) {
    this.partition = partition;
    this.context = context;
    this.wakeUp = wakeUp;
    commitSchedule =
        new CommitSchedule(
            context.readingPartitions(), partition.route().dataTopic() + "#" + partition.index());
    ownership = partition.acquireOwnership(wakeUp);
    Optional<EngineCheckpoint> restoredCheckpoint =
        ownership.getCheckpointStore().getRestoredCheckpoint();
    try {
      definitions = new TableDefinitionTracker(partition, context, restoredCheckpoint);
    } catch (RuntimeException e) {
      ownership.close();
      throw e;
    }
    changeStream = partition.openChangeStream(wakeUp);
    offsetTracker =
        new OffsetTracker(context.pendingBytes(), context.metrics(), context.wallClock());
    committer =
        new CheckpointCommitter(
            partition, ownership, changeStream, offsetTracker, context.wallClock().millis());
    eventStream =
        new VersionedEventStream(
            partition.route().getQualifiedName(),
            ownership,
            committer.getVersionAllocator(),
            context.config().sweepsEnabled(),
            context.metrics());
    snapshotQueue =
        new SnapshotQueue(
            TokenRangePartitioner.getFirstToken(partition.index(), partition.count()),
            TokenRangePartitioner.getLastToken(partition.index(), partition.count()),
            restoredCheckpoint.map(EngineCheckpoint::snapshots).orElse(List.of()),
            context.wallClock(),
            context.monotonicClock());
    parkedReads =
        new ParkedReadQueue(
            restoredCheckpoint.map(EngineCheckpoint::parkedReads).orElse(null),
            snapshotQueue,
            context.config().sweepsEnabled(),
            context.monotonicClock());
    table =
        new CapturedTable(
            partition,
            context,
            ownership,
            changeStream,
            eventStream,
            snapshotQueue,
            parkedReads,
            definitions,
            offsetTracker::isHalfFull);
    dispatcher =
        new FrameDispatcher(
            consumer,
            ownership,
            changeStream,
            eventStream,
            offsetTracker,
            committer.getAgentTracker(),
            truncateBarrier,
            table,
            leakDetector,
            context.metrics());
  }

  /**
   * Adopts the table's latest definition. Each step must call this before it processes anything.
   */
  void refreshDefinition() {
    long previousRevision = definitions.getRevision();
    if (definitions.refreshDefinition(context.monotonicClock().now())) {
      table.getSchemaTracker().markUnapplied();
    }
    hasUncommittedState |= definitions.getRevision() != previousRevision;
  }

  boolean isPaused() {
    return definitions.isPaused();
  }

  /** Returns whether a received frame still needs a read, and so occupies memory. */
  boolean hasUnfinishedWork() {
    return offsetTracker.hasUnfinishedWork();
  }

  /**
   * Writes checkpoints while the table is paused, which show that the engine is running. Returns
   * the monotonic time at which the next one is due.
   */
  MonotonicTime runPaused() {
    setProblem(null);
    MonotonicTime now = context.monotonicClock().now();
    MonotonicTime heartbeatAt = commitSchedule.getDueTime().plus(PAUSED_COMMIT_INTERVAL);
    hasUncommittedState |= now.hasReached(heartbeatAt);
    return MonotonicTime.min(commitIfDue(false), now.plus(PAUSED_COMMIT_INTERVAL));
  }

  /**
   * Sets the description of a crash loop of earlier sessions, or clears it with null.
   *
   * @return whether the session may proceed; it may not until a checkpoint has the description,
   *     because the next crash could prevent that write
   */
  boolean reportCrashLoop(@Nullable String description) {
    hasUncommittedState |= !Objects.equals(crashProblem, description);
    crashProblem = description;
    if (description != null && committer.pollCommitResult() && !committer.hasSucceeded()) {
      commitIfDue(true);
    }
    return description == null || committer.hasSucceeded();
  }

  /**
   * Returns whether the session has finished a frame, or has none to finish because it is paused.
   */
  boolean hasMadeProgress() {
    return hasFinishedFrames || isPaused();
  }

  boolean hasCapacity() {
    return offsetTracker.hasCapacity()
        && !ownership.getEventPublisher().isBackpressured()
        && !changeStream.isBackpressured();
  }

  /**
   * Processes {@code message}. After a {@link RetriableException}, the caller must pass the same
   * message again.
   */
  void processMessage(ReceivedMessage message) {
    dispatcher.processMessage(message, getTopology(), context.monotonicClock().now());
    commitSchedule.recordFrame(message.payload().length);
    hasUncommittedState = true;
  }

  /** Runs at most one query batch, and returns the monotonic time at which more work is due. */
  MonotonicTime runOnce() {
    committer.pollCommitResult();
    table.getSchemaTracker().refreshIfStale();
    MonotonicTime now = context.monotonicClock().now();
    table.trackReplication(getTopology());
    MonotonicTime dueAt =
        MonotonicTime.min(
            table.getDeduplicator().dispatchOverdueReads(now),
            parkedReads.retryDueReads(now, offsetTracker, table::requestRead));
    table.requestExpiryScans(now);
    dueAt = MonotonicTime.min(dueAt, table.getExpiryScans().getDueTime());
    if (truncateBarrier.isWaiting()) {
      if (truncateBarrier.tryRelease(getTopology(), now)) {
        table.restartWithResyncSnapshot("the table was truncated");
        hasUncommittedState = true;
      }
      dueAt = MonotonicTime.min(dueAt, now.plus(TRUNCATE_POLL_INTERVAL));
    }
    boolean snapshotAllowed = !truncateBarrier.isWaiting();
    table.enforceUnmaskedReads();
    if (now.hasReached(table.getDueTime(snapshotAllowed))) {
      table.getSchemaTracker().refreshBeforeRead();
      table.enforceUnmaskedReads();
    }
    MonotonicTime batchDueAt = table.getDueTime(snapshotAllowed);
    if (batchDueAt.isAfter(now)) {
      setProblem(null);
      dueAt = MonotonicTime.min(dueAt, batchDueAt);
    } else if (!committer.tryBeginBatch(table.getFingerprint(), context.wallClock().millis())) {
      return MonotonicTime.min(dueAt, commitIfDue(true));
    } else if (!ownership.getEventPublisher().isBackpressured()) {
      hasUncommittedState = true;
      commitSchedule.recordBatch(now, !snapshotQueue.isEmpty());
      table.runBatch(snapshotAllowed, now, () -> shouldEndBatch(now));
      context
          .metrics()
          .recordValue(
              EngineMetric.QUERY_LATENCY,
              context.monotonicClock().now().durationSince(now).toMillis());
      // While one read fails persistently, successful batches in between must not clear problem.
      if (problem != null && ++batchesSinceError >= BATCHES_TO_RECOVER) {
        setProblem(null);
      }
      dueAt = now;
    }
    return MonotonicTime.min(dueAt, commitIfDue(false));
  }

  /** Records the message of {@code error} in the checkpoint, where operators see it. */
  void recordError(RetriableException error) {
    if (error instanceof ReadException failure
        && failure.getKind() == ReadException.FailureKind.INVALID_QUERY) {
      table.getSchemaTracker().markStale();
    }
    setProblem(error.getMessage());
    batchesSinceError = 0;
    // A checkpoint write is also how a session that publishes nothing detects that it is fenced.
    hasUncommittedState = true;
    commitIfDue(false);
  }

  /** Returns whether the session has committed, and has made progress since its last error. */
  boolean isHealthy() {
    return (problem == null || batchesSinceError > 0) && committer.hasSucceeded();
  }

  /** Commits the finished work, so that little is repeated after a graceful stop. */
  CompletableFuture<?> commitFinalState() {
    if (committer.pollCommitResult()) {
      commitIfDue(true);
    }
    return committer.whenIdle();
  }

  @Override
  public void close() {
    offsetTracker.releaseMemory();
    changeStream.close();
    ownership.close();
  }

  /**
   * Returns whether the running batch must end. A batch occupies a thread, delays the next commit,
   * and buffers its events in memory.
   */
  private boolean shouldEndBatch(MonotonicTime startedAt) {
    return ownership.getEventPublisher().isBackpressured()
        || context.monotonicClock().now().hasReached(startedAt.plus(CommitSchedule.INTERVAL));
  }

  /**
   * Starts a commit if one is due, and returns the monotonic time of the next attempt. The
   * completion of a commit wakes the task.
   */
  private MonotonicTime commitIfDue(boolean force) {
    eventStream.flush();
    if (!committer.pollCommitResult()
        || !(force || hasUncommittedState || offsetTracker.hasFinishedFrames())) {
      return MonotonicTime.NEVER;
    }
    MonotonicTime now = context.monotonicClock().now();
    if (!force && now.isBefore(commitSchedule.getDueTime())) {
      return commitSchedule.getDueTime();
    }
    commitSchedule.recordCommit(now);
    hasUncommittedState = false;
    hasFinishedFrames |= offsetTracker.hasFinishedFrames();
    CheckpointCommitter.SessionStatus status =
        new CheckpointCommitter.SessionStatus(
            table.getFingerprint(),
            snapshotQueue.toCheckpoint(),
            parkedReads.toCheckpoint(),
            table.getExpiryScans().toCheckpoint(),
            table.getExpiryScans().isWaiting(),
            table.getReplication(),
            definitions.getColumnFilters().toCheckpoint(),
            definitions.getRevision(),
            definitions.isPaused(),
            getTopology(),
            describeProblem(),
            Stream.concat(table.getWarnings().stream(), definitions.getWarnings().stream())
                .toList());
    int parkedCount = parkedReads.size();
    var unused =
        committer
            .startCommit(status, context.wallClock().millis())
            .whenComplete((result, failure) -> wakeUp.run());
    // Parked reads whose retries this commit finished are removed from the next checkpoint.
    hasUncommittedState = parkedReads.size() != parkedCount;
    return MonotonicTime.NEVER;
  }

  private @Nullable String describeProblem() {
    if (problem != null) {
      return problem;
    }
    if (crashProblem != null) {
      return crashProblem;
    }
    String leakProblem = leakDetector.describeProblem(definitions.getExcludedColumns());
    if (leakProblem != null) {
      return leakProblem;
    }
    String parkedProblem = parkedReads.describeProblem();
    return parkedProblem != null ? parkedProblem : table.getExpiryScans().describeProblem();
  }

  private void setProblem(@Nullable String currentProblem) {
    hasUncommittedState |= !Objects.equals(problem, currentProblem);
    problem = currentProblem;
  }

  private ReplicaTopology getTopology() {
    return context.database().getTopology(partition.route().keyspace());
  }
}
