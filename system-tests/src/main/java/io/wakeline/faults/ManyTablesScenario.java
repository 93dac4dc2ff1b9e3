package io.wakeline.faults;

import static io.wakeline.faults.ScenarioContext.checkExpectation;

import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import io.wakeline.environment.IdleCpuMeter;
import io.wakeline.faults.cluster.FaultTestCluster;
import io.wakeline.faults.cluster.ResourceUsage;
import io.wakeline.faults.workload.RecoveryTimeout;
import io.wakeline.local.ConnectorSpec;
import io.wakeline.local.RunningProcess;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Runs 200 tables on one source and one sink, and measures their threads, heap and idle CPU usage.
 */
final class ManyTablesScenario {
  private static final int TABLE_COUNT = 200;
  private static final int DDL_BATCH_SIZE = 10;
  private static final int ROWS_PER_TABLE = 10;
  private static final int MAX_ADDITIONAL_THREADS = 30;
  private static final long MAX_HEAP_MIB = 200;
  private static final Duration HEARTBEAT_BACKOFF_DURATION = Duration.ofSeconds(15);
  private static final Duration IDLE_MEASUREMENT_DURATION = Duration.ofSeconds(10);

  private ManyTablesScenario() {}

  static void captureManyTables(ScenarioContext context) throws IOException, InterruptedException {
    context.startWorkload().pauseAndWaitForWatermark();
    List<ConnectorSpec> connectors =
        List.of(context.getConnectors().getSource(), context.getConnectors().getSink());
    Map<ConnectorSpec, Long> initialThreadCounts = new LinkedHashMap<>();
    connectors.forEach(
        connector ->
            initialThreadCounts.put(
                connector, ResourceUsage.countThreads(context.getProcess(connector, 0))));
    List<RunningProcess> processes =
        connectors.stream().map(c -> context.getProcess(c, 0)).toList();
    context.addNote("idle with one table: " + measureIdleCpu(context));

    for (int firstTableIndex = 0;
        firstTableIndex < TABLE_COUNT;
        firstTableIndex += DDL_BATCH_SIZE) {
      executeAll(
          context.getCluster(),
          IntStream.range(firstTableIndex, firstTableIndex + DDL_BATCH_SIZE)
              .mapToObj(
                  i ->
                      "CREATE TABLE "
                          + getTableName(i)
                          + " (k int PRIMARY KEY, v int) WITH cdc = true")
              .toList());
      context.logProgress((firstTableIndex + DDL_BATCH_SIZE) + " tables");
    }
    context.getCluster().waitForSchemaAgreement();
    for (int tableIndex = 0; tableIndex < TABLE_COUNT; tableIndex++) {
      String insert =
          "INSERT INTO " + getTableName(tableIndex) + " (k, v) VALUES (%d, " + tableIndex + ")";
      executeAll(
          context.getCluster(),
          IntStream.range(0, ROWS_PER_TABLE).mapToObj(insert::formatted).toList());
    }
    context.logProgress("written");
    for (int tableIndex = 0; tableIndex < TABLE_COUNT; tableIndex++) {
      String indexName = getTableName(tableIndex);
      String termQuery = "{\"term\":{\"v\":" + tableIndex + "}}";
      context.waitUntil(
          "the rows of " + indexName,
          () ->
              context.getCluster().getEnvironment().getIndex(indexName).countDocuments(termQuery)
                  == ROWS_PER_TABLE);
    }
    context.logProgress("indexed");

    initialThreadCounts.forEach(
        (connector, initialThreadCount) ->
            checkResourceBounds(context, connector, initialThreadCount));
    RecoveryTimeout.assertHoldsFor(
        HEARTBEAT_BACKOFF_DURATION,
        "no connector to have restarted",
        () -> processes.stream().allMatch(RunningProcess::isAlive));
    context.addNote("idle with 201: " + measureIdleCpu(context));
  }

  private static void checkResourceBounds(
      ScenarioContext context, ConnectorSpec connector, long initialThreadCount) {
    RunningProcess process = context.getProcess(connector, 0);
    long threadCount = ResourceUsage.countThreads(process);
    long liveHeapMib = ResourceUsage.measureLiveHeapBytes(process) >> 20;
    context.addNote(
        "%s: %d to %d threads, %d MiB of live heap"
            .formatted(
                connector.getKind().getLowerCaseName(),
                initialThreadCount,
                threadCount,
                liveHeapMib));
    checkExpectation(
        threadCount <= initialThreadCount + MAX_ADDITIONAL_THREADS,
        "threads not to grow with the tables");
    checkExpectation(
        liveHeapMib <= MAX_HEAP_MIB, "a live heap of " + MAX_HEAP_MIB + " MiB at most");
  }

  /** Returns the percentage of one core that each process uses while nothing is written. */
  private static String measureIdleCpu(ScenarioContext context) throws InterruptedException {
    Map<String, RunningProcess> processes = new LinkedHashMap<>();
    processes.put("source", context.getProcess(context.getConnectors().getSource(), 0));
    processes.put("sink", context.getProcess(context.getConnectors().getSink(), 0));
    processes.put("a node", context.getCluster().getNodes().get(1).server().getProcess());
    processes.put("Pulsar", context.getCluster().getPulsarServer().getProcess());
    processes.put("search", context.getCluster().getSearchServer().getProcess());
    return IdleCpuMeter.measureCpuPercent(processes, IDLE_MEASUREMENT_DURATION).entrySet().stream()
        .map(entry -> "%s %.1f%%".formatted(entry.getKey(), entry.getValue()))
        .collect(Collectors.joining(", "));
  }

  private static void executeAll(FaultTestCluster cluster, List<String> statements) {
    statements.stream()
        .map(
            cql ->
                cluster.withCoordinator(
                    cluster.getNodes().get(0), SimpleStatement.newInstance(cql)))
        .map(statement -> cluster.getCqlSession().executeAsync(statement).toCompletableFuture())
        .toList()
        .forEach(future -> future.join());
  }

  private static String getTableName(int tableIndex) {
    return FaultTestCluster.KEYSPACE + ".t" + tableIndex;
  }
}
