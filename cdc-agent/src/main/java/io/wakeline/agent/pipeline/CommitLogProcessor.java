package io.wakeline.agent.pipeline;

import io.wakeline.agent.commitlog.CdcLogReader;
import io.wakeline.agent.commitlog.CommitLogProvider;
import io.wakeline.agent.commitlog.LogPosition;
import io.wakeline.agent.commitlog.PositionTimeIndex;
import io.wakeline.agent.commitlog.ReadBatch;
import io.wakeline.agent.commitlog.ResumePosition;
import io.wakeline.agent.commitlog.SegmentTracker;
import io.wakeline.agent.publish.AgentState;
import io.wakeline.agent.publish.FrameProducer;
import io.wakeline.agent.publish.InFlightLimiter;
import io.wakeline.agent.publish.NodeStatus;
import io.wakeline.agent.publish.TablePublisher;
import io.wakeline.agent.publish.UnloggedChangeContext;
import io.wakeline.agent.publish.UpdateSink;
import io.wakeline.agent.unlogged.ExpiryScanner;
import java.io.IOException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the commit log and dispatches it to the table publishers, in iterations on one thread.
 *
 * <p>Publishers at the same position form a group that shares a read, and normally there is one
 * group. A publisher whose topic was blocked is at an earlier position. Each iteration reads for
 * the leading group and for the second group, which stops at the leading group's position and so
 * merges with it. It also reads for the last group, which merges with the intermediate groups in
 * the same way. After an outage each table is at a different position, and would otherwise read the
 * whole backlog separately.
 */
public final class CommitLogProcessor {
  private static final long TABLE_POLL_INTERVAL_MILLIS = 100;
  private static final long PERSIST_INTERVAL_MILLIS = 1_000;
  private static final long BUSY_PAUSE_MILLIS = 15;
  private static final long IDLE_PAUSE_MILLIS = 25;

  private final CommitLogProvider commitLog;
  private final TableMetadataProvider tableProvider;
  private final InFlightLimiter limiter;
  private final StatePersister persister;
  private final AgentMetrics metrics;
  private final Clock clock;
  private final TablePublisherRegistry registry;
  private final SegmentTracker segmentTracker;
  private final CdcLogReader reader;
  private final CdcSpaceMonitor spaceMonitor;
  private final PositionTimeIndex positionTimeIndex = new PositionTimeIndex();
  private final UnsyncedReadThrottle unsyncedReadThrottle = new UnsyncedReadThrottle();
  private final long startedAtEpochMillis;
  private LogPosition headPosition = LogPosition.ORIGIN;
  private long lastTablePollEpochMillis;
  private long nextTablePollMonotonicMillis = Long.MIN_VALUE;
  private long nextPersistMonotonicMillis = Long.MIN_VALUE;
  private long busyUntilMonotonicMillis = Long.MIN_VALUE;
  private long mutationCount;

  /** Creates a processor that resumes from the state file of {@code persister}. */
  public CommitLogProcessor(
      CommitLogProvider commitLog,
      TableMetadataProvider tableProvider,
      ExpiryScanner expiryScanner,
      Predicate<String> hasChangeStream,
      FrameProducer.Factory producerFactory,
      InFlightLimiter limiter,
      StatePersister persister,
      AgentMetrics metrics,
      Clock clock)
      throws IOException {
    this.commitLog = commitLog;
    this.tableProvider = tableProvider;
    this.limiter = limiter;
    this.persister = persister;
    this.metrics = metrics;
    this.clock = clock;
    LocalNodeStatus nodeStatus = new LocalNodeStatus();
    UnloggedChangeContext unloggedContext =
        new UnloggedChangeContext(persister.unloggedState, expiryScanner, commitLog);
    registry =
        new TablePublisherRegistry(
            commitLog,
            tableProvider,
            state ->
                new TablePublisher(
                    state,
                    hasChangeStream.test(state.getTableName()),
                    producerFactory,
                    limiter,
                    nodeStatus,
                    unloggedContext));
    segmentTracker =
        new SegmentTracker(
            commitLog, persister.rawDirectory, registry.restorePublishers(persister.stateStore));
    if (persister.sentinel.isMissing()) {
      registry.requestSnapshotOfAllTables(
          "Cassandra discarded commit log segments while the agent was not running");
    }
    reader = new CdcLogReader(commitLog, persister.rawDirectory, segmentTracker);
    Stream.of(
            persister.lostWriteDetector.findLoss(reader), persister.unloggedState.getRestoreError())
        .filter(Objects::nonNull)
        .forEach(registry::requestSnapshotOfAllTables);
    spaceMonitor = new CdcSpaceMonitor(commitLog);
    startedAtEpochMillis = clock.millis();
  }

  /**
   * Runs one iteration, and returns the number of milliseconds to pause before the next. After an
   * exception, the next iteration resumes from what Pulsar has stored.
   */
  public long runOnce(long nowMonotonicMillis) throws IOException {
    boolean finished = false;
    try {
      updateLogState(nowMonotonicMillis);
      boolean hasMore = advancePublishers(nowMonotonicMillis);
      if (nowMonotonicMillis >= nextPersistMonotonicMillis && !persister.isBusy()) {
        nextPersistMonotonicMillis = nowMonotonicMillis + PERSIST_INTERVAL_MILLIS;
        persistState(nowMonotonicMillis);
      }
      finished = true;
      return hasMore
          ? 0
          : nowMonotonicMillis < busyUntilMonotonicMillis ? BUSY_PAUSE_MILLIS : IDLE_PAUSE_MILLIS;
    } finally {
      if (!finished) {
        registry.getPublishers().forEach(TablePublisher::resetToConfirmedOffset);
      }
    }
  }

  private void updateLogState(long nowMonotonicMillis) throws IOException {
    long nowEpochMillis = clock.millis();
    LogPosition previousHead = headPosition;
    headPosition = commitLog.getHeadPosition();
    long clockStepMillis = positionTimeIndex.addSample(nowEpochMillis, headPosition);
    if (clockStepMillis > 0) {
      registry.getPublishers().forEach(publisher -> publisher.lowerWatermark(clockStepMillis));
    }
    segmentTracker.updateSegmentState(nowEpochMillis);
    if (!headPosition.equals(previousHead)) {
      busyUntilMonotonicMillis = nowMonotonicMillis + 2 * TABLE_POLL_INTERVAL_MILLIS;
    }
    if (nowMonotonicMillis >= nextTablePollMonotonicMillis) {
      pollTableEvents(nowMonotonicMillis);
    }
  }

  private void pollTableEvents(long nowMonotonicMillis) {
    long nowEpochMillis = clock.millis();
    if (registry.pollTableEvents()) {
      nextPersistMonotonicMillis = nowMonotonicMillis;
    }
    lastTablePollEpochMillis = nowEpochMillis;
    nextTablePollMonotonicMillis = nowMonotonicMillis + TABLE_POLL_INTERVAL_MILLIS;
  }

  private boolean advancePublishers(long nowMonotonicMillis) throws IOException {
    NavigableMap<LogPosition, PublisherGroup> groups = new TreeMap<>();
    for (TablePublisher publisher : registry.getPublishers()) {
      publisher.pollConnection(nowMonotonicMillis);
      ResumePosition resumePosition = publisher.getReadPosition();
      if (resumePosition != null) {
        groups
            .computeIfAbsent(
                resumePosition.getLogPosition(), position -> new PublisherGroup(resumePosition))
            .publishers
            .add(publisher);
      }
    }
    if (groups.isEmpty()) {
      return false;
    }
    ReadBatch leadingBatch =
        processBatch(groups.pollLastEntry().getValue(), null, nowMonotonicMillis);
    boolean hasMore = leadingBatch.hasMore();
    if (!groups.isEmpty()) {
      ReadBatch secondBatch =
          processBatch(
              groups.pollLastEntry().getValue(), leadingBatch.getEndPosition(), nowMonotonicMillis);
      hasMore |= secondBatch.hasMore();
      if (!groups.isEmpty()) {
        PublisherGroup lastGroup = groups.pollFirstEntry().getValue();
        ResumePosition stopPosition =
            groups.isEmpty()
                ? secondBatch.getEndPosition()
                : groups.firstEntry().getValue().resumePosition;
        hasMore |= processBatch(lastGroup, stopPosition, nowMonotonicMillis).hasMore();
      }
    }
    return hasMore;
  }

  private ReadBatch processBatch(
      PublisherGroup group, @Nullable ResumePosition stopPosition, long nowMonotonicMillis)
      throws IOException {
    boolean readsUnsynced =
        stopPosition == null && unsyncedReadThrottle.isReadDue(nowMonotonicMillis);
    ReadBatch batch =
        reader.readBatch(
            group.resumePosition, stopPosition, readsUnsynced ? group.getMinReadHorizon() : null);
    long previousMutationCount = mutationCount;
    long previousFrameCount = limiter.getSentFrameCount();
    persister.lostWriteDetector.recordRead(batch.getEndPosition());
    if (!batch.isEmpty()) {
      // Table events that preceded these writes, such as a truncate, must be sent before them.
      pollTableEvents(nowMonotonicMillis);
      Map<UUID, UpdateSink> sinksByTableId = new HashMap<>();
      group.publishers.forEach(
          publisher -> publisher.getTableIds().forEach(id -> sinksByTableId.put(id, publisher)));
      mutationCount += tableProvider.decodeBatch(batch, sinksByTableId);
    }
    long watermarkMillis =
        Math.min(
            positionTimeIndex.getEpochMillisAt(batch.getReadHorizon()), lastTablePollEpochMillis);
    group.publishers.forEach(
        publisher -> publisher.finishBatch(batch, watermarkMillis, nowMonotonicMillis));
    if (stopPosition == null) {
      unsyncedReadThrottle.recordBatch(
          mutationCount - previousMutationCount,
          limiter.getSentFrameCount() - previousFrameCount,
          nowMonotonicMillis);
    }
    return batch;
  }

  private void persistState(long nowMonotonicMillis) throws IOException {
    registry.evictDroppedTables();
    List<TablePublisher> activePublishers = new ArrayList<>(registry.getPublishers());
    activePublishers.removeIf(publisher -> publisher.getRetentionPosition() == null);
    spaceMonitor.checkAndReclaimSpace(
        activePublishers, persister.getRawBytes(), nowMonotonicMillis);
    long minSegmentId =
        Math.min(
            segmentTracker.getOldestOpenSegmentId(), registry.getLastPollPosition().getSegmentId());
    Set<UUID> tableIds = new HashSet<>();
    for (TablePublisher publisher : activePublishers) {
      ResumePosition resumePosition = publisher.getRetentionPosition();
      minSegmentId =
          resumePosition == null
              ? minSegmentId
              : Math.min(minSegmentId, resumePosition.getSegmentId());
      tableIds.addAll(publisher.getTableIds());
    }
    tableProvider.retainTables(tableIds);
    positionTimeIndex.pruneSamples(clock.millis(), minSegmentId);
    segmentTracker.pruneSegments(minSegmentId);
    persister.persistState(
        new AgentState(segmentTracker.getRecords(), registry.getPublisherStates()),
        minSegmentId,
        segmentTracker.getFirstSegmentIdOfRun());
    metrics.pendingExpiryScans =
        (int) tableIds.stream().filter(persister.unloggedState::hasPendingExpiryScan).count();
    updateMetrics(activePublishers);
  }

  private void updateMetrics(List<TablePublisher> activePublishers) {
    metrics.mutationsRead = mutationCount;
    metrics.framesPublished = limiter.getPublishedFrameCount();
    metrics.bytesPublished = limiter.getPublishedBytes();
    metrics.publishFailures = limiter.getFailureCount();
    metrics.inFlightBytes = limiter.getInFlightBytes();
    metrics.gapCount =
        reader.getGapCount() + spaceMonitor.getDiscardedBacklogCount() + registry.getGapCount();
    metrics.blockedTableCount = spaceMonitor.getBlockedTableCount();
    metrics.rawSecondsLeft = spaceMonitor.getSecondsLeft();
    metrics.tableCount = activePublishers.size();
    metrics.rawLimitBytes = commitLog.getRawLimitBytes();
    long watermarkMillis =
        activePublishers.stream()
            .mapToLong(TablePublisher::getWatermarkMillis)
            .min()
            .orElse(clock.millis());
    metrics.watermarkMillis =
        watermarkMillis > 0
            ? watermarkMillis
            : segmentTracker.getRetainedSinceEpochMillis() > 0
                ? segmentTracker.getRetainedSinceEpochMillis()
                : startedAtEpochMillis;
  }

  private static final class PublisherGroup {
    final ResumePosition resumePosition;
    final List<TablePublisher> publishers = new ArrayList<>();

    PublisherGroup(ResumePosition resumePosition) {
      this.resumePosition = resumePosition;
    }

    LogPosition getMinReadHorizon() {
      LogPosition minHorizon = publishers.get(0).getSentReadHorizon();
      for (TablePublisher publisher : publishers) {
        LogPosition horizon = publisher.getSentReadHorizon();
        minHorizon = minHorizon.isAfter(horizon) ? horizon : minHorizon;
      }
      return minHorizon;
    }
  }

  private final class LocalNodeStatus implements NodeStatus {
    @Override
    public UUID getHostId() {
      return tableProvider.getHostId();
    }

    @Override
    public String getDatacenter() {
      return tableProvider.getDatacenter();
    }

    @Override
    public long getRawBytes() {
      return persister.getRawBytes();
    }

    @Override
    public long getRawLimitBytes() {
      return commitLog.getRawLimitBytes();
    }

    @Override
    public long getRawSinceEpochMillis() {
      return segmentTracker.getRetainedSinceEpochMillis();
    }
  }
}
