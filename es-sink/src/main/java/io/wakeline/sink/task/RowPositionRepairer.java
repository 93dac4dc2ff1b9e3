package io.wakeline.sink.task;

import io.wakeline.runtime.checkpoint.EngineCheckpoint;
import io.wakeline.runtime.task.MonotonicClock;
import io.wakeline.sink.spi.DocumentSample;
import io.wakeline.sink.spi.SinkCheckpoint;
import io.wakeline.sink.spi.SinkCheckpoint.RepairState;
import io.wakeline.sink.spi.SinkCheckpointStore;
import io.wakeline.sink.spi.SinkWriter;
import io.wakeline.sink.spi.WriterAssignment;
import io.wakeline.time.MonotonicTime;
import io.wakeline.topic.TopicNames;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Repairs documents that have lost their row position, which no sweep can find. {@code _update},
 * {@code _update_by_query} and {@code _reindex} index the stored {@code _source}, which excludes
 * the position.
 *
 * <p>If the index has {@linkplain SinkWriter#hasUnstoredFields unstored fields}, such a document is
 * missing from searches, and the periodic check starts a repair. Otherwise it is harmless until a
 * sweep, so only a sweep or a new session starts one. The other topic partitions join the repair at
 * their periodic check.
 *
 * <p>A resync snapshot restores the position of every existing row. A document that still has no
 * position after the snapshots of all topic partitions has no row, and is deleted. {@code
 * searchableUpTo} does not advance between a sweep and the next check that finds nothing to repair.
 */
final class RowPositionRepairer {
  private static final Duration CHECK_INTERVAL = Duration.ofSeconds(15);

  /**
   * The pause after a check, as a multiple of the shorter of the last two checks' durations. It
   * bounds the load on a large index, while one stalled request does not hold the watermark.
   */
  private static final int PAUSE_FACTOR = 10;

  /**
   * Further snapshots are subject to backoff, so that a recurring cause cannot overload Cassandra.
   */
  private static final int MAX_IMMEDIATE_SNAPSHOTS = 3;

  private static final int MAX_BACKOFF_EXPONENT = 8;
  private static final Duration BACKOFF_RESET_PERIOD = Duration.ofHours(1);

  private final SinkWriter writer;
  private final SinkCheckpointStore checkpointStore;
  private final MonotonicClock monotonicClock;
  private final boolean mirrorsDeletes;
  private final String topicPartition;
  private final SinkWatermarkTracker watermarkTracker;
  private String indexId;
  private boolean hasForeignDocuments;
  private boolean indexReplaced;
  private boolean pending = true;
  private boolean repairing;
  private @Nullable String errorMessage;
  private MonotonicTime earliestCheckTime = MonotonicTime.ORIGIN;
  private MonotonicTime periodicCheckTime = MonotonicTime.ORIGIN;
  private Duration lastCheckDuration = Duration.ZERO;
  private int snapshotCount;
  private MonotonicTime earliestSnapshotTime = MonotonicTime.ORIGIN;

  RowPositionRepairer(
      WriterAssignment assignment,
      SinkWriter writer,
      SinkCheckpointStore checkpointStore,
      SinkWatermarkTracker watermarkTracker,
      MonotonicClock monotonicClock,
      boolean mirrorsDeletes) {
    this.writer = writer;
    this.checkpointStore = checkpointStore;
    this.monotonicClock = monotonicClock;
    this.mirrorsDeletes = mirrorsDeletes;
    this.topicPartition = assignment.topicPartition();
    SinkCheckpoint storedCheckpoint = assignment.storedCheckpoint();
    this.watermarkTracker = watermarkTracker;
    RepairState state =
        storedCheckpoint == null ? RepairState.INITIAL : storedCheckpoint.getRepairState();
    this.hasForeignDocuments = state.hasForeignDocuments();
    this.indexReplaced = state.indexReplaced();
    this.indexId =
        storedCheckpoint == null || storedCheckpoint.lastVersion() == 0
            ? writer.getIndexId()
            : storedCheckpoint.indexId();
    updateIndexId(writer.getIndexId());
  }

  void updateIndexId(String newIndexId) {
    if (!newIndexId.equals(indexId)) {
      indexId = newIndexId;
      indexReplaced = !hasForeignDocuments;
      pending = true;
    }
  }

  /**
   * Schedules a check. Call it after a sweep, which misses every document without a row position.
   */
  void requireCheck() {
    pending = true;
  }

  /** Returns whether the index may contain a document that a sweep has missed. */
  boolean isPending() {
    return pending && mirrorsDeletes;
  }

  @Nullable String getErrorMessage() {
    return errorMessage;
  }

  RepairState getState() {
    return new RepairState(
        watermarkTracker.getSnapshotVersion(), hasForeignDocuments, indexReplaced, repairing);
  }

  /** Checks the index if a check is due, and returns the number of documents that it deleted. */
  long checkIfDue() throws IOException, InterruptedException {
    EngineCheckpoint engineCheckpoint = watermarkTracker.getLatestCheckpoint();
    MonotonicTime startTime = monotonicClock.now();
    if (engineCheckpoint == null
        || !(mirrorsDeletes || writer.hasUnstoredFields())
        || watermarkTracker.getPendingSnapshot() != null
        || startTime.isBefore(earliestCheckTime)
        || (!pending && startTime.isBefore(periodicCheckTime))) {
      return 0;
    }

    DocumentSample sample = takeSample();
    MonotonicTime endTime = monotonicClock.now();
    scheduleNextCheck(endTime.durationSince(startTime), endTime);
    if (!mirrorsDeletes) {
      // The documents of deleted rows are meant to stay, and no snapshot restores their fields.
      pending = false;
      errorMessage = null;
      if (sample.maxVersion() > watermarkTracker.getSnapshotVersion()) {
        requestSnapshot(endTime);
      }
      return 0;
    }
    if (!pending && sample.maxVersion() > 0 && writer.hasUnstoredFields()) {
      // The next check refreshes the index before it decides.
      pending = true;
      return 0;
    }
    List<SinkCheckpoint> otherPartitions =
        sample.maxVersion() > 0 || indexReplaced
            ? readOtherPartitions(engineCheckpoint)
            : List.of();
    if (!pending
        && otherPartitions.stream().noneMatch(other -> other.getRepairState().repairing())) {
      hasForeignDocuments = sample.hasForeignDocuments();
      return 0;
    }
    errorMessage = null;
    repairing = sample.maxVersion() > 0;
    pending = repairing || (indexReplaced && sample.hasForeignDocuments());
    if (!pending) {
      hasForeignDocuments = sample.hasForeignDocuments();
      indexReplaced = false;
    } else if (sample.maxVersion() > watermarkTracker.getSnapshotVersion()) {
      requestSnapshot(endTime);
    } else if (otherPartitions.stream().filter(other -> hasCompletedSnapshot(other, sample)).count()
        == engineCheckpoint.partitionCount() - 1) {
      // A document without a row position may belong to any topic partition.
      return deleteOrphans(sample);
    }
    return 0;
  }

  private void scheduleNextCheck(Duration checkDuration, MonotonicTime now) {
    Duration usualDuration = Collections.min(List.of(checkDuration, lastCheckDuration));
    lastCheckDuration = checkDuration;
    earliestCheckTime = now.plus(usualDuration.multipliedBy(PAUSE_FACTOR));
    periodicCheckTime = now.plus(CHECK_INTERVAL);
  }

  private DocumentSample takeSample() throws IOException {
    DocumentSample sample = writer.sampleUnpositionedDocuments();
    if (indexReplaced || (pending && sample.maxVersion() > 0)) {
      // The search may have returned documents that have been rewritten since the last index
      // refresh.
      writer.refreshIndex();
      return writer.sampleUnpositionedDocuments();
    }
    return sample;
  }

  private List<SinkCheckpoint> readOtherPartitions(EngineCheckpoint engineCheckpoint)
      throws IOException {
    List<SinkCheckpoint> checkpoints = new ArrayList<>();
    for (int partitionIndex = 0;
        partitionIndex < engineCheckpoint.partitionCount();
        partitionIndex++) {
      if (partitionIndex != TopicNames.getPartitionIndex(topicPartition)) {
        Optional.ofNullable(
                checkpointStore
                    .openEntry(TopicNames.getBaseTopic(topicPartition), partitionIndex)
                    .getCheckpoint())
            .ifPresent(checkpoints::add);
      }
    }
    return checkpoints;
  }

  private boolean hasCompletedSnapshot(SinkCheckpoint checkpoint, DocumentSample sample) {
    return checkpoint.pendingSnapshot() == null
        && checkpoint.indexId().equals(indexId)
        && checkpoint.getRepairState().snapshotVersion() >= sample.maxVersion();
  }

  private void requestSnapshot(MonotonicTime now) {
    if (now.isAfter(earliestSnapshotTime.plus(BACKOFF_RESET_PERIOD))) {
      snapshotCount = 0;
    }
    if (snapshotCount >= MAX_IMMEDIATE_SNAPSHOTS) {
      errorMessage =
          "Documents of the index %s keep losing the field _wakeline, without which deletes miss them. Stop the client that updates them, or the ingest pipeline that removes the field."
              .formatted(writer.getIndexName());
      if (now.isBefore(earliestSnapshotTime)) {
        return;
      }
    }
    earliestSnapshotTime =
        now.plus(CHECK_INTERVAL.multipliedBy(1L << Math.min(snapshotCount, MAX_BACKOFF_EXPONENT)));
    snapshotCount++;
    watermarkTracker.requireSnapshot(
        "documents have lost the field _wakeline, as by _update or _update_by_query");
  }

  private long deleteOrphans(DocumentSample sample) throws IOException, InterruptedException {
    long deletedCount = repairing ? writer.deleteUnpositionedDocuments(sample.maxVersion()) : 0;

    if (deletedCount == 0) {
      errorMessage =
          "The index %s holds documents without the field _wakeline that match no row, as _reindex leaves them. The sink cannot tell them from another writer's. Delete them with _delete_by_query, or give them any value of _wakeline to keep them."
              .formatted(writer.getIndexName());
    }
    return deletedCount;
  }
}
