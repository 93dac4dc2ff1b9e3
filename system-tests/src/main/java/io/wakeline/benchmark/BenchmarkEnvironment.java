package io.wakeline.benchmark;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.PreparedStatement;
import com.datastax.oss.driver.api.core.cql.Statement;
import io.wakeline.environment.LocalServers;
import io.wakeline.environment.NodeJmxClient;
import io.wakeline.environment.SchemaAgreementWaiter;
import io.wakeline.environment.ServerVersions;
import io.wakeline.environment.TestEnvironment;
import io.wakeline.local.CassandraNode;
import io.wakeline.local.ConnectorSpec;
import io.wakeline.local.LocalCluster;
import io.wakeline.local.PulsarStandalone;
import io.wakeline.local.RunningProcess;
import io.wakeline.local.ServerDefinition;
import io.wakeline.local.ServerInstance;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** New servers, with a keyspace that has a replica on each node of the default datacenter. */
final class BenchmarkEnvironment implements AutoCloseable {
  private static final int MAX_IN_FLIGHT_WRITES = 128;
  private static final int MIN_DOCUMENTS_PER_SECOND = 1000;

  final BenchmarkOptions options;
  final TestEnvironment testEnvironment;
  final LocalServers servers;
  final LocalCluster localCluster;
  final List<CassandraNode> nodes;
  final int replicaCount;
  final CqlSession session;
  private final List<ServerDefinition> definitions = new ArrayList<>();
  private boolean isLastRun;

  /** One of several runs. {@code runIndex} starts at 0 and includes the warm-up runs. */
  interface MeasuredRun<T> {
    T run(int runIndex) throws Exception;
  }

  /** Starts one node with Wakeline's agent, Pulsar, and {@code additionalServers}. */
  BenchmarkEnvironment(BenchmarkOptions options, ServerDefinition... additionalServers)
      throws IOException {
    this(options, 1, withWakelineAgent(""), additionalServers);
  }

  BenchmarkEnvironment(
      BenchmarkOptions options,
      int nodeCount,
      UnaryOperator<CassandraNode> agentInstaller,
      ServerDefinition... additionalServers)
      throws IOException {
    this(
        options,
        IntStream.rangeClosed(1, nodeCount)
            .mapToObj(
                nodeNumber ->
                    agentInstaller.apply(
                        options.getServerVersions().createCassandraNode(nodeNumber)))
            .toList(),
        additionalServers);
  }

  BenchmarkEnvironment(
      BenchmarkOptions options, List<CassandraNode> nodes, ServerDefinition... additionalServers)
      throws IOException {
    this.options = options;
    this.nodes = nodes;
    replicaCount = (int) nodes.stream().filter(CassandraNode::isInDefaultDatacenter).count();
    servers = new LocalServers(options.tuning, options.runtime);
    localCluster = servers.getLocalCluster();
    testEnvironment = new TestEnvironment(servers);
    try {
      definitions.addAll(nodes);
      definitions.add(createBrokerDefinition(options));
      definitions.addAll(List.of(additionalServers));
      localCluster.start(definitions);
      testEnvironment.createNamespace();
      testEnvironment.waitForPeers(nodes.size());
      session =
          testEnvironment.createKeyspace(
              BenchmarkTable.KEYSPACE, Map.of(CassandraNode.DEFAULT_DATACENTER, replicaCount));
    } catch (RuntimeException e) {
      testEnvironment.close();
      throw e;
    }
  }

  /**
   * Uses the ledger storage of Pulsar's own standalone.conf, because BookKeeper's default reads 512
   * bytes at a time.
   */
  private static PulsarStandalone createBrokerDefinition(BenchmarkOptions options) {
    return options
        .getServerVersions()
        .createPulsarStandalone()
        .withBrokerSetting(
            "ledgerStorageClass", "org.apache.bookkeeper.bookie.storage.ldb.DbLedgerStorage")
        .withBrokerSetting("dbStorage_writeCacheMaxSizeMb", "256")
        .withBrokerSetting("dbStorage_readAheadCacheMaxSizeMb", "256");
  }

  static UnaryOperator<CassandraNode> withWakelineAgent(String parameters) {
    return node -> ServerVersions.withAgent(node, parameters);
  }

  void startSearchServer() {
    ServerDefinition searchNode = options.getServerVersions().createSearchNode();
    if (definitions.stream().noneMatch(server -> server.getName().equals(searchNode.getName()))) {
      localCluster.start(List.of(searchNode));
      definitions.add(searchNode);
    }
  }

  void waitUntilAcknowledged(String topic, String subscription) {
    TestEnvironment.waitAtMost(TimingConsumer.RECEIVE_TIMEOUT)
        .alias("the subscription " + subscription + " acknowledging all of " + topic)
        .until(
            () ->
                testEnvironment
                    .getTopicAdmin()
                    .getStats(topic)
                    .path("subscriptions")
                    .path(subscription),
            stats -> stats.path("msgBacklog").asLong(-1) == 0);
  }

  void waitUntilIndexed(String indexPattern, long documentCount) {
    TestEnvironment.waitAtMost(
            TimingConsumer.RECEIVE_TIMEOUT.plusSeconds(documentCount / MIN_DOCUMENTS_PER_SECOND))
        .alias(documentCount + " documents being searchable in " + indexPattern)
        .until(
            testEnvironment.getIndex(indexPattern)::countDocuments,
            count -> count == documentCount);
  }

  void flushKeyspace(String keyspace) {
    nodes.forEach(node -> new NodeJmxClient(node).flushKeyspace(keyspace));
  }

  /** Runs the warm-ups and the measured runs, and returns the results of the latter. */
  <T> List<T> runRepeatedly(MeasuredRun<T> measuredRun) throws Exception {
    long startNanos = System.nanoTime();
    int runIndex = 0;
    while (!options.isWarm(runIndex, Duration.ofNanos(System.nanoTime() - startNanos))) {
      measuredRun.run(runIndex++);
    }
    List<T> results = new ArrayList<>();
    while (results.size() < options.runCount) {
      isLastRun = results.size() == options.runCount - 1;
      results.add(measuredRun.run(runIndex++));
    }
    isLastRun = false;
    return results;
  }

  /** Returns whether {@link #runRepeatedly} is in its last run, which is the one to profile. */
  boolean isLastRun() {
    return isLastRun;
  }

  /**
   * Like {@link #runRepeatedly}, but each run executes every candidate once. The servers get faster
   * as they warm up, so each run starts with the next candidate. The results of a run are in the
   * order of {@code candidates}.
   */
  <T> List<List<T>> runInterleaved(List<MeasuredRun<T>> candidates) throws Exception {
    return runRepeatedly(
        runIndex -> {
          List<T> results = new ArrayList<>();
          for (int i = 0; i < candidates.size(); i++) {
            results.add(candidates.get((runIndex + i) % candidates.size()).run(runIndex));
          }
          Collections.rotate(results, runIndex);
          return results;
        });
  }

  /** Creates {@code table}, and returns a function from a write index to its statement. */
  IntFunction<Statement<?>> createTable(
      WorkloadShape shape, BenchmarkTable table, boolean cdcEnabled) {
    return createTable(session, shape, table, cdcEnabled);
  }

  static IntFunction<Statement<?>> createTable(
      CqlSession session, WorkloadShape shape, BenchmarkTable table, boolean cdcEnabled) {
    String statement = shape.createTable(session, table, cdcEnabled);
    SchemaAgreementWaiter.waitForAgreement(session);
    PreparedStatement insert = session.prepare(statement);
    return writeIndex -> insert.bind(shape.generateValues(writeIndex));
  }

  /**
   * Executes {@code writeCount} writes from {@code firstWriteIndex}, and returns the writes per
   * second.
   */
  double executeWrites(
      int firstWriteIndex, int writeCount, IntFunction<Statement<?>> statementFactory) {
    return executeWrites(session, firstWriteIndex, writeCount, statementFactory);
  }

  static double executeWrites(
      CqlSession session,
      int firstWriteIndex,
      int writeCount,
      IntFunction<Statement<?>> statementFactory) {
    long startNanos = System.nanoTime();
    RequestLimiter limiter = new RequestLimiter(MAX_IN_FLIGHT_WRITES);
    for (int i = firstWriteIndex; i < firstWriteIndex + writeCount; i++) {
      Statement<?> statement = statementFactory.apply(i);
      limiter.submitRequest(() -> session.executeAsync(statement));
    }
    limiter.waitForCompletion();
    return writeCount * 1e9 / (System.nanoTime() - startNanos);
  }

  /**
   * Returns Wakeline's source or function for one table. {@code name} also names its subscription.
   */
  ConnectorSpec buildEngineSpec(String name, BenchmarkTable table, String dataTopic) {
    return applyJvmOptions(
            testEnvironment
                .getDeployer()
                .buildSingleTableSpec(
                    options.host, name, BenchmarkTable.KEYSPACE, table.name(), dataTopic))
        .withSettings(options.engineSettings);
  }

  /**
   * Returns Wakeline's source or function for all tables. {@code name} also names its
   * subscriptions.
   */
  ConnectorSpec buildEngineSpec(String name) {
    return applyJvmOptions(testEnvironment.getDeployer().loadShipped(options.host).withName(name))
        .withSettings(Map.of("events.subscription.name", name))
        .withSettings(options.engineSettings);
  }

  ConnectorSpec buildSinkSpec(String name, BenchmarkTable table) {
    return applyJvmOptions(testEnvironment.getDeployer().buildSinkSpec(name, table.getDataTopic()))
        .withSettings(options.sinkSettings);
  }

  /** Returns Wakeline's sink for all tables. */
  ConnectorSpec buildSinkSpec() {
    return applyJvmOptions(
            testEnvironment.getDeployer().loadShipped(ConnectorSpec.ConnectorKind.SINK))
        .withSettings(options.sinkSettings);
  }

  static ConnectorSpec withHeap(ConnectorSpec connector, int megabytes) {
    return connector.withField("resources", Map.of("ram", (long) megabytes << 20));
  }

  /** Waits for the JVM of {@code connector}, which in the thread runtime is the broker's. */
  RunningProcess waitForProcess(ConnectorSpec connector) {
    ServerInstance pulsar = localCluster.getServer(PulsarStandalone.NAME);
    if (options.runtime == PulsarStandalone.FunctionRuntime.THREAD) {
      return pulsar.getProcess();
    }
    return TestEnvironment.waitAtMost(TimingConsumer.RECEIVE_TIMEOUT)
        .alias("the start of the " + connector)
        .until(() -> pulsar.findConnectorProcess(connector.getName(), 0), Optional::isPresent)
        .orElseThrow();
  }

  /**
   * Returns the cumulative CPU time of {@code connector}, of the running servers, and of this
   * process.
   */
  CpuTimes sampleCpuTimes(RunningProcess connector) {
    return sampleCpuTimes().withProcess("the connector", connector);
  }

  CpuTimes sampleCpuTimes() {
    CpuTimes times = CpuTimes.NONE;
    for (ServerDefinition definition : definitions) {
      ServerInstance server = localCluster.getServer(definition.getName());
      if (server.isAlive()) {
        times = times.withProcess(definition.getDisplayName(), server.getProcess());
      }
    }
    return times.withProcess("the benchmark", new RunningProcess(ProcessHandle.current()));
  }

  /** Like {@link #startFlightRecording}, for every running server. */
  Runnable startServerRecordings(String label) throws IOException {
    List<Runnable> recordings = new ArrayList<>();
    for (ServerDefinition definition : definitions) {
      ServerInstance server = localCluster.getServer(definition.getName());
      if (server.isAlive()) {
        recordings.add(
            startFlightRecording(server.getProcess(), label + ", " + definition.getName()));
      }
    }
    return () -> recordings.forEach(Runnable::run);
  }

  /** Starts a flight recording if {@code --jfr} is set, and returns an action that saves it. */
  Runnable startFlightRecording(RunningProcess process, String name) throws IOException {
    if (options.jfrDirectory == null) {
      return () -> {};
    }
    Path directory = Files.createDirectories(options.jfrDirectory).toAbsolutePath();
    Path file = directory.resolve(name.replaceAll("\\W+", "-") + ".jfr");
    // If the benchmark runs as root, Elasticsearch runs as another user.
    Files.write(file, new byte[0]);
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-rw-rw-"));
    String nameOption = " name=" + file.getFileName();
    process.runJcmd("JFR.start settings=profile" + nameOption);
    return () ->
        System.err.print(process.runJcmd("JFR.stop filename=\"" + file + "\"" + nameOption));
  }

  @Override
  public void close() throws IOException {
    testEnvironment.close();
  }

  ConnectorSpec applyJvmOptions(ConnectorSpec connector) {
    ConnectorSpec sized = withHeap(connector, options.heapMb);
    return options.jfrDirectory == null
        ? sized
        : sized.withField("runtimeFlags", "-XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints");
  }
}
