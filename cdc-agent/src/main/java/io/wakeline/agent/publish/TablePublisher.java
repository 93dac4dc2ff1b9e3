package io.wakeline.agent.publish;

import io.wakeline.agent.commitlog.LogPosition;
import io.wakeline.agent.commitlog.ReadBatch;
import io.wakeline.agent.commitlog.ResumePosition;
import io.wakeline.protocol.MutationEntry;
import io.wakeline.protocol.ReadScope;
import io.wakeline.token.TokenRange;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Merges one table's writes with its table events, and publishes both to its log topic.
 *
 * <p>After any failure it resets to the offset that Pulsar has confirmed, and a new run begins. A
 * backlog therefore stays in the commit log, never on the heap.
 */
public final class TablePublisher implements UpdateSink {
  private static final Logger LOG = LoggerFactory.getLogger(TablePublisher.class);

  private final String tableName;
  private final boolean hasChangeStream;
  private final TopicConnection connection;
  private final NodeStatus nodeStatus;
  private final UnloggedChangeContext unloggedContext;
  private final TableEventQueue eventQueue;
  private final PublisherOffsetTracker offsets;
  private final HeartbeatPolicy heartbeats = new HeartbeatPolicy();
  private @Nullable FrameBatcher batcher;
  private @Nullable UnloggedChangeSender unloggedSender;
  private @Nullable UUID tableId;
  private @Nullable String gapReason;

  /** Creates a publisher that resumes from {@code state}, and takes over its event queue. */
  public TablePublisher(
      PublisherState state,
      boolean hasChangeStream,
      FrameProducer.Factory producerFactory,
      InFlightLimiter limiter,
      NodeStatus nodeStatus,
      UnloggedChangeContext unloggedContext) {
    this.tableName = state.tableName;
    this.eventQueue = state.eventQueue;
    this.offsets = new PublisherOffsetTracker(state.confirmedOffset, eventQueue);
    this.hasChangeStream = hasChangeStream;
    this.connection = new TopicConnection(tableName, producerFactory, limiter);
    this.nodeStatus = nodeStatus;
    this.unloggedContext = unloggedContext;
  }

  @Override
  public String getTableName() {
    return tableName;
  }

  @Override
  public boolean hasChangeStream() {
    return hasChangeStream;
  }

  /** Returns the state to persist, which shares this publisher's event queue. */
  public PublisherState getState() {
    return new PublisherState(tableName, offsets.getConfirmedOffset(), eventQueue);
  }

  public TableEventQueue getEventQueue() {
    return eventQueue;
  }

  /**
   * Returns the position from which the commit log must be retained, or null once the table has CDC
   * disabled and Pulsar has stored all of its entries.
   */
  public @Nullable ResumePosition getRetentionPosition() {
    return offsets.getRetentionPosition();
  }

  /** Returns the position before which Pulsar has stored all of the table's writes. */
  public LogPosition getConfirmedReadHorizon() {
    return offsets.getConfirmedOffset().readHorizon;
  }

  /** Returns the position before which all of the table's writes have been sent. */
  public LogPosition getSentReadHorizon() {
    return offsets.getSentReadHorizon();
  }

  /** Processes Pulsar's responses, and starts a run if the topic has become available. */
  public void pollConnection(long nowMonotonicMillis) {
    if (getRetentionPosition() == null) {
      resetToConfirmedOffset();
      return;
    }
    connection.poll(nowMonotonicMillis);
    offsets.confirmOffsets(connection.getStoredFrameCount());
    if (unloggedSender != null) {
      unloggedSender.confirmBatch(connection.getStoredFrameCount());
    }
    if (connection.getPartitionCount() == 0) {
      resetToConfirmedOffset();
    } else if (batcher == null) {
      PublisherOffset confirmedOffset = offsets.getConfirmedOffset();
      batcher = new FrameBatcher(connection, nodeStatus, confirmedOffset.nextSequences);
      tableId = confirmedOffset.tableId;
      heartbeats.requestHeartbeat();
    }
  }

  /** Returns the position to read from, or null if this publisher currently accepts no updates. */
  public @Nullable ResumePosition getReadPosition() {
    return batcher != null && connection.hasCapacity() ? offsets.getReadPosition() : null;
  }

  /** Closes the connection, and discards all state that Pulsar has not confirmed. */
  public void resetToConfirmedOffset() {
    connection.close();
    batcher = null;
    unloggedSender = null;
    gapReason = null;
    offsets.resetToConfirmedOffset();
  }

  /** Returns the ids of the tables whose writes may still be published under this name. */
  public Set<UUID> getTableIds() {
    Set<UUID> ids = new HashSet<>();
    UUID confirmedTableId = offsets.getConfirmedOffset().tableId;
    if (confirmedTableId != null) {
      ids.add(confirmedTableId);
    }
    eventQueue.getEvents().forEach(event -> ids.add(event.tableId));
    return ids;
  }

  @Override
  public void advanceTo(LogPosition position) {
    if (!offsets.getSentReadHorizon().isAfter(position)) {
      sendEventsThrough(position);
    }
  }

  @Override
  public boolean acceptsUpdate(UUID updateTableId, LogPosition position) {
    return !offsets.getSentReadHorizon().isAfter(position) && updateTableId.equals(tableId);
  }

  @Override
  public void addUpdate(long token, List<MutationEntry> entries) {
    requireBatcher().addEntries(token, entries);
    heartbeats.recordEntry();
  }

  @Override
  public void addOversizedUpdate(long token) {
    ReadScope partitionScope =
        ReadScope.forTokenRange(token, token, true, "a mutation has too many rows to list");
    sendSnapshotRequest(partitionScope);
    requestExpiryScan(TokenRange.of(token));
  }

  @Override
  public boolean recordGap(String reason) {
    boolean isFirstGap = gapReason == null;
    gapReason = reason;
    return isFirstGap;
  }

  /**
   * Sends the entries from {@code batch}, and a heartbeat if one is due.
   *
   * @param batchWatermarkMillis the epoch millisecond up to which {@code batch} and the event queue
   *     are complete
   */
  public void finishBatch(ReadBatch batch, long batchWatermarkMillis, long nowMonotonicMillis) {
    LogPosition readHorizon =
        batch.getReadHorizon().isAfter(offsets.getSentReadHorizon())
            ? batch.getReadHorizon()
            : offsets.getSentReadHorizon();
    sendEventsThrough(readHorizon);
    long tableWatermarkMillis = batchWatermarkMillis;
    if (tableId != null) {
      gapReason = batch.getGapReason() != null ? batch.getGapReason() : gapReason;
      requestSnapshotIfGap();
      if (unloggedSender == null) {
        unloggedSender = new UnloggedChangeSender(tableName, tableId, unloggedContext);
      }
      UnloggedChangeSender sender = unloggedSender;
      tableWatermarkMillis =
          Math.min(
              batchWatermarkMillis,
              sender.sendBatch(
                  this::sendSnapshotRequest, requireBatcher()::addEntries, nowMonotonicMillis));
      requireBatcher().advanceWatermark(tableWatermarkMillis, readHorizon);
      if (heartbeats.isHeartbeatDue(nowMonotonicMillis)) {
        requireBatcher().sendHeartbeat();
        heartbeats.recordHeartbeat(nowMonotonicMillis);
      }
      requireBatcher().flush();
      sender.markFlushed(connection.getSentFrameCount());
    }
    heartbeats.finishBatch(nowMonotonicMillis);
    offsets.recordSentOffset(
        new PublisherOffset(
            batch.getEndPosition(), readHorizon, tableId, requireBatcher().getNextSequences()),
        connection.getSentFrameCount(),
        tableWatermarkMillis);
  }

  /** Makes the watermark follow a clock that was set back by {@code stepMillis}. */
  public void lowerWatermark(long stepMillis) {
    offsets.lowerWatermark(stepMillis);
    if (batcher != null) {
      batcher.lowerWatermark(stepMillis);
    }
  }

  /** Discards the backlog before {@code segmentId}, and queues a resync snapshot to replace it. */
  public void discardBacklog(long segmentId) {
    resetToConfirmedOffset();
    ResumePosition resumePosition = ResumePosition.ofSegmentStart(segmentId);
    offsets.skipTo(resumePosition);
    eventQueue.requestSnapshotsForSkippedWrites(
        resumePosition.getLogPosition(),
        offsets.getConfirmedOffset().tableId,
        "its log topic was blocked until cdc_raw was nearly full");
  }

  /** Returns the epoch millisecond before which Pulsar has stored all writes, or 0 if unknown. */
  public long getWatermarkMillis() {
    return offsets.getConfirmedWatermarkMillis();
  }

  /** Returns how long requests to the topic have been pending with no frame stored. */
  public long getBlockedDurationMillis() {
    return connection.getBlockedDurationMillis();
  }

  /** Returns how long the topic has stored frames without a failure. */
  public long getHealthyDurationMillis() {
    return connection.getHealthyDurationMillis();
  }

  /** Returns the reason why the topic is blocked. */
  public String getErrorMessage() {
    return connection.getErrorMessage();
  }

  private void sendEventsThrough(LogPosition position) {
    updateFrameTable();
    for (TableEvent event = offsets.pollUnsentEvent(position);
        event != null;
        event = offsets.pollUnsentEvent(position)) {
      sendEvent(event);
    }
  }

  private void sendEvent(TableEvent event) {
    switch (event.kind) {
      case START:
      case CREATE:
        LOG.info("Publishing {} ({}).", tableName, event.tableId);
        tableId = event.tableId;
        updateFrameTable();
        if (event.kind == TableEvent.Kind.CREATE) {
          broadcastEntry(MutationEntry.forSignal(ReadScope.forTableCreation()));
          unloggedContext.state.getExpiryScan(event.tableId).skipInitialScan();
        } else {
          unloggedContext.state.getExpiryScan(event.tableId).requestInitialScan(event.epochMillis);
        }
        break;
      case STOP:
        requestSnapshotIfGap();
        LOG.info("No longer publishing {} ({}).", tableName, event.tableId);
        // Any fingerprint that is new to the engine makes it reload the schema.
        requireBatcher()
            .setTable(
                event.tableId,
                event.position.getSegmentId() * 0x9E3779B9L + event.position.getOffset());
        requireBatcher().sendHeartbeat();
        tableId = null;
        unloggedSender = null;
        break;
      case TRUNCATE:
        broadcastEntry(createEventEntry(ReadScope.forTruncate(), event.epochMillis * 1000));
        break;
      case RESYNC_SNAPSHOT:
        requestSnapshot(event.reason);
        break;
    }
  }

  private void requestSnapshotIfGap() {
    if (gapReason != null) {
      requestSnapshot(gapReason);
      gapReason = null;
    }
  }

  private void requestSnapshot(String reason) {
    LOG.warn("Requesting a resync snapshot of {}: {}.", tableName, reason);
    sendSnapshotRequest(ReadScope.forResyncSnapshot(reason));
    requestExpiryScan(TokenRange.FULL_RING);
  }

  private void sendSnapshotRequest(ReadScope tokenRangeScope) {
    requireBatcher()
        .broadcastEntry(
            createEventEntry(tokenRangeScope, MutationEntry.NO_WRITE_TIME),
            tokenRangeScope.getFirstToken(),
            tokenRangeScope.getLastToken());
    heartbeats.recordEntry();
  }

  /** Requests an expiry scan, since a snapshot reads through CQL, which cannot select all TTLs. */
  private void requestExpiryScan(TokenRange range) {
    if (tableId != null) {
      unloggedContext.state.getExpiryScan(tableId).requestScan(range);
    }
  }

  private void updateFrameTable() {
    if (tableId != null && requireBatcher().setTable(tableId, eventQueue.getFingerprint())) {
      heartbeats.requestHeartbeat();
    }
  }

  /**
   * Creates an entry for an event that is not in the commit log. An empty payload makes the entry
   * appear on the change stream.
   */
  private MutationEntry createEventEntry(ReadScope scope, long writeTimeMicros) {
    byte[] payload = hasChangeStream ? new byte[0] : null;
    return new MutationEntry(
        scope, MutationEntry.NO_DIGEST, writeTimeMicros, 0, new long[0], payload);
  }

  private void broadcastEntry(MutationEntry entry) {
    requireBatcher().broadcastEntry(entry, Long.MIN_VALUE, Long.MAX_VALUE);
    heartbeats.recordEntry();
  }

  private FrameBatcher requireBatcher() {
    return Objects.requireNonNull(
        batcher, "batcher is null; expected getReadPosition to have returned a position");
  }
}
