package io.wakeline.benchmark;

import io.wakeline.environment.ServerVersions;
import io.wakeline.local.CassandraNode;
import io.wakeline.local.ConnectorSpec;
import io.wakeline.local.JvmProfile;
import io.wakeline.local.PulsarStandalone;
import io.wakeline.local.SearchNode;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Option;

/** The command-line options of the benchmark. */
final class BenchmarkOptions {
  /** The contenders that need no further files. */
  enum Baseline {
    READ_LOOP,
    BULKS,
    POSITIONED_BULKS,
    STOCK_SINK
  }

  @Option(names = "--parts", split = ",", description = "Any of ${COMPLETION-CANDIDATES}.")
  List<BenchmarkCase> parts =
      List.of(BenchmarkCase.DRAIN, BenchmarkCase.LATENCY, BenchmarkCase.SINK);

  @Option(names = "--all", description = "Every part.")
  boolean all;

  @Option(names = "--shapes", split = ",", description = "The shapes of the part SHAPES.")
  List<WorkloadShape> shapes =
      List.of(WorkloadShape.values()).subList(1, WorkloadShape.values().length);

  @Option(names = "--rows", paramLabel = "<rows>", description = "Rows in a run.")
  int rowCount = 300_000;

  @Option(
      names = "--sink-rows",
      paramLabel = "<rows>",
      description = "Rows in a run of a sink. Without it, --rows.")
  private @Nullable Integer sinkRowCount;

  @Option(names = "--baselines", split = ",", description = "Any of ${COMPLETION-CANDIDATES}.")
  List<Baseline> baselines = List.of(Baseline.values());

  @Option(names = "--runs", paramLabel = "<runs>", description = "Measured runs of each kind.")
  int runCount = 3;

  @Option(
      names = "--warm-ups",
      paramLabel = "<warmUps>",
      description =
          "Runs before those, which are left out. Without it, two, and --warm-up-seconds at least.")
  @Nullable Integer warmUpCount;

  @Option(
      names = "--warm-up-seconds",
      paramLabel = "<seconds>",
      description = "The minimum warm-up time.")
  int warmUpSeconds = 60;

  @Option(
      names = "--seconds",
      paramLabel = "<seconds>",
      description = "The length of a latency run.")
  int durationSeconds = 15;

  @Option(names = "--host", description = "SOURCE or FUNCTION.")
  ConnectorSpec.ConnectorKind host = ConnectorSpec.ConnectorKind.SOURCE;

  @Option(names = "--runtime", description = "One of ${COMPLETION-CANDIDATES}.")
  PulsarStandalone.FunctionRuntime runtime = PulsarStandalone.FunctionRuntime.PROCESS;

  @Option(names = "--cassandra", description = "Cassandra's version.")
  String cassandra = CassandraNode.DEFAULT_VERSION;

  @Option(names = "--heap-mb", description = "The heap of our connectors in the process runtime.")
  int heapMb = 256;

  @Option(
      names = "--cold",
      description = "Start the connector and the baseline anew for each drain.")
  boolean cold;

  @Option(names = "--engine-setting", description = "A setting of the source or function.")
  Map<String, String> engineSettings = new LinkedHashMap<>();

  @Option(names = "--sink-setting", description = "A setting of our sink.")
  Map<String, String> sinkSettings = new LinkedHashMap<>();

  @Option(
      names = "--jfr",
      paramLabel = "<jfr>",
      description = "A directory for flight recordings of the measured JVMs.")
  @Nullable Path jfrDirectory;

  @Option(
      names = "--other-build",
      paramLabel = "DIRECTORY",
      description =
          "A built checkout, as a further contender in DRAIN, REPLICAS, MIXED, SINK, COMMIT_LOG and COMMAND.")
  @Nullable Path otherBuildDirectory;

  @Option(names = "--tuning", description = "LIGHT starts sooner, to try the benchmark out.")
  JvmProfile tuning = JvmProfile.FULL;

  @ArgGroup(
      exclusive = false,
      heading = "DataStax's CDC, for DRAIN, REPLICAS, MIXED and DATASTAX_LATENCY:%n")
  @Nullable DataStaxBaseline dataStax;

  boolean hasPart(BenchmarkCase part) {
    return all ? part != BenchmarkCase.DATASTAX_LATENCY || dataStax != null : parts.contains(part);
  }

  /** Returns the cases that cover the selected parts, in the order of {@code --parts}. */
  List<BenchmarkCase> getCasesToRun() {
    return (all ? List.of(BenchmarkCase.values()) : parts)
        .stream().filter(this::hasPart).map(BenchmarkCase::getEnclosingCase).distinct().toList();
  }

  int getSinkRowCount() {
    return Objects.requireNonNullElse(sinkRowCount, rowCount);
  }

  Optional<ConnectorVariant> findOtherBuild() {
    return Optional.ofNullable(otherBuildDirectory).map(ConnectorVariant::fromBuild);
  }

  ServerVersions getServerVersions() {
    return new ServerVersions(
        cassandra,
        PulsarStandalone.DEFAULT_VERSION,
        runtime,
        SearchNode.SearchProduct.ELASTICSEARCH);
  }

  /**
   * Returns whether the warm-up is complete. On two busy cores the JVMs compile for about a minute,
   * which is many runs of a fast benchmark.
   */
  boolean isWarm(int completedRunCount, Duration elapsed) {
    return warmUpCount == null
        ? completedRunCount >= 2 && elapsed.toSeconds() >= warmUpSeconds
        : completedRunCount >= warmUpCount;
  }

  /** Returns a tenth of {@code rowCount}, and {@code rowCount} itself. */
  List<Integer> getSmallAndFullRowCounts() {
    return List.of(rowCount / 10, rowCount);
  }
}
