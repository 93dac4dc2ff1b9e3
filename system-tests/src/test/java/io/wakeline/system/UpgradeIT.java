package io.wakeline.system;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;

import com.datastax.oss.driver.api.core.CqlSession;
import io.wakeline.environment.LocalServers;
import io.wakeline.environment.NodeJmxClient;
import io.wakeline.environment.PreviousRelease;
import io.wakeline.environment.ServerVersions;
import io.wakeline.environment.TestEnvironment;
import io.wakeline.event.Event;
import io.wakeline.event.EventDecoder;
import io.wakeline.local.CassandraNode;
import io.wakeline.local.ConnectorSpec;
import io.wakeline.local.ConnectorSpec.ConnectorKind;
import io.wakeline.local.JvmProfile;
import io.wakeline.local.ServerInstance;
import io.wakeline.runtime.checkpoint.CheckpointReader;
import io.wakeline.runtime.checkpoint.EngineCheckpoint;
import io.wakeline.topic.TopicNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.ProducerAccessMode;
import org.apache.pulsar.client.api.Reader;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs release 0.1.0, built from git history, and upgrades it to this checkout. With {@code
 * -Dupgrade=record} the upgrade is skipped, and the release's outputs are written to the fixtures.
 * With {@code -Dupgrade=apply} it is skipped too, and this checkout's {@code apply} runs beside the
 * release.
 */
@DedicatedServers
@EnabledIfSystemProperty(named = "upgrade", matches = "true|record|apply")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class UpgradeIT {
  private static final boolean IS_RECORDING = "record".equals(System.getProperty("upgrade"));
  private static final Duration TIMEOUT = Duration.ofMinutes(2);
  private static final int SNAPSHOT_ROW_COUNT = 2000;
  private static final int SNAPSHOT_ROWS_PER_SECOND = 100;
  private static final int TTL_SECONDS = 60;

  /**
   * The table that has backlogs in its log and data topics, and pending expiries, during the
   * upgrade.
   */
  private static final String ORDERS_TABLE = "upgrade.orders";

  /** The table that has a backlog in {@code cdc_raw} during the upgrade. */
  private static final String PAYMENTS_TABLE = "upgrade.payments";

  /** The table that has an unfinished initial snapshot during the upgrade. */
  private static final String PRODUCTS_TABLE = "upgrade.products";

  private final CassandraNode node = ServerVersions.fromSystemProperties().createCassandraNode(1);
  private Path releaseDirectory;
  private Path agentJar;
  private LocalServers servers;
  private TestEnvironment environment;
  private CqlSession cqlSession;
  private PackagedCliRunner cli;

  @BeforeAll
  void startRelease(@TempDir Path agentDirectory) throws IOException {
    releaseDirectory = PreviousRelease.buildCheckout();
    agentJar =
        Files.copy(
            releaseDirectory.resolve("cdc-agent/target/cdc-agent.jar"),
            agentDirectory.resolve("cdc-agent.jar"));
    ServerVersions versions = ServerVersions.fromSystemProperties();
    servers = new LocalServers(JvmProfile.LIGHT, versions.runtime());
    environment = new TestEnvironment(servers);
    node.withAgent(
        agentJar,
        CassandraNode.AGENT_PARAMETERS
            + ",changeTables="
            + OutputCompatibilityScenario.KEYSPACE
            + ".*");
    servers.start(node, versions.createPulsarStandalone(), versions.createSearchNode());
    cli = new PackagedCliRunner(releaseDirectory);
    runCommand("setup");
    environment
        .getDeployer()
        .deployConnectors(
            createConnector(releaseDirectory, ConnectorKind.SINK),
            createConnector(releaseDirectory, ConnectorKind.SOURCE));
    cqlSession = environment.createKeyspace("upgrade");
    for (String table : List.of(ORDERS_TABLE, PAYMENTS_TABLE, PRODUCTS_TABLE)) {
      cqlSession.execute(
          "CREATE TABLE %s (k int, c int, v text, PRIMARY KEY (k, c)) WITH cdc = %b"
              .formatted(table, !table.equals(PRODUCTS_TABLE)));
    }
    insertRows(PRODUCTS_TABLE, 0, SNAPSHOT_ROW_COUNT, 0);
    if (IS_RECORDING) {
      runCommand("enable", PRODUCTS_TABLE, "--wait");
    }
  }

  @AfterAll
  void stopServers() throws IOException {
    if (environment != null) {
      environment.close();
    }
  }

  @Test
  @Order(1)
  @EnabledIfSystemProperty(named = "upgrade", matches = "true")
  void resumesBacklogsExpiriesAndSnapshotWithoutFullSnapshot() throws IOException {
    for (String table : List.of(ORDERS_TABLE, PAYMENTS_TABLE)) {
      // No later statement touches the first row, so only a full snapshot publishes it again.
      insertRows(table, 0, 1, 0);
      waitUntilIndexEqualsTable(table);
      insertRows(table, 1, 100, 0);
    }
    insertRows(ORDERS_TABLE, 100, 110, TTL_SECONDS);
    runCommand("wait", ORDERS_TABLE);
    runCommand("wait", PAYMENTS_TABLE);

    // An exclusive producer keeps the agent from publishing, so the writes stay in cdc_raw.
    try (Producer<byte[]> exclusiveProducer =
        environment
            .getPulsarClient()
            .newProducer()
            .topic(TopicNames.LOG_PREFIX + PAYMENTS_TABLE)
            .accessMode(ProducerAccessMode.ExclusiveWithFencing)
            .create()) {
      modifyRows(PAYMENTS_TABLE, 10);
      stopConnectorsWithBacklogs();

      upgradeConnector(ConnectorKind.SINK);
      upgradeConnector(ConnectorKind.SOURCE);
      cli = new PackagedCliRunner(environment.getRootDirectory());
      modifyRows(ORDERS_TABLE, 50);
      waitUntilIndexEqualsTable(ORDERS_TABLE);

      assertThat(readIndex(PAYMENTS_TABLE)).isNotEqualTo(readTable(PAYMENTS_TABLE));
      assertThat(exclusiveProducer.isConnected()).isTrue();
      stopNode();
    }
    Files.copy(ServerVersions.AGENT_JAR, agentJar, REPLACE_EXISTING);
    getNodeServer().start();
    TestEnvironment.waitAtMost(TIMEOUT)
        .ignoreExceptions()
        .until(
            () ->
                environment.getCqlSession().execute("SELECT * FROM system.local").wasApplied()
                    && !readTable(ORDERS_TABLE).isEmpty());
    modifyRows(ORDERS_TABLE, 70);

    TestEnvironment.waitAtMost(TIMEOUT)
        .alias("the TTL has passed")
        .until(() -> !readTable(ORDERS_TABLE).containsKey("[109,0]"));
    for (String table : List.of(ORDERS_TABLE, PAYMENTS_TABLE, PRODUCTS_TABLE)) {
      waitUntilIndexEqualsTable(table);
      runCommand("wait", table);
      List<String> rowPositions = readUpsertPositions(table);
      assertThat(rowPositions).as("upserts of %s", table).containsOnlyOnce(rowPositions.get(0));
    }
    runCommand("status");
    environment.getDeployer().requireNoCrash();
  }

  @Test
  @Order(2)
  @DisabledIfSystemProperty(named = "upgrade", matches = "apply")
  void preservesEveryMachineReadableOutput() throws IOException {
    new OutputCompatibilityScenario(
            environment,
            cli,
            new JsonFixtureVerifier(Path.of("fixtures/0.1.0/outputs"), IS_RECORDING))
        .checkOutputs(PRODUCTS_TABLE);
  }

  /** The commands run concurrently, because each waits up to a minute for the connectors. */
  @Test
  @EnabledIfSystemProperty(named = "upgrade", matches = "apply")
  void applyFailsBesideConnectorsThatIgnoreDefinitions(@TempDir Path directory) throws IOException {
    cli = new PackagedCliRunner(environment.getRootDirectory());
    cqlSession.execute("CREATE TABLE shaped (k int PRIMARY KEY, v text)");
    runCommand("wait", ORDERS_TABLE, "--timeout=2m");

    var exclusion = startApply(directory, PRODUCTS_TABLE, "{excludeColumns: [v]}");
    var shaping = startApply(directory, "upgrade.shaped", "{index: {fields: {v: {drop: true}}}}");
    var captured = startApply(directory, ORDERS_TABLE, "{excludeColumns: [v]}");

    assertThat(exclusion.join().stderr())
        .contains("was not checked on", "CDC stays off", "would publish the excluded columns");
    assertThat(shaping.join().stderr()).contains("CDC stays off", "would index every row");
    assertThat(captured.join().stderr()).contains("too old to obey table definitions");
    assertThat(List.of(exclusion, shaping, captured))
        .allMatch(command -> command.join().exitCode() == 1);
    assertThat(cli.run("status", ORDERS_TABLE).stdout()).contains("too old");
    assertThat(
            cqlSession
                .execute(
                    "SELECT table_name, cdc FROM system_schema.tables WHERE keyspace_name = 'upgrade'")
                .all())
        .filteredOn(row -> !row.getBoolean("cdc"))
        .extracting(row -> row.getString("table_name"))
        .containsExactly("products", "shaped");
  }

  private CompletableFuture<PackagedCliRunner.CliResult> startApply(
      Path directory, String table, String definition) throws IOException {
    Path config =
        Files.writeString(
            directory.resolve(table + ".yaml"), "tables: {%s: %s}".formatted(table, definition));
    return CompletableFuture.supplyAsync(
        () -> cli.run("apply", "--config=" + config), command -> new Thread(command).start());
  }

  private void stopConnectorsWithBacklogs() throws IOException {
    environment
        .getWorkerClient()
        .stopConnector(createConnector(releaseDirectory, ConnectorKind.SINK));
    modifyRows(ORDERS_TABLE, 10);
    runCommand("wait", ORDERS_TABLE, "--stage", "engine");
    cqlSession.execute("ALTER TABLE " + PRODUCTS_TABLE + " WITH cdc = true");
    TestEnvironment.waitAtMost(TIMEOUT)
        .ignoreExceptions()
        .until(() -> readCheckpoint(PRODUCTS_TABLE).snapshots().get(0).rowCount() > 20);
    environment
        .getWorkerClient()
        .stopConnector(createConnector(releaseDirectory, ConnectorKind.SOURCE));
    modifyRows(ORDERS_TABLE, 30);
    TestEnvironment.waitUntilAsserted(
        () -> assertThat(getBacklog(TopicNames.LOG_PREFIX + ORDERS_TABLE, "sub")).isPositive());

    assertThat(getBacklog(TopicNames.DATA_PREFIX + ORDERS_TABLE, "wakeline-sink")).isPositive();
    assertThat(
            getBacklog(
                TopicNames.getExpiryTopic(TopicNames.DATA_PREFIX + ORDERS_TABLE, 0),
                TopicNames.RETENTION_SUBSCRIPTION))
        .isPositive();
    assertThat(readIndex(ORDERS_TABLE)).containsKey("[109,0]");
    assertThat(readCheckpoint(PRODUCTS_TABLE).snapshots()).hasSize(1);
  }

  private void upgradeConnector(ConnectorKind kind) {
    ConnectorSpec connector = createConnector(environment.getRootDirectory(), kind);
    environment.getWorkerClient().updateConnector(connector);
    environment.getWorkerClient().startConnector(connector);
    environment.getWorkerClient().waitUntilRunning(connector);
  }

  private static ConnectorSpec createConnector(Path projectDirectory, ConnectorKind kind) {
    ConnectorSpec connector = ConnectorSpec.loadShipped(projectDirectory, kind);
    return kind == ConnectorKind.SINK
        ? connector
        : connector.withSettings(Map.of("backfillRowsPerSecond", SNAPSHOT_ROWS_PER_SECOND));
  }

  /**
   * Stops the node as an operator would: runs {@code nodetool drain}, then terminates the process.
   */
  private void stopNode() {
    new NodeJmxClient(node).drainNode();
    getNodeServer().kill();
  }

  private ServerInstance getNodeServer() {
    return servers.getLocalCluster().getServer(node.getName());
  }

  private void insertRows(String table, int firstKey, int endKey, int ttlSeconds) {
    for (int key = firstKey; key < endKey; key++) {
      cqlSession.execute(
          "INSERT INTO %s (k, c, v) VALUES (%d, 0, 'initial') USING TTL %d"
              .formatted(table, key, ttlSeconds));
    }
  }

  /**
   * Runs an update, an insert, a row delete, a range delete and a partition delete, on consecutive
   * keys from {@code firstKey}.
   */
  private void modifyRows(String table, int firstKey) {
    List<String> statements =
        List.of(
            "UPDATE %s SET v = 'updated' WHERE k = %d AND c = 0",
            "INSERT INTO %s (k, c, v) VALUES (%d, 1, 'inserted')",
            "DELETE FROM %s WHERE k = %d AND c = 0",
            "DELETE FROM %s WHERE k = %d AND c < 5",
            "DELETE FROM %s WHERE k = %d");
    for (int index = 0; index < statements.size(); index++) {
      cqlSession.execute(statements.get(index).formatted(table, firstKey + index));
    }
  }

  private void waitUntilIndexEqualsTable(String table) {
    TestEnvironment.waitAtMost(TIMEOUT)
        .untilAsserted(() -> assertThat(readIndex(table)).as(table).isEqualTo(readTable(table)));
  }

  private Map<String, String> readTable(String table) {
    Map<String, String> valuesById = new TreeMap<>();
    cqlSession
        .execute("SELECT k, c, v FROM " + table)
        .forEach(
            row ->
                valuesById.put(
                    "[%d,%d]".formatted(row.getInt("k"), row.getInt("c")), row.getString("v")));
    return valuesById;
  }

  private Map<String, String> readIndex(String table) {
    Map<String, String> valuesById = new TreeMap<>();
    environment
        .getIndex(table)
        .fetchDocuments()
        .forEach((id, source) -> valuesById.put(id, source.path("v").asText()));
    return valuesById;
  }

  private List<String> readUpsertPositions(String table) throws IOException {
    EventDecoder decoder = new EventDecoder();
    List<String> rowPositions = new ArrayList<>();
    try (Reader<?> reader = environment.createReader(TopicNames.DATA_PREFIX + table)) {
      while (reader.hasMessageAvailable()) {
        if (decoder.decode(reader.readNext()) instanceof Event.Upsert upsert) {
          rowPositions.add(upsert.position());
        }
      }
    }
    return rowPositions;
  }

  private EngineCheckpoint readCheckpoint(String table) throws IOException {
    return CheckpointReader.readLatest(
            environment.getPulsarClient(), TopicNames.DATA_PREFIX + table, 0)
        .orElseThrow();
  }

  private long getBacklog(String topic, String subscription) {
    return environment
        .getTopicAdmin()
        .getStats(topic)
        .path("subscriptions")
        .path(subscription)
        .path("msgBacklog")
        .asLong();
  }

  private void runCommand(String... arguments) {
    PackagedCliRunner.CliResult result = cli.run(arguments);
    assertThat(result.exitCode()).as("%s", result).isZero();
  }
}
