package io.wakeline.rows.task;

import io.wakeline.row.RowSchema;
import io.wakeline.rows.spi.OutputReader;
import io.wakeline.rows.spi.OutputReader.StoredMessage;
import io.wakeline.rows.spi.OutputTopic;
import io.wakeline.rows.spi.RowMessage;
import io.wakeline.rows.spi.RowSummary;
import io.wakeline.rows.spi.TableRow;
import io.wakeline.rows.store.RowStore;
import io.wakeline.runtime.pulsar.MessagePosition;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Fills an empty store from the compacted row topic, in steps. */
final class StoreRebuilder implements AutoCloseable {
  private static final int MESSAGES_PER_STEP = 2000;

  private final RowStore store;
  private final OutputReader<RowMessage> reader;
  private RowSummary rowSummary = RowSummary.EMPTY;
  private long maxVersion;
  private @Nullable RowSchema lastSchema;
  private @Nullable MessagePosition lastPosition;

  StoreRebuilder(RowStore store, OutputTopic<RowMessage> rowTopic) throws IOException {
    store.deleteAll();
    this.store = store;
    this.reader = rowTopic.openCompactedReader();
  }

  /** Applies some messages. Returns whether the end of the topic is reached. */
  boolean runStep() throws IOException {
    for (int i = 0; i < MESSAGES_PER_STEP; i++) {
      StoredMessage<RowMessage> stored = reader.readNext();
      if (stored == null) {
        store.writeChanges();
        return true;
      }
      RowMessage message = stored.message();
      lastPosition = stored.messagePosition();
      if (message.change() != null) {
        rowSummary = applyMessage(store, message, rowSummary);
        maxVersion = Math.max(maxVersion, message.header().version());
        lastSchema = message.row() == null ? lastSchema : message.row().schema();
      }
      if (store.isBufferFull()) {
        store.writeChanges();
      }
    }
    return false;
  }

  /**
   * Applies {@code message} by its key, also to a store that has later messages already. Returns
   * {@code summary} with the resulting change of the store.
   */
  static RowSummary applyMessage(RowStore store, RowMessage message, RowSummary summary)
      throws IOException {
    RowSummary result = deleteIfPresent(store, store.findByKey(message.key()), summary);
    if (message.row() != null) {
      result = deleteIfPresent(store, store.findByPosition(message.position()), result);
      store.insertRow(message.row());
    }
    return result.replaceRow(0, TableRow.computeHash(message.row()));
  }

  RowSummary getRowSummary() {
    return rowSummary;
  }

  long getMaxVersion() {
    return maxVersion;
  }

  @Nullable RowSchema getLastSchema() {
    return lastSchema;
  }

  @Nullable MessagePosition getLastPosition() {
    return lastPosition;
  }

  @Override
  public void close() {
    reader.close();
  }

  private static RowSummary deleteIfPresent(
      RowStore store, @Nullable TableRow row, RowSummary summary) {
    if (row != null) {
      store.deleteRow(row);
    }
    return summary.replaceRow(TableRow.computeHash(row), 0);
  }
}
