package io.wakeline.admin.verify;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The two states of one key.
 *
 * @param tableRow null if the table has no such row
 * @param topicRow null if the row topic has no such row, or its last message is a delete
 */
record RowPair(@Nullable RowFingerprint tableRow, @Nullable RowFingerprint topicRow) {

  /** Returns the table's row, or else the topic's. One of them must exist. */
  RowFingerprint getAnyRow() {
    return Objects.requireNonNull(tableRow != null ? tableRow : topicRow);
  }

  boolean isEqual() {
    return Objects.equals(
        tableRow == null ? null : tableRow.digest(), topicRow == null ? null : topicRow.digest());
  }

  DocumentDifference toDifference() {
    RowFingerprint row = getAnyRow();
    DocumentDifference.Kind kind =
        tableRow == null
            ? DocumentDifference.Kind.EXTRA
            : topicRow == null
                ? DocumentDifference.Kind.MISSING
                : DocumentDifference.Kind.DIFFERENT;
    return new DocumentDifference(
        kind, row.keyText(), row.rowPosition().isEmpty() ? null : row.rowPosition());
  }
}
