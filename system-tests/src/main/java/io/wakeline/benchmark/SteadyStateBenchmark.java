package io.wakeline.benchmark;

import io.wakeline.local.ConnectorSpec;
import io.wakeline.local.RunningProcess;
import java.util.List;

/**
 * Measures the whole pipeline under live writes to many tables. Frames, query batches and bulk
 * requests are then very small, so this benchmark shows the fixed cost of each, and whether any of
 * them leaks heap memory.
 */
record SteadyStateBenchmark(BenchmarkOptions options, BenchmarkReport report) {
  private record SteadyStateResult(LatencyDistribution latencies, CpuTimes cpuPerWrite) {}

  void run() throws Exception {
    List<BenchmarkTable> tables = WorkloadShape.MANY_TABLES.getTables();
    String label = "Live writes to " + tables.size() + " tables";
    try (BenchmarkEnvironment environment =
        new BenchmarkEnvironment(options, options.getServerVersions().createSearchNode())) {
      ConnectorSpec engine = environment.buildEngineSpec("steady");
      ConnectorSpec sink = environment.buildSinkSpec();
      try (LatencyProbe latencyProbe = new LatencyProbe(environment, tables, engine)) {
        environment.testEnvironment.getDeployer().deployConnectors(sink);
        waitUntilIndexed(environment, latencyProbe.getWriteCount());
        RunningProcess engineJvm = environment.waitForProcess(engine);
        RunningProcess sinkJvm = environment.waitForProcess(sink);
        reportHeaps(label + ": initial heap", engineJvm, sinkJvm);
        List<Runnable> recordings =
            List.of(
                environment.startFlightRecording(engineJvm, label + ", engine"),
                environment.startFlightRecording(sinkJvm, label + ", sink"),
                environment.startServerRecordings(label));
        List<SteadyStateResult> runs =
            environment.runRepeatedly(
                runIndex -> {
                  int initialWriteCount = latencyProbe.getWriteCount();
                  CpuTimes initialCpuTimes = sampleCpuTimes(environment, engineJvm, sinkJvm);
                  LatencyDistribution latencies = latencyProbe.run();
                  waitUntilIndexed(environment, latencyProbe.getWriteCount());
                  CpuTimes finalCpuTimes = sampleCpuTimes(environment, engineJvm, sinkJvm);
                  return new SteadyStateResult(
                      latencies,
                      finalCpuTimes.divideDelta(
                          latencyProbe.getWriteCount() - initialWriteCount, initialCpuTimes));
                });
        recordings.forEach(Runnable::run);
        reportHeaps(label + ": final heap", engineJvm, sinkJvm);
        LatencyDistribution.addToReport(
            report, label, runs.stream().map(SteadyStateResult::latencies).toList());
        CpuTimes.addToReport(report, label, "µs a write", runs, SteadyStateResult::cpuPerWrite);
      }
    }
  }

  private static void waitUntilIndexed(BenchmarkEnvironment environment, long rowCount) {
    environment.waitUntilIndexed(BenchmarkTable.KEYSPACE + ".*", rowCount);
  }

  private static CpuTimes sampleCpuTimes(
      BenchmarkEnvironment environment, RunningProcess engine, RunningProcess sink) {
    return environment
        .sampleCpuTimes()
        .withProcess("the engine", engine)
        .withProcess("the sink", sink);
  }

  private void reportHeaps(String label, RunningProcess engine, RunningProcess sink) {
    report.addMeasurement(label + ", engine", "MB", List.of(measureLiveHeapMegabytes(engine)));
    report.addMeasurement(label + ", sink", "MB", List.of(measureLiveHeapMegabytes(sink)));
  }

  /**
   * Parses the class histogram, which is taken after a full collection and ends with the total
   * bytes.
   */
  private static double measureLiveHeapMegabytes(RunningProcess jvm) {
    String histogram = jvm.runJcmd("GC.class_histogram").strip();
    return Long.parseLong(histogram.substring(histogram.lastIndexOf(' ') + 1)) / 1e6;
  }
}
