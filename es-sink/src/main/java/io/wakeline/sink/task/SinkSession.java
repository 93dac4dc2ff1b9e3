package io.wakeline.sink.task;

import io.wakeline.runtime.checkpoint.EngineCheckpoint;
import io.wakeline.runtime.follower.EngineCheckpointCache;
import io.wakeline.runtime.follower.SnapshotRequester;
import io.wakeline.sink.spi.AssignedGeneration;
import io.wakeline.sink.spi.EventConsumer;
import io.wakeline.sink.spi.SchemaApplier;
import io.wakeline.sink.spi.SinkCheckpoint;
import io.wakeline.sink.spi.SinkCheckpointStore;
import io.wakeline.sink.spi.SinkRecord;
import io.wakeline.sink.spi.SinkTableName;
import io.wakeline.sink.spi.SinkWriter;
import io.wakeline.sink.spi.WriterAssignment;
import io.wakeline.sink.task.SinkCheckpointCommitter.PreparedCommit;
import io.wakeline.time.MonotonicTime;
import java.io.IOException;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An uninterrupted period in which this instance applies one topic partition to one index
 * generation.
 *
 * <p>A commit applies the due sweeps and then stores the sink checkpoint. Only then does the {@link
 * SessionGroup} acknowledge the events. The checkpoint is therefore never behind the subscription,
 * and a restart detects no false gap. After any failure the session is discarded, and the next
 * session repeats the work since the last commit.
 */
final class SinkSession implements AutoCloseable {
  /** How long a task must run without an error to count as recovered, if it commits no event. */
  static final Duration RECOVERY_PERIOD = Duration.ofSeconds(5);

  private final SinkTaskContext context;
  private final String topicPartition;
  private final SinkTableName table;
  private final CheckpointFence checkpointFence;
  private final SinkWatermarkTracker watermarkTracker;
  private final long definitionRevision;
  private final GenerationSwitch generationSwitch;
  private final RejectionHandler rejectionHandler;
  private final BulkPipeline pipeline;
  private final SinkWriter writer;
  private final SchemaApplier schemaApplier;
  private final RowPositionRepairer positionRepairer;
  private final SinkDeadLetterGuard deadLetterGuard;

  private final SinkEventProcessor eventProcessor;
  private final SweepApplier sweepApplier;
  private final QuietPartitionPolicy quietPolicy;
  private final SinkCommitSchedule commitSchedule;
  private final SinkCheckpointCommitter committer;
  private final SnapshotRequester snapshotRequester;
  private final MonotonicTime startTime;

  private @Nullable String standbyRejection;
  private boolean hasReceivedEvent;

  /**
   * Opens a session. Only the live generation passes its rejections to {@code
   * liveRejectionHandler}.
   */
  SinkSession(
      SinkTaskContext context,
      SessionAssignment sessionAssignment,
      RejectionHandler liveRejectionHandler)
      throws IOException {
    AssignedGeneration generation = sessionAssignment.generation();
    this.context = context;
    this.topicPartition = sessionAssignment.topicPartition();
    this.table = sessionAssignment.table();
    this.definitionRevision = sessionAssignment.definitionRevision();
    SinkCheckpointStore checkpointStore = context.target().getCheckpointStore(generation.number());
    this.checkpointFence =
        new CheckpointFence(
            checkpointStore, topicPartition, context.monotonicClock(), context.wallClock());
    SinkCheckpoint storedCheckpoint = checkpointFence.getCheckpoint();
    WriterAssignment assignment =
        new WriterAssignment(
            table, generation, topicPartition, storedCheckpoint, this::confirmOwnership);
    this.writer = context.target().openWriter(assignment);
    this.schemaApplier = writer.getSchemaApplier();
    this.watermarkTracker = new SinkWatermarkTracker(storedCheckpoint, writer.getIndexId());
    this.rejectionHandler =
        generation.isLive() ? liveRejectionHandler : this::recordStandbyRejection;
    this.generationSwitch =
        new GenerationSwitch(writer, checkpointStore, context.broker(), sessionAssignment);
    this.pipeline =
        new BulkPipeline(
            writer,
            context.settings(),
            context.metrics(),
            context.wallClock(),
            rejectionHandler,
            checkpointFence::requireOwnership);
    this.deadLetterGuard =
        new SinkDeadLetterGuard(context, topicPartition, watermarkTracker, storedCheckpoint);
    this.positionRepairer =
        new RowPositionRepairer(
            assignment,
            writer,
            checkpointStore,
            watermarkTracker,
            context.monotonicClock(),
            context.settings().mirrorsDeletes());
    this.sweepApplier =
        new SweepApplier(
            writer,
            watermarkTracker,
            positionRepairer,
            context.metrics(),
            context.settings().mirrorsDeletes());
    this.eventProcessor =
        new SinkEventProcessor(
            context,
            sessionAssignment,
            schemaApplier,
            pipeline,
            watermarkTracker,
            rejectionHandler,
            this::updateIndexId);
    if (generation.isNewer()
        && (storedCheckpoint == null || !storedCheckpoint.indexId().equals(writer.getIndexId()))) {
      watermarkTracker.startGeneration(generation.number(), sessionAssignment.liveVersion());
    } else if (storedCheckpoint != null && !context.settings().isAppendOnly()) {
      // With keyIgnore the index is append-only, and a snapshot would add every row again.
      checkStoredDocuments(storedCheckpoint, generation.isLive());
    }
    this.startTime = context.getCurrentTime();
    this.quietPolicy = new QuietPartitionPolicy(context, topicPartition);
    this.commitSchedule = new SinkCommitSchedule(context, pipeline, quietPolicy, generationSwitch);
    this.committer = new SinkCheckpointCommitter(context, writer, checkpointFence, quietPolicy);
    this.snapshotRequester =
        new SnapshotRequester(
            context.broker(), context.wallClock(), topicPartition, watermarkTracker);
  }

  /** Requires a snapshot if the documents that {@code storedCheckpoint} describes are outdated. */
  private void checkStoredDocuments(SinkCheckpoint storedCheckpoint, boolean isLive) {
    if (storedCheckpoint.documentSettings() != null) {
      watermarkTracker.compareSettings(
          storedCheckpoint.documentSettings(), writer.describeDocumentSettings());
    } else {
      Optional.ofNullable(writer.findUpgradeSnapshotReason())
          .ifPresent(watermarkTracker::requireSnapshot);
    }
    standbyRejection = storedCheckpoint.getEffectiveDefinitionState().standbyRejection();
    if (standbyRejection != null && isLive && !generationSwitch.isInProgress()) {
      standbyRejection = null;
      watermarkTracker.requireSnapshot(
          "the index rejected rows while it was the standby generation");
    }
  }

  /**
   * Records a row that a standby generation rejects. It is no dead letter, because readers are not
   * affected. A snapshot delivers the row again if the generation becomes live.
   */
  private void recordStandbyRejection(
      String reason, @Nullable String documentId, @Nullable String rowPosition, byte[] payload) {
    if (rowPosition != null) {
      standbyRejection = reason;
    }
  }

  private void confirmOwnership() throws IOException {
    SinkCheckpoint storedCheckpoint = checkpointFence.getCheckpoint();
    if (storedCheckpoint == null) {
      checkpointFence.writeIfChanged(buildCheckpoint(0, null, 0).toBuilder());
    } else {
      checkpointFence.rewriteCheckpoint(storedCheckpoint);
    }
  }

  private void updateIndexId() {
    watermarkTracker.updateIndexId(writer.getIndexId());
    positionRepairer.updateIndexId(writer.getIndexId());
  }

  GenerationSwitch getGenerationSwitch() {
    return generationSwitch;
  }

  long getLastSeenVersion() {
    return watermarkTracker.getLastSeenVersion();
  }

  boolean hasPendingSnapshot() {
    return watermarkTracker.getPendingSnapshot() != null;
  }

  BulkPipeline.@Nullable SinkOffset getCommittedOffset() {
    return commitSchedule.getCommittedOffset();
  }

  BulkPipeline getPipeline() {
    return pipeline;
  }

  /**
   * Returns whether the session has committed an event or has lasted {@code RECOVERY_PERIOD}, which
   * shows that any earlier failure has ended.
   */
  boolean hasRecovered() {
    return getCommittedOffset() != null
        || context.getCurrentTime().isAfter(startTime.plus(RECOVERY_PERIOD));
  }

  boolean hasUncommittedEvents() {
    return commitSchedule.hasUncommittedEvents();
  }

  void processEvent(SinkRecord event) throws IOException, InterruptedException {
    if (!hasReceivedEvent) {
      hasReceivedEvent = true;
      requireNotSuperseded(event);
    }
    eventProcessor.processEvent(event);
  }

  /**
   * Throws if another instance has applied and acknowledged {@code firstEvent}. The checkpoint does
   * not fence an instance that received the event before a takeover, and opened this session after
   * it. An old event that is not acknowledged is a redelivery, which all later events follow.
   */
  private void requireNotSuperseded(SinkRecord firstEvent) throws IOException {
    if (firstEvent.ackHandle().isAcknowledged()) {
      throw new IOException("Another instance has taken over " + topicPartition + ".");
    }
  }

  /** Acknowledges {@code event} in order, without applying it. */
  void skipEvent(SinkRecord event) {
    eventProcessor.skipEvent(event);
  }

  void updateEngineCheckpoint(EngineCheckpointCache engineCheckpoints) throws IOException {
    boolean hasForeignVersion =
        engineCheckpoints.exceedsMaxReservedVersion(watermarkTracker.getLastSeenVersion());
    EngineCheckpoint checkpoint = engineCheckpoints.getLatest();
    if (checkpoint != null) {
      watermarkTracker.recordCheckpoint(checkpoint);
      if (hasForeignVersion) {
        watermarkTracker.resetLastVersion(checkpoint);
      }
    }
  }

  /** Checks for overdue events. Call it when no event is available and the pipeline is empty. */
  void handleIdle(EventConsumer consumer) throws IOException {
    if (!watermarkTracker.recordIdle(context.getCurrentTime())) {
      return;
    }
    // A backlog means that the broker is slow, which does not justify a snapshot of the table.
    if (consumer.hasBacklog()) {
      watermarkTracker.resetMissingEventTimeout();
    } else {
      watermarkTracker.markEventsLost();
    }
  }

  /** Returns whether the open batch waits for the next commit. */
  boolean isDeferringBatch() {
    return commitSchedule.isDeferringBatch();
  }

  /**
   * Commits if a commit is due, and returns when to call this method again.
   *
   * @param onSharedCommit if not null, the commit may be shared with other sessions, and this runs
   *     when it has a result; see {@link #hasSharedCommit}
   */
  MonotonicTime commitIfDue(@Nullable Runnable onSharedCommit)
      throws IOException, InterruptedException {
    if (commitSchedule.isCommitDue()) {
      if (isDeferringBatch()) {
        pipeline.flush();
      }
      PreparedCommit commit = prepareCommit();
      if (onSharedCommit != null && committer.tryShareCommit(commit, onSharedCommit)) {
        commitSchedule.restartInterval();
        return committer.getNextPollTime();
      }
      storeCommit(commit);
    }
    return commitSchedule.getNextCommitTime();
  }

  /**
   * Returns whether a shared commit is incomplete. Only {@link #pollSharedCommit} may then be
   * called.
   */
  boolean hasSharedCommit() {
    return committer.hasSharedCommit();
  }

  /**
   * Completes the shared commit if it can, and otherwise returns when to call this method again.
   */
  Optional<MonotonicTime> pollSharedCommit() throws IOException, InterruptedException {
    PreparedCommit commit = committer.pollSharedCommit();
    if (commit == null) {
      return Optional.of(committer.getNextPollTime());
    }
    finishCommit(commit);
    return Optional.empty();
  }

  /** Commits the uncommitted events before the session is closed. The pipeline must be empty. */
  void commitRemainingEvents() throws IOException, InterruptedException {
    if (hasUncommittedEvents()) {
      storeCommit(prepareCommit());
    }
  }

  /** Applies the due sweeps and repairs, and returns the checkpoint that follows them. */
  private PreparedCommit prepareCommit() throws IOException, InterruptedException {
    BulkPipeline.SinkOffset offset = pipeline.getStoredOffset();
    sweepApplier.applySweeps(pipeline.drainDueSweeps());
    SinkCheckpoint previousCheckpoint = checkpointFence.getCheckpoint();
    long version =
        pipeline.isEmpty()
            ? watermarkTracker.getLastSeenVersion()
            : offset != null
                ? offset.maxVersion()
                : previousCheckpoint != null ? previousCheckpoint.lastVersion() : 0;
    boolean areDeadLettersChecked =
        deadLetterGuard.checkIfDue(rejectionHandler.drainDeadLetterIds());
    sweepApplier.sweepDroppedTable(version);
    if (areDeadLettersChecked) {
      watermarkTracker.recordAppliedVersion(version);
    }
    long orphanCount = positionRepairer.checkIfDue();
    if (orphanCount > 0) {
      context.metrics().recordValue(SinkMetric.DOCUMENTS_DELETED, orphanCount);
    }
    generationSwitch.recordAppliedVersion(version, hasPendingSnapshot());
    long storedSearchableUpToMillis =
        previousCheckpoint == null ? 0 : previousCheckpoint.searchableUpToMillis();
    long appliedUpToMillis =
        positionRepairer.isPending() || generationSwitch.isInProgress()
            ? Math.min(storedSearchableUpToMillis, watermarkTracker.getWatermarkMillis())
            : watermarkTracker.getWatermarkMillis();
    long searchableUpToMillis =
        writer.limitWatermark(storedSearchableUpToMillis, appliedUpToMillis);
    boolean watermarkAdvances = searchableUpToMillis > storedSearchableUpToMillis;
    quietPolicy.recordCommit(pipeline, watermarkAdvances, context.getCurrentTime());
    return new PreparedCommit(
        buildCheckpoint(version, offset, searchableUpToMillis), offset, watermarkAdvances);
  }

  private void storeCommit(PreparedCommit commit) throws IOException {
    committer.storeCommit(commit);
    finishCommit(commit);
    commitSchedule.restartInterval();
  }

  /** Does what must follow the write of the checkpoint of {@code commit}. */
  private void finishCommit(PreparedCommit commit) throws IOException {
    if (snapshotRequester.requestSnapshotIfRequired()) {
      context.metrics().recordValue(SinkMetric.SNAPSHOT_REQUESTS, 1);
      checkpointFence.writeIfChanged(
          Objects.requireNonNull(checkpointFence.getCheckpoint()).toBuilder()
              .pendingSnapshot(watermarkTracker.getPendingSnapshot()));
    }
    commitSchedule.setCommittedOffset(commit.offset());
    generationSwitch.advanceSwitch(
        watermarkTracker.getLatestCheckpoint(), context.getCurrentTime());
  }

  private SinkCheckpoint buildCheckpoint(
      long version, BulkPipeline.@Nullable SinkOffset offset, long searchableUpToMillis) {
    SinkCheckpoint previousCheckpoint = checkpointFence.getCheckpoint();
    SinkCheckpoint.Builder builder =
        (previousCheckpoint == null ? SinkCheckpoint.builder() : previousCheckpoint.toBuilder())
            .source(table, topicPartition, context.broker().getSubscriptionName())
            .index(writer.getIndexName(), writer.getIndexId())
            .lastVersion(version)
            .searchableUpToMillis(searchableUpToMillis)
            .pendingSnapshot(watermarkTracker.getPendingSnapshot())
            .hasStaticRows(writer.hasStaticRows())
            .documentSettings(writer.describeDocumentSettings())
            .positionRepair(positionRepairer.getState())
            .openDeadLetters(deadLetterGuard.getMessageIds())
            .warnings(schemaApplier.getWarnings())
            .definitionState(
                new SinkCheckpoint.DefinitionState(
                    definitionRevision, false, generationSwitch.getState(), standbyRejection));
    if (offset != null) {
      builder.messagePosition(offset.ackHandle().getMessagePosition());
    }
    // An earlier session's error is retained until this session has shown that it has ended.
    if (previousCheckpoint == null || offset != null || hasRecovered()) {
      builder.errorMessage(positionRepairer.getErrorMessage());
    }
    return builder.build();
  }

  @Override
  public void close() {
    pipeline.cancelInFlightBulks();
    committer.cancelSharedCommit();
  }
}
