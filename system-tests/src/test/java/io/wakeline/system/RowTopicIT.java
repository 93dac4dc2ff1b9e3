package io.wakeline.system;

import static io.wakeline.environment.TestEnvironment.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;

import com.datastax.oss.driver.api.core.CqlSession;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.wakeline.environment.LocalServers;
import io.wakeline.environment.RowFunctionProbe;
import io.wakeline.environment.ServerVersions;
import io.wakeline.environment.TestEnvironment;
import io.wakeline.faults.history.DiffTopicView;
import io.wakeline.faults.history.RowTopicView;
import io.wakeline.faults.workload.TopicRecorder;
import io.wakeline.local.ConnectorSpec;
import io.wakeline.local.ConnectorSpec.ConnectorKind;
import io.wakeline.local.JsonRestClient;
import io.wakeline.local.JvmProfile;
import io.wakeline.runtime.checkpoint.CheckpointReader;
import io.wakeline.runtime.checkpoint.RowCheckpoint;
import io.wakeline.runtime.definition.DefinitionStore;
import io.wakeline.runtime.definition.StoredDefinition;
import io.wakeline.runtime.definition.TableDefinitions;
import io.wakeline.runtime.pulsar.TopicLookup;
import io.wakeline.topic.TopicNames;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.Reader;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.schema.GenericRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** Runs the row function behind the source, and compares its topics with {@code SELECT}. */
@DedicatedServers
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class RowTopicIT {
  private static final String KEYSPACE = "rowtopics";
  private static final ObjectMapper JSON_MAPPER = new ObjectMapper();

  private TestEnvironment environment;
  private CqlSession cqlSession;
  private ConnectorSpec function;
  private Path stateDirectory;

  @BeforeAll
  void startServers() {
    ServerVersions versions = ServerVersions.fromSystemProperties();
    LocalServers servers = new LocalServers(JvmProfile.LIGHT, versions.runtime());
    environment = new TestEnvironment(servers);
    servers.start(versions.createCassandraNodeWithAgent(1, ""), versions.createPulsarStandalone());
    environment.createNamespace();
    stateDirectory = servers.getLocalCluster().getDataDirectory().resolve("row-store");
    function =
        environment
            .getDeployer()
            .loadRowFunction()
            .withSettings(Map.of("stateDirectory", stateDirectory.toString()));
    environment
        .getDeployer()
        .deployConnectors(environment.getDeployer().loadShipped(ConnectorKind.SOURCE), function);
    cqlSession = environment.createKeyspace(KEYSPACE);
  }

  @AfterAll
  void stopServers() throws IOException {
    environment.close();
  }

  @Test
  void topicsEqualTheTableThroughEveryKindOfWrite() throws IOException {
    TestTable table = new TestTable("kinds", 2);
    table.create("(k int, c int, v text, s text STATIC, PRIMARY KEY (k, c))");
    for (int i = 0; i < 40; i++) {
      cqlSession.execute("INSERT INTO kinds (k, c, v) VALUES (?, ?, 'old')", i / 4, i % 4);
    }
    waitUntilAsserted(
        () ->
            assertThat(
                    CheckpointReader.readLatest(environment.getPulsarClient(), table.dataTopic, 1))
                .isPresent());
    assertThat(TopicLookup.isExistingTopic(environment.getPulsarClient(), table.rowTopic))
        .isFalse();

    table.enableTopics("rowTopic");
    table.waitUntilEqual();
    assertThat(
            environment
                .getAdminClient()
                .get(getRestPath(table.rowTopic) + "/compactionThreshold")
                .parseJson()
                .asLong())
        .isEqualTo(TopicNames.ROW_COMPACTION_THRESHOLD_BYTES);
    environment.getTopicAdmin().createPartitioned(table.diffTopic, 2);
    table.recordDiffs();
    table.enableTopics("diffTopic");
    table.waitUntilEqual();
    assertThat(table.diffView.getEvents())
        .hasSize(40)
        .allMatch(event -> event.get("op").asText().equals("r"));

    table.executeAndCompare(
        "DELETE FROM kinds WHERE k = 0 AND c > 0",
        "DELETE FROM kinds WHERE k = 1",
        "UPDATE kinds SET s = 'static' WHERE k = 2",
        "UPDATE kinds SET s = 'alone' WHERE k = 100",
        "UPDATE kinds USING TTL 1 SET v = 'brief' WHERE k = 200 AND c = 0",
        "INSERT INTO kinds (k, c, v) VALUES (300, 0, 'early') USING TIMESTAMP 5",
        "ALTER TABLE kinds ADD extra int");
    waitUntilAsserted(
        () -> assertThat(cqlSession.execute("SELECT v FROM kinds WHERE k = 200").all()).isEmpty());
    table.waitUntilEqual();
    int messageCount = table.rowView.getEvents().size();
    table.executeAndCompare(
        "INSERT INTO kinds (k, c, v) VALUES (3, 0, 'old')",
        "DELETE FROM kinds WHERE k = 4 AND c > 9",
        "DELETE FROM kinds WHERE k = 999 AND c = 0");
    assertThat(table.rowView.getEvents()).hasSize(messageCount);

    table.executeAndCompare(
        "INSERT INTO kinds (k, c, extra) VALUES (100, 1, 7)", "ALTER TABLE kinds DROP v");
    table.executeAndCompare("TRUNCATE kinds", "INSERT INTO kinds (k, c) VALUES (1, 1)");
    table.executeAndCompare(
        "DROP TABLE kinds",
        "CREATE TABLE kinds (k bigint, c int, v text, PRIMARY KEY (k, c)) WITH cdc = true",
        "INSERT INTO kinds (k, c, v) VALUES (1, 1, 'new')");
  }

  @Test
  void recoversFromLostStateWhileItWasDown() throws IOException {
    TestTable rebuilt = createFilledTable("rebuilt", 3000);
    TestTable purged = createFilledTable("purged", 20);
    TestTable forged = createFilledTable("forged", 20);
    TestTable deleted = createFilledTable("deleted", 20);
    // The large row must survive compaction, and the topic must end in a batch with deletes.
    cqlSession.execute("INSERT INTO rebuilt (k, c, v) VALUES (7, 0, ?)", "x".repeat(2 << 20));
    rebuilt.executeAndCompare(
        "BEGIN UNLOGGED BATCH INSERT INTO rebuilt (k, c, v) VALUES (1, 1, 'last'); DELETE FROM rebuilt WHERE k = 1 AND c > 10; APPLY BATCH");
    for (TestTable table : List.of(purged, forged, deleted)) {
      table.waitUntilEqual();
    }

    environment.getWorkerClient().stopConnector(function);
    try {
      waitUntilAsserted(
          () ->
              assertThat(environment.getTopicAdmin().getStats(forged.rowTopic).path("publishers"))
                  .isEmpty());
      environment.getTopicAdmin().compactTopic(rebuilt.rowTopic);
      FileUtils.deleteDirectory(stateDirectory.toFile());
      cqlSession.execute("DELETE FROM rebuilt WHERE k = 0 AND c < 100");
      cqlSession.execute("UPDATE rebuilt SET v = 'small' WHERE k = 7 AND c = 0");
      purged.loseEventsOf("DELETE FROM purged WHERE k = 0");
      forged.forgeDeleteOfFirstRow();
      deleted.rowRecorder.close();
      environment.getTopicAdmin().deleteTopic(deleted.rowTopic);
    } finally {
      environment.getWorkerClient().startConnector(function);
      environment.getWorkerClient().waitUntilRunning(function);
    }

    rebuilt.waitUntilEqual();
    purged.waitUntilEqual();
    for (TestTable table : List.of(rebuilt, forged, deleted)) {
      waitUntilAsserted(() -> assertThat(table.readCompactedRows()).isEqualTo(table.selectRows()));
    }
    assertThat(
            environment
                .getServers()
                .readConnectorLog(function)
                .lines()
                .filter(line -> line.contains("Requesting a resync")))
        .anyMatch(line -> line.contains(purged.dataTopic))
        .anyMatch(
            line -> line.contains(deleted.dataTopic) && line.contains("the row topic has 0 rows"))
        .noneMatch(
            line ->
                line.contains(rebuilt.dataTopic)
                    && !line.contains("never reached")
                    && !line.contains("no longer on"));
  }

  @Test
  void keepsItsStoreWhenTopicsMoveUnderWrites() throws IOException {
    TestTable table = createFilledTable("moved", 100);
    table.waitUntilEqual();
    for (int i = 0; i < 1500; i++) {
      cqlSession.execute("UPDATE moved SET v = ? WHERE k = 0 AND c = ?", "v" + i, i % 50);
      if (i % 500 == 250) {
        environment.getTopicAdmin().unloadTopic(i == 750 ? table.rowTopic : table.diffTopic);
      }
    }
    table.waitUntilEqual();
    assertThat(environment.getServers().readConnectorLog(function).lines())
        .filteredOn(line -> line.contains("Rebuilt the store of " + table.dataTopic))
        .allMatch(line -> line.contains(": 0 rows"));
  }

  @Test
  void repairsMessagesThatPulsarDiscardsWhileItRuns() throws IOException {
    TestTable truncated = createFilledTable("truncated", 20);
    TestTable skipped = createFilledTable("skipped", 20);
    for (TestTable table : List.of(truncated, skipped)) {
      table.waitUntilEqual();
      environment.getTopicAdmin().compactTopic(table.rowTopic);
      table.executeAndCompare(
          "ALTER TABLE " + table.name + " ADD extra int",
          "UPDATE " + table.name + " SET v = 'second' WHERE k = 0 AND c = 0",
          "DELETE FROM " + table.name + " WHERE k = 1 AND c = 0");
      // Pulsar deletes only closed ledgers, and an unload closes the current one.
      environment.getTopicAdmin().unloadTopic(table.rowTopic);
      table.executeAndCompare("INSERT INTO " + table.name + " (k, c, extra) VALUES (2, 0, 1)");
    }
    int diffCount = truncated.diffView.getEvents().size();

    environment.getTopicAdmin().truncateTopic(truncated.rowTopic);
    truncated.waitUntilEqual();
    assertThat(truncated.readCompactedRows()).isEqualTo(truncated.selectRows());
    // The unload loses the compacted ledger, to which no cursor refers any more.
    environment.getTopicAdmin().unloadTopic(truncated.rowTopic);
    truncated.waitUntilEqual();
    assertThat(truncated.readCompactedRows()).isEqualTo(truncated.selectRows());
    assertThat(truncated.diffView.getEvents()).hasSize(diffCount);

    environment.getTopicAdmin().clearBacklog(skipped.rowTopic, TopicNames.COMPACTION_SUBSCRIPTION);
    environment.getTopicAdmin().unloadTopic(skipped.rowTopic);
    // A compaction hides the skipped messages even if Pulsar retains them. An unload starts an
    // audit.
    skipped.executeAndCompare("INSERT INTO skipped (k, c, extra) VALUES (3, 0, 1)");
    environment.getTopicAdmin().compactTopic(skipped.rowTopic);
    environment.getTopicAdmin().unloadTopic(skipped.rowTopic);
    waitUntilAsserted(
        () ->
            assertThat(environment.getServers().readConnectorLog(function))
                .contains("Repairing the row topic of " + skipped.dataTopic));
    skipped.waitUntilEqual();
    assertThat(skipped.readCompactedRows()).isEqualTo(skipped.selectRows());
  }

  @Test
  void anOversizedRowIsAProblemUntilItShrinks() throws IOException {
    TestTable table = createFilledTable("oversized", 2);
    table.waitUntilEqual();
    cqlSession.execute("UPDATE oversized SET v = ? WHERE k = 0 AND c = 0", "x".repeat(6 << 20));
    waitUntilAsserted(
        () -> assertThat(table.probe.readCheckpoints().get(0).problem()).contains("maxRowBytes"));
    waitUntilAsserted(() -> assertThat(table.rowView.getRows()).hasSize(1));

    table.executeAndCompare("UPDATE oversized SET v = 'small' WHERE k = 0 AND c = 0");
    assertThat(table.probe.readCheckpoints().get(0).problem()).isNull();
  }

  private TestTable createFilledTable(String name, int rowCount) throws IOException {
    TestTable table = new TestTable(name, 1);
    environment.getTopicAdmin().retainAllMessages(table.dataTopic);
    table.recordDiffs();
    table.enableTopics("diffTopic");
    table.create("(k int, c int, v text, PRIMARY KEY (k, c))");
    for (int i = 0; i < rowCount; i++) {
      cqlSession.execute("INSERT INTO " + name + " (k, c, v) VALUES (?, ?, 'first')", i % 2, i / 2);
    }
    return table;
  }

  private static String getRestPath(String topic) {
    return "/admin/v2/" + topic.replace("://", "/");
  }

  /**
   * Returns each row as sorted text without its null columns, so that all sources compare equal.
   */
  private static Set<String> formatRows(Stream<JsonNode> rows) {
    return rows.map(
            row ->
                row.propertyStream()
                    .filter(column -> !column.getValue().isNull())
                    .map(Object::toString)
                    .sorted()
                    .toList()
                    .toString())
        .map(text -> text.length() > 200 ? "digest " + text.hashCode() : text)
        .collect(Collectors.toCollection(TreeSet::new));
  }

  private static Set<String> formatRows(RowTopicView view) {
    return formatRows(view.getRows().stream().map(row -> JSON_MAPPER.valueToTree(row.row())));
  }

  private final class TestTable {
    final String name;
    final String dataTopic;
    final String rowTopic;
    final String diffTopic;
    final RowFunctionProbe probe;
    final RowTopicView rowView = new RowTopicView();
    final DiffTopicView diffView = new DiffTopicView();
    TopicRecorder rowRecorder;
    TopicRecorder diffRecorder;

    TestTable(String name, int partitionCount) {
      this.name = name;
      dataTopic = TopicNames.DATA_PREFIX + KEYSPACE + "." + name;
      rowTopic = TopicNames.getRowTopic(dataTopic);
      diffTopic = TopicNames.getDiffTopic(dataTopic);
      probe = new RowFunctionProbe(environment.getPulsarClient(), dataTopic, partitionCount);
      if (partitionCount > 1) {
        environment
            .getTopicAdmin()
            .createPartitioned(TopicNames.LOG_PREFIX + KEYSPACE + "." + name, partitionCount);
        environment.getTopicAdmin().createPartitioned(dataTopic, partitionCount);
      }
    }

    void create(String columns) {
      cqlSession.execute("CREATE TABLE " + name + " " + columns + " WITH cdc = true");
    }

    void enableTopics(String key) throws IOException {
      StoredDefinition definition =
          TableDefinitions.fromConfig(Map.of(KEYSPACE + "." + name, Map.of(key, true)))
              .find(KEYSPACE, name)
              .orElseThrow();
      new DefinitionStore(environment.getPulsarClient()).update(dataTopic, previous -> definition);
    }

    void recordDiffs() throws IOException {
      diffRecorder =
          new TopicRecorder(environment.getPulsarClient(), diffTopic, diffView::applyMessage);
    }

    void executeAndCompare(String... statements) throws IOException {
      Stream.of(statements).forEach(cqlSession::execute);
      waitUntilEqual();
    }

    /** Waits for the watermark, and then until the topics equal the table. */
    void waitUntilEqual() throws IOException {
      long writtenEpochMillis = System.currentTimeMillis();
      waitUntilAsserted(
          () ->
              assertThat(probe.hasPassed(writtenEpochMillis))
                  .as("%s", probe.readCheckpoints())
                  .isTrue());
      if (rowRecorder == null) {
        rowRecorder =
            new TopicRecorder(environment.getPulsarClient(), rowTopic, rowView::applyMessage);
      }
      waitUntilAsserted(
          () -> {
            rowRecorder.requireHealthy();
            Set<String> expectedRows = selectRows();
            assertThat(formatRows(rowView)).isEqualTo(expectedRows);
            assertThat(probe.readCheckpoints().stream().mapToLong(RowCheckpoint::rowCount).sum())
                .isEqualTo(expectedRows.size());
            if (diffRecorder != null) {
              assertThat(formatRows(diffView.getRows().stream())).isEqualTo(expectedRows);
            }
          });
      assertThat(diffView.getViolations()).isEmpty();
    }

    Set<String> selectRows() {
      return formatRows(
          cqlSession.execute("SELECT JSON * FROM " + name).all().stream()
              .map(row -> JsonRestClient.parse(row.getString(0))));
    }

    Set<String> readCompactedRows() throws IOException {
      RowTopicView view = new RowTopicView();
      // A client keeps the schemas of a deleted topic.
      try (PulsarClient client = environment.newPulsarClient();
          Reader<GenericRecord> reader =
              client
                  .newReader(Schema.AUTO_CONSUME())
                  .topic(rowTopic)
                  .startMessageId(MessageId.earliest)
                  .readCompacted(true)
                  .create()) {
        while (reader.hasMessageAvailable()) {
          view.applyMessage(reader.readNext());
        }
      }
      return formatRows(view);
    }

    /** Executes {@code statement}, and removes its events from the backlog of the row function. */
    void loseEventsOf(String statement) {
      cqlSession.execute(statement);
      long writtenEpochMillis = System.currentTimeMillis();
      waitUntilAsserted(
          () ->
              assertThat(
                      CheckpointReader.readLatest(environment.getPulsarClient(), dataTopic, 0)
                          .orElseThrow()
                          .watermarkMillis())
                  .isGreaterThan(writtenEpochMillis));
      environment.getTopicAdmin().clearBacklog(dataTopic, TopicNames.ROW_SUBSCRIPTION);
    }

    void forgeDeleteOfFirstRow() throws IOException {
      try (Reader<GenericRecord> reader = environment.createReader(rowTopic);
          Producer<byte[]> producer =
              environment.getPulsarClient().newProducer().topic(rowTopic).create()) {
        producer
            .newMessage()
            .keyBytes(reader.readNext().getKeyBytes())
            .value(null)
            .eventTime(1)
            .send();
      }
    }
  }
}
