package io.wakeline.rows.task;

import io.wakeline.retry.BackoffPolicy;
import io.wakeline.rows.config.TableSelector.TableOutputs;
import io.wakeline.rows.spi.DataEventSource;
import io.wakeline.rows.spi.OwnedPartition;
import io.wakeline.rows.spi.RowMetric;
import io.wakeline.rows.spi.TablePartition;
import io.wakeline.rows.store.RowStore;
import io.wakeline.runtime.checkpoint.EngineCheckpoint;
import io.wakeline.runtime.checkpoint.RowCheckpoint;
import io.wakeline.runtime.checkpoint.RowCheckpoint.RecoveryState;
import io.wakeline.runtime.definition.StoredDefinition;
import io.wakeline.runtime.follower.EngineCheckpointCache;
import io.wakeline.runtime.task.RetriableException;
import io.wakeline.runtime.task.RetryBackoff;
import io.wakeline.runtime.task.SerialTaskRunner;
import io.wakeline.time.MonotonicTime;
import io.wakeline.topic.TopicNames;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Serves one partition of a data topic while this instance owns it. After any failure it discards
 * its session and its consumer, so the broker redelivers the unacknowledged events.
 */
final class RowTask implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(RowTask.class);
  private static final BackoffPolicy BACKOFF_POLICY =
      new BackoffPolicy(Duration.ofMillis(250), Duration.ofSeconds(10));
  private static final Duration IDLE_INTERVAL = Duration.ofSeconds(1);

  /** How long a session must last to show that an earlier failure has ended. */
  private static final Duration RECOVERY_PERIOD = Duration.ofSeconds(5);

  private final RowTaskContext context;
  private final TablePartition partition;
  private final Runnable wakeUp;
  private final EngineCheckpointCache engineCheckpoints;
  private final RetryBackoff backoff;
  private @Nullable DataEventSource source;
  private @Nullable OwnedPartition ownership;
  private @Nullable RowStore store;
  private @Nullable SessionRecovery recovery;
  private @Nullable RowSession session;

  /** The checkpoint and the outputs with which the current recovery has started. */
  private @Nullable RowCheckpoint restoredCheckpoint;

  private @Nullable TableOutputs outputs;
  private @Nullable String lastFailure;
  private long definitionRevision;
  private MonotonicTime retryAt = MonotonicTime.ORIGIN;
  private MonotonicTime lastStateChange = MonotonicTime.ORIGIN;
  private volatile boolean retired;

  RowTask(
      RowTaskContext context,
      TablePartition partition,
      Supplier<@Nullable EngineCheckpoint> checkpointFollower,
      Runnable wakeUp) {
    this.context = context;
    this.partition = partition;
    this.wakeUp = wakeUp;
    this.engineCheckpoints =
        new EngineCheckpointCache(context.broker(), partition.getName(), checkpointFollower);
    this.backoff = new RetryBackoff("The row task for " + partition.getName(), BACKOFF_POLICY);
  }

  /** Returns whether the task has ended for good, since its table needs none. Thread-safe. */
  boolean isRetired() {
    return retired;
  }

  boolean isFailing() {
    return backoff.getFailureCount() > 0;
  }

  /** Does a bounded amount of work, and returns the time of the next step. */
  synchronized MonotonicTime runStep() {
    if (retired) {
      return SerialTaskRunner.IDLE;
    }
    if (context.getCurrentTime().isBefore(retryAt)) {
      return retryAt;
    }
    try {
      return advanceTask();
    } catch (IOException | RuntimeException e) {
      closeSource();
      lastFailure = RetryBackoff.describeFailure(RetryBackoff.unwrapCause(e));
      context.countEvents(partition, RowMetric.RETRIES, 1);
      retryAt = backoff.recordFailure(e, context.getCurrentTime());
      return retryAt;
    }
  }

  @Override
  public synchronized void close() {
    retired = true;
    closeSource();
  }

  private MonotonicTime advanceTask() throws IOException {
    MonotonicTime nextIdleStep = context.getCurrentTime().plus(IDLE_INTERVAL);
    EngineCheckpoint engineCheckpoint = engineCheckpoints.getLatest();
    if (engineCheckpoint == null) {
      return nextIdleStep;
    }
    Optional<StoredDefinition> definition =
        context
            .broker()
            .getDefinition(
                partition.dataTopic(),
                Math.max(definitionRevision, engineCheckpoint.definitionRevision()));
    definitionRevision = definition.map(StoredDefinition::revision).orElse(0L);
    TableOutputs requiredOutputs =
        context.tableSelector().selectOutputs(engineCheckpoint, definition).orElse(null);
    if (requiredOutputs != null && source == null) {
      source = context.broker().subscribe(partition, wakeUp).orElse(null);
    }
    DataEventSource currentSource = source;
    if (requiredOutputs == null || currentSource == null) {
      retireTask();
      return SerialTaskRunner.IDLE;
    }
    if (ownership != null && (!currentSource.isOwner() || !requiredOutputs.equals(outputs))) {
      closeSource();
      return context.getCurrentTime();
    }
    if (!currentSource.isOwner()) {
      // A new consumer is inactive for a moment, which does not show that a failure has ended.
      if (context.getCurrentTime().isAfter(retryAt.plus(RECOVERY_PERIOD))) {
        backoff.recordSuccess();
      }
      return nextIdleStep;
    }
    if (session == null) {
      advanceRecovery(currentSource, requiredOutputs);
      return context.getCurrentTime();
    }
    return MonotonicTime.min(advanceSession(session, engineCheckpoint), nextIdleStep);
  }

  private MonotonicTime advanceSession(RowSession current, EngineCheckpoint engineCheckpoint)
      throws IOException {
    current.setDefinitionRevision(definitionRevision);
    current.recordEngineCheckpoint(engineCheckpoint);
    boolean hasMore = current.processBatch(engineCheckpoints);
    if (!hasMore) {
      current.handleIdle();
    }
    hasMore |= current.runAuditStep();
    MonotonicTime nextCommitTime = current.commitIfDue();
    if (isFailing() && context.getCurrentTime().isAfter(lastStateChange.plus(RECOVERY_PERIOD))) {
      backoff.recordSuccess();
      current.clearEarlierFailure();
    }
    return hasMore ? context.getCurrentTime() : nextCommitTime;
  }

  private void advanceRecovery(DataEventSource currentSource, TableOutputs requiredOutputs)
      throws IOException {
    if (ownership == null || store == null || recovery == null || restoredCheckpoint == null) {
      startRecovery(requiredOutputs);
    } else if (recovery.runStep()) {
      session =
          new RowSession(
              context,
              new RowSession.SessionResources(partition, ownership, currentSource, store),
              requiredOutputs,
              restoredCheckpoint,
              recovery);
      recovery = null;
      lastStateChange = context.getCurrentTime();
    } else if (context.getCurrentTime().hasReached(lastStateChange.plus(IDLE_INTERVAL))) {
      ownership.writeCheckpoint(
          restoredCheckpoint.withStatus(
              context.wallClock().millis(), "rebuilding the store", restoredCheckpoint.problem()));
      lastStateChange = context.getCurrentTime();
    }
  }

  /**
   * The first checkpoint reports a repeated failure before anything can fail again. A single
   * failure is usually a change of owner or broker.
   */
  private void startRecovery(TableOutputs requiredOutputs) throws IOException {
    OwnedPartition acquired = context.broker().acquireOwnership(partition, wakeUp);
    ownership = acquired;
    outputs = requiredOutputs;
    RowCheckpoint checkpoint =
        acquired
            .getRestoredCheckpoint()
            .orElseGet(this::createInitialCheckpoint)
            .withStatus(
                context.wallClock().millis(),
                null,
                backoff.getFailureCount() > 1 ? lastFailure : null);
    acquired.writeCheckpoint(checkpoint);
    if (checkpoint.partitionCount() != partition.partitionCount()) {
      throw new RetriableException(
          "%s has %d partitions, but its rows were written with %d. Delete the topics %s, %s and %s."
              .formatted(
                  partition.dataTopic(),
                  partition.partitionCount(),
                  checkpoint.partitionCount(),
                  TopicNames.getRowTopic(partition.dataTopic()),
                  TopicNames.getDiffTopic(partition.dataTopic()),
                  TopicNames.getRowCheckpointTopic(partition.dataTopic(), 0)
                      .replaceFirst("0$", "*")));
    }
    restoredCheckpoint = checkpoint;
    store =
        new RowStore(
            context.storeProvider().openStore(partition.getName()), context.totalBufferBytes());
    recovery =
        new SessionRecovery(
            context, partition, acquired, checkpoint, store, requiredOutputs.diffTopic());
    lastStateChange = context.getCurrentTime();
  }

  private RowCheckpoint createInitialCheckpoint() {
    return new RowCheckpoint(
        RowCheckpoint.FORMAT_VERSION,
        partition.keyspace(),
        partition.table(),
        partition.dataTopic(),
        partition.index(),
        partition.partitionCount(),
        0,
        0,
        0,
        0,
        false,
        0,
        null,
        null,
        null,
        RecoveryState.INITIAL);
  }

  private void retireTask() throws IOException {
    LOG.info("{} no longer has a row topic", partition.getName());
    closeSession();
    if (source != null) {
      try {
        source.unsubscribe();
      } catch (IOException e) {
        LOG.info(
            "The subscription on {} is left to another instance: {}",
            partition.getName(),
            e.getMessage());
      }
    }
    close();
    context.storeProvider().openStore(partition.getName()).deleteAll();
    RowTopicAuditor.openHashStore(context, partition).deleteAll();
  }

  private void closeSource() {
    closeSession();
    if (source != null) {
      source.close();
      source = null;
    }
  }

  private void closeSession() {
    if (session != null) {
      session.close();
    }
    if (recovery != null) {
      recovery.close();
    }
    if (store != null) {
      store.close();
    }
    if (ownership != null) {
      ownership.close();
    }
    session = null;
    recovery = null;
    store = null;
    ownership = null;
  }
}
