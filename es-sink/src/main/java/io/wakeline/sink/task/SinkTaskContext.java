package io.wakeline.sink.task;

import io.wakeline.runtime.metrics.MetricRecorder;
import io.wakeline.runtime.task.ActivePartitionTracker;
import io.wakeline.runtime.task.MonotonicClock;
import io.wakeline.sink.spi.BrokerClient;
import io.wakeline.sink.spi.DeliverySettings;
import io.wakeline.sink.spi.SinkTarget;
import io.wakeline.time.MonotonicTime;
import java.time.InstantSource;
import java.util.concurrent.Semaphore;

/**
 * What all sink tasks share. A task and its session pass each collaborator only the parts that it
 * uses.
 *
 * @param wallClock used only for timestamps that are stored or reported
 * @param monotonicClock the clock for intervals and deadlines, in milliseconds; never negative
 * @param largeRowPermits one permit for each large row that may be in flight concurrently
 * @param writingPartitions tracks the topic partitions that commit events
 * @param advancingPartitions tracks the topic partitions whose watermarks advance
 */
record SinkTaskContext(
    DeliverySettings settings,
    SinkTarget target,
    BrokerClient broker,
    MetricRecorder metrics,
    InstantSource wallClock,
    MonotonicClock monotonicClock,
    Semaphore largeRowPermits,
    ActivePartitionTracker writingPartitions,
    ActivePartitionTracker advancingPartitions,
    SharedCommitQueue sharedCommits) {

  static SinkTaskContext of(
      DeliverySettings settings,
      SinkTarget target,
      BrokerClient broker,
      MetricRecorder metrics,
      InstantSource wallClock,
      MonotonicClock monotonicClock) {
    return new SinkTaskContext(
        settings,
        target,
        broker,
        metrics,
        wallClock,
        monotonicClock,
        new Semaphore(2, true),
        new ActivePartitionTracker(),
        new ActivePartitionTracker(),
        new SharedCommitQueue(target));
  }

  /**
   * Returns a context that shares everything with this one, but records to {@code tableMetrics}.
   */
  SinkTaskContext withMetrics(MetricRecorder tableMetrics) {
    return new SinkTaskContext(
        settings,
        target,
        broker,
        tableMetrics,
        wallClock,
        monotonicClock,
        largeRowPermits,
        writingPartitions,
        advancingPartitions,
        sharedCommits);
  }

  MonotonicTime getCurrentTime() {
    return monotonicClock.now();
  }
}
