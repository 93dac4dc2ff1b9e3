package io.wakeline.sink.task;

import io.wakeline.runtime.follower.EventWatermarkTracker;
import io.wakeline.sink.spi.SinkCheckpoint;
import io.wakeline.sink.spi.SinkWriter;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Extends the watermark's rules with the changes to an index that require a snapshot. */
final class SinkWatermarkTracker extends EventWatermarkTracker {
  private String indexId;

  SinkWatermarkTracker(@Nullable SinkCheckpoint storedCheckpoint, String indexId) {
    this(
        storedCheckpoint == null
            ? SinkCheckpoint.builder().index("", indexId).build()
            : storedCheckpoint);
    updateIndexId(indexId);
  }

  private SinkWatermarkTracker(SinkCheckpoint checkpoint) {
    super(
        "sink",
        checkpoint.lastVersion(),
        checkpoint.searchableUpToMillis(),
        checkpoint.getRepairState().snapshotVersion(),
        checkpoint.pendingSnapshot());
    this.indexId = checkpoint.indexId();
  }

  /**
   * Records the index that is being written. If {@code newIndexId} differs from the previous id,
   * the index has none of the documents written so far, and a snapshot is required.
   */
  void updateIndexId(String newIndexId) {
    if (!newIndexId.equals(indexId)) {
      indexId = newIndexId;
      resetSnapshotVersion();
      if (getLastSeenVersion() > 0) {
        invalidateWatermark("the index was deleted or replaced", getLastSeenVersion());
      }
    }
  }

  /**
   * Requires a snapshot if {@code storedSettings}, with which the documents were written, differ
   * from {@code currentSettings}.
   */
  void compareSettings(Map<String, String> storedSettings, Map<String, String> currentSettings) {
    List<String> changedNames =
        Stream.concat(storedSettings.keySet().stream(), currentSettings.keySet().stream())
            .distinct()
            .filter(
                name ->
                    name.startsWith(SinkWriter.DEFINITION_PREFIX)
                        || (storedSettings.containsKey(name) && currentSettings.containsKey(name)))
            .filter(name -> !Objects.equals(storedSettings.get(name), currentSettings.get(name)))
            .sorted()
            .toList();
    if (!changedNames.isEmpty() && getLastSeenVersion() > 0) {
      invalidateWatermark(
          "the sink's settings have changed: " + String.join(", ", changedNames),
          getLastSeenVersion());
    }
  }

  /**
   * Requires the snapshot that fills a new generation. It covers the events up to {@code
   * liveVersion}, which only the live generation has received, so those are not a gap.
   */
  void startGeneration(int generationNumber, long liveVersion) {
    invalidateWatermark(
        "generation " + generationNumber + " of the index is being built", liveVersion);
  }
}
