package io.wakeline.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.datastax.oss.driver.api.core.CqlSession;
import com.fasterxml.jackson.databind.JsonNode;
import io.wakeline.environment.TestEnvironment;
import io.wakeline.local.ConnectorSpec.ConnectorKind;
import io.wakeline.local.JsonRestClient;
import io.wakeline.runtime.deadletter.DeadLetter;
import io.wakeline.system.PackagedCliRunner.CliResult;
import io.wakeline.topic.TopicNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Tests the lifecycle of one table through {@code ./cdc}, from enable to disable. Each test depends
 * on the previous one.
 */
@ExtendWith(SharedEnvironmentExtension.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class CommandIT {
  private static final String TABLE = "changes_cli.t";
  private static final String SINK_NAME = "wl-sink-changes-cli-t-a44cfba2";
  private static final String SINK_ADMIN_PATH = "/admin/v3/sinks/public/astracdc/" + SINK_NAME;
  private static final String SOURCE_ADMIN_PATH =
      "/admin/v3/sources/public/astracdc/wl-src-changes-cli-t-a44cfba2";

  private PackagedCliRunner cli;
  private TestEnvironment environment;
  private CqlSession cqlSession;

  @BeforeAll
  void createTable(TestEnvironment sharedEnvironment) throws IOException {
    assumeTrue(
        SharedEnvironmentExtension.isLocal(), "The CLI's default addresses require local servers");
    environment = sharedEnvironment;
    cli = new PackagedCliRunner(environment.getRootDirectory());
    cqlSession = environment.createKeyspace("changes_cli");
    cqlSession.execute("CREATE TABLE t (k text PRIMARY KEY, v int)");
    for (String key : List.of("a", "b", "c", "hot")) {
      cqlSession.execute("INSERT INTO t (k, v) VALUES (?, 1)", key);
    }
  }

  /** Restores the state of the shared servers that other tests expect, even after a failure. */
  @AfterAll
  void cleanUp() {
    if (cli != null) {
      runCommand("disable", TABLE);
      environment
          .getAdminClient()
          .sendRequest("DELETE", "/admin/v2/namespaces/public/astracdc/retention", "");
    }
  }

  @Test
  @Order(1)
  void enableReusesConnectorsThatCaptureAllTables() {
    environment.getDeployer().captureAllTables(ConnectorKind.SOURCE);

    assertThat(runSuccessfully("enable", TABLE, "--dry-run").stdout())
        .contains("cdc = true")
        .doesNotContain("s create");
    assertThat(runCommand("enable", TABLE, "--set", "source.columns=none").stderr())
        .contains("is already deployed for");
    assertThat(runCommand("enable", "changes_cli.tt").stderr()).contains("Did you mean " + TABLE);
  }

  @Test
  @Order(2)
  void enablePopulatesIndexOfTableWithoutCdc() {
    environment.getDeployer().removeAll();
    CliResult rejectedResult =
        runCommand(
            "enable", TABLE, "--set=source.auth.username=me", "--set=source.auth.password=hunter2");
    assertThat(rejectedResult.exitCode()).isEqualTo(2);
    assertThat(rejectedResult.toString())
        .contains("source.auth.password")
        .doesNotContain("hunter2");
    assertThat(runSuccessfully("enable", TABLE, "--dry-run").stdout())
        .contains("cdc = true", "sources create", "sinks create");

    CliResult timedOutResult =
        runCommand(
            "enable",
            TABLE,
            "--wait",
            "--timeout=1ms",
            "--set=login.cassandra.username=me",
            "--set=login.cassandra.password=hunter2");
    assertThat(timedOutResult.exitCode()).as("%s", timedOutResult).isEqualTo(4);
    assertThat(environment.getAdminClient().get(SOURCE_ADMIN_PATH).parseJson().toString())
        .contains("events.topic")
        .doesNotContain("hunter2");
    runSuccessfully("enable", TABLE, "--wait");

    assertThat(environment.getIndex(TABLE).fetchDocumentIds())
        .containsExactlyInAnyOrder("a", "b", "c", "hot");
    assertThat(runSuccessfully("enable", TABLE).stderr()).contains("already enabled");
  }

  @Test
  @Order(3)
  void verifyRepairsManualEditsAndIgnoresConcurrentWrites() {
    environment.getIndex(TABLE).replaceSource("a", "{\"v\": 99}");
    environment.getSearchClient().sendRequest("DELETE", "/" + TABLE + "/_doc/b", "").requireOk();
    environment
        .getSearchClient()
        .sendRequest("PUT", "/" + TABLE + "/_doc/ghost", "{\"v\": 1}")
        .requireOk();
    AtomicBoolean isWriting = new AtomicBoolean(true);
    CompletableFuture<Void> writer =
        CompletableFuture.runAsync(
            () -> {
              for (int i = 0; isWriting.get(); i++) {
                cqlSession.execute(
                    i % 3 == 0
                        ? "DELETE FROM t WHERE k = 'hot'"
                        : "INSERT INTO t (k, v) VALUES ('hot', " + i % 3 + ")");
              }
            });
    CliResult result;
    try {
      result = runSuccessfully("verify", TABLE, "--repair", "--json");
    } finally {
      isWriting.set(false);
      writer.join();
    }

    assertThat(result.parseJsonLines())
        .filteredOn(line -> line.has("id"))
        .extracting(line -> line.get("difference").asText() + " " + line.get("id").asText())
        .containsExactlyInAnyOrder("different a", "missing b", "extra ghost");
    assertThat(environment.getIndex(TABLE).fetchDocument("a"))
        .contains(JsonRestClient.parse("{\"v\": 1}"));
    assertThat(environment.getIndex(TABLE).fetchDocumentIds())
        .contains("b")
        .doesNotContain("ghost");
  }

  @Test
  @Order(4)
  void tailPrintsEventsAndChanges() {
    assertThat(runSuccessfully("tail", TABLE, "--from-start", "-n", "4").stdout())
        .contains("upsert  {\"k\":\"c\"} {\"v\":1}");
    assertThat(
            runSuccessfully("tail", TABLE, "--changes", "--no-follow", "-n", "2", "--json")
                .parseJsonLines())
        .extracting(change -> change.get("op").asText())
        .containsExactly("delete_row", "insert");
  }

  @Test
  @Order(5)
  void statusIsUnhealthyUntilDeadLetterIsRetried() throws IOException {
    environment
        .getSearchClient()
        .sendRequest(
            "PUT", "/" + TABLE + "/_mapping", "{\"properties\": {\"n\": {\"type\": \"integer\"}}}")
        .requireOk();
    cqlSession.execute("ALTER TABLE t ADD n text");
    cqlSession.execute("UPDATE t SET n = 'no number' WHERE k = 'c'");

    assertThat(runCommand("wait", TABLE).stderr()).contains("1 dead letter");
    assertThat(runCommand("status", TABLE).exitCode()).isEqualTo(1);
    assertThat(runSuccessfully("dead-letters", TABLE).stdout()).contains("sink  c", "[n]");

    cqlSession.execute("UPDATE t SET n = '5' WHERE k = 'c'");
    // Release 0.1.0 copied the {@code position} property of a third-party message into its dead
    // letter.
    try (var producer =
        DeadLetter.openProducer(environment.getPulsarClient(), TopicNames.DATA_PREFIX + TABLE)) {
      producer
          .newMessage()
          .properties(new DeadLetter("sink", "foreign", null, "5").toProperties())
          .value(new byte[0])
          .send();
    }
    runSuccessfully("dead-letters", TABLE, "--retry");
    runSuccessfully("wait", TABLE);
    assertThat(environment.getIndex(TABLE).fetchDocument("c").orElseThrow().get("n").asInt())
        .isEqualTo(5);
  }

  @Test
  @Order(6)
  void rewindReplaysFromCheckpointAndRejectsTimeBeyondRetention() {
    String checkpoint = getTableStatus().at("/engine/checkpoint").asText();
    cqlSession.execute("UPDATE t SET v = 2 WHERE k = 'a'");
    runSuccessfully("wait", TABLE);
    environment.getSearchClient().sendRequest("DELETE", "/" + TABLE + "/_doc/a", "").requireOk();

    CliResult beyondRetentionResult =
        runCommand("rewind", TABLE, "--time", "2020-01-01T02:00+02:00");
    assertThat(beyondRetentionResult.exitCode()).isEqualTo(1);
    assertThat(beyondRetentionResult.stderr())
        .contains("2020-01-01T00:00:00Z", "earliest that remains", "backfill");
    runSuccessfully("rewind", TABLE, "--position", checkpoint);
    runSuccessfully("wait", TABLE);

    assertThat(environment.getIndex(TABLE).fetchDocument("a"))
        .contains(JsonRestClient.parse("{\"v\": 2}"));
  }

  @Test
  @Order(7)
  void pulsarExportsEveryMetricInTheMonitoringFiles() throws IOException {
    Path directory = environment.getRootDirectory().resolve("deploy/monitoring");
    String monitoringText =
        Files.readString(directory.resolve("alerts.yaml"))
            + Files.readString(directory.resolve("dashboard.json"));
    List<String> metricNames =
        Pattern.compile("pulsar_\\w+")
            .matcher(monitoringText.replace("(source|function)", "source"))
            .results()
            .map(MatchResult::group)
            .toList();

    assertThat(metricNames).isNotEmpty();
    TestEnvironment.waitUntilAsserted(
        () ->
            assertThat(
                    environment
                        .getAdminClient()
                        .get("/metrics/")
                        .body()
                        .lines()
                        .map(line -> line.split("\\{", 2)[0])
                        .distinct())
                .containsAll(metricNames));
  }

  @Test
  @Order(8)
  void statusAndWaitReportAStoppedSink() {
    assertThat(getTableStatus().get("healthy").asBoolean()).isTrue();
    assertThat(runCommand("doctor").stdout())
        .contains("cdc_enabled is true", TABLE + ": Every live replica");
    environment.getAdminClient().sendRequest("POST", SINK_ADMIN_PATH + "/stop", "").requireOk();

    TestEnvironment.waitUntilAsserted(
        () -> assertThat(getTableStatus().get("behind").asText()).isEqualTo("sink"));
    CliResult timedOutResult = runCommand("wait", TABLE, "--timeout", "100ms");
    assertThat(timedOutResult.exitCode()).isEqualTo(4);
    assertThat(timedOutResult.stderr())
        .contains("UNHEALTHY at the sink", SINK_NAME + " is stopped.");
  }

  @Test
  @Order(9)
  void disableDeletesDataOnlyWithDeleteFlags() throws IOException {
    runSuccessfully("disable", TABLE);
    assertThat(environment.getAdminClient().get(SINK_ADMIN_PATH).statusCode()).isEqualTo(404);
    assertThat(environment.getIndex(TABLE).fetchDocumentIds()).contains("a");
    assertThat(runSuccessfully("disable", TABLE).stderr()).contains("already disabled");

    try (var clientReader = environment.createReader(TopicNames.DATA_PREFIX + TABLE)) {
      CliResult rejectedResult = runCommand("disable", TABLE, "--delete-topics");
      assertThat(rejectedResult.exitCode()).isEqualTo(1);
      assertThat(rejectedResult.stderr()).contains("No topic was deleted", clientReader.getTopic());
    }

    assertThat(runSuccessfully("disable", TABLE, "--delete-topics", "--delete-index").stdout())
        .contains("/data-" + TABLE, "/checkpoint-data-" + TABLE);
    assertThat(environment.getSearchClient().get("/" + TABLE).statusCode()).isEqualTo(404);
  }

  private JsonNode getTableStatus() {
    return runCommand("status", TABLE, "--json").parseJsonLines().get(0).at("/tables/0");
  }

  private CliResult runSuccessfully(String... arguments) {
    CliResult result = runCommand(arguments);
    assertThat(result.exitCode()).as("%s", result).isZero();
    return result;
  }

  private CliResult runCommand(String... arguments) {
    return cli.run(arguments);
  }
}
