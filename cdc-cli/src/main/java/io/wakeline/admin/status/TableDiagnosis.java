package io.wakeline.admin.status;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.wakeline.admin.client.ConnectorState;
import io.wakeline.admin.client.DeployedConnector;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.text.UnitFormat;
import io.wakeline.admin.validation.ValidationStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The health assessment of one table. Lag is not reported for a stage whose upstream stage has a
 * problem.
 *
 * @param firstProblemStage the first stage with a problem, or null if there is none
 * @param validation null if the table's definition has no {@code validation}
 */
public record TableDiagnosis(
    @JsonUnwrapped TableStatus report,
    @JsonProperty("healthy") boolean healthy,
    @JsonProperty("behind") @Nullable String firstProblemStage,
    @JsonProperty("findings") List<DiagnosticResult> findings,
    @JsonProperty("validation") @Nullable ValidationStatus validation) {

  public static final Duration DEFAULT_MAX_LAG = Duration.ofSeconds(30);

  private static final String AGENT = "agent";
  private static final List<String> STAGES = List.of(AGENT, "engine", "sink", "row-function");
  private static final double CDC_RAW_WARNING_RATIO = 0.5;
  private static final double CDC_RAW_PROBLEM_RATIO = 0.8;

  public static TableDiagnosis of(
      TableStatus report,
      TablePipeline pipeline,
      Function<DeployedConnector, ConnectorState> getState,
      Duration maxLag) {
    List<DiagnosticResult> findings =
        new RuleEvaluator(report, pipeline, new ConnectorRules(pipeline, getState), maxLag)
            .evaluateRules();
    if (!Boolean.FALSE.equals(report.capture().cdcEnabled())) {
      findings.addAll(RowTopicRules.evaluateRules(report, pipeline));
      findings.addAll(StockSinkRules.evaluateRules(pipeline, getState));
    }
    String firstProblemStage =
        findings.stream()
            .filter(finding -> finding.severity() == DiagnosticResult.Severity.PROBLEM)
            .map(DiagnosticResult::subject)
            .filter(STAGES::contains)
            .findFirst()
            .orElse(null);
    boolean healthy =
        DiagnosticResult.hasNoProblems(findings) && report.connectionErrors().isEmpty();
    return new TableDiagnosis(report, healthy, firstProblemStage, findings, null);
  }

  /** Returns this diagnosis with {@code newValidation} and its findings. */
  public TableDiagnosis withValidation(ValidationStatus newValidation) {
    List<DiagnosticResult> allFindings = new ArrayList<>(findings);
    allFindings.addAll(ValidationRules.evaluateRules(report, newValidation));
    return new TableDiagnosis(
        report,
        healthy && DiagnosticResult.hasNoProblems(allFindings),
        firstProblemStage,
        allFindings,
        newValidation);
  }

  private static final class RuleEvaluator {
    private final TableStatus report;
    private final TablePipeline pipeline;
    private final ConnectorRules connectorRules;
    private final Duration maxLag;
    private final List<DiagnosticResult> findings = new ArrayList<>();
    private boolean upstreamIsBehind;

    RuleEvaluator(
        TableStatus report,
        TablePipeline pipeline,
        ConnectorRules connectorRules,
        Duration maxLag) {
      this.connectorRules = connectorRules;
      this.report = report;
      this.pipeline = pipeline;
      this.maxLag = maxLag;
    }

    List<DiagnosticResult> evaluateRules() {
      if (Boolean.FALSE.equals(report.capture().cdcEnabled())) {
        findings.add(
            DiagnosticResult.ofProblem(
                "table", "It has CDC off, or has been dropped.", formatCdcCommand("enable")));
        return findings;
      }
      if (report.capture().bypassesCommitLog()) {
        findings.add(
            DiagnosticResult.ofWarning(
                "table",
                "Its keyspace has durable_writes = false, so its writes are published by resync snapshots,"
                    + " which are slower and read more rows.",
                pipeline.table().formatDurableWritesCql()));
      }
      findings.addAll(DefinitionRules.evaluateRules(report, pipeline.definition()));
      findings.addAll(connectorRules.findConflicts());
      if (report.agentGroup().agentTopic() != null) {
        findings.add(
            DiagnosticResult.ofProblem(
                PipelineStage.ENGINE.toString(),
                "It reads %s, but the agents write this table to %s."
                    .formatted(pipeline.logTopic(), report.agentGroup().agentTopic()),
                "Set its events.topic, input or logTopicPrefix to match the agents' topicPrefix"
                    + (pipeline.engines().isEmpty()
                        ? "."
                        : ": " + formatAdminCommands(pipeline.engines(), "update"))));
        return findings;
      }
      checkAgents();
      // The lag of a paused table, and of one without its definition, is already explained.
      upstreamIsBehind |= report.definition().isLost();
      if (!report.definition().isPaused()) {
        checkStages();
      }
      if (report.topics().deadLetterCount() > 0) {
        findings.add(
            DiagnosticResult.ofProblem(
                "index",
                UnitFormat.formatCount(report.topics().deadLetterCount(), "dead letter")
                    + ": the index lacks their rows.",
                formatCdcCommand("dead-letters") + ", remove the cause, then add --retry."));
      }
      return findings;
    }

    /**
     * Checks each sink independently, since one sink's problem does not explain another's lag. Each
     * finding names its sink.
     */
    private void checkEachSink() {
      boolean engineIsBehind = upstreamIsBehind;
      List<TablePipeline> sinkPipelines = pipeline.splitBySink();
      for (int index = 0; index < sinkPipelines.size(); index++) {
        TableStatus.SinkStatus sink = report.index().sinks().get(index);
        List<DeployedConnector> connectors = sinkPipelines.get(index).sinks();
        // The command reads checkpoints from one search cluster, so the lag of a sink on another
        // cluster is unknown.
        upstreamIsBehind =
            engineIsBehind || !connectors.get(0).sharesSearchCluster(pipeline.sinks().get(0));
        int firstFindingIndex = findings.size();
        checkStage(PipelineStage.SINK, sink.stageStatus(), connectors);
        findings
            .subList(firstFindingIndex, findings.size())
            .replaceAll(
                finding ->
                    new DiagnosticResult(
                        finding.severity(),
                        finding.subject(),
                        "%s (index %s): %s"
                            .formatted(connectors.get(0).name(), sink.index(), finding.text()),
                        finding.fix()));
      }
    }

    private void checkStages() {
      checkStage(PipelineStage.ENGINE, report.engine().stageStatus(), pipeline.engines());
      boolean engineIsBehind = upstreamIsBehind;
      if (report.definition().hasIndex()) {
        checkSinks();
      }
      RowFunctionStatus rowFunction = report.rowFunction();
      if (rowFunction != null) {
        // The row function reads the data topic beside the sinks, so they do not explain its lag.
        upstreamIsBehind = engineIsBehind;
        checkStage(PipelineStage.ROW_FUNCTION, rowFunction.stageStatus(), pipeline.rowFunctions());
      }
    }

    private void checkSinks() {
      if (report.index().sinks().size() > 1) {
        checkEachSink();
      } else {
        checkStage(PipelineStage.SINK, report.index().sink(), pipeline.sinks());
      }
    }

    private void checkAgents() {
      String advice =
          "Check that the node runs with -javaagent:cdc-agent.jar and cdc_enabled: true, and look"
              + " for Wakeline in its log. Until its agent runs, cdc_raw fills on that node.";
      for (String node : report.agentGroup().silentNodes()) {
        reportStageProblem(AGENT, node + " is up, but its agent is silent.", advice);
      }
      if (report.agentGroup().agents().isEmpty() && report.agentGroup().silentNodes().isEmpty()) {
        reportStageProblem(AGENT, "No agent has published to " + pipeline.logTopic() + ".", advice);
      }
      for (TableStatus.AgentStatus agent : report.agentGroup().agents()) {
        if (agent.node().down()) {
          findings.add(
              DiagnosticResult.ofWarning(
                  AGENT,
                  agent.node().address()
                      + " is down. Writes that only it holds arrive when it is back.",
                  "Start the node."));
        } else {
          checkAgent(agent);
        }
      }
    }

    private void checkAgent(TableStatus.AgentStatus agent) {
      boolean isPublishing = !report.agentGroup().silentNodes().contains(agent.node().address());
      Instant watermark = agent.watermark().time();
      if (isPublishing && watermark != null && exceedsLag(watermark, agent.lastFrameTime())) {
        reportStageProblem(
            AGENT,
            agent.node().address() + " is " + formatLag(watermark) + " behind its commit log.",
            "It catches up by itself. If the lag grows, check the brokers' load and the node's log.");
      }
      double usageRatio =
          (double) agent.cdcRaw().bytes() / Math.max(1, agent.cdcRaw().limitBytes());
      if (agent.cdcRaw().limitBytes() > 0 && usageRatio >= CDC_RAW_WARNING_RATIO) {
        findings.add(
            new DiagnosticResult(
                usageRatio >= CDC_RAW_PROBLEM_RATIO
                    ? DiagnosticResult.Severity.PROBLEM
                    : DiagnosticResult.Severity.WARNING,
                AGENT,
                "cdc_raw on %s is %d%% full. When it is full, Cassandra refuses writes or drops changes."
                    .formatted(agent.node().address(), (int) (usageRatio * 100)),
                "Let the agent reach Pulsar, or raise cdc_total_space."));
      }
    }

    private void checkStage(
        PipelineStage stage,
        TableStatus.StageStatus stageStatus,
        List<DeployedConnector> connectors) {
      String stageName = stage.toString();
      stageStatus
          .checkpoint()
          .warnings()
          .forEach(text -> findings.add(DiagnosticResult.ofWarning(stageName, text, "")));
      // A running sink or row function has no consumer between retries, but records its problem
      // every few seconds.
      boolean isRetrying =
          stage != PipelineStage.ENGINE
              && !stageStatus.checkpoint().problems().isEmpty()
              && stageStatus.checkpoint().writeTime() != null
              && !exceedsLag(stageStatus.checkpoint().writeTime(), report.time());
      if (!stageStatus.subscription().attached() && !isRetrying) {
        reportDetachedStage(stage, stageStatus, connectors);
        return;
      }
      stageStatus.checkpoint().problems().forEach(text -> reportStageProblem(stageName, text, ""));
      if (upstreamIsBehind
          || (stage == PipelineStage.SINK && !report.connectionErrors().isEmpty())) {
        return;
      }
      Instant watermark = stageStatus.watermark().time();
      Instant checkpointTime = stageStatus.checkpoint().writeTime();
      boolean isSnapshotRunning =
          !report.engine().snapshots().isEmpty()
              && checkpointTime != null
              && !exceedsLag(checkpointTime, report.time());
      Instant firstCapturedTime = report.engine().stageStatus().checkpoint().firstCapturedTime();
      if (watermark == null
          && (isSnapshotRunning
              || (firstCapturedTime != null && !exceedsLag(firstCapturedTime, report.time())))) {
        return;
      }
      if (stage == PipelineStage.ENGINE
          && isSnapshotRunning
          && watermark != null
          && exceedsLag(watermark, report.time())) {
        reportStageProblem(
            stageName,
            "It is %s behind until its backfill ends (%s)."
                .formatted(formatLag(watermark), report.engine().snapshots().get(0).reason()),
            "Nothing is needed. " + formatCdcCommand("wait") + " returns once it has.");
      } else if (watermark == null || exceedsLag(watermark, report.time())) {
        String serverName =
            switch (stage) {
              case ENGINE -> "Cassandra";
              case SINK -> "Elasticsearch";
              case ROW_FUNCTION -> "the brokers' load, the function's disk";
            };
        reportStageProblem(
            stageName,
            "It is %s, with a backlog of %s."
                .formatted(
                    watermark == null
                        ? "without a watermark so far"
                        : formatLag(watermark) + " behind",
                    UnitFormat.formatCount(stageStatus.subscription().backlog(), "message")),
            "If the backlog shrinks, wait. If not, check %s and the connector's log%s"
                .formatted(
                    serverName,
                    connectors.isEmpty() ? "." : ": " + formatAdminCommands(connectors, "status")));
      }
    }

    private void reportDetachedStage(
        PipelineStage stage,
        TableStatus.StageStatus stageStatus,
        List<DeployedConnector> connectors) {
      String stageName = stage.toString();
      if (!connectors.isEmpty()) {
        Optional<DeployedConnector> running =
            connectors.stream().filter(connectorRules::isRunning).findFirst();
        if (running.isPresent() && !stageStatus.checkpoint().problems().isEmpty()) {
          // A stage closes its consumer between retries, and its checkpoint has the cause.
          stageStatus
              .checkpoint()
              .problems()
              .forEach(text -> reportStageProblem(stageName, text, ""));
        } else if (running.isEmpty() || !upstreamIsBehind) {
          findings.add(
              connectorRules.explainMissingConsumer(stage, running.orElse(connectors.get(0))));
          upstreamIsBehind = true;
        }
      } else if (stage == PipelineStage.SINK
          && stageStatus.checkpoint().writeTime() == null
          && stageStatus.subscription().backlog() == 0) {
        findings.add(
            DiagnosticResult.ofWarning(
                stageName,
                "No sink is deployed for this table.",
                "If it should have an index: " + formatCdcCommand("enable")));
      } else {
        reportStageProblem(
            stageName, "No connector is deployed for this table.", formatCdcCommand("enable"));
      }
    }

    private void reportStageProblem(String stage, String text, String fix) {
      findings.add(DiagnosticResult.ofProblem(stage, text, fix));
      upstreamIsBehind = true;
    }

    private boolean exceedsLag(Instant earlier, Instant later) {
      return earlier.plus(maxLag).isBefore(later);
    }

    private String formatLag(Instant watermark) {
      return UnitFormat.formatDuration(Duration.between(watermark, report.time()));
    }

    private String formatCdcCommand(String command) {
      return "./cdc " + command + " " + report.table();
    }

    private static String formatAdminCommands(List<DeployedConnector> connectors, String verb) {
      return connectors.stream()
          .map(c -> c.formatAdminCommand(verb))
          .collect(Collectors.joining("; "));
    }
  }
}
