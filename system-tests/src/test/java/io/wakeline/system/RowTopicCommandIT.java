package io.wakeline.system;

import static io.wakeline.environment.TestEnvironment.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.datastax.oss.driver.api.core.CqlSession;
import com.fasterxml.jackson.databind.JsonNode;
import io.wakeline.environment.LocalServers;
import io.wakeline.environment.StockSinkFactory;
import io.wakeline.environment.TestEnvironment;
import io.wakeline.local.ConnectorSpec;
import io.wakeline.system.PackagedCliRunner.CliResult;
import io.wakeline.topic.TopicNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.Reader;
import org.apache.pulsar.client.api.Schema;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/**
 * Takes row topics and diff topics through the commands of {@code ./cdc}, from the plan that
 * creates them to their deletion. The tests are the phases of one scenario.
 */
@ExtendWith(SharedEnvironmentExtension.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class RowTopicCommandIT {
  private static final String TIMEOUT =
      "--timeout=" + TestEnvironment.DEFAULT_TIMEOUT.multipliedBy(3).toSeconds() + "s";
  private static final String ITEMS = "row_cli.items";
  private static final String CACHE = "row_cli.cache";
  private static final String PLAIN = "row_cli.plain";
  private static final String FUNCTIONS_PATH = "/admin/v3/functions/public/astracdc";
  private static final String TOPICS_PATH = "/admin/v2/persistent/public/astracdc";
  private static final String SECRET = "hidden-value";

  private final Map<String, String> definitions = new TreeMap<>();
  private TestEnvironment environment;
  private PackagedCliRunner cli;
  private CqlSession session;
  private Path configFile;

  @BeforeAll
  void captureTables(TestEnvironment sharedEnvironment, @TempDir Path directory)
      throws IOException {
    assumeTrue(
        SharedEnvironmentExtension.isLocal(), "The CLI's default addresses require local servers");
    environment = sharedEnvironment;
    environment.getDeployer().removeAll();
    cli = new PackagedCliRunner(environment.getRootDirectory());
    configFile = directory.resolve("cdc.yaml");
    session = environment.createKeyspace("row_cli");
    session.execute("CREATE TYPE address (city text)");
    for (String table : List.of(ITEMS, CACHE, PLAIN)) {
      session.execute(
          "CREATE TABLE "
              + table
              + " (k int, c int, name text, email text, home frozen<address>, price decimal, PRIMARY KEY (k, c))");
      for (int index = 0; index < 20; index++) {
        session.execute(
            "INSERT INTO %s (k, c, name, email, home, price) VALUES (%d, %d, 'first', '%s', {city: 'x'}, 1.50)"
                .formatted(table, index / 2, index % 2, SECRET));
      }
    }
    definitions.put(ITEMS, "partitions: 2");
    definitions.put(CACHE, "index: false");
    definitions.put(PLAIN, "index: false");
    runCommand("apply", writeConfig(), "--wait", TIMEOUT);
  }

  /** Removes the connectors and the retention of {@code apply}, which other tests do not expect. */
  @AfterAll
  void disableTables() {
    if (cli != null) {
      Stream.of(ITEMS, CACHE, PLAIN).forEach(table -> cli.run("disable", table));
      environment
          .getAdminClient()
          .sendRequest("DELETE", "/admin/v2/namespaces/public/astracdc/retention", "");
    }
  }

  @Test
  @Order(1)
  void applyCreatesTheFunctionAndTopicsForTheTablesThatAsk() throws IOException {
    assertThat(fetch(FUNCTIONS_PATH)).isEqualTo("[]");
    definitions.put(ITEMS, "partitions: 2, rowTopic: true, diffTopic: true");
    definitions.put(
        CACHE, "index: false, rowTopic: true, diffTopic: true, excludeColumns: [email]");
    String config = writeConfig();

    assertThat(runCommand("plan", config).stdout())
        .contains(
            "+ rowTopic: true",
            "cost: snapshot",
            "cost: storage",
            "rows-row_cli.items with 2 partitions")
        .containsOnlyOnce("Create the function");
    assertThat(cli.run("plan", config, "--set=source.sweeps=false").stderr())
        .contains("rowTopic", "sweeps: false");
    assertThat(fetch(TOPICS_PATH)).doesNotContain("/rows-row_cli");
    runCommand("apply", config, "--wait", TIMEOUT);

    assertThat(tailTopic(ITEMS, "--rows").lines()).hasSize(20);
    assertThat(runCommand("plan", config).stdout()).startsWith("No changes");
    assertThat(fetch(TOPICS_PATH))
        .doesNotContain("rows-" + PLAIN, "diff-" + PLAIN, "row-checkpoint-data-" + PLAIN);
    assertThat(fetch(TOPICS_PATH + "/data-" + PLAIN + "/subscriptions"))
        .doesNotContain(TopicNames.ROW_SUBSCRIPTION);
    assertThat(readStatus(PLAIN).has("rowFunction")).isFalse();
    JsonNode status = readStatus(ITEMS);
    assertThat(status.get("findings")).isEmpty();
    assertThat(status.at("/rowFunction/rows").asInt()).isEqualTo(20);
    assertThat(status.at("/rowFunction/diffTopic/partitions").asInt()).isEqualTo(2);
    assertThat(runCommand("status", CACHE).stdout())
        .contains("row-function", "20 rows, complete up to");
    assertThat(cli.run("doctor").stdout()).doesNotContain("rows-row_cli", "diff-row_cli");
  }

  @Test
  @Order(2)
  void eventsFromBeforeAnExclusionDoNotBringTheColumnToNewTopics() {
    assertThat(tailTopic(CACHE)).contains(SECRET);
    assertThat(tailTopic(CACHE, "--rows", "--since=1h")).contains("first").doesNotContain(SECRET);
    assertThat(tailTopic(CACHE, "--diff", "--json")).contains("first").doesNotContain(SECRET);
  }

  @Test
  @Order(3)
  void tailShowsASweepWithItsKeyAndItsDeletesOnBothTopics() {
    session.execute("UPDATE items SET name = 'second' WHERE k = 1 AND c = 0");
    session.execute("DELETE FROM items WHERE k = 2");
    runCommand("wait", ITEMS, TIMEOUT);

    assertThat(tailTopic(ITEMS)).contains("sweep   {\"k\":2} older rows of this partition");
    assertThat(tailTopic(ITEMS, "--rows"))
        .contains("delete  {\"k\":2,\"c\":0}", "delete  {\"k\":2,\"c\":1}")
        .doesNotContain("sweep");
    assertThat(tailTopic(ITEMS, "--diff"))
        .contains("update  {\"k\":1,\"c\":0} name: \"first\" -> \"second\";");
    assertThat(cli.run("tail", PLAIN, "--rows").stderr()).contains("Set rowTopic: true");
    assertThat(cli.run("rewind", ITEMS, "--position=earliest", "--stage=row-function").stderr())
        .contains("cannot be rewound");
  }

  @Test
  @Order(4)
  void verifyFindsNoDifferenceUnderWritesAndSchemaChanges() {
    session.execute("ALTER TABLE cache ADD extra int");
    session.execute("ALTER TYPE address ADD street text");
    AtomicBoolean isStopped = new AtomicBoolean();
    CompletableFuture<Void> writer =
        CompletableFuture.runAsync(
            () -> {
              for (int index = 0; !isStopped.get(); index++) {
                session.execute(
                    "UPDATE cache SET extra = %d WHERE k = 0 AND c = 0".formatted(index % 2));
                session.execute(
                    index % 2 == 0
                        ? "INSERT INTO cache (k, c) VALUES (99, 0)"
                        : "DELETE FROM cache WHERE k = 99 AND c = 0");
              }
            });
    try {
      assertThat(runCommand("verify", CACHE, TIMEOUT).stdout())
          .contains("(row topic)", "0 missing, 0 different, 0 extra");
    } finally {
      isStopped.set(true);
      writer.join();
    }
    assertThat(runCommand("verify", ITEMS, "--json").parseJsonLines())
        .extracting(summary -> summary.get("target").asText() + " " + summary.get("rows"))
        .containsExactly("index 18", "rowTopic 18");
  }

  @Test
  @Order(5)
  void aNewExclusionRemovesTheColumnFromTheCompactedTopic() throws IOException {
    assertThat(tailTopic(ITEMS, "--rows")).contains(SECRET);
    Instant startTime = Instant.now();
    definitions.put(
        ITEMS, "partitions: 2, rowTopic: true, diffTopic: true, excludeColumns: [email]");
    String config = writeConfig();

    assertThat(runCommand("plan", config).stdout()).contains("cost: compaction");
    runCommand("apply", config, TIMEOUT);

    assertThat(tailTopic(ITEMS, "--rows").lines())
        .hasSize(18)
        .noneMatch(line -> line.contains("email"));
    assertThat(runCommand("plan", config).stdout()).startsWith("No changes");
    runCommand("verify", ITEMS, "--rows");
    session.execute("DELETE FROM items WHERE k = 3");
    runCommand("wait", ITEMS, "--stage=row-function", TIMEOUT);
    assertThat(tailTopic(ITEMS, "--diff", "--json", "--since=" + startTime))
        .contains("first")
        .doesNotContain(SECRET);
  }

  @Test
  @Order(6)
  void aPausedTableReachesItsRowTopicAfterTheResume() {
    runCommand("pause", CACHE, TIMEOUT);
    session.execute("UPDATE cache SET name = 'paused' WHERE k = 4 AND c = 0");
    runCommand("wait", ITEMS, TIMEOUT);
    assertThat(tailTopic(CACHE, "--rows")).doesNotContain("paused");

    runCommand("resume", CACHE, TIMEOUT);
    runCommand("wait", CACHE, TIMEOUT);
    assertThat(tailTopic(CACHE, "--rows")).contains("paused");
  }

  @Test
  @Order(7)
  void aMissingFunctionIsNamedAndItsDifferencesAreListedAndRepaired() throws IOException {
    environment.getAdminClient().sendRequest("DELETE", FUNCTIONS_PATH + "/wakeline-rows", "");
    waitUntilAsserted(
        () -> assertThat(readStatus(CACHE).get("behind").asText()).isEqualTo("row-function"));
    session.execute("INSERT INTO cache (k, c) VALUES (50, 0)");
    session.execute("UPDATE cache SET name = 'third' WHERE k = 5 AND c = 0");
    session.execute("DELETE FROM cache WHERE k = 6 AND c = 0");

    CliResult wait = cli.run("wait", CACHE, "--timeout=3s");
    assertThat(wait.exitCode()).isEqualTo(4);
    assertThat(wait.stderr())
        .contains("row-function: No connector is deployed", "./cdc enable " + CACHE);
    runCommand("wait", ITEMS, "--stage=sink", TIMEOUT);
    CliResult verify = cli.run("verify", CACHE);
    assertThat(verify.exitCode()).isEqualTo(1);
    assertThat(verify.stdout())
        .contains(
            "missing    {\"k\":50,\"c\":0}",
            "different  {\"k\":5,\"c\":0}",
            "extra      {\"k\":6,\"c\":0}",
            "1 missing, 1 different, 1 extra");

    deleteFirstRow(TopicNames.getRowTopic(TopicNames.DATA_PREFIX + CACHE));
    assertThat(runCommand("enable", CACHE, "--wait", TIMEOUT).stdout())
        .contains("Create the function");
    runCommand("verify", CACHE, "--repair", TIMEOUT);
    runCommand("verify", CACHE);
  }

  @Test
  @Order(8)
  void messagesThatTheCompactorSkippedAreUnhealthyUntilRepaired() {
    String rowTopic = TopicNames.getRowTopic(TopicNames.DATA_PREFIX + CACHE);
    runCommand("wait", CACHE, TIMEOUT);
    environment.getTopicAdmin().clearBacklog(rowTopic, TopicNames.COMPACTION_SUBSCRIPTION);

    assertThat(readStatus(CACHE).get("findings").toString())
        .contains("Pulsar has discarded uncompacted messages", "clear-backlog -s wakeline-hold");
    CliResult wait = cli.run("wait", CACHE, "--timeout=5s");
    assertThat(wait.exitCode()).isNotZero();
    assertThat(wait.stderr()).contains("Pulsar has discarded uncompacted messages");

    environment.getTopicAdmin().clearBacklog(rowTopic, TopicNames.RETENTION_SUBSCRIPTION);
    runCommand("wait", CACHE, TIMEOUT);
    assertThat(readStatus(CACHE).get("findings").toString()).doesNotContain("discarded");
    environment.getTopicAdmin().unloadTopic(rowTopic);
    runCommand("verify", CACHE, "--rows", TIMEOUT);
  }

  @Test
  @Order(9)
  void aStockSinkOnTheDataTopicIsUnhealthy() throws IOException {
    ConnectorSpec stockSink =
        StockSinkFactory.createSpec(
                ((LocalServers) environment.getServers()).getLocalCluster().getArtifactCache(),
                TopicNames.DATA_PREFIX + PLAIN)
            .withSettings(Map.of("indexName", "row-cli-stock"));
    environment.getDeployer().deployConnectors(stockSink);
    try {
      for (CliResult result : List.of(cli.run("status", PLAIN), cli.run("doctor"))) {
        assertThat(result.exitCode()).isEqualTo(1);
        assertThat(result.stdout())
            .containsPattern("PROBLEM .*stock sink.*sweeps")
            .contains("rowTopic: true", "rows-" + PLAIN);
      }
    } finally {
      environment.getDeployer().removeConnector(stockSink);
    }
    runCommand("status", PLAIN);
  }

  @Test
  @Order(10)
  void topicsGoWithTheirKeysAndTheFunctionWithItsLastTable() throws IOException {
    definitions.put(CACHE, "index: false, rowTopic: true, excludeColumns: [email]");
    runCommand("apply", writeConfig(), TIMEOUT);
    assertThat(fetch(TOPICS_PATH)).contains("rows-" + CACHE).doesNotContain("diff-" + CACHE);

    runCommand("disable", ITEMS, "--delete-topics", "--delete-index");
    definitions.remove(ITEMS);
    runCommand("wait", CACHE, TIMEOUT);
    assertThat(fetch(TOPICS_PATH))
        .doesNotContain("rows-" + ITEMS, "diff-" + ITEMS, "row-checkpoint-data-" + ITEMS);

    definitions.put(CACHE, "index: false, excludeColumns: [email]");
    runCommand("apply", writeConfig(), TIMEOUT);
    assertThat(fetch(FUNCTIONS_PATH)).isEqualTo("[]");
    assertThat(fetch(TOPICS_PATH)).doesNotContain("rows-row_cli", "row-checkpoint-data-row_cli");
    assertThat(fetch(TOPICS_PATH + "/data-" + CACHE + "/subscriptions"))
        .doesNotContain(TopicNames.ROW_SUBSCRIPTION);
    assertThat(runCommand("plan", writeConfig()).stdout()).startsWith("No changes");
  }

  /** Writes a delete for a live row as another producer would, so only the topic loses the row. */
  private void deleteFirstRow(String rowTopic) throws IOException {
    try (Reader<byte[]> reader = environment.createReader(rowTopic, Schema.BYTES);
        Producer<byte[]> producer =
            environment.getPulsarClient().newProducer().topic(rowTopic).create()) {
      producer.newMessage().keyBytes(reader.readNext().getKeyBytes()).value(null).send();
    }
  }

  private String tailTopic(String table, String... options) {
    return runCommand(
            Stream.concat(Stream.of("tail", table, "--no-follow"), Stream.of(options))
                .toArray(String[]::new))
        .stdout();
  }

  private JsonNode readStatus(String table) {
    return cli.run("status", table, "--json").parseJsonLines().get(0).get("tables").get(0);
  }

  private String fetch(String adminPath) {
    return environment.getAdminClient().get(adminPath).body();
  }

  /** Writes {@code definitions} to the config file, and returns the option that selects it. */
  private String writeConfig() throws IOException {
    return "--config="
        + Files.writeString(
            configFile,
            definitions.entrySet().stream()
                .map(entry -> "  " + entry.getKey() + ": {" + entry.getValue() + "}\n")
                .collect(Collectors.joining("", "tables:\n", "")));
  }

  private CliResult runCommand(String... arguments) {
    CliResult result = cli.run(arguments);
    assertThat(result.exitCode()).as("%s: %s", List.of(arguments), result).isZero();
    return result;
  }
}
