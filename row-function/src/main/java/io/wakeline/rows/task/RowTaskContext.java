package io.wakeline.rows.task;

import io.wakeline.rows.config.TableSelector;
import io.wakeline.rows.spi.RowBroker;
import io.wakeline.rows.spi.RowMetric;
import io.wakeline.rows.spi.TablePartition;
import io.wakeline.rows.store.StoreProvider;
import io.wakeline.runtime.metrics.ConnectorMetrics;
import io.wakeline.runtime.task.MonotonicClock;
import io.wakeline.time.MonotonicTime;
import java.time.InstantSource;
import java.util.concurrent.atomic.AtomicLong;

/**
 * What all tasks of an instance share.
 *
 * @param totalBufferBytes the size of the uncommitted changes of all tasks
 */
public record RowTaskContext(
    RowBroker broker,
    StoreProvider storeProvider,
    TableSelector tableSelector,
    int maxRowBytes,
    ConnectorMetrics metrics,
    MonotonicClock monotonicClock,
    InstantSource wallClock,
    AtomicLong totalBufferBytes) {
  MonotonicTime getCurrentTime() {
    return monotonicClock.now();
  }

  void countEvents(TablePartition partition, RowMetric metric, long count) {
    if (count > 0) {
      metrics.recordValue(partition.getTableName(), metric, count);
    }
  }
}
