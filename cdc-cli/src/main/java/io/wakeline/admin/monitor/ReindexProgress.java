package io.wakeline.admin.monitor;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.wakeline.admin.status.TableStatus;
import io.wakeline.runtime.definition.IndexGeneration;
import io.wakeline.runtime.definition.StoredDefinition;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The progress of a reindex.
 *
 * @param generation the index generation that is being built
 * @param completedFraction the progress of its snapshot, from 0 to 1; null while none runs
 */
public record ReindexProgress(
    @JsonProperty("generation") int generation,
    @JsonProperty("done") @Nullable Double completedFraction,
    @JsonProperty("rows") long rowCount) {

  /**
   * Returns null unless {@code definition} has a standby that is newer than the live generation.
   */
  static @Nullable ReindexProgress of(
      StoredDefinition definition, List<TableStatus.SnapshotStatus> snapshots) {
    IndexGeneration live = definition.live();
    IndexGeneration standby = definition.standby();
    if (live == null || standby == null || standby.number() < live.number()) {
      return null;
    }
    return new ReindexProgress(
        standby.number(),
        snapshots.isEmpty()
            ? null
            : snapshots.stream()
                .collect(Collectors.averagingDouble(TableStatus.SnapshotStatus::completedFraction)),
        snapshots.stream().mapToLong(TableStatus.SnapshotStatus::rowCount).sum());
  }
}
