package io.wakeline.sink.task;

import io.wakeline.runtime.follower.EngineCheckpointCache;
import io.wakeline.sink.spi.AssignedGeneration;
import io.wakeline.sink.spi.EventConsumer;
import io.wakeline.sink.spi.SinkRecord;
import io.wakeline.time.MonotonicTime;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The sessions of one topic partition: one for the live index generation and, during and after a
 * reindex, one for the standby generation.
 *
 * <p>Both receive the same events from one consumer, and an event is acknowledged once both have
 * committed it. Either generation can therefore become live without a handover of subscriptions. A
 * failure of the standby session is thrown as a {@link StandbyFailureException}.
 */
final class SessionGroup implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SessionGroup.class);

  private final SinkTaskContext context;
  private final StandbyCircuitBreaker circuitBreaker;
  private final SinkSession live;
  private final boolean standbySuspended;
  private @Nullable SinkSession standby;
  private long acknowledgedEventCount;
  private MonotonicTime nextCommitTime = MonotonicTime.ORIGIN;

  private interface SessionAction {
    void applyTo(SinkSession session) throws IOException, InterruptedException;
  }

  SessionGroup(
      SinkTaskContext context,
      SessionAssignment liveAssignment,
      RejectionHandler rejectionHandler,
      StandbyCircuitBreaker circuitBreaker)
      throws IOException {
    this.context = context;
    this.circuitBreaker = circuitBreaker;
    this.live = new SinkSession(context, liveAssignment, rejectionHandler);
    AssignedGeneration standbyGeneration =
        isSwitching() ? null : liveAssignment.generation().findOther().orElse(null);
    this.standbySuspended =
        standbyGeneration != null && circuitBreaker.isSuspended(context.getCurrentTime());
    if (standbyGeneration != null && !standbySuspended) {
      try {
        standby =
            new SinkSession(
                // The metrics describe what readers see.
                context.withMetrics((metric, value) -> {}),
                new SessionAssignment(
                    liveAssignment.table(),
                    liveAssignment.topicPartition(),
                    standbyGeneration,
                    liveAssignment.definitionRevision(),
                    live.getLastSeenVersion(),
                    liveAssignment.engineCheckpoints()),
                rejectionHandler);
      } catch (IOException | RuntimeException e) {
        throw new StandbyFailureException(e);
      }
    }
  }

  /**
   * Returns whether a {@link GenerationSwitch} is in progress. The group then acknowledges nothing,
   * so its successor needs the events delivered again.
   */
  boolean isSwitching() {
    return live.getGenerationSwitch().isInProgress();
  }

  /** Returns whether a new group would have other sessions than this one. */
  boolean isOutdated() {
    return live.getGenerationSwitch().hasPublicationChanged()
        || (standbySuspended && !circuitBreaker.isSuspended(context.getCurrentTime()));
  }

  boolean hasRecovered() {
    return live.hasRecovered();
  }

  boolean hasUncommittedEvents() {
    return live.hasUncommittedEvents() || (standby != null && standby.hasUncommittedEvents());
  }

  void processEvent(SinkRecord event) throws IOException, InterruptedException {
    if (standby == null) {
      live.processEvent(event);
    } else {
      applyToAll(session -> session.processEvent(event));
    }
  }

  /** Acknowledges {@code event} in order, without applying it. */
  void skipEvent(SinkRecord event) throws IOException, InterruptedException {
    applyToAll(session -> session.skipEvent(event));
  }

  /**
   * Advances the pipelines while no event is available. An open batch is sent immediately unless a
   * bulk is in flight. Events then accumulate behind that bulk, so the bulk size grows with the
   * load. A deferred batch is left to the next commit. Returns false if there is nothing to send or
   * wait for.
   */
  boolean advancePipelines(EventConsumer consumer) throws IOException, InterruptedException {
    List<BulkPipeline> busyPipelines =
        Stream.concat(Stream.of(live), Stream.ofNullable(standby))
            .filter(session -> !session.isDeferringBatch())
            .map(SinkSession::getPipeline)
            .filter(pipeline -> !pipeline.isEmpty())
            .toList();
    if (busyPipelines.isEmpty()) {
      return false;
    }
    List<CompletableFuture<?>> awaitedResponses = new ArrayList<>();
    applyToAll(
        session -> {
          if (session.isDeferringBatch()) {
            return;
          }
          BulkPipeline pipeline = session.getPipeline();
          CompletableFuture<?> nextResponse = pipeline.getNextResponse();
          if (nextResponse == null) {
            pipeline.sendOpenBatch();
          } else if (nextResponse.isDone()) {
            pipeline.completeNextBulk();
          } else {
            awaitedResponses.add(nextResponse);
          }
        });
    if (awaitedResponses.size() == busyPipelines.size()) {
      awaitedResponses.add(consumer.whenReadable());
      try {
        CompletableFuture.anyOf(awaitedResponses.toArray(CompletableFuture<?>[]::new)).get();
      } catch (ExecutionException e) {
        LOG.debug("Deferring a failure to the next poll or bulk completion.", e);
      }
    }
    return true;
  }

  void flushPipelines() throws IOException, InterruptedException {
    applyToAll(session -> session.getPipeline().flush());
  }

  /** Checks for overdue events. Call it when no event is available and the pipelines are empty. */
  void handleIdle(EventConsumer consumer) throws IOException, InterruptedException {
    applyToAll(session -> session.handleIdle(consumer));
  }

  /** Commits what is due; see {@link SinkSession#commitIfDue}. */
  MonotonicTime commitIfDue(
      EngineCheckpointCache engineCheckpoints, @Nullable Runnable onSharedCommit)
      throws IOException, InterruptedException {
    nextCommitTime = MonotonicTime.NEVER;
    applyToAll(
        session -> {
          session.updateEngineCheckpoint(engineCheckpoints);
          nextCommitTime =
              MonotonicTime.min(
                  nextCommitTime, session.commitIfDue(standby == null ? onSharedCommit : null));
        });
    if (standby != null && standby.hasRecovered()) {
      circuitBreaker.recordProgress(!standby.hasPendingSnapshot());
    }
    acknowledgeCommittedEvents();
    return nextCommitTime;
  }

  /**
   * Completes the live session's shared commit, if it has one. Until the result is empty, the group
   * must not be used otherwise, and the result is when to call this method again.
   */
  Optional<MonotonicTime> pollSharedCommit() throws IOException, InterruptedException {
    if (!live.hasSharedCommit()) {
      return Optional.empty();
    }
    Optional<MonotonicTime> nextPollTime = live.pollSharedCommit();
    acknowledgeCommittedEvents();
    return nextPollTime;
  }

  /** Writes and commits all events so far, before the group is closed. */
  void commitRemainingEvents() throws IOException, InterruptedException {
    flushPipelines();
    applyToAll(SinkSession::commitRemainingEvents);
    acknowledgeCommittedEvents();
  }

  @Override
  public void close() {
    live.close();
    if (standby != null) {
      standby.close();
    }
  }

  private void acknowledgeCommittedEvents() {
    BulkPipeline.SinkOffset offset = live.getCommittedOffset();
    if (offset != null && standby != null) {
      BulkPipeline.SinkOffset standbyOffset = standby.getCommittedOffset();
      if (standbyOffset == null || standbyOffset.eventCount() < offset.eventCount()) {
        offset = standbyOffset;
      }
    }
    if (offset != null && offset.eventCount() > acknowledgedEventCount && !isSwitching()) {
      offset.ackHandle().acknowledge();
      acknowledgedEventCount = offset.eventCount();
    }
  }

  private void applyToAll(SessionAction action) throws IOException, InterruptedException {
    action.applyTo(live);
    if (standby != null) {
      try {
        action.applyTo(standby);
      } catch (IOException | RuntimeException e) {
        throw new StandbyFailureException(e);
      }
    }
  }
}
