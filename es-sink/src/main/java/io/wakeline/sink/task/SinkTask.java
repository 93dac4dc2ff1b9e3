package io.wakeline.sink.task;

import static io.wakeline.runtime.follower.EngineCheckpointCache.hasState;

import io.wakeline.runtime.checkpoint.EngineCheckpoint;
import io.wakeline.runtime.follower.EngineCheckpointCache;
import io.wakeline.runtime.task.RetryBackoff;
import io.wakeline.sink.spi.AssignedGeneration;
import io.wakeline.sink.spi.DataTopicSchema;
import io.wakeline.sink.spi.EventConsumer;
import io.wakeline.sink.spi.SinkRecord;
import io.wakeline.sink.spi.SinkTableName;
import io.wakeline.time.MonotonicTime;
import io.wakeline.topic.TopicNames;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Applies one partition of a data topic to the index generations of its table. At most one thread
 * at a time calls {@link #runOnce}.
 *
 * <p>No bulk is in flight between those calls, but a small batch may be deferred, or a commit be
 * queued; see {@link QuietPartitionPolicy}. After a failure the task closes its consumer, so it
 * holds neither a thread nor any events during the retry backoff.
 */
final class SinkTask implements AutoCloseable {

  private static final Duration IDLE_INTERVAL = Duration.ofSeconds(1);
  private static final Duration TIME_SLICE = Duration.ofMillis(200);

  private static final int MAX_EVENTS_PER_ITERATION = 256;

  private final SinkTaskContext context;
  private final String topicPartition;
  private final Runnable wakeUp;
  private final EngineCheckpointCache engineCheckpoints;
  private final SinkRecordRouter router;
  private final SinkDefinitionTracker definitions;
  private final SinkFailureReporter failureReporter;
  private final StallDetector stallDetector;
  private final MissedDropDetector dropDetector;
  private final StandbyCircuitBreaker standbyCircuitBreaker = new StandbyCircuitBreaker();
  private final MalformedDocumentHandler malformedDocumentHandler;

  /** The schemas whose events go to the current session without being routed again. */
  private final Set<DataTopicSchema> routedSchemas =
      Collections.newSetFromMap(new IdentityHashMap<>());

  private final RetryBackoff backoff;
  private @Nullable EventConsumer consumer;
  private @Nullable SessionGroup sessions;
  private @Nullable SinkTableName table;

  private MonotonicTime retryAt = MonotonicTime.ORIGIN;
  private long followedRevision;
  private EventConsumer.@Nullable AckHandle lastSkippedEvent;

  /** Whether the adopted definition pauses the table, or gives it no index. */
  private boolean idleByDefinition;

  /** Whether sessions have ended without acknowledging their events. */
  private boolean needsRedelivery;

  SinkTask(
      SinkTaskContext context,
      String topicPartition,
      Supplier<@Nullable EngineCheckpoint> checkpointFollower,
      Runnable wakeUp) {
    this.engineCheckpoints =
        new EngineCheckpointCache(context.broker(), topicPartition, checkpointFollower);
    this.context = context;
    this.topicPartition = topicPartition;
    this.wakeUp = wakeUp;
    this.definitions =
        new SinkDefinitionTracker(
            context.broker(), context.target(), context.settings().tables(), topicPartition);
    this.stallDetector = new StallDetector(context.monotonicClock(), context.wallClock());
    this.dropDetector = new MissedDropDetector(context.target(), definitions, topicPartition);
    this.failureReporter = new SinkFailureReporter(context, topicPartition);
    this.backoff =
        new RetryBackoff("The task for " + topicPartition, context.settings().getBackoffPolicy());
    this.router = new SinkRecordRouter(context.target(), topicPartition, engineCheckpoints);
    this.malformedDocumentHandler =
        new MalformedDocumentHandler(
            context.settings().malformedDocumentAction(),
            context.broker(),
            context.metrics(),
            TopicNames.getBaseTopic(topicPartition));
  }

  /** Returns the table of the latest session, if there was one. */
  @Nullable SinkTableName getTable() {
    return table;
  }

  /** Returns whether the task has failed and not yet recovered. Thread-safe. */
  boolean isFailing() {
    return backoff.getFailureCount() > 0;
  }

  /**
   * Processes events until none is available, or until the time slice has ended and {@code
   * hasWaitingTasks} is true. Returns the monotonic time of the next run, in milliseconds.
   */
  MonotonicTime runOnce(BooleanSupplier hasWaitingTasks) throws InterruptedException {
    if (getCurrentTime().isBefore(retryAt)) {
      return retryAt;
    }
    try {
      if (consumer == null) {
        consumer = context.broker().subscribe(topicPartition, wakeUp);
        stallDetector.restartTimer();
      }
      Optional<MonotonicTime> nextPollTime =
          sessions == null ? Optional.empty() : sessions.pollSharedCommit();
      if (nextPollTime.isPresent()) {
        return nextPollTime.get();
      }
      EventConsumer eventConsumer = consumer;
      boolean isIdle = processEvents(eventConsumer, hasWaitingTasks);
      MonotonicTime nextRunTime = isIdle ? handleIdle(eventConsumer) : getCurrentTime();
      if (needsRedelivery) {
        close();
        return getCurrentTime();
      }
      return nextRunTime;
    } catch (IOException | RuntimeException e) {
      close();
      retryAt = backoff.recordFailure(e, getCurrentTime());
      reportFailure(e);
      return retryAt;
    }
  }

  /**
   * Returns true if no more events are to be processed now, and false if the task yields its
   * thread.
   */
  private boolean processEvents(EventConsumer eventConsumer, BooleanSupplier hasWaitingTasks)
      throws IOException, InterruptedException {
    MonotonicTime startTime = getCurrentTime();
    long totalEventCount = 0;
    while (true) {
      stallDetector.checkNotStalled();
      followDefinition();
      if (needsRedelivery || definitions.isPaused()) {
        return !needsRedelivery;
      }
      int eventCount = 0;
      SinkRecord event;
      while (eventCount < MAX_EVENTS_PER_ITERATION && (event = eventConsumer.poll()) != null) {
        processEvent(event);
        eventCount++;
      }
      SessionGroup currentSessions = sessions;
      if (currentSessions == null) {
        acknowledgeSkippedEvents();
        return eventCount < MAX_EVENTS_PER_ITERATION;
      }
      if (eventCount < MAX_EVENTS_PER_ITERATION) {
        stallDetector.checkNotStalled();
        if (!currentSessions.advancePipelines(eventConsumer)) {
          return true;
        }
      }
      totalEventCount += eventCount;
      boolean isTimeSliceOver = getCurrentTime().isAfter(startTime.plus(TIME_SLICE));
      // A short run commits when it is idle, so that the commit covers all of its events.
      if ((isTimeSliceOver || totalEventCount >= MAX_EVENTS_PER_ITERATION)
          && currentSessions.hasUncommittedEvents()) {
        commitIfDue(currentSessions, null);
      }
      if (isTimeSliceOver && hasWaitingTasks.getAsBoolean()) {
        currentSessions.flushPipelines();
        return false;
      }
    }
  }

  /** Ends the sessions if they no longer match the table's definition. */
  private void followDefinition() throws IOException, InterruptedException {
    definitions.refreshDefinition();
    if (definitions.getRevision() != followedRevision) {
      followedRevision = definitions.getRevision();
      standbyCircuitBreaker.reset();
      commitAndCloseSessions();
    } else if (sessions != null && sessions.isOutdated()) {
      commitAndCloseSessions();
    }
  }

  private MonotonicTime handleIdle(EventConsumer eventConsumer)
      throws IOException, InterruptedException {
    EngineCheckpoint engineCheckpoint = engineCheckpoints.getLatest();
    if (!eventConsumer.isOwner()) {
      commitAndCloseSessions();
    } else if (sessions == null && !idleByDefinition && engineCheckpoint != null) {
      SinkTableName capturedTable =
          new SinkTableName(engineCheckpoint.keyspace(), engineCheckpoint.table());
      if (hasState(engineCheckpoint, EngineCheckpoint.CaptureState.CAPTURED)
          || dropDetector.hasMissedDrop(engineCheckpoint, capturedTable)) {
        openSessions(capturedTable);
      } else if (hasState(engineCheckpoint, EngineCheckpoint.CaptureState.DROPPED)) {
        dropDetector.markChecked(engineCheckpoint);
      }
    }
    SessionGroup currentSessions = sessions;
    if (currentSessions == null) {
      if (getCurrentTime().isAfter(retryAt.plus(SinkSession.RECOVERY_PERIOD))) {
        backoff.recordSuccess();
      }
      return getCurrentTime().plus(IDLE_INTERVAL);
    }
    currentSessions.handleIdle(eventConsumer);
    MonotonicTime nextCommitTime = commitIfDue(currentSessions, wakeUp);
    return currentSessions.isOutdated()
        ? getCurrentTime()
        : MonotonicTime.min(nextCommitTime, getCurrentTime().plus(IDLE_INTERVAL));
  }

  private MonotonicTime commitIfDue(SessionGroup currentSessions, @Nullable Runnable onSharedCommit)
      throws IOException, InterruptedException {
    MonotonicTime nextCommitTime = currentSessions.commitIfDue(engineCheckpoints, onSharedCommit);
    if (currentSessions.hasRecovered()) {
      backoff.recordSuccess();
    }
    return nextCommitTime;
  }

  private void processEvent(SinkRecord receivedEvent) throws IOException, InterruptedException {
    if (idleByDefinition || receivedEvent.isClientCopy()) {
      skipEvent(receivedEvent);
      return;
    }
    SinkRecord event = router.verifyVersion(receivedEvent);
    if (sessions != null && routedSchemas.contains(event.schema())) {
      sessions.processEvent(event);
      return;
    }
    SinkRecordRouter.RoutedEvent route = router.routeEvent(event, sessions == null ? null : table);
    String decodeError = route.event().decodeError();
    if (route.table() == null) {
      malformedDocumentHandler.handleRejection(route.event(), String.valueOf(decodeError));
      skipEvent(event);
      return;
    }
    if (sessions == null || !route.table().equals(table)) {
      commitAndCloseSessions();
      openSessions(route.table());
    }
    if (sessions == null) {
      skipEvent(event);
      return;
    }
    sessions.processEvent(route.event());
    if (decodeError == null && event.needsSchema()) {
      routedSchemas.add(event.schema());
    }
  }

  private void skipEvent(SinkRecord event) throws IOException, InterruptedException {
    if (sessions != null) {
      sessions.skipEvent(event);
    } else if (definitions.isPaused()) {
      throw new IOException("The table was paused while an event was being processed.");
    } else {
      lastSkippedEvent = event.ackHandle();
      context.metrics().recordValue(SinkMetric.EVENTS, 1);
    }
  }

  /** Acknowledges the events that were skipped without a session, which no other event precedes. */
  private void acknowledgeSkippedEvents() {
    if (lastSkippedEvent != null) {
      lastSkippedEvent.acknowledge();
      lastSkippedEvent = null;
    }
  }

  /** Opens the sessions of {@code requiredTable}, unless it is paused or has no index. */
  private void openSessions(SinkTableName requiredTable) throws IOException {
    acknowledgeSkippedEvents();
    table = requiredTable;
    EngineCheckpoint engineCheckpoint = engineCheckpoints.getLatest();
    definitions.adoptDefinition(
        requiredTable, engineCheckpoint == null ? 0 : engineCheckpoint.definitionRevision());
    followedRevision = definitions.getRevision();
    AssignedGeneration generation = definitions.findLiveGeneration(requiredTable).orElse(null);
    if (generation == null || definitions.isPaused()) {
      idleByDefinition = true;
      return;
    }
    sessions =
        new SessionGroup(
            context,
            new SessionAssignment(
                requiredTable, topicPartition, generation, followedRevision, 0, engineCheckpoints),
            malformedDocumentHandler,
            standbyCircuitBreaker);
  }

  private void commitAndCloseSessions() throws IOException, InterruptedException {
    if (sessions != null) {
      sessions.commitRemainingEvents();
      needsRedelivery |= sessions.isSwitching();
    }
    closeSessions();
  }

  private void closeSessions() {
    if (sessions != null) {
      sessions.close();
      sessions = null;
    }
    idleByDefinition = false;
    routedSchemas.clear();
    malformedDocumentHandler.close();
  }

  /**
   * From the second consecutive failure on, stores {@code failure} in the sink checkpoint. A single
   * failure is often an ownership change or a new index, and is transient.
   */
  private void reportFailure(Exception failure) {
    context.metrics().recordValue(SinkMetric.RETRIES, 1);
    boolean isStandbyFailure = failure instanceof StandbyFailureException;
    if (isStandbyFailure) {
      standbyCircuitBreaker.recordFailure(getCurrentTime());
    }
    if (backoff.getFailureCount() > 1 || standbyCircuitBreaker.isSuspended(getCurrentTime())) {
      failureReporter.reportFailure(
          failure,
          table,
          isStandbyFailure ? definitions.getStandbyNumber() : definitions.getLiveNumber());
    }
  }

  private MonotonicTime getCurrentTime() {
    return context.getCurrentTime();
  }

  @Override
  public void close() {
    closeSessions();
    needsRedelivery = false;
    lastSkippedEvent = null;
    if (consumer != null) {
      consumer.close();
      consumer = null;
    }
  }
}
