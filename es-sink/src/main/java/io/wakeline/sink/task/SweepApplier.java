package io.wakeline.sink.task;

import io.wakeline.position.PositionRange;
import io.wakeline.position.RowPositionEncoder;
import io.wakeline.position.Sweep;
import io.wakeline.runtime.checkpoint.EngineCheckpoint;
import io.wakeline.runtime.follower.EngineCheckpointCache;
import io.wakeline.runtime.metrics.MetricRecorder;
import io.wakeline.sink.spi.SinkWriter;
import io.wakeline.topic.TokenRangePartitioner;
import java.io.IOException;
import java.util.List;

/** Applies the sweeps of one session: those of the engine, and its own for a dropped table. */
final class SweepApplier {
  private final SinkWriter writer;
  private final SinkWatermarkTracker watermarkTracker;
  private final RowPositionRepairer positionRepairer;
  private final MetricRecorder metrics;
  private final boolean mirrorsDeletes;

  SweepApplier(
      SinkWriter writer,
      SinkWatermarkTracker watermarkTracker,
      RowPositionRepairer positionRepairer,
      MetricRecorder metrics,
      boolean mirrorsDeletes) {
    this.writer = writer;
    this.watermarkTracker = watermarkTracker;
    this.positionRepairer = positionRepairer;
    this.metrics = metrics;
    this.mirrorsDeletes = mirrorsDeletes;
  }

  void applySweeps(List<Sweep> sweeps) throws IOException, InterruptedException {
    if (!sweeps.isEmpty()) {
      metrics.recordValue(SinkMetric.DOCUMENTS_DELETED, writer.applySweeps(sweeps));
      metrics.recordValue(SinkMetric.SWEEPS, sweeps.size());
      positionRepairer.requireCheck();
    }
  }

  /**
   * Completes the pending snapshot of a dropped table with a local sweep, because the engine has no
   * rows of that table to publish again.
   */
  void sweepDroppedTable(long appliedVersion) throws IOException, InterruptedException {
    EngineCheckpoint engineCheckpoint = watermarkTracker.getLatestCheckpoint();
    if (watermarkTracker.getPendingSnapshot() == null
        || engineCheckpoint == null
        || !EngineCheckpointCache.hasState(engineCheckpoint, EngineCheckpoint.CaptureState.DROPPED)
        || engineCheckpoint.lastVersion() != appliedVersion
        || engineCheckpoint.lastVersion() != watermarkTracker.getLastSeenVersion()) {
      return;
    }
    if (mirrorsDeletes) {
      PositionRange partitionRange =
          RowPositionEncoder.encodeTokenRange(
              TokenRangePartitioner.getFirstToken(
                  engineCheckpoint.topicPartition(), engineCheckpoint.partitionCount()),
              TokenRangePartitioner.getLastToken(
                  engineCheckpoint.topicPartition(), engineCheckpoint.partitionCount()));
      applySweeps(List.of(new Sweep(partitionRange, engineCheckpoint.lastVersion() + 1)));
    }
    watermarkTracker.completeSnapshot(engineCheckpoint.lastVersion());
  }
}
