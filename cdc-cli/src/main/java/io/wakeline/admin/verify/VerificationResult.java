package io.wakeline.admin.verify;

import java.util.Map;

/** The outcome of one comparison of a table with its index or its row topic. */
public record VerificationResult(long rowCount, Map<DocumentDifference.Kind, Long> countsByKind) {
  public long getCount(DocumentDifference.Kind kind) {
    return countsByKind.getOrDefault(kind, 0L);
  }

  public long getDifferenceCount() {
    return countsByKind.values().stream().mapToLong(Long::longValue).sum();
  }
}
