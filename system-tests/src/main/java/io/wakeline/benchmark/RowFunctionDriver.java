package io.wakeline.benchmark;

import io.wakeline.environment.TestEnvironment;
import io.wakeline.local.ConnectorSpec;
import io.wakeline.local.FunctionsWorkerClient;
import io.wakeline.local.RunningProcess;
import io.wakeline.runtime.checkpoint.RowCheckpoint;
import io.wakeline.runtime.definition.DefinitionStore;
import io.wakeline.runtime.definition.TableDefinitions;
import io.wakeline.topic.TopicNames;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.apache.commons.io.FileUtils;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Reader;

/** Deploys the row function and one engine for all tables, and controls them for a benchmark. */
final class RowFunctionDriver {

  /** The timeout of a step that processes a whole table. */
  private static final Duration TABLE_TIMEOUT = Duration.ofMinutes(20);

  private final BenchmarkEnvironment environment;
  private final TestEnvironment testEnvironment;
  private final ConnectorSpec function;
  private final Path stateDirectory;

  /** Leaves {@code adminUrl} unset, so that the broker compacts a topic only on request. */
  RowFunctionDriver(BenchmarkEnvironment environment) {
    this.environment = environment;
    testEnvironment = environment.testEnvironment;
    stateDirectory = environment.localCluster.getDataDirectory().resolve("row-state");
    function =
        environment
            .applyJvmOptions(testEnvironment.getDeployer().buildRowFunctionSpec(Map.of()))
            .withoutSetting("adminUrl")
            .withSettings(Map.of("stateDirectory", stateDirectory.toString()));
    testEnvironment.getDeployer().deployConnectors(environment.buildEngineSpec("engine"), function);
  }

  static String getRowTopic(BenchmarkTable table) {
    return TopicNames.getRowTopic(table.getDataTopic());
  }

  RunningProcess getProcess() {
    return environment.waitForProcess(function);
  }

  /** Stores {@code definition}, which has the form of a table entry in a config file. */
  void storeDefinition(BenchmarkTable table, Map<String, ?> definition, boolean isPaused)
      throws IOException {
    TableDefinitions definitions =
        TableDefinitions.fromConfig(Map.of(table.getQualifiedName(), definition));
    new DefinitionStore(testEnvironment.getPulsarClient())
        .update(
            table.getDataTopic(),
            previous ->
                definitions
                    .find(BenchmarkTable.KEYSPACE, table.name())
                    .orElseThrow()
                    .withPaused(isPaused));
  }

  /** Waits until the function has committed {@code rowCount} rows, and requires no snapshot. */
  void waitForRowCount(BenchmarkTable table, long rowCount) {
    RunningProcess process = getProcess();
    Predicate<RowCheckpoint> isComplete =
        checkpoint -> checkpoint.rowCount() == rowCount && checkpoint.pendingSnapshot() == null;
    TestEnvironment.waitAtMost(TABLE_TIMEOUT)
        .alias(rowCount + " rows in " + getRowTopic(table))
        .failFast("The row function exited. See its log.", () -> !process.isAlive())
        .until(
            () ->
                RowCheckpoint.readLatest(
                    testEnvironment.getPulsarClient(), table.getDataTopic(), 0),
            checkpoint -> checkpoint.filter(isComplete).isPresent());
  }

  /**
   * Stops the function, runs {@code write}, and starts the function again.
   *
   * @return the seconds from the start request until the write is on the row topic of {@code table}
   */
  double measureRestart(BenchmarkTable table, boolean isStoreDeleted, Runnable write)
      throws IOException {
    FunctionsWorkerClient worker = testEnvironment.getWorkerClient();
    RunningProcess process = getProcess();
    worker.stopConnector(function);
    TestEnvironment.waitAtMost(TimingConsumer.RECEIVE_TIMEOUT)
        .alias("the exit of the " + function)
        .until(() -> !process.isAlive());
    if (isStoreDeleted) {
      // Unlike deleteDirectory, this fails if the function has kept its store elsewhere.
      FileUtils.cleanDirectory(stateDirectory.toFile());
    }
    try (Reader<byte[]> reader =
        testEnvironment
            .getPulsarClient()
            .newReader()
            .topic(getRowTopic(table))
            .startMessageId(MessageId.latest)
            .create()) {
      write.run();
      long startNanos = System.nanoTime();
      worker.startConnector(function);
      if (reader.readNext((int) TABLE_TIMEOUT.toSeconds(), TimeUnit.SECONDS) == null) {
        throw new IllegalStateException("No row arrived after the restart of the " + function);
      }
      return (System.nanoTime() - startNanos) / 1e9;
    }
  }
}
