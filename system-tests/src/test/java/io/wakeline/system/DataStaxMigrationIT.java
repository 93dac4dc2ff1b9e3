package io.wakeline.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.DriverException;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import com.fasterxml.jackson.databind.JsonNode;
import io.wakeline.environment.IndexProbe;
import io.wakeline.environment.LocalServers;
import io.wakeline.environment.NodeJmxClient;
import io.wakeline.environment.SchemaAgreementWaiter;
import io.wakeline.environment.ServerVersions;
import io.wakeline.environment.StockSinkFactory;
import io.wakeline.environment.TestEnvironment;
import io.wakeline.local.CassandraNode;
import io.wakeline.local.ConnectorSpec;
import io.wakeline.local.ConnectorSpec.ConnectorKind;
import io.wakeline.local.JsonRestClient;
import io.wakeline.local.JvmProfile;
import io.wakeline.local.SearchNode;
import io.wakeline.local.ServerInstance;
import io.wakeline.topic.TopicNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/**
 * Follows {@code docs/migration.md} under writes, from DataStax's real agent and source and
 * Pulsar's stock sink. The system properties {@code datastax.agent} and {@code datastax.source} are
 * the paths of the agent's jar for Cassandra 4.0 and of the source's NAR. It runs on OpenSearch,
 * because the local Elasticsearch has no {@code _delete_by_query}.
 */
@DedicatedServers
@EnabledIfSystemProperty(named = "datastax.agent", matches = ".+")
class DataStaxMigrationIT {
  private static final String TABLE = "ks.t";
  private static final String EVENTS_TOPIC = "persistent://public/default/events-" + TABLE;
  private static final String DATA_TOPIC = TopicNames.DATA_PREFIX + TABLE;
  private static final Duration TIMEOUT = Duration.ofMinutes(2);
  private static final Duration WRITE_INTERVAL = Duration.ofMillis(50);
  private static final int PARTITION_COUNT = 100;
  private static final int ROWS_PER_PARTITION = 10;

  private final ServerVersions versions = ServerVersions.fromSystemProperties();
  private final LocalServers servers = new LocalServers(JvmProfile.LIGHT, versions.runtime());
  private final TestEnvironment environment = new TestEnvironment(servers);
  private final List<CassandraNode> nodes = List.of(new CassandraNode(1), new CassandraNode(2));
  private final ScheduledExecutorService writer = Executors.newSingleThreadScheduledExecutor();
  private final Random random = new Random(1);
  private final AtomicInteger writeCount = new AtomicInteger();
  private final AtomicInteger failedWriteCount = new AtomicInteger();

  @TempDir Path optionsDirectory;
  private CqlSession cqlSession;
  private IndexProbe index;
  private PackagedCliRunner cli;
  private ConnectorSpec dataStaxSource;
  private ConnectorSpec stockSink;

  @BeforeEach
  void startDataStaxPipeline() throws IOException {
    for (CassandraNode node : nodes) {
      selectAgent(node, Path.of(System.getProperty("datastax.agent")));
      node.withVersion("4.0.19")
          // DataStax's agent reads only what Cassandra has synced.
          .withYamlEntry("commitlog_sync_period_in_ms", 1000)
          .withJvmOption("@" + getOptionFile(node));
    }
    servers.start(
        nodes.get(0),
        nodes.get(1),
        versions.createPulsarStandalone(),
        new SearchNode(SearchNode.SearchProduct.OPENSEARCH));
    environment.waitForPeers(nodes.size());
    environment
        .getAdminClient()
        .sendRequest("PUT", "/admin/v2/namespaces/" + TopicNames.NAMESPACE, "")
        .requireOk();
    cqlSession =
        environment.createKeyspace("ks", Map.of(CassandraNode.DEFAULT_DATACENTER, nodes.size()));
    cqlSession.execute("CREATE TABLE t (p text, c int, v text, PRIMARY KEY (p, c))");
    SchemaAgreementWaiter.waitForAgreement(cqlSession);
    execute("INSERT INTO t (p, c, v) VALUES ('before CDC', 0, 'v')");
    cqlSession.execute("ALTER TABLE t WITH cdc = true");
    SchemaAgreementWaiter.waitForAgreement(cqlSession);
    index = environment.getIndex(TABLE);
    cli = new PackagedCliRunner(environment.getRootDirectory());

    dataStaxSource =
        createSource("datastax", Path.of(System.getProperty("datastax.source")), EVENTS_TOPIC);
    stockSink =
        StockSinkFactory.createSpec(servers.getLocalCluster().getArtifactCache(), DATA_TOPIC)
            .withSettings(Map.of("indexName", TABLE, "compatibilityMode", "OPENSEARCH"));
    environment.getDeployer().deployConnectors(dataStaxSource, stockSink);
    insertAndWaitForDocument("leftover");
    // DataStax's pipeline does not delete the rows of a partition.
    execute("DELETE FROM t WHERE p = 'leftover'");
  }

  @AfterEach
  void stopServers() throws IOException {
    writer.shutdownNow();
    environment.close();
  }

  @Test
  void indexEqualsTableAfterTheDocumentedSteps() throws Exception {
    JsonNode originalUuid = readIndexUuid();
    Future<?> writes =
        writer.scheduleWithFixedDelay(
            this::writeRandomly, 0, WRITE_INTERVAL.toMillis(), TimeUnit.MILLISECONDS);

    assertThat(runCommand("setup").stderr())
        .contains("Cassandra 4.0.19", "OpenSearch")
        .doesNotContain("not checked");

    replaceAgent(nodes.get(0));
    insertAndWaitForDocument("through the remaining old agent");
    replaceAgent(nodes.get(1));

    waitForEmptyBacklog(EVENTS_TOPIC);
    waitForEmptyBacklog(DATA_TOPIC);
    environment.getDeployer().removeConnector(dataStaxSource);
    environment.getDeployer().removeConnector(stockSink);
    assertThat(readIndex()).containsKey(formatId("leftover", 0)).isNotEqualTo(readTable());

    deployWakelineConnectors();
    runCommand("wait", TABLE, "--timeout=3m");
    assertThat(cli.run("dead-letters", TABLE, "--json").stdout()).isEmpty();
    long leftoverCount = deleteLeftovers();

    assertThat(writes).as("the writer").isNotDone();
    writer.shutdown();
    assertThat(writer.awaitTermination(TIMEOUT.toSeconds(), TimeUnit.SECONDS)).isTrue();
    runCommand("wait", TABLE);
    Map<String, String> rows = readTable();
    assertThat(readIndex()).containsKey(formatId("before CDC", 0)).isEqualTo(rows);
    assertThat(readIndexUuid()).isEqualTo(originalUuid);
    assertThat(writeCount.get()).isGreaterThan(10 * failedWriteCount.get());
    runCommand("verify", TABLE);
    runCommand("status");
    environment.getDeployer().requireNoCrash();
    System.out.printf(
        "Writes: %s; failed: %s; rows: %d; leftover documents: %d%n",
        writeCount, failedWriteCount, rows.size(), leftoverCount);
  }

  private void deployWakelineConnectors() {
    Path sinkArchive = environment.getDeployer().loadShipped(ConnectorKind.SINK).getArchive();
    Path sourceArchive = environment.getDeployer().loadShipped(ConnectorKind.SOURCE).getArchive();
    environment
        .getDeployer()
        .deployConnectors(
            ConnectorSpec.of(ConnectorKind.SINK, "ks-t-sink", sinkArchive)
                .withField("inputs", List.of(DATA_TOPIC))
                .withField("retainOrdering", true)
                .withField("sourceSubscriptionPosition", "Latest")
                .withField("cleanupSubscription", false)
                .withSettings(StockSinkFactory.SETTINGS)
                .withSettings(Map.of("indexName", TABLE)),
            createSource("ks-t-source", sourceArchive, TopicNames.LOG_PREFIX + TABLE));
  }

  private static ConnectorSpec createSource(String name, Path archive, String inputTopic) {
    return ConnectorSpec.of(ConnectorKind.SOURCE, name, archive)
        .withField("topicName", DATA_TOPIC)
        .withSettings(
            Map.of(
                "keyspace", "ks",
                "table", "t",
                "events.topic", inputTopic,
                "events.subscription.name", "sub",
                "contactPoints", "127.0.0.1",
                "loadBalancing.localDc", CassandraNode.DEFAULT_DATACENTER));
  }

  private long deleteLeftovers() {
    JsonRestClient.RestResponse response =
        environment
            .getSearchClient()
            .sendRequest(
                "POST",
                "/" + TABLE + "/_delete_by_query?conflicts=proceed&refresh=true",
                "{\"query\": {\"bool\": {\"must_not\": {\"exists\": {\"field\": \"_wakeline\"}}}}}");
    response.requireOk();
    return response.parseJson().path("deleted").asLong();
  }

  private void replaceAgent(CassandraNode node) throws IOException {
    ServerInstance server = servers.getLocalCluster().getServer(node.getName());
    new NodeJmxClient(node).drainNode();
    server.kill();
    selectAgent(node, ServerVersions.AGENT_JAR);
    server.start();
    SimpleStatement query =
        SimpleStatement.newInstance("SELECT * FROM t WHERE p = 'probe'")
            .setConsistencyLevel(ConsistencyLevel.ALL);
    TestEnvironment.waitAtMost(TIMEOUT)
        .alias("each node reaching all replicas")
        .ignoreExceptions()
        .untilAsserted(
            () ->
                cqlSession
                    .getMetadata()
                    .getNodes()
                    .values()
                    .forEach(coordinator -> cqlSession.execute(query.setNode(coordinator))));
  }

  /** Both agents get the same parameters. The java launcher reads the file at each start. */
  private void selectAgent(CassandraNode node, Path jar) throws IOException {
    Files.writeString(
        getOptionFile(node),
        "\"-javaagent:%s=%s\"%n".formatted(jar.toAbsolutePath(), CassandraNode.AGENT_PARAMETERS));
  }

  private Path getOptionFile(CassandraNode node) {
    return optionsDirectory.resolve(node.getName() + ".options");
  }

  private void writeRandomly() {
    String partition = "p = 'p%d'".formatted(random.nextInt(PARTITION_COUNT));
    int clustering = random.nextInt(ROWS_PER_PARTITION);
    int percentile = random.nextInt(100);
    try {
      if (percentile < 80) {
        execute(
            "UPDATE t SET v = 'v%s' WHERE %s AND c = %d"
                .formatted(writeCount, partition, clustering));
      } else {
        String operator = percentile < 95 ? "=" : ">";
        execute("DELETE FROM t WHERE %s AND c %s %d".formatted(partition, operator, clustering));
      }
      writeCount.incrementAndGet();
    } catch (DriverException e) {
      // Its coordinator was stopping. The write may or may not have been applied.
      failedWriteCount.incrementAndGet();
    }
  }

  /** Executes {@code cql} at ONE, which succeeds while one of the two replicas restarts. */
  private void execute(String cql) {
    cqlSession.execute(SimpleStatement.newInstance(cql).setConsistencyLevel(ConsistencyLevel.ONE));
  }

  private void insertAndWaitForDocument(String partitionKey) {
    execute("INSERT INTO t (p, c, v) VALUES ('%s', 0, 'v')".formatted(partitionKey));
    TestEnvironment.waitAtMost(TIMEOUT)
        .untilAsserted(
            () -> assertThat(index.fetchDocumentIds()).contains(formatId(partitionKey, 0)));
  }

  private void waitForEmptyBacklog(String topic) {
    TestEnvironment.waitAtMost(TIMEOUT)
        .untilAsserted(
            () ->
                assertThat(
                        environment.getTopicAdmin().getStats(topic).findValuesAsText("msgBacklog"))
                    .as("the backlogs of %s", topic)
                    .containsOnly("0"));
  }

  private Map<String, String> readTable() {
    Map<String, String> valuesById = new TreeMap<>();
    cqlSession
        .execute("SELECT p, c, v FROM t")
        .forEach(
            row ->
                valuesById.put(formatId(row.getString("p"), row.getInt("c")), row.getString("v")));
    return valuesById;
  }

  private Map<String, String> readIndex() {
    Map<String, String> valuesById = new TreeMap<>();
    index.fetchDocuments().forEach((id, source) -> valuesById.put(id, source.path("v").asText()));
    return valuesById;
  }

  private JsonNode readIndexUuid() {
    return environment.getSearchClient().get("/" + TABLE).parseJson().findValue("uuid");
  }

  private static String formatId(String partitionKey, int clustering) {
    return "[\"%s\",%d]".formatted(partitionKey, clustering);
  }

  private PackagedCliRunner.CliResult runCommand(String... arguments) {
    PackagedCliRunner.CliResult result = cli.run(arguments);
    assertThat(result.exitCode()).as("%s", result).isZero();
    return result;
  }
}
