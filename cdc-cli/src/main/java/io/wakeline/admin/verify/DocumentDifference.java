package io.wakeline.admin.verify;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A mismatch between a table and a document, or a row of its row topic.
 *
 * @param documentId for a row topic, the key columns as JSON
 * @param rowPosition null for a document that matches no row and that the sink did not write
 * @param fields the names of the top-level fields that differ
 */
public record DocumentDifference(
    Kind kind, String documentId, @Nullable String rowPosition, List<String> fields) {
  DocumentDifference(Kind kind, String documentId, @Nullable String rowPosition) {
    this(kind, documentId, rowPosition, List.of());
  }

  public enum Kind {
    MISSING("missing"),
    DIFFERENT("different"),
    EXTRA("extra");

    private final String wireName;

    Kind(String wireName) {
      this.wireName = wireName;
    }

    @Override
    public String toString() {
      return wireName;
    }
  }
}
