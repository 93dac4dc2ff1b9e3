package io.wakeline.admin.status;

import io.wakeline.admin.text.TextTable;
import io.wakeline.admin.text.UnitFormat;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Formats the status of tables as plain text, for {@code status} and for the message of a timeout.
 */
public final class StatusFormatter {
  private static final String INDENT = "  ";
  private static final String NONE = "-";

  private StatusFormatter() {}

  public static String formatStatus(ClusterStatus status) {
    List<String> parts = new ArrayList<>();
    status.tables().forEach(table -> parts.add(formatStatus(table)));
    status.connectionErrors().forEach(error -> parts.add("UNHEALTHY: " + error));
    return parts.isEmpty()
        ? "No table has CDC on. Start with: ./cdc enable KS.TABLE"
        : String.join("\n\n", parts);
  }

  private static String formatStatus(TableDiagnosis diagnosis) {
    TableStatus report = diagnosis.report();
    List<String> lines = new ArrayList<>();
    lines.add(formatHeadline(diagnosis));
    lines.add(TextTable.formatColumns(INDENT, formatStageRows(report)));
    List<List<String>> details = new ArrayList<>();
    report
        .engine()
        .snapshots()
        .forEach(
            snapshot -> details.add(List.of("backfill", formatSnapshot(snapshot, report.time()))));
    details.add(List.of("dead letters", String.valueOf(report.topics().deadLetterCount())));
    if (report.index().sinks().size() > 1) {
      for (TableStatus.SinkStatus sink : report.index().sinks()) {
        details.add(
            List.of(
                "",
                "%d from the %s (index %s)"
                    .formatted(
                        sink.deadLetterCount(),
                        sink.stageStatus().connectors().get(0),
                        sink.index())));
      }
    }
    if (diagnosis.validation() != null) {
      details.add(List.of("validation", ValidationRules.formatSummary(diagnosis.validation())));
    }
    for (TableStatus.AgentStatus agent : report.agentGroup().agents()) {
      Instant since = agent.cdcRaw().since();
      details.add(
          List.of(
              "cdc_raw",
              "%s of %s on %s%s"
                  .formatted(
                      UnitFormat.formatByteSize(agent.cdcRaw().bytes()),
                      UnitFormat.formatByteSize(agent.cdcRaw().limitBytes()),
                      agent.node().address(),
                      since == null ? "" : ", the last " + formatAge(since, report.time()))));
    }
    details.add(
        List.of("log topic", formatTopicHistory(report.topics().logTopic(), report.time())));
    details.add(
        List.of("data topic", formatTopicHistory(report.topics().dataTopic(), report.time())));
    RowFunctionStatus rowFunction = report.rowFunction();
    if (rowFunction != null) {
      details.add(List.of("row topic", formatRowTopic(rowFunction)));
      TableStatus.TopicHistory diffTopic = rowFunction.diffTopic();
      if (diffTopic != null) {
        details.add(List.of("diff topic", formatTopicHistory(diffTopic, report.time())));
      }
    }
    lines.add(TextTable.formatColumns(INDENT, details));
    diagnosis.findings().forEach(finding -> lines.add(finding.formatText(INDENT)));
    return String.join("\n", lines);
  }

  private static String formatHeadline(TableDiagnosis diagnosis) {
    TableStatus report = diagnosis.report();
    String healthText =
        diagnosis.healthy()
            ? "healthy"
            : diagnosis.firstProblemStage() == null
                ? (report.definition().isPaused() ? "PAUSED" : "UNHEALTHY")
                : "UNHEALTHY at the " + diagnosis.firstProblemStage();
    Instant watermark = report.index().searchableUpTo();
    return "%s: %s, %s"
        .formatted(
            report.table(),
            healthText,
            !report.definition().hasIndex()
                ? "no index"
                : watermark == null
                    ? "not known to be searchable up to any time"
                    : "searchable up to " + watermark);
  }

  private static List<List<String>> formatStageRows(TableStatus report) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("STAGE", "LAG", "BACKLOG", "CHECKPOINT"));
    for (TableStatus.AgentStatus agent : report.agentGroup().agents()) {
      rows.add(
          List.of(
              "agent " + agent.node().address(),
              formatLag(agent.watermark().lagMillis()),
              "",
              agent.checkpoint()));
    }
    rows.add(formatStageRow(PipelineStage.ENGINE.toString(), report.engine().stageStatus()));
    if (report.index().sinks().size() > 1) {
      report
          .index()
          .sinks()
          .forEach(
              sink ->
                  rows.add(
                      formatStageRow(sink.stageStatus().connectors().get(0), sink.stageStatus())));
    } else if (report.definition().hasIndex()) {
      rows.add(formatStageRow(PipelineStage.SINK.toString(), report.index().sink()));
    }
    RowFunctionStatus rowFunction = report.rowFunction();
    if (rowFunction != null) {
      rows.add(formatStageRow(PipelineStage.ROW_FUNCTION.toString(), rowFunction.stageStatus()));
    }
    return rows;
  }

  private static String formatRowTopic(RowFunctionStatus rowFunction) {
    if (rowFunction.rowTopic().partitionCount() == 0) {
      return "not created yet";
    }
    Instant watermark = rowFunction.stageStatus().watermark().time();
    return UnitFormat.formatCount(rowFunction.rowCount(), "row")
        + (watermark == null ? ", not complete yet" : ", complete up to " + watermark);
  }

  private static List<String> formatStageRow(String name, TableStatus.StageStatus stageStatus) {
    return List.of(
        name,
        formatLag(stageStatus.watermark().lagMillis()),
        String.valueOf(stageStatus.subscription().backlog()),
        Objects.requireNonNullElse(stageStatus.subscription().offset(), NONE));
  }

  private static String formatSnapshot(TableStatus.SnapshotStatus snapshot, Instant now) {
    Duration elapsed = Duration.between(snapshot.startTime(), now);
    String remainingText =
        snapshot.completedFraction() > 0
            ? ", about "
                + UnitFormat.formatRemainingTime(
                    snapshot.completedFraction(), 1 - snapshot.completedFraction(), elapsed)
                + " left"
            : "";
    return "%d%%, %s%s (%s)"
        .formatted(
            (int) (snapshot.completedFraction() * 100),
            UnitFormat.formatCount(snapshot.rowCount(), "row"),
            remainingText,
            snapshot.reason());
  }

  private static String formatTopicHistory(TableStatus.TopicHistory history, Instant now) {
    if (history.partitionCount() == 0) {
      return "not created yet";
    }
    Instant since = history.retainedSince();
    return since == null
        ? "holds no history"
        : UnitFormat.formatByteSize(history.storageBytes())
            + ", back to "
            + since
            + " ("
            + formatAge(since, now)
            + ")";
  }

  private static String formatLag(@Nullable Long lagMillis) {
    return lagMillis == null ? NONE : UnitFormat.formatDuration(Duration.ofMillis(lagMillis));
  }

  private static String formatAge(Instant time, Instant now) {
    return UnitFormat.formatDuration(Duration.between(time, now));
  }
}
