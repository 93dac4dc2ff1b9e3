package io.wakeline.benchmark;

import com.datastax.oss.driver.api.core.cql.Statement;
import io.wakeline.benchmark.TimingConsumer.ArrivalStats;
import io.wakeline.environment.TestEnvironment;
import io.wakeline.local.RunningProcess;
import io.wakeline.runtime.checkpoint.CheckpointReader;
import io.wakeline.runtime.checkpoint.EngineCheckpoint;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntFunction;

/**
 * Measures the row function's rate, added latency and rebuild time, at two table sizes.
 *
 * <p>The function publishes only changed rows, so each run uses a new table. The engine drains the
 * table's backlog while the function is suspended, and the function then drains the engine's
 * output, so that each stage has the machine to itself.
 */
final class RowBenchmarks {
  private record DrainRun(BenchmarkTable table, ArrivalStats engine, ArrivalStats function) {}

  private final BenchmarkOptions options;
  private final BenchmarkReport report;
  private final BenchmarkEnvironment environment;
  private final RowFunctionDriver driver;
  private final String labelPrefix;
  private final Map<String, Boolean> definition;
  private int tableCount;

  private RowBenchmarks(
      BenchmarkEnvironment environment, BenchmarkReport report, boolean hasDiffTopic) {
    this.options = environment.options;
    this.report = report;
    this.environment = environment;
    driver = new RowFunctionDriver(environment);
    labelPrefix = hasDiffTopic ? "Row and diff topics" : "Row topic";
    definition = Map.of("rowTopic", true, "diffTopic", hasDiffTopic);
  }

  static void run(BenchmarkOptions options, BenchmarkReport report, boolean hasDiffTopic)
      throws IOException {
    try (BenchmarkEnvironment environment = new BenchmarkEnvironment(options)) {
      RowBenchmarks benchmarks = new RowBenchmarks(environment, report, hasDiffTopic);
      for (int rowCount : options.getSmallAndFullRowCounts()) {
        benchmarks.measureSize(rowCount);
      }
    }
  }

  private void measureSize(int rowCount) throws IOException {
    String label = String.format(Locale.ROOT, "%s, %,d rows", labelPrefix, rowCount);
    // Each size starts with a new JVM of the function, which only full-size runs warm up.
    long startNanos = System.nanoTime();
    for (int i = 0; !options.isWarm(i, Duration.ofNanos(System.nanoTime() - startNanos)); i++) {
      disableRowTopic(drainNewTable(options.rowCount, false).table());
    }
    List<DrainRun> runs = new ArrayList<>();
    for (int i = 1; i <= options.runCount; i++) {
      DrainRun run = drainNewTable(rowCount, i == options.runCount);
      runs.add(run);
      if (i < options.runCount) {
        disableRowTopic(run.table());
      }
    }
    report.addMeasurement(
        label + ": the engine", "rows/s", runs, run -> run.engine().keysPerSecond());
    report.addMeasurement(
        label + ": the row function", "rows/s", runs, run -> run.function().keysPerSecond());
    report.addRatio(
        label + ": row function ÷ engine",
        runs,
        run -> run.function().keysPerSecond() / run.engine().keysPerSecond());
    CpuTimes.addToReport(report, label, "µs a row", runs, run -> run.function().cpuPerKey());

    BenchmarkTable table = runs.get(runs.size() - 1).table();
    RowLatencyProbe probe = new RowLatencyProbe(environment, table, rowCount);
    probe.run(); // This run is the warm-up.
    List<LatencyDistribution> latencies = new ArrayList<>();
    while (latencies.size() < options.runCount) {
      latencies.add(probe.run());
    }
    LatencyDistribution.addToReport(report, label + ": added latency", latencies);

    environment.testEnvironment.getTopicAdmin().compactTopic(RowFunctionDriver.getRowTopic(table));
    Runnable write = () -> environment.session.execute(probe.buildUpdate());
    report.addMeasurement(
        label + ": restart", "s", List.of(driver.measureRestart(table, false, write)));
    report.addMeasurement(
        label + ": restart with a rebuild",
        "s",
        List.of(driver.measureRestart(table, true, write)));
    driver.waitForRowCount(table, rowCount + 1L);
    disableRowTopic(table);
  }

  private DrainRun drainNewTable(int rowCount, boolean isProfiled) throws IOException {
    BenchmarkTable table = new BenchmarkTable("rows" + tableCount++);
    TestEnvironment testEnvironment = environment.testEnvironment;
    try (TimingConsumer dataConsumer =
            new TimingConsumer(testEnvironment, List.of(table.getDataTopic()));
        TimingConsumer rowConsumer =
            new TimingConsumer(testEnvironment, List.of(RowFunctionDriver.getRowTopic(table)))) {
      driver.storeDefinition(table, definition, false);
      IntFunction<Statement<?>> insert =
          environment.createTable(WorkloadShape.STANDARD, table, true);
      // One additional row shows that both stages have started the table's tasks.
      environment.executeWrites(rowCount, 1, insert);
      driver.waitForRowCount(table, 1);
      dataConsumer.drainRemainingEvents();
      rowConsumer.waitForRows(1);

      pauseEngine(table);
      environment.executeWrites(0, rowCount, insert);
      WriteBacklog.waitForWakelineAgents(environment, table, System.currentTimeMillis());

      RunningProcess function = driver.getProcess();
      Runnable saveRecording =
          isProfiled
              ? environment.startFlightRecording(function, labelPrefix + " " + rowCount)
              : () -> {};
      ArrivalStats engineStats;
      function.suspend();
      try {
        driver.storeDefinition(table, definition, false);
        engineStats = dataConsumer.waitForRows(rowCount);
      } finally {
        function.resume();
      }
      ArrivalStats functionStats =
          rowConsumer.waitForRows(rowCount, () -> environment.sampleCpuTimes(function));
      saveRecording.run();
      driver.waitForRowCount(table, rowCount + 1L);
      BenchmarkReport.printRunRate("The engine", tableCount, engineStats.keysPerSecond());
      BenchmarkReport.printRunRate("The row function", tableCount, functionStats.keysPerSecond());
      return new DrainRun(table, engineStats, functionStats);
    }
  }

  private void pauseEngine(BenchmarkTable table) throws IOException {
    driver.storeDefinition(table, definition, true);
    TestEnvironment.waitAtMost(TimingConsumer.RECEIVE_TIMEOUT)
        .alias("the pause of " + table.getQualifiedName())
        .until(
            () ->
                CheckpointReader.readLatest(
                    environment.testEnvironment.getPulsarClient(), table.getDataTopic(), 0),
            checkpoint -> checkpoint.filter(EngineCheckpoint::paused).isPresent());
  }

  /** Excludes {@code table} from later rebuilds. */
  private void disableRowTopic(BenchmarkTable table) throws IOException {
    driver.storeDefinition(table, Map.of(), false);
  }
}
