package io.wakeline.benchmark;

import io.wakeline.environment.SSTableBackup;
import io.wakeline.local.ConnectorSpec;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/** Measures the time from a write to a consumer of the data topic, at 1,000 writes a second. */
record LatencyBenchmarks(BenchmarkOptions options, BenchmarkReport report) {
  private static final BenchmarkTable TABLE = new BenchmarkTable("live");

  /** Exceeds the index of any live write, so that the two sets of keys are disjoint. */
  private static final int FIRST_STREAMED_ROW = 100_000_000;

  private static final int BASELINE_SECONDS = 15;

  /** Also measures the time until a search finds the row, if that part is selected. */
  void measureInIsolation(BenchmarkEnvironment environment) throws Exception {
    ConnectorSpec engine = environment.buildEngineSpec("latency", TABLE, TABLE.getDataTopic());
    try (LatencyProbe latencyProbe = new LatencyProbe(environment, List.of(TABLE), engine)) {
      LatencyDistribution.addToReport(
          report, "Latency in the connector's first minute", List.of(latencyProbe.runFor(60)));
      measureLatency("Latency", environment, engine, latencyProbe);
      if (options.hasPart(BenchmarkCase.SEARCHABLE)) {
        measureSearchLatency(environment, latencyProbe);
      }
    }
  }

  void measureDataStax() throws Exception {
    DataStaxBaseline dataStax = Objects.requireNonNull(options.dataStax);
    ConnectorSpec source = dataStax.buildSourceSpec("datastax", TABLE, TABLE.getDataTopic());
    try (BenchmarkEnvironment environment =
            new BenchmarkEnvironment(options, 1, dataStax::withAgent);
        LatencyProbe latencyProbe = new LatencyProbe(environment, List.of(TABLE), source)) {
      measureLatency("Latency, DataStax", environment, source, latencyProbe);
    }
  }

  /** Measures a connector that captures the live table while it continuously snapshots another. */
  void measureDuringSnapshot() throws Exception {
    BenchmarkTable largeTable = new BenchmarkTable("large");
    try (BenchmarkEnvironment environment = new BenchmarkEnvironment(options)) {
      environment.executeWrites(
          0, options.rowCount, environment.createTable(WorkloadShape.STANDARD, largeTable, false));
      try (LatencyProbe latencyProbe =
              new LatencyProbe(
                  environment, List.of(TABLE), environment.buildEngineSpec("neighbours"));
          SnapshotDriver snapshotDriver =
              new SnapshotDriver(environment, largeTable, options.rowCount)) {
        snapshotDriver.runInitialSnapshot();
        AtomicBoolean isMeasured = new AtomicBoolean();
        CompletableFuture<Void> snapshotLoop = snapshotDriver.repeatUntil(isMeasured::get);
        try {
          LatencyDistribution.addToReport(
              report,
              "Latency beside a backfill",
              environment.runRepeatedly(runIndex -> latencyProbe.run()));
        } finally {
          isMeasured.set(true);
        }
        snapshotLoop.join();
      }
    }
  }

  /**
   * Times one run of live writes to a table while {@code options.rowCount} rows are streamed into
   * it.
   */
  void measureDuringStream() throws Exception {
    String label = "Latency during a stream";
    try (BenchmarkEnvironment environment = new BenchmarkEnvironment(options)) {
      environment.executeWrites(
          FIRST_STREAMED_ROW,
          options.rowCount,
          environment.createTable(WorkloadShape.STANDARD, TABLE, false));
      SSTableBackup backup =
          SSTableBackup.createFromSnapshot(
              environment.servers, environment.nodes.get(0), BenchmarkTable.KEYSPACE, TABLE.name());
      environment.session.execute("DROP TABLE " + TABLE.name());
      ConnectorSpec engine = environment.buildEngineSpec("stream", TABLE, TABLE.getDataTopic());
      try (LatencyProbe latencyProbe = new LatencyProbe(environment, List.of(TABLE), engine)) {
        latencyProbe.runFor(BASELINE_SECONDS); // This run is the warm-up.
        LatencyDistribution.addToReport(
            report, "Latency before a stream", List.of(latencyProbe.runFor(BASELINE_SECONDS)));
        long startNanos = System.nanoTime();
        CompletableFuture<Double> streamSeconds =
            CompletableFuture.supplyAsync(
                () -> {
                  backup.streamFiles();
                  return (System.nanoTime() - startNanos) / 1e9;
                },
                task -> new Thread(task, "benchmark-stream").start());
        LatencyDistribution.addToReport(report, label, List.of(latencyProbe.run()));
        report.addMeasurement(
            label + ": stream duration", "s", List.of(streamSeconds.join()), value -> value);
        report.addMeasurement(
            label + ": streamed rows published within the run",
            "rows",
            List.of(latencyProbe),
            LatencyProbe::getOtherRowCount);
      }
    }
  }

  private void measureLatency(
      String label,
      BenchmarkEnvironment environment,
      ConnectorSpec connector,
      LatencyProbe latencyProbe)
      throws Exception {
    Runnable saveRecording =
        environment.startFlightRecording(environment.waitForProcess(connector), label);
    LatencyDistribution.addToReport(
        report, label, environment.runRepeatedly(runIndex -> latencyProbe.run()));
    saveRecording.run();
  }

  private void measureSearchLatency(BenchmarkEnvironment environment, LatencyProbe latencyProbe)
      throws Exception {
    environment.startSearchServer();
    environment
        .testEnvironment
        .getDeployer()
        .deployConnectors(environment.buildSinkSpec("searchable", TABLE));
    environment.waitUntilIndexed(TABLE.getQualifiedName(), latencyProbe.getWriteCount());
    SearchLatencyProbe searchProbe = new SearchLatencyProbe(environment, latencyProbe, TABLE);
    LatencyDistribution.addToReport(
        report, "Write to searchable", environment.runRepeatedly(runIndex -> searchProbe.run()));
  }
}
