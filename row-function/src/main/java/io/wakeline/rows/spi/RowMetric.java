package io.wakeline.rows.spi;

import io.wakeline.runtime.metrics.Metric;

/** The metrics of the row function. All are counters. */
public enum RowMetric implements Metric {
  EVENTS("events"),
  ROWS_PUBLISHED("rows_published"),
  DIFFS_PUBLISHED("diffs_published"),
  MESSAGES_SKIPPED("messages_skipped"),
  STORE_REBUILDS("store_rebuilds"),
  SNAPSHOT_REQUESTS("snapshot_requests"),
  RETRIES("retries");

  private final String metricName;

  RowMetric(String metricName) {
    this.metricName = metricName;
  }

  @Override
  public String getMetricName() {
    return metricName;
  }

  @Override
  public boolean isCounter() {
    return true;
  }
}
