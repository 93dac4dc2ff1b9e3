package io.wakeline.admin.apply;

import com.fasterxml.jackson.annotation.JsonProperty;

/** One expensive consequence of a plan. */
public record PlanCost(@JsonProperty("kind") CostKind kind, @JsonProperty("reason") String reason) {
  public enum CostKind {
    /** Every row is read from Cassandra, published and indexed. */
    @JsonProperty("snapshot")
    SNAPSHOT,
    /** A snapshot fills a second index beside the live one. */
    @JsonProperty("reindex")
    REINDEX,
    /** A topic, or the row function's store, takes disk space. */
    @JsonProperty("storage")
    STORAGE,
    /** Pulsar reads the whole row topic, and writes its compacted copy again. */
    @JsonProperty("compaction")
    COMPACTION
  }
}
