package io.wakeline.rows.task;

import io.wakeline.position.PositionRange;
import io.wakeline.row.RowSchema;
import io.wakeline.rows.spi.OutputReader;
import io.wakeline.rows.spi.OutputReader.StoredMessage;
import io.wakeline.rows.spi.OutputTopic;
import io.wakeline.rows.spi.RowMessage;
import io.wakeline.rows.spi.TableRow;
import io.wakeline.rows.store.RowStore;
import io.wakeline.rows.store.RowStore.RowPage;
import io.wakeline.runtime.checkpoint.RowCheckpoint.RepairState;
import io.wakeline.runtime.checkpoint.RowCheckpoint.TopicOffset;
import io.wakeline.runtime.pulsar.MessagePosition;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Rewrites a row topic from the store after Pulsar has discarded some of its messages.
 *
 * <p>The loss can be deferred. Pulsar deletes skipped messages with their ledger, and a skip erases
 * the compactor's reference to the compacted ledger, which stays readable until the topic is
 * unloaded. A repair therefore relies on no earlier message: it deletes each absent key that has a
 * readable upsert, even one that a delete follows, and then republishes every row.
 */
final class RowTopicRepairer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(RowTopicRepairer.class);
  private static final int MESSAGES_PER_STEP = 2000;
  private static final String FIRST_POSITION = EventApplier.ALL_POSITIONS.from();

  private final RowSession.SessionResources resources;
  private final OutputTopic<RowMessage> rowTopic;
  private final ChangePublisher publisher;
  private @Nullable OutputReader<RowMessage> reader;
  private @Nullable String nextRowPosition;
  private @Nullable String startPosition;
  private @Nullable String handledCursorPosition;

  RowTopicRepairer(
      RowSession.SessionResources resources, SessionRecovery.RecoveredState recovered) {
    this.resources = resources;
    this.rowTopic = recovered.rowTopic();
    this.publisher = recovered.publisher();
    RepairState state = recovered.state().output().repair();
    this.nextRowPosition = state.nextRowPosition();
    this.startPosition = state.startPosition();
    this.handledCursorPosition = state.handledCursorPosition();
  }

  boolean isInProgress() {
    return nextRowPosition != null;
  }

  RepairState getState() {
    return new RepairState(nextRowPosition, startPosition, handledCursorPosition);
  }

  @Nullable String describeActivity() {
    return isInProgress()
        ? "republishing all rows, because Pulsar has discarded messages of the row topic (a truncation, a cleared backlog, a message TTL or a backlog quota)"
        : null;
  }

  /**
   * Starts a repair if the retention subscription has passed the last message of {@code
   * committedOffset}, which no owner has released. Call it when all messages are stored, before
   * each checkpoint: a later truncation then passes the last message of that checkpoint.
   */
  void detectDiscardedBacklog(TopicOffset committedOffset) {
    MessagePosition cursor = rowTopic.fetchRetentionCursor();
    String lastPosition = committedOffset.lastPosition();
    boolean hasPassed =
        lastPosition == null
            ? cursor.entryId() >= 0
            : cursor.compareTo(MessagePosition.parse(lastPosition)) >= 0;
    if (hasPassed && !cursor.toString().equals(handledCursorPosition)) {
      handledCursorPosition = cursor.toString();
      startRepair("Pulsar has discarded its backlog up to " + cursor);
    }
  }

  /** Starts a repair, or restarts the one in progress. */
  void startRepair(String reason) {
    LOG.warn("Repairing the row topic of {}, because {}.", resources.partition().getName(), reason);
    close();
    nextRowPosition = FIRST_POSITION;
    startPosition = publisher.getRowOffset().lastPosition();
  }

  /**
   * Does a bounded part of the repair in progress.
   *
   * @param currentSchema the schema of the row topic's producer
   * @param deleteVersion the version of the deletes
   */
  void runStep(RowSchema currentSchema, long deleteVersion) throws IOException {
    publisher.awaitStored();
    String position = Objects.requireNonNull(nextRowPosition, "no repair is in progress");
    if (!position.equals(FIRST_POSITION) || deleteAbsentKeys(deleteVersion)) {
      republishPage(position, currentSchema);
    }
  }

  @Override
  public void close() {
    if (reader != null) {
      reader.close();
      reader = null;
    }
  }

  /** Returns whether the end of the topic is reached. */
  private boolean deleteAbsentKeys(long version) throws IOException {
    OutputReader<RowMessage> current = reader != null ? reader : rowTopic.openCompactedReader();
    reader = current;
    for (int i = 0; i < MESSAGES_PER_STEP; i++) {
      StoredMessage<RowMessage> stored = current.readNext();
      if (stored == null) {
        close();
        return true;
      }
      RowMessage message = stored.message();
      if (message.row() != null && resources.store().findByKey(message.key()) == null) {
        publisher.republishDelete(message.key(), message.position(), version);
      }
    }
    return false;
  }

  /** Each row keeps its schema, so that a rebuilt store gives diffs the same {@code before} row. */
  private void republishPage(String firstPosition, RowSchema currentSchema) throws IOException {
    RowStore store = resources.store();
    RowPage page =
        store.scanRows(new PositionRange(firstPosition, EventApplier.ALL_POSITIONS.to()));
    Map<RowSchema, List<TableRow>> rowsBySchema =
        page.rows().stream()
            .collect(
                Collectors.groupingBy(TableRow::schema, LinkedHashMap::new, Collectors.toList()));
    RowSchema producerSchema = currentSchema;
    for (Map.Entry<RowSchema, List<TableRow>> group : rowsBySchema.entrySet()) {
      if (!group.getKey().equals(producerSchema)) {
        producerSchema = group.getKey();
        resources.ownership().setRowSchema(producerSchema);
      }
      group.getValue().forEach(row -> publisher.republishRow(row, row));
    }
    if (!producerSchema.equals(currentSchema)) {
      resources.ownership().setRowSchema(currentSchema);
    }
    nextRowPosition = page.nextPosition();
  }
}
