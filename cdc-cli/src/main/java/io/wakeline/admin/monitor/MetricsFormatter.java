package io.wakeline.admin.monitor;

import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import io.wakeline.admin.status.DiagnosticResult;
import io.wakeline.admin.status.PipelineStage;
import io.wakeline.admin.status.RowFunctionStatus;
import io.wakeline.admin.status.TableDiagnosis;
import io.wakeline.admin.status.TableStatus;
import io.wakeline.admin.status.ValidationRules;
import io.wakeline.admin.validation.ValidationStatus;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Formats a {@link StatusSnapshot} for Prometheus. An unknown value has no series. */
final class MetricsFormatter {
  private final Map<ConsoleMetric, Map<Labels, Double>> valuesByMetric =
      new EnumMap<>(ConsoleMetric.class);

  private MetricsFormatter() {}

  static byte[] formatMetrics(StatusSnapshot snapshot, Duration pollDuration) {
    MetricsFormatter formatter = new MetricsFormatter();
    formatter.addFlag(
        ConsoleMetric.STATUS_UP,
        Labels.EMPTY,
        snapshot.time() != null && snapshot.errors().isEmpty());
    formatter.addMillis(ConsoleMetric.POLL_DURATION, Labels.EMPTY, pollDuration.toMillis());
    snapshot.tables().stream()
        .filter(table -> table.health() != TableHealth.CDC_OFF)
        .forEach(formatter::addTable);
    formatter.addNodes(snapshot.listDiagnoses());
    return formatter.writeText();
  }

  private void addTable(TableOverview table) {
    Labels labels = Labels.of("table", table.table());
    addFlag(ConsoleMetric.HEALTHY, labels, table.health() == TableHealth.HEALTHY);
    TableSample sample = table.sample();
    TableDiagnosis diagnosis = table.diagnosis();
    if (sample == null || diagnosis == null) {
      return;
    }
    TableStatus report = diagnosis.report();
    addFlag(ConsoleMetric.PAUSED, labels, report.definition().isPaused());
    addMillis(ConsoleMetric.LAG, labels, sample.lagMillis());
    addMillis(ConsoleMetric.SOURCE_LATENCY, labels, sample.sourceLatencyMillis());
    addMillis(ConsoleMetric.TARGET_LATENCY, labels, sample.targetLatencyMillis());
    addValue(ConsoleMetric.EVENTS, labels, report.topics().dataTopic().publishedCount());
    addValue(ConsoleMetric.EVENT_RATE, labels, sample.eventsPerSecond());
    addValue(ConsoleMetric.DEAD_LETTERS, labels, sample.deadLetters());
    addValue(ConsoleMetric.SILENT_NODES, labels, report.agentGroup().silentNodes().size());
    report.engine().snapshots().stream()
        .mapToDouble(TableStatus.SnapshotStatus::completedFraction)
        .average()
        .ifPresent(fraction -> addValue(ConsoleMetric.SNAPSHOT_PROGRESS, labels, fraction));
    addStage(
        labels.add("stage", PipelineStage.ENGINE.toString()),
        List.of(report.engine().stageStatus()));
    if (TableSample.hasSink(report)) {
      addStage(
          labels.add("stage", PipelineStage.SINK.toString()),
          Stream.concat(
                  Stream.of(report.index().sink()),
                  report.index().sinks().stream().skip(1).map(TableStatus.SinkStatus::stageStatus))
              .toList());
    }
    RowFunctionStatus rowFunction = report.rowFunction();
    if (rowFunction != null) {
      addStage(
          labels.add("stage", PipelineStage.ROW_FUNCTION.toString()),
          List.of(rowFunction.stageStatus()));
    }
    ValidationStatus validation = diagnosis.validation();
    if (validation != null) {
      addValidation(labels, validation, diagnosis.findings());
    }
  }

  /**
   * Adds the worst values of {@code instances}, of which a table with several sinks has several.
   */
  private void addStage(Labels labels, List<TableStatus.StageStatus> instances) {
    instances.stream()
        .flatMap(stage -> Stream.ofNullable(stage.watermark().lagMillis()))
        .max(Comparator.naturalOrder())
        .ifPresent(lagMillis -> addMillis(ConsoleMetric.STAGE_LAG, labels, lagMillis));
    addValue(
        ConsoleMetric.STAGE_BACKLOG,
        labels,
        instances.stream().mapToLong(stage -> stage.subscription().backlog()).max().orElseThrow());
    addFlag(
        ConsoleMetric.STAGE_ATTACHED,
        labels,
        instances.stream().allMatch(stage -> stage.subscription().attached()));
    addValue(
        ConsoleMetric.STAGE_ERRORS,
        labels,
        instances.stream().mapToInt(stage -> stage.checkpoint().problems().size()).sum());
  }

  private void addValidation(
      Labels labels, ValidationStatus validation, List<DiagnosticResult> findings) {
    addValue(ConsoleMetric.VALIDATION_DIFFERENCES, labels, validation.differenceCount());
    addValue(ConsoleMetric.VALIDATION_REPAIRED, labels, validation.repairedCount());
    addValue(
        ConsoleMetric.VALIDATION_CHECKED,
        labels,
        (double) validation.countCheckedRanges() / Math.max(1, validation.ranges().size()));
    Instant equalSince = validation.equalSince();
    addMillis(
        ConsoleMetric.VALIDATION_EQUAL_SINCE,
        labels,
        equalSince == null ? null : equalSince.toEpochMilli());
    addFlag(
        ConsoleMetric.VALIDATION_STALLED,
        labels,
        findings.stream()
            .anyMatch(
                finding ->
                    finding.subject().equals(ValidationRules.SUBJECT)
                        && finding.severity() == DiagnosticResult.Severity.WARNING));
  }

  /** Every table's frames report the same {@code cdc_raw}, so a node's newest frame counts. */
  private void addNodes(List<TableDiagnosis> diagnoses) {
    diagnoses.stream()
        .flatMap(diagnosis -> diagnosis.report().agentGroup().agents().stream())
        .filter(agent -> !agent.node().down() && agent.cdcRaw().limitBytes() > 0)
        .sorted(Comparator.comparing(TableStatus.AgentStatus::lastFrameTime))
        .forEach(
            agent -> {
              Labels labels = Labels.of("node", agent.node().address());
              addValue(ConsoleMetric.CDC_RAW_USED, labels, agent.cdcRaw().bytes());
              addValue(ConsoleMetric.CDC_RAW_LIMIT, labels, agent.cdcRaw().limitBytes());
            });
  }

  private void addFlag(ConsoleMetric metric, Labels labels, boolean value) {
    addValue(metric, labels, value ? 1 : 0);
  }

  private void addMillis(ConsoleMetric metric, Labels labels, @Nullable Long millis) {
    addValue(metric, labels, millis == null ? null : millis / 1000.0);
  }

  private void addValue(ConsoleMetric metric, Labels labels, @Nullable Number value) {
    if (value != null) {
      valuesByMetric
          .computeIfAbsent(metric, unused -> new HashMap<>())
          .put(labels, value.doubleValue());
    }
  }

  private byte[] writeText() {
    MetricSnapshots.Builder snapshots = MetricSnapshots.builder();
    valuesByMetric.forEach(
        (metric, values) -> snapshots.metricSnapshot(createSnapshot(metric, values)));
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    try {
      PrometheusTextFormatWriter.create().write(output, snapshots.build());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return output.toByteArray();
  }

  private static MetricSnapshot createSnapshot(ConsoleMetric metric, Map<Labels, Double> values) {
    if (metric.isCounter()) {
      CounterSnapshot.Builder counter =
          CounterSnapshot.builder().name(metric.getBaseName()).help(metric.getDescription());
      values.forEach(
          (labels, value) ->
              counter.dataPoint(
                  CounterSnapshot.CounterDataPointSnapshot.builder()
                      .labels(labels)
                      .value(value)
                      .build()));
      return counter.build();
    }
    GaugeSnapshot.Builder gauge =
        GaugeSnapshot.builder().name(metric.getBaseName()).help(metric.getDescription());
    values.forEach(
        (labels, value) ->
            gauge.dataPoint(
                GaugeSnapshot.GaugeDataPointSnapshot.builder()
                    .labels(labels)
                    .value(value)
                    .build()));
    return gauge.build();
  }
}
