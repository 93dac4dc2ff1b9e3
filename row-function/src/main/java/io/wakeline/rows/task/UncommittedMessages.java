package io.wakeline.rows.task;

import io.wakeline.row.RowSchema;
import io.wakeline.rows.spi.DiffMessage;
import io.wakeline.rows.spi.EventHeader;
import io.wakeline.rows.spi.RowMessage;
import io.wakeline.rows.spi.RowSummary;
import io.wakeline.rows.spi.TableRow;
import io.wakeline.rows.store.RowStore;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The messages that former owners published after the last checkpoint. Their number is bounded by
 * the size of one commit.
 *
 * <p>They may be incomplete in two ways. A diff may lack its row message. And a producer that
 * reconnects sends its unconfirmed messages again, so a crash can leave a key in an older state.
 */
final class UncommittedMessages {
  private final List<RowMessage> rowMessages = new ArrayList<>();
  private final Set<ByteBuffer> foreignKeys = new HashSet<>();

  /** The newest state of each key, in the order of publication. */
  private final Map<ByteBuffer, NewestRow> newestRows = new LinkedHashMap<>();

  private long maxVersion;

  private record NewestRow(@Nullable TableRow row, EventHeader header) {}

  void addRowMessage(RowMessage message) {
    if (message.change() == null) {
      foreignKeys.add(ByteBuffer.wrap(message.key()));
    } else {
      rowMessages.add(message);
      recordRow(message.key(), message.row(), message.header());
    }
  }

  /**
   * Adds a diff, whose {@code after} row has {@code schema}. Diffs must follow all row messages.
   */
  void addDiff(DiffMessage diff, RowSchema schema) throws IOException {
    recordRow(
        DiffCodec.decodeKey(diff, schema), DiffCodec.decodeAfterRow(diff, schema), diff.header());
  }

  /** Returns the highest version of any message, or 0. */
  long getMaxVersion() {
    return maxVersion;
  }

  /**
   * Returns {@code committedSummary}, that of the commit {@code commitId}, with the changes of the
   * row messages.
   */
  RowSummary applyToSummary(RowSummary committedSummary, long commitId) {
    Map<ByteBuffer, Long> hashesByKey = new HashMap<>();
    RowSummary summary = committedSummary;
    for (RowMessage message : rowMessages) {
      long hash = TableRow.computeHash(message.row());
      Long previousHash = hashesByKey.put(ByteBuffer.wrap(message.key()), hash);
      summary =
          summary.replaceRow(
              previousHash != null
                  ? previousHash
                  : RowMessage.togglePreviousHashMask(
                      message.previousHash(), message.key(), commitId),
              hash);
    }
    return summary;
  }

  /** Removes all row messages. Call it before any diff is added. */
  void clearRowMessages() {
    rowMessages.clear();
    newestRows.clear();
    maxVersion = 0;
  }

  /**
   * Makes {@code store} equal to the row topic. Returns {@code summary} with the store's changes.
   */
  RowSummary applyToStore(RowStore store, RowSummary summary) throws IOException {
    RowSummary result = summary;
    for (RowMessage message : rowMessages) {
      result = StoreRebuilder.applyMessage(store, message, result);
    }
    return result;
  }

  /** Publishes the newest state of each row that the row topic lacks. */
  void rollForward(RowWriter writer) throws IOException {
    for (Map.Entry<ByteBuffer, NewestRow> entry : newestRows.entrySet()) {
      NewestRow newest = entry.getValue();
      if (newest.row == null) {
        writer.deleteKey(entry.getKey().array(), newest.header);
      } else {
        writer.upsertRow(newest.row, newest.header);
      }
    }
  }

  /** Returns the keys for which another program has sent a message. */
  List<byte[]> getForeignKeys() {
    return foreignKeys.stream().map(ByteBuffer::array).toList();
  }

  private void recordRow(byte[] keyBytes, @Nullable TableRow row, EventHeader header) {
    ByteBuffer key = ByteBuffer.wrap(keyBytes);
    NewestRow known = newestRows.get(key);
    if (known == null || known.header.version() <= header.version()) {
      newestRows.remove(key);
      newestRows.put(key, new NewestRow(row, header));
    }
    maxVersion = Math.max(maxVersion, header.version());
  }
}
