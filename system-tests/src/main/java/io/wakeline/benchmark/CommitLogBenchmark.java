package io.wakeline.benchmark;

import com.datastax.oss.driver.api.core.cql.Statement;
import io.wakeline.local.CassandraNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Measures what an agent costs a compressed commit log at 1,000 writes a second. Such a log grows
 * only when it is flushed, so each change of its size is one flush.
 */
record CommitLogBenchmark(BenchmarkOptions options, BenchmarkReport report) {
  private static final int WRITES_PER_SECOND = 1000;
  private static final int WRITES_PER_SAMPLE = 10;

  private record RunResult(double flushesPerSecond, CpuTimes cpuPerWrite) {}

  void run() throws Exception {
    measureAgent("Compressed log", BenchmarkEnvironment.withWakelineAgent(""));
    Path otherBuild = options.otherBuildDirectory;
    if (otherBuild != null) {
      Path agentJar = otherBuild.resolve("cdc-agent/target/cdc-agent.jar");
      measureAgent(
          "Compressed log, the other build",
          node -> node.withAgent(agentJar, CassandraNode.AGENT_PARAMETERS));
    }
  }

  private void measureAgent(String label, UnaryOperator<CassandraNode> agentInstaller)
      throws Exception {
    UnaryOperator<CassandraNode> nodeCustomizer =
        node ->
            agentInstaller
                .apply(node)
                .withYamlEntry(
                    "commitlog_compression", List.of(Map.of("class_name", "LZ4Compressor")));
    try (BenchmarkEnvironment environment = new BenchmarkEnvironment(options, 1, nodeCustomizer)) {
      IntFunction<Statement<?>> inserts =
          environment.createTable(WorkloadShape.STANDARD, new BenchmarkTable("t"), true);
      List<RunResult> runs =
          environment.runRepeatedly(runIndex -> runWrites(environment, inserts, runIndex));
      report.addMeasurement(label + ": flushes", "a second", runs, RunResult::flushesPerSecond);
      CpuTimes.addToReport(report, label, "µs a write", runs, RunResult::cpuPerWrite);
    }
  }

  private RunResult runWrites(
      BenchmarkEnvironment environment, IntFunction<Statement<?>> inserts, int runIndex)
      throws IOException {
    Path logDirectory =
        environment
            .localCluster
            .getServer(environment.nodes.get(0).getName())
            .getDirectory()
            .resolve("commitlog");
    int writeCount = options.durationSeconds * WRITES_PER_SECOND;
    CpuTimes initialCpuTimes = environment.sampleCpuTimes();
    RequestLimiter limiter = new RequestLimiter(WRITES_PER_SECOND);
    FixedRateSchedule schedule = new FixedRateSchedule(WRITES_PER_SECOND);
    long previousLogBytes = sumFileSizes(logDirectory);
    int flushCount = 0;
    for (int i = 0; i < writeCount; i++) {
      schedule.waitUntilDue(i);
      Statement<?> insert = inserts.apply(runIndex * writeCount + i);
      limiter.submitRequest(() -> environment.session.executeAsync(insert));
      if (i % WRITES_PER_SAMPLE == 0) {
        long logBytes = sumFileSizes(logDirectory);
        flushCount += logBytes == previousLogBytes ? 0 : 1;
        previousLogBytes = logBytes;
      }
    }
    limiter.waitForCompletion();
    return new RunResult(
        (double) flushCount / options.durationSeconds,
        environment.sampleCpuTimes().divideDelta(writeCount, initialCpuTimes));
  }

  private static long sumFileSizes(Path directory) throws IOException {
    try (Stream<Path> files = Files.list(directory)) {
      return files.mapToLong(file -> file.toFile().length()).sum();
    }
  }
}
