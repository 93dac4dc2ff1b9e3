package io.wakeline.faults;

import io.wakeline.faults.cluster.ConnectorController;
import io.wakeline.faults.cluster.FaultTestCluster;
import io.wakeline.faults.history.AnomalyReport;
import io.wakeline.faults.workload.CheckResult;
import io.wakeline.faults.workload.Workload;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Runs scenarios on a cluster. A failure is recorded, and never stops the suite. */
record ScenarioRunner(FaultTestCluster cluster, SuiteOptions options) {
  private interface CheckedStep {
    void run() throws Exception;
  }

  /** Runs {@code scenarios} concurrently, each on its own table, so that their faults overlap. */
  List<ScenarioResult> runScenarios(List<FaultScenario> scenarios) {
    List<ScenarioExecution> executions =
        scenarios.stream().map(item -> new ScenarioExecution(this, item)).toList();
    ConnectorController connectors = cluster.getConnectors();
    executions
        .get(0)
        .runAndRecordFailure(
            () -> connectors.deployOnly(connectors.getSource(), connectors.getSink()));
    executions.stream()
        .map(
            item -> CompletableFuture.runAsync(item::runScenario, task -> new Thread(task).start()))
        .toList()
        .forEach(CompletableFuture::join);
    return executions.stream().map(ScenarioExecution::collectResult).toList();
  }

  private static final class ScenarioExecution {
    private final FaultScenario scenario;
    private final ScenarioContext context;
    private final Instant startTime = Instant.now();
    private final List<String> failures = new ArrayList<>();
    private @Nullable CheckResult checkResult;

    ScenarioExecution(ScenarioRunner runner, FaultScenario scenario) {
      this.scenario = scenario;
      Random random = new Random(runner.options.getSeed() * 31 + scenario.toString().hashCode());
      context =
          new ScenarioContext(runner.cluster, scenario.getTableName(), random, runner.options);
    }

    void runScenario() {
      runAndRecordFailure(
          () -> {
            scenario.getAction().run(context);
            context.logProgress("waiting for the watermark");
            context.getWorkload().ifPresent(Workload::pauseAndWaitForWatermark);
          });
      context.getWorkload().ifPresent(workload -> workload.getLoadGenerator().pause());
    }

    ScenarioResult collectResult() {
      if (!failures.isEmpty()) {
        runAndRecordFailure(context.getCluster()::restoreServers);
      }
      context.getWorkload().ifPresent(this::checkAndCloseWorkload);
      long durationSeconds = Duration.between(startTime, Instant.now()).toSeconds();
      return new ScenarioResult(
          scenario, checkResult, context.getNotes(), failures, durationSeconds);
    }

    private void checkAndCloseWorkload(Workload workload) {
      try (workload) {
        runAndRecordFailure(() -> checkAnomalies(workload));
        runAndRecordFailure(
            () -> {
              AnomalyReport tableAnomalies = workload.checkTable();
              ScenarioContext.checkExpectation(
                  tableAnomalies.isClean(),
                  "Cassandra to match the write history, but it has " + tableAnomalies);
            });
        runAndRecordFailure(workload::saveHistory);
        // A finished table would otherwise add its heartbeats and resync snapshots to later
        // scenarios.
        runAndRecordFailure(
            () ->
                context
                    .getCluster()
                    .executeDdl(
                        "ALTER TABLE " + workload.getQualifiedTableName() + " WITH cdc = false"));
      }
    }

    private void checkAnomalies(Workload workload) {
      CheckResult result = workload.pauseAndCheck();
      checkResult = result;
      if (result.resentCount() > 0) {
        context.addNote("%,d events stored twice".formatted(result.resentCount()));
      }
      ScenarioContext.checkExpectation(
          result.isClean(),
          "no anomaly, but the topic has %s and the index %s"
              .formatted(result.topicAnomalies(), result.indexAnomalies()));
      ScenarioContext.checkExpectation(
          result.unacknowledgedCount() * 2 < result.writeCount(), "most writes to be acknowledged");
    }

    void runAndRecordFailure(CheckedStep step) {
      try {
        step.run();
      } catch (Exception | AssertionError failure) {
        failure.printStackTrace(System.err);
        failures.add(failure instanceof AssertionError ? "" + failure.getMessage() : "" + failure);
      }
    }
  }
}
