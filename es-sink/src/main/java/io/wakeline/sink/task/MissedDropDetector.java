package io.wakeline.sink.task;

import io.wakeline.runtime.checkpoint.EngineCheckpoint;
import io.wakeline.runtime.follower.EngineCheckpointCache;
import io.wakeline.sink.spi.AssignedGeneration;
import io.wakeline.sink.spi.SinkCheckpoint;
import io.wakeline.sink.spi.SinkTableName;
import io.wakeline.sink.spi.SinkTarget;
import java.io.IOException;

/** Detects that the sink has not applied the last events of a dropped table. */
final class MissedDropDetector {
  /** The last version of a dropped table whose index is known to need no repair. */
  private long checkedDroppedTableVersion;

  private final SinkTarget target;
  private final SinkDefinitionTracker definitions;
  private final String topicPartition;

  MissedDropDetector(SinkTarget target, SinkDefinitionTracker definitions, String topicPartition) {
    this.target = target;
    this.definitions = definitions;
    this.topicPartition = topicPartition;
  }

  /**
   * Returns whether the index of a dropped table exists and is missing events. The index of a
   * dropped table is never created again.
   */
  boolean hasMissedDrop(EngineCheckpoint engineCheckpoint, SinkTableName droppedTable)
      throws IOException {
    AssignedGeneration generation = definitions.findLiveGeneration(droppedTable).orElse(null);
    if (generation == null
        || !EngineCheckpointCache.hasState(engineCheckpoint, EngineCheckpoint.CaptureState.DROPPED)
        || engineCheckpoint.lastVersion() == checkedDroppedTableVersion) {
      return false;
    }
    SinkCheckpoint sinkCheckpoint =
        target.getCheckpointStore(generation.number()).openEntry(topicPartition).getCheckpoint();
    return sinkCheckpoint != null
        && (sinkCheckpoint.lastVersion() < engineCheckpoint.lastVersion()
            || sinkCheckpoint.pendingSnapshot() != null)
        && target.hasIndex(droppedTable, generation);
  }

  /**
   * Records that the index needs no repair as of {@code engineCheckpoint}, which saves further
   * queries.
   */
  void markChecked(EngineCheckpoint engineCheckpoint) {
    checkedDroppedTableVersion = engineCheckpoint.lastVersion();
  }
}
