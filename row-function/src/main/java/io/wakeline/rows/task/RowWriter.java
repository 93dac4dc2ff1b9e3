package io.wakeline.rows.task;

import io.wakeline.rows.spi.EventHeader;
import io.wakeline.rows.spi.TableRow;
import io.wakeline.rows.store.RowStore;
import java.io.IOException;
import java.util.Arrays;

/** Changes rows in the store, and publishes each change by key. */
final class RowWriter {
  private final RowStore store;
  private final ChangePublisher publisher;

  RowWriter(RowStore store, ChangePublisher publisher) {
    this.store = store;
    this.publisher = publisher;
  }

  /** Stores {@code row}. Returns false if only its version has changed, which is not published. */
  boolean upsertRow(TableRow row, EventHeader header) throws IOException {
    TableRow before = store.findByPosition(row.position());
    if (before != null && Arrays.equals(before.key(), row.key())) {
      if (before.hasSameColumns(row)) {
        // The row keeps its schema, so that the next diff's before row equals the last after row.
        store.updateRow(before.withVersion(row.version()));
        return false;
      }
      store.updateRow(row);
    } else {
      if (before != null) {
        deleteRow(before, header);
      }
      // A key that moves is always published, so that a rebuild finds its new position.
      before = store.findByKey(row.key());
      if (before != null) {
        store.deleteRow(before);
      }
      store.insertRow(row);
    }
    publisher.publishChange(before, row, header);
    return true;
  }

  void deletePosition(String position, EventHeader header) throws IOException {
    TableRow row = store.findByPosition(position);
    if (row != null) {
      deleteRow(row, header);
    }
  }

  void deleteKey(byte[] key, EventHeader header) throws IOException {
    TableRow row = store.findByKey(key);
    if (row != null) {
      deleteRow(row, header);
    }
  }

  void deleteRow(TableRow row, EventHeader header) throws IOException {
    store.deleteRow(row);
    publisher.publishChange(row, null, header);
  }
}
