package io.wakeline.admin.monitor;

/** The metrics of {@code /metrics}. Their names are a stable interface. */
public enum ConsoleMetric {
  STATUS_UP("wakeline_status_up", "1 if the last status poll is recent and reached every server."),
  POLL_DURATION("wakeline_status_poll_duration_seconds", "The duration of the last status poll."),
  HEALTHY(
      "wakeline_table_healthy", "1 if the table is healthy; 0 if it is not, or cannot be read."),
  PAUSED("wakeline_table_paused", "1 if the table is paused."),
  LAG("wakeline_table_lag_seconds", "The age of the watermark of the table's last stage."),
  SOURCE_LATENCY(
      "wakeline_table_source_latency_seconds",
      "The time from the commit log to the log topic, on the slowest node."),
  TARGET_LATENCY(
      "wakeline_table_target_latency_seconds",
      "How far the index's watermark is behind the data topic's."),
  EVENTS("wakeline_table_events_total", "The events on the data topic since a broker loaded it."),
  EVENT_RATE("wakeline_table_events_per_second", "The rate of events between the last two polls."),
  DEAD_LETTERS("wakeline_table_dead_letters", "The open dead letters."),
  SILENT_NODES("wakeline_table_silent_nodes", "The live replicas whose agent is silent."),
  SNAPSHOT_PROGRESS(
      "wakeline_table_snapshot_progress_ratio", "The progress of the snapshots, while any runs."),
  STAGE_LAG("wakeline_stage_lag_seconds", "The age of the stage's watermark."),
  STAGE_BACKLOG(
      "wakeline_stage_backlog_entries", "The unacknowledged entries of the stage's input topic."),
  STAGE_ATTACHED(
      "wakeline_stage_attached", "1 if the stage consumes every partition of its input topic."),
  STAGE_ERRORS("wakeline_stage_errors", "The errors that block the stage, from its checkpoints."),
  CDC_RAW_USED("wakeline_node_cdc_raw_bytes", "The size of cdc_raw, from the node's newest frame."),
  CDC_RAW_LIMIT("wakeline_node_cdc_raw_limit_bytes", "The size at which cdc_raw is full."),
  VALIDATION_DIFFERENCES(
      "wakeline_validation_differences", "The confirmed differences that remain."),
  VALIDATION_REPAIRED(
      "wakeline_validation_repaired_total", "The differences that validation has repaired."),
  VALIDATION_CHECKED(
      "wakeline_validation_checked_ratio", "The share of token ranges that have a result."),
  VALIDATION_EQUAL_SINCE(
      "wakeline_validation_equal_since_timestamp_seconds",
      "Every token range was found equal at or after this time."),
  VALIDATION_STALLED(
      "wakeline_validation_stalled", "1 if validation does not run, fails or is overdue.");

  private static final String COUNTER_SUFFIX = "_total";

  private final String metricName;
  private final String description;

  ConsoleMetric(String metricName, String description) {
    this.metricName = metricName;
    this.description = description;
  }

  public String getMetricName() {
    return metricName;
  }

  public String getDescription() {
    return description;
  }

  boolean isCounter() {
    return metricName.endsWith(COUNTER_SUFFIX);
  }

  /** Returns the name without the suffix that the library appends to a counter's. */
  String getBaseName() {
    return metricName.replaceFirst(COUNTER_SUFFIX + "$", "");
  }
}
