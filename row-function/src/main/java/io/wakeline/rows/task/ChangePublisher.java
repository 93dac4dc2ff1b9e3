package io.wakeline.rows.task;

import io.wakeline.row.RowSchema;
import io.wakeline.rows.spi.ChangeType;
import io.wakeline.rows.spi.DiffMessage;
import io.wakeline.rows.spi.EventHeader;
import io.wakeline.rows.spi.OutputTopic;
import io.wakeline.rows.spi.RowMessage;
import io.wakeline.rows.spi.RowMetric;
import io.wakeline.rows.spi.RowSummary;
import io.wakeline.rows.spi.TablePartition;
import io.wakeline.rows.spi.TableRow;
import io.wakeline.runtime.checkpoint.RowCheckpoint.OutputState;
import io.wakeline.runtime.checkpoint.RowCheckpoint.RepairState;
import io.wakeline.runtime.checkpoint.RowCheckpoint.TopicOffset;
import io.wakeline.runtime.pulsar.MessagePosition;
import io.wakeline.runtime.pulsar.PulsarCalls;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Sends each change to the diff topic, and to the row topic once its diff is stored.
 *
 * <p>The diff topic is thus never behind the row topic. After a crash the rows are rolled forward
 * from the diffs. The opposite would be impossible, since compaction discards the {@code before}
 * rows.
 */
final class ChangePublisher {
  private final RowTaskContext context;
  private final TablePartition partition;
  private final OutputTopic<RowMessage> rowTopic;
  private final DiffCodec diffCodec;
  private final ColumnProjection projection;
  private final Deque<PendingRows> pendingRows = new ArrayDeque<>();
  private @Nullable OutputTopic<DiffMessage> diffTopic;
  private List<RowMessage> unflushedRows = new ArrayList<>();
  private TopicOffset rowOffset = TopicOffset.EMPTY;
  private TopicOffset diffOffset = TopicOffset.EMPTY;
  private long diffSequence;
  private long commitId;
  private RowSummary rowSummary = RowSummary.EMPTY;
  private long unreportedRowCount;
  private long unreportedDiffCount;

  private record PendingRows(CompletableFuture<Void> diffsStored, List<RowMessage> messages) {}

  ChangePublisher(
      RowTaskContext context,
      TablePartition partition,
      OutputTopic<RowMessage> rowTopic,
      ColumnProjection projection) {
    this.context = context;
    this.partition = partition;
    this.rowTopic = rowTopic;
    this.projection = projection;
    this.diffCodec = new DiffCodec(partition, context.wallClock());
  }

  void restoreRowState(TopicOffset offset, RowSummary summary) {
    rowOffset = offset;
    rowSummary = summary;
  }

  /** Sets the id of the last checkpoint's commit, which all later messages follow. */
  void setCommitId(long newCommitId) {
    commitId = newCommitId;
  }

  /**
   * Sets the state of the diff topic. Diffs are published from now on, unless {@code topic} is
   * null.
   */
  void restoreDiffState(
      @Nullable OutputTopic<DiffMessage> topic, TopicOffset offset, long lastSequence) {
    diffTopic = topic;
    diffOffset = offset;
    diffSequence = lastSequence;
  }

  /** Publishes the change of one key. At most one of {@code before} and {@code after} is null. */
  void publishChange(@Nullable TableRow before, @Nullable TableRow after, EventHeader header)
      throws IOException {
    RowMessage message = recordChange(before, after, header);
    if (diffTopic == null) {
      rowTopic.sendMessage(message);
    } else {
      publishDiff(before, after, header);
      unflushedRows.add(message);
    }
  }

  /**
   * Publishes {@code row}, which has the values of {@code storedRow}, to the row topic alone. No
   * row message may be waiting for its diff.
   */
  void republishRow(TableRow storedRow, TableRow row) {
    rowTopic.sendMessage(
        recordChange(
            storedRow, row, EventHeader.forRepair(row.version(), context.wallClock().millis())));
  }

  /**
   * Publishes a delete of {@code key}, which the store lacks, to the row topic alone. No row
   * message may be waiting for its diff.
   */
  void republishDelete(byte[] key, String position, long version) {
    EventHeader header = EventHeader.forRepair(version, context.wallClock().millis());
    rowTopic.sendMessage(new RowMessage(ChangeType.DELETE, position, key, null, header, 0));
    unreportedRowCount++;
  }

  /** Publishes a change to the diff topic alone. */
  void publishDiff(@Nullable TableRow before, @Nullable TableRow after, EventHeader header)
      throws IOException {
    Objects.requireNonNull(diffTopic)
        .sendMessage(
            diffCodec.encodeDiff(
                ++diffSequence,
                before == null ? null : projection.projectRow(before),
                after == null ? null : projection.projectRow(after),
                header));
    unreportedDiffCount++;
  }

  /** Sends partial batches, and the rows whose diffs are stored. Does not block. */
  void flush() {
    if (diffTopic != null && !unflushedRows.isEmpty()) {
      pendingRows.addLast(new PendingRows(diffTopic.flush(), unflushedRows));
      unflushedRows = new ArrayList<>();
    }
    while (!pendingRows.isEmpty() && pendingRows.peekFirst().diffsStored.isDone()) {
      sendPendingRows();
    }
    PulsarCalls.ignoreResult(rowTopic.flush());
  }

  /** Waits until Pulsar has stored every message, and advances the offsets. */
  void awaitStored() throws IOException {
    flush();
    if (diffTopic != null) {
      diffOffset = advanceOffset(diffOffset, diffTopic.awaitStored());
    }
    while (!pendingRows.isEmpty()) {
      sendPendingRows();
    }
    rowOffset = advanceOffset(rowOffset, rowTopic.awaitStored());
    context.countEvents(partition, RowMetric.ROWS_PUBLISHED, unreportedRowCount);
    context.countEvents(partition, RowMetric.DIFFS_PUBLISHED, unreportedDiffCount);
    unreportedRowCount = 0;
    unreportedDiffCount = 0;
  }

  /** Releases the messages that no recovery needs. Call it after the offsets are checkpointed. */
  void releaseMessages() {
    if (rowOffset.releasedPosition() != null) {
      rowTopic.releaseMessages(MessagePosition.parse(rowOffset.releasedPosition()));
    }
    if (diffTopic != null && diffOffset.releasedPosition() != null) {
      diffTopic.releaseMessages(MessagePosition.parse(diffOffset.releasedPosition()));
    }
  }

  TopicOffset getRowOffset() {
    return rowOffset;
  }

  RowSummary getRowSummary() {
    return rowSummary;
  }

  OutputState buildState(
      @Nullable RowSchema schema, @Nullable String diffSnapshotPosition, RepairState repair) {
    return new OutputState(
        schema == null ? null : schema.getKeyDefinition(),
        schema == null ? null : schema.getValueDefinition(),
        rowOffset,
        diffOffset,
        diffSequence,
        diffSnapshotPosition,
        rowSummary.digest(),
        repair);
  }

  /** Returns {@code offset} moved to {@code lastPosition}, unless that is null. */
  static TopicOffset advanceOffset(TopicOffset offset, @Nullable MessagePosition lastPosition) {
    return lastPosition == null || lastPosition.toString().equals(offset.lastPosition())
        ? offset
        : new TopicOffset(offset.lastPosition(), lastPosition.toString());
  }

  /** Adds a change to the row summary, and returns its message. */
  private RowMessage recordChange(
      @Nullable TableRow before, @Nullable TableRow after, EventHeader header) {
    TableRow row = Objects.requireNonNullElse(after, before);
    ChangeType change =
        before == null ? ChangeType.CREATE : after == null ? ChangeType.DELETE : ChangeType.UPDATE;
    long previousHash = TableRow.computeHash(before);
    rowSummary = rowSummary.replaceRow(previousHash, TableRow.computeHash(after));
    unreportedRowCount++;
    return new RowMessage(
        change,
        row.position(),
        row.key(),
        after,
        header,
        RowMessage.togglePreviousHashMask(previousHash, row.key(), commitId));
  }

  private void sendPendingRows() {
    PendingRows rows = pendingRows.removeFirst();
    PulsarCalls.awaitResult(rows.diffsStored);
    rows.messages.forEach(rowTopic::sendMessage);
  }
}
