package io.wakeline.admin.status;

import io.wakeline.admin.client.DeployedConnector;
import io.wakeline.admin.client.TablePipeline;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Evaluates the preconditions of a row topic. {@link TableDiagnosis} evaluates the row function's
 * progress like that of any stage.
 */
public final class RowTopicRules {
  public static final String NO_SWEEPS_TEXT =
      "The engine has sweeps: false, so the row topic would keep rows after a range delete, a partition delete or a truncate.";

  private static final String SUBJECT = PipelineStage.ROW_FUNCTION.toString();

  private RowTopicRules() {}

  static List<DiagnosticResult> evaluateRules(TableStatus report, TablePipeline pipeline) {
    RowFunctionStatus status = report.rowFunction();
    if (status == null) {
      return List.of();
    }
    String applyCommand = "./cdc enable " + report.table();
    List<DiagnosticResult> findings = new ArrayList<>();
    for (DeployedConnector engine : pipeline.engines()) {
      if (!engine.publishesSweeps()) {
        findings.add(
            DiagnosticResult.ofProblem(
                SUBJECT,
                NO_SWEEPS_TEXT,
                "Set sweeps: true: " + engine.formatAdminCommand("update")));
      }
    }
    if (status.stageStatus().checkpoint().writeTime() != null) {
      Stream.of(status.rowTopic(), status.diffTopic())
          .filter(topic -> topic != null && topic.partitionCount() == 0)
          .map(
              topic ->
                  DiagnosticResult.ofProblem(
                      SUBJECT, topic.name() + " does not exist.", applyCommand))
          .forEach(findings::add);
    }
    if (status.rowTopic().partitionCount() > 0 && !status.hasCompactionThreshold()) {
      findings.add(
          DiagnosticResult.ofWarning(
              SUBJECT,
              "The row topic has no compaction threshold, so it grows with every write.",
              applyCommand));
    }
    if (status.needsCompaction()) {
      findings.add(
          DiagnosticResult.ofWarning(
              SUBJECT,
              "The row topic has not been compacted by this command since its columns changed, so a new reader may get excluded columns.",
              "Unless a command is running: " + applyCommand));
    }
    return findings;
  }
}
