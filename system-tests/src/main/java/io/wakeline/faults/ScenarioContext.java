package io.wakeline.faults;

import io.wakeline.faults.cluster.ConnectorController;
import io.wakeline.faults.cluster.FaultTestCluster;
import io.wakeline.faults.workload.RecoveryTimeout;
import io.wakeline.faults.workload.Workload;
import io.wakeline.local.CommandRunner;
import io.wakeline.local.ConnectorSpec;
import io.wakeline.local.RunningProcess;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The cluster, parameters and workload of one scenario, and the notes that it adds to the report.
 */
final class ScenarioContext {
  private static final int WARM_UP_WRITES = 600;
  private static final int MAX_WRITES_BEFORE_FAULT = 600;

  private final FaultTestCluster cluster;
  private final String tableName;
  private final Random random;
  private final SuiteOptions options;
  private final RecoveryTimeout recoveryTimeout;
  private final List<String> notes = new ArrayList<>();
  private @Nullable Workload workload;

  ScenarioContext(FaultTestCluster cluster, String tableName, Random random, SuiteOptions options) {
    this.cluster = cluster;
    this.tableName = tableName;
    this.random = random;
    this.options = options;
    this.recoveryTimeout = options.getRecoveryTimeout();
  }

  FaultTestCluster getCluster() {
    return cluster;
  }

  ConnectorController getConnectors() {
    return cluster.getConnectors();
  }

  /** Returns the name of the scenario's table, without its keyspace. */
  String getTableName() {
    return tableName;
  }

  /** Returns how many times a scenario repeats its fault. */
  int getIterationCount() {
    return options.getIterationCount();
  }

  Duration getSoakDuration() {
    return options.getSoakDuration();
  }

  /** Creates a table and starts its workload, and returns once the writes reach the index. */
  Workload startWorkload() throws IOException {
    return startWorkload(0);
  }

  Workload startWorkload(int partitionCount) throws IOException {
    return startWorkload(
        new Workload.WorkloadConfig(
            FaultTestCluster.KEYSPACE,
            tableName,
            partitionCount,
            true,
            List.of(cluster.getCqlSession())));
  }

  Workload startWorkload(Workload.WorkloadConfig config) throws IOException {
    Workload newWorkload = createWorkload(config);
    newWorkload.generateWrites(WARM_UP_WRITES);
    // Faults must affect rows that are already indexed, and must not overlap with the startup
    // backlog.
    newWorkload.pauseAndWaitForConvergence();
    newWorkload.getLoadGenerator().resume();
    logProgress("the writes reach the index");
    return newWorkload;
  }

  /**
   * Creates a table with a paused workload. After the scenario, the suite waits for its watermark
   * and checks it.
   */
  Workload createWorkload(Workload.WorkloadConfig config) throws IOException {
    workload = new Workload(cluster, config, random, recoveryTimeout);
    return workload;
  }

  Optional<Workload> getWorkload() {
    return Optional.ofNullable(workload);
  }

  /**
   * Waits until changes reach the index, and then for a random number of writes. The pipeline may
   * still be catching up when this method returns.
   */
  void waitForRandomWriteCount(Workload activeWorkload) {
    activeWorkload.writeUntilIndexChanges();
    activeWorkload.generateWrites(random.nextInt(MAX_WRITES_BEFORE_FAULT));
  }

  <T> T chooseRandom(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  RunningProcess getProcess(ConnectorSpec connector, int instanceId) {
    return getConnectors()
        .findProcess(connector, instanceId)
        .orElseThrow(() -> new AssertionError("The " + connector + " is not running"));
  }

  /**
   * Kills the first instance of {@code connector}, and returns once the worker has started a
   * replacement.
   */
  void killAndWaitForRestart(ConnectorSpec connector) {
    logProgress("kill -9 of the " + connector);
    getProcess(connector, 0).kill();
    // The worker would notice the dead instance only at its next liveness check, up to 30 s later.
    cluster.getEnvironment().getWorkerClient().restartInstance(connector, 0);
    waitUntil("a new " + connector, () -> getConnectors().findProcess(connector, 0).isPresent());
    cluster.getEnvironment().getWorkerClient().waitUntilRunning(connector);
  }

  /** Lets a fault last for {@code duration}. */
  void waitFor(Duration duration) {
    RecoveryTimeout.assertHoldsFor(duration, "time to pass", () -> true);
  }

  /** Runs {@code ./cdc}, and expects it to succeed. */
  void runCli(String... arguments) {
    List<String> command = Stream.concat(Stream.of("./cdc"), Stream.of(arguments)).toList();
    CommandRunner.ProcessResult result =
        CommandRunner.run(cluster.getEnvironment().getRootDirectory(), command);
    checkExpectation(
        result.exitCode() == 0, command + " to succeed, but it printed: " + result.output());
  }

  void waitUntil(String description, Callable<Boolean> condition) {
    recoveryTimeout.waitUntil(description, condition);
  }

  /**
   * Waits until {@code connector} has logged a line that contains both {@code subject} and {@code
   * text}.
   */
  void waitForLogLine(ConnectorSpec connector, String subject, String text) {
    waitUntil(
        "the %s to log '%s'".formatted(connector, text),
        () ->
            getConnectors()
                .readLog(connector)
                .lines()
                .anyMatch(line -> line.contains(subject) && line.contains(text)));
  }

  /** Prints {@code message} with a timestamp, for correlation with the servers' logs. */
  void logProgress(String message) {
    System.err.printf("%tT.%<tL %s: %s%n", System.currentTimeMillis(), tableName, message);
  }

  /** Adds a measurement to the report. */
  void addNote(String measurement) {
    logProgress(measurement);
    notes.add(measurement);
  }

  List<String> getNotes() {
    return List.copyOf(notes);
  }

  static void checkExpectation(boolean condition, String expectation) {
    if (!condition) {
      throw new AssertionError("Expected " + expectation);
    }
  }
}
