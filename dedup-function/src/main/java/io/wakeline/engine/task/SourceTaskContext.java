package io.wakeline.engine.task;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.wakeline.cassandra.spi.SourceDatabase;
import io.wakeline.engine.config.EngineConfig;
import io.wakeline.engine.dedup.ReplicaDeduplicator;
import io.wakeline.engine.emit.PublishedDigestCache;
import io.wakeline.engine.spi.EngineMetric;
import io.wakeline.runtime.metrics.MetricRecorder;
import io.wakeline.runtime.task.ActivePartitionTracker;
import io.wakeline.runtime.task.MonotonicClock;
import java.time.Clock;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The resources that all tasks of an engine share. The caches and {@code pendingBytes} bound the
 * engine's memory for any number of tables.
 *
 * @param connectorName the connector's tenant, namespace and name
 * @param wallClock the clock for times that are stored, or compared with those of other machines
 * @param monotonicClock the clock for delays and intervals, which must not lengthen when {@code
 *     wallClock} is set back
 */
public record SourceTaskContext(
    String connectorName,
    EngineConfig config,
    SourceDatabase database,
    Clock wallClock,
    MonotonicClock monotonicClock,
    MetricRecorder metrics,
    Cache<ReplicaDeduplicator.MutationKey, ReplicaDeduplicator.ReplicaCount> replicaCountCache,
    Cache<PublishedDigestCache.CacheKey, Long> digestCache,
    AtomicLong pendingBytes,
    ActivePartitionTracker readingPartitions) {

  /** A long key counts as several entries, so that a cache's capacity also bounds its memory. */
  private static final int KEY_BYTES_PER_ENTRY = 256;

  public static SourceTaskContext create(
      String connectorName,
      EngineConfig config,
      SourceDatabase database,
      Clock wallClock,
      MonotonicClock monotonicClock,
      MetricRecorder metrics) {
    return new SourceTaskContext(
        connectorName,
        config,
        database,
        wallClock,
        monotonicClock,
        metrics,
        Caffeine.newBuilder()
            .executor(Runnable::run)
            .expireAfterWrite(config.cacheLimits().expiry())
            .maximumWeight(config.cacheLimits().capacity())
            .<ReplicaDeduplicator.MutationKey, ReplicaDeduplicator.ReplicaCount>weigher(
                (id, replicaCount) -> 1 + id.scope().getPartitionKey().length / KEY_BYTES_PER_ENTRY)
            .recordStats()
            .build(),
        Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(config.cacheLimits().capacity())
            .<PublishedDigestCache.CacheKey, Long>weigher(
                (id, digest) -> 1 + id.identifierSize() / KEY_BYTES_PER_ENTRY)
            .build(),
        new AtomicLong(),
        new ActivePartitionTracker());
  }

  /**
   * Returns a context that shares everything with this one, but records to {@code tableMetrics}.
   */
  public SourceTaskContext withMetrics(MetricRecorder tableMetrics) {
    return new SourceTaskContext(
        connectorName,
        config,
        database,
        wallClock,
        monotonicClock,
        tableMetrics,
        replicaCountCache,
        digestCache,
        pendingBytes,
        readingPartitions);
  }

  /** Records the metrics that apply to the whole engine. */
  public void recordGauges() {
    metrics.recordValue(EngineMetric.CACHE_SIZE, replicaCountCache.estimatedSize());
    metrics.recordValue(EngineMetric.CACHE_EVICTIONS, replicaCountCache.stats().evictionCount());
    metrics.recordValue(EngineMetric.QUERY_EXECUTORS, config.threadCount());
  }
}
