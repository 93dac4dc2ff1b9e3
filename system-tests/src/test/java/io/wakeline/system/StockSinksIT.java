package io.wakeline.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.datastax.oss.driver.api.core.CqlSession;
import io.wakeline.environment.IndexProbe;
import io.wakeline.environment.LocalServers;
import io.wakeline.environment.ServerVersions;
import io.wakeline.environment.StockSinkFactory;
import io.wakeline.environment.TestEnvironment;
import io.wakeline.local.ArtifactCache;
import io.wakeline.local.ConnectorSpec.ConnectorKind;
import io.wakeline.local.JvmProfile;
import io.wakeline.local.PulsarStandalone.FunctionRuntime;
import io.wakeline.system.model.RowTopicOracle;
import io.wakeline.topic.TopicNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.TestInstance;

/**
 * Runs the cases with Pulsar's unmodified JDBC and Elasticsearch sinks on the row topics. At each
 * assertion directive of a case, the whole SQL table and the whole index must equal {@code SELECT
 * *}. A JDBC sink writes one table, so the sinks run in the thread runtime.
 */
@DedicatedServers
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class StockSinksIT {
  private static final String KEYSPACE = "stock";
  private static final Pattern TABLE_DDL = Pattern.compile("(CREATE|ALTER|DROP) TABLE (\\w+)");

  /** These have rows with a null clustering column, which {@code WHERE c = ?} never matches. */
  private static final Set<String> TABLES_WITHOUT_JDBC = Set.of("club", "docks");

  /** These have a column named {@code _id} or {@code _source}, which Elasticsearch rejects. */
  private static final Set<String> TABLES_WITHOUT_INDEX = Set.of("names", "odd");

  private final Map<String, SqliteMirror> mirrorsByTable = new ConcurrentHashMap<>();
  private TestEnvironment environment;
  private CqlSession cqlSession;
  private Path databaseDirectory;
  private List<Path> caseFiles;

  @BeforeAll
  void startServersAndConnectors() throws IOException {
    ServerVersions versions = ServerVersions.fromSystemProperties();
    LocalServers servers = new LocalServers(JvmProfile.LIGHT, FunctionRuntime.THREAD);
    environment = new TestEnvironment(servers);
    ArtifactCache artifactCache = servers.getLocalCluster().getArtifactCache();
    databaseDirectory =
        Files.createDirectories(servers.getLocalCluster().getDataDirectory().resolve("sqlite"));
    Path connectorsDirectory = Files.createDirectory(databaseDirectory.resolve("connectors"));
    StockSinkFactory.installBuiltInSinks(artifactCache, connectorsDirectory);
    servers.start(
        versions.createCassandraNodeWithAgent(1, ""),
        versions
            .createPulsarStandalone()
            .withRuntime(FunctionRuntime.THREAD)
            .withWorkerSetting("connectorsDirectory", connectorsDirectory.toString()),
        versions.createSearchNode());
    environment.createNamespace();
    cqlSession = environment.createKeyspace(KEYSPACE);
    caseFiles = CasesIT.listSelectedCases(environment);

    environment
        .getSearchClient()
        .sendRequest(
            "PUT",
            "/_index_template/rows",
            Files.readString(Path.of("docs/examples/index-template.json")))
        .requireOk();
    environment
        .getDeployer()
        .deployConnectors(
            environment.getDeployer().loadShipped(ConnectorKind.SOURCE),
            environment
                .getDeployer()
                .buildRowFunctionSpec(Map.of(KEYSPACE + ".*", Map.of("rowTopic", true))),
            StockSinkFactory.loadExample("elasticsearch-sink.yaml", listIndexedTopics()));
  }

  @AfterAll
  void stopServers() throws IOException {
    environment.close();
  }

  @TestFactory
  Stream<DynamicNode> sqlTableAndIndexEqualTheTable() {
    CaseScriptRunner scriptRunner =
        new CaseScriptRunner(
            this::executeStatement, (directive, table, arguments) -> assertCopiesMatch(table));
    return Stream.concat(
        CasesIT.startCases(environment, scriptRunner, caseFiles).stream(),
        Stream.of(
            dynamicTest(
                "a new sink loads the compacted topic, and then misses no delete",
                this::assertLateSinkMatches)));
  }

  private void assertLateSinkMatches() {
    executeStatement("CREATE TABLE late (id int PRIMARY KEY, v text) WITH cdc = true");
    for (int id = 1; id <= 5; id++) {
      executeStatement("INSERT INTO late (id, v) VALUES (%d, 'x')".formatted(id));
      executeStatement("DELETE FROM late WHERE id = " + (id - 2));
      TestEnvironment.waitUntilAsserted(() -> assertCopiesMatch("late"));
    }
    environment.getTopicAdmin().compactTopic(getRowTopic("late"));

    RowTopicOracle oracle = RowTopicOracle.selectTable(cqlSession, "late");
    SqliteMirror mirror =
        new SqliteMirror(environment, databaseDirectory, "late_copy", getRowTopic("late"));
    mirror.applySchema(oracle.getColumns());

    TestEnvironment.waitUntilAsserted(() -> mirror.assertMatchesTable(oracle));
    assertThat(mirror.getSubscriptionStats().required("msgOutCounter").asLong())
        .as("messages that the new sink received, compared with the first sink")
        .isLessThan(
            mirrorsByTable.get("late").getSubscriptionStats().required("msgOutCounter").asLong());

    // The last message is a delete that compaction removed. Only a later one clears the backlog.
    executeStatement("INSERT INTO late (id, v) VALUES (6, 'x')");
    mirror.disableReadCompacted();
    mirror.runWhileStopped(
        () -> {
          executeStatement("DELETE FROM late WHERE id = 4");
          TestEnvironment.waitUntilAsserted(() -> assertCopiesMatch("late"));
          environment.getTopicAdmin().compactTopic(getRowTopic("late"));
        });
    TestEnvironment.waitUntilAsserted(
        () -> mirror.assertMatchesTable(RowTopicOracle.selectTable(cqlSession, "late")));
  }

  /** Executes {@code statement}, and applies a schema change to the SQL table too. */
  private void executeStatement(String statement) {
    cqlSession.execute(statement);
    Matcher ddl = TABLE_DDL.matcher(statement);
    if (!ddl.lookingAt() || TABLES_WITHOUT_JDBC.contains(ddl.group(2))) {
      return;
    }
    String table = ddl.group(2);
    SqliteMirror mirror =
        mirrorsByTable.computeIfAbsent(
            table,
            name -> new SqliteMirror(environment, databaseDirectory, name, getRowTopic(name)));
    if (ddl.group(1).equals("DROP")) {
      TestEnvironment.waitUntilAsserted(() -> assertThat(mirror.selectRecords()).isEmpty());
      mirror.dropTable();
    } else {
      mirror.applySchema(RowTopicOracle.selectTable(cqlSession, table).getColumns());
    }
  }

  private void assertCopiesMatch(String table) {
    RowTopicOracle oracle = RowTopicOracle.selectTable(cqlSession, table);
    if (!TABLES_WITHOUT_JDBC.contains(table)) {
      mirrorsByTable.get(table).assertMatchesTable(oracle);
    }
    if (!TABLES_WITHOUT_INDEX.contains(table)) {
      IndexProbe index = environment.getIndex("rows-" + KEYSPACE + "." + table);
      oracle.assertSameRecords("The index of " + table, index.fetchDocuments().values());
    }
  }

  private List<String> listIndexedTopics() throws IOException {
    Set<String> tables = new TreeSet<>(List.of("late"));
    for (Path file : caseFiles) {
      TABLE_DDL.matcher(Files.readString(file)).results().forEach(ddl -> tables.add(ddl.group(2)));
    }
    tables.removeAll(TABLES_WITHOUT_INDEX);
    return tables.stream().map(StockSinksIT::getRowTopic).toList();
  }

  private static String getRowTopic(String table) {
    return TopicNames.getRowTopic(TopicNames.DATA_PREFIX + KEYSPACE + "." + table);
  }
}
