package io.wakeline.benchmark;

/** The benchmarks that {@code --parts} can select individually. */
enum BenchmarkCase {
  DRAIN,
  CLIENTS,
  LATENCY,
  SEARCHABLE,
  DATASTAX_LATENCY,
  SINK,
  SHAPING,
  WRITES,
  COMMIT_LOG,
  HEAP,
  BACKFILL,
  DELETE,
  EXPIRY,
  NEIGHBOUR,
  STREAM,
  CHANGES,
  REPLICAS,
  MIXED,
  SHAPES,
  STEADY,
  COMMAND,
  ROWS,
  ROWS_DIFF,
  ROWS_HEAP,
  IDLE;

  /** Returns the case whose run includes this one, so that both use the same warm connectors. */
  BenchmarkCase getEnclosingCase() {
    return switch (this) {
      case CLIENTS -> DRAIN;
      case SEARCHABLE -> LATENCY;
      case SHAPING -> SINK;
      default -> this;
    };
  }

  void run(BenchmarkOptions options, BenchmarkReport report, SharedEnvironment servers)
      throws Exception {
    if (getEnclosingCase() != LATENCY && getEnclosingCase() != SINK) {
      // The other cases start new servers, on the same ports.
      servers.close();
    }
    switch (this) {
      case DRAIN, CLIENTS -> new DrainBenchmarks(options, report).measureOneReplica(servers);
      case LATENCY, SEARCHABLE ->
          new LatencyBenchmarks(options, report).measureInIsolation(servers.getOrStartServers());
      case DATASTAX_LATENCY -> new LatencyBenchmarks(options, report).measureDataStax();
      case SINK, SHAPING ->
          new SinkBenchmarks(options, report).compareContenders(servers.getOrStartServers());
      case WRITES -> new WriteRateBenchmark(options, report).run();
      case COMMIT_LOG -> new CommitLogBenchmark(options, report).run();
      case HEAP -> {
        new DrainBenchmarks(options, report).compareWithVariant(ConnectorVariant.LARGE_HEAP);
        new SinkBenchmarks(options, report).compareWithVariant(ConnectorVariant.LARGE_HEAP);
      }
      case BACKFILL -> new ScopeBenchmarks(options, report).measureInitialSnapshot();
      case DELETE -> new ScopeBenchmarks(options, report).measurePartitionDelete();
      case EXPIRY -> new ScopeBenchmarks(options, report).measureExpiry();
      case NEIGHBOUR -> new LatencyBenchmarks(options, report).measureDuringSnapshot();
      case STREAM -> new LatencyBenchmarks(options, report).measureDuringStream();
      case CHANGES -> new DrainBenchmarks(options, report).measureChangeStream();
      case REPLICAS -> new DrainBenchmarks(options, report).measureThreeReplicas(servers);
      case MIXED -> new DrainBenchmarks(options, report).measureMixedWorkload(servers);
      case SHAPES -> new DrainBenchmarks(options, report).measureShapes();
      case STEADY -> new SteadyStateBenchmark(options, report).run();
      case ROWS, ROWS_DIFF -> RowBenchmarks.run(options, report, this == ROWS_DIFF);
      case ROWS_HEAP -> new RowHeapBenchmark(options, report).run();
      case IDLE -> new IdleBenchmark(options, report).run();
      case COMMAND -> new CliBenchmark(options, report).run();
    }
  }
}
