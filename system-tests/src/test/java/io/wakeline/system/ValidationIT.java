package io.wakeline.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.datastax.oss.driver.api.core.CqlSession;
import com.fasterxml.jackson.databind.JsonNode;
import io.wakeline.environment.TestEnvironment;
import io.wakeline.local.ConnectorSpec.ConnectorKind;
import io.wakeline.local.JsonRestClient;
import io.wakeline.system.PackagedCliRunner.CliResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Runs continuous validation in console processes, while documents are changed by hand. */
@ExtendWith(SharedEnvironmentExtension.class)
class ValidationIT {
  private static final Duration TIMEOUT = TestEnvironment.DEFAULT_TIMEOUT.multipliedBy(3);
  private static final int RANGE_COUNT = 16;
  private static final String LARGE = "validation.large";
  private static final String EMPTY = "validation.empty";
  private static final String REPORTED = "validation.reported";
  private static final String REPAIRED = "validation.repaired";

  @TempDir Path directory;
  private TestEnvironment environment;
  private PackagedCliRunner cli;

  @BeforeEach
  void deployConnectors(TestEnvironment sharedEnvironment) throws IOException {
    assumeTrue(
        SharedEnvironmentExtension.isLocal(), "The CLI's default addresses require local servers");
    environment = sharedEnvironment;
    cli = new PackagedCliRunner(environment.getRootDirectory());
    environment.getDeployer().captureAllTables(ConnectorKind.SOURCE);
  }

  /** Removes the retention that {@code apply} sets, which other tests do not expect. */
  @AfterEach
  void removeRetention(TestEnvironment sharedEnvironment) {
    sharedEnvironment
        .getAdminClient()
        .sendRequest("DELETE", "/admin/v2/namespaces/public/astracdc/retention", "");
  }

  @Test
  void findsManualChangesResumesAfterACrashAndRepairsOnlyIfAsked() throws IOException {
    CqlSession session = environment.createKeyspace("validation");
    createTable(session, LARGE, 50 * RANGE_COUNT);
    createTable(session, EMPTY, 0);
    createTable(session, REPORTED, 20);
    createTable(session, REPAIRED, 20);
    applyDefinitions(
        "validation.*: {validation: {interval: 24h}}",
        REPORTED + ": {validation: {interval: 2s}}",
        REPAIRED + ": {validation: {interval: 2s, repair: true}}");
    // The keys 1 and 8 are both in the fifth token range.
    for (String table : List.of(REPORTED, REPAIRED)) {
      environment.getIndex(table).replaceSource("1", "{\"name\": \"edited\"}");
      sendSearchRequest("DELETE", "/" + table + "/_doc/8", "");
    }
    Instant startTime = Instant.now();

    List<Instant> checkTimes = runReadOnlyConsoleAndKillIt();

    // Writes in flight must not count as differences.
    try (PeriodicWriter writer = new PeriodicWriter(session, REPAIRED);
        ConsoleProcess console = ConsoleProcess.start(directory);
        ConsoleProcess readOnlyConsole = ConsoleProcess.start(directory, "--read-only")) {
      waitUntilAsserted(
          () -> assertThat(readValidation(console, REPAIRED).get("repaired").asInt()).isEqualTo(2));
      assertThat(environment.getIndex(REPAIRED).fetchDocuments())
          .hasSize(20)
          .containsEntry("1", JsonRestClient.parse("{\"name\": \"original\"}"));
      assertStatusReportsDifferences(REPORTED, "different 1", "missing 8");

      sendSearchRequest("PUT", "/" + REPAIRED + "/_doc/999", "{\"name\": \"added\"}");
      sendSearchRequest("PUT", "/" + REPORTED + "/_doc/no-key", "{\"name\": \"added\"}");
      assertThat(cli.run("verify", REPORTED, "--repair").stdout()).contains("1 difference left");

      waitUntilEqualSince(console, LARGE, startTime);
      waitUntilEqualSince(console, EMPTY, startTime);
      assertThat(listCheckTimes(readValidation(console, LARGE)))
          .startsWith(checkTimes.toArray(Instant[]::new));
      waitUntilAsserted(
          () -> {
            assertThat(readValidation(console, REPAIRED).get("repaired").asInt()).isEqualTo(3);
            assertThat(readValidation(console, REPORTED).get("differences").asInt()).isEqualTo(1);
            assertStatusReportsDifferences(REPORTED, "extra no-key");
          });
      assertThat(environment.getIndex(REPAIRED).fetchDocument("999")).isEmpty();
      assertThat(writer.writeCount).hasPositiveValue();
      assertThat(readOnlyConsole.isAlive()).isTrue();
    }
    assertThat(runSuccessfully("disable", LARGE, "--delete-topics", "--dry-run").stdout())
        .contains("/validation-data-" + LARGE);
  }

  /**
   * Stops a slow console in its first pass, and returns when it checked the large table's ranges.
   */
  private List<Instant> runReadOnlyConsoleAndKillIt() throws IOException {
    try (ConsoleProcess console =
        ConsoleProcess.start(directory, "--read-only", "--validation-rate=50")) {
      // A repair of the fifth range would precede the check of the sixth.
      waitUntilAsserted(
          () ->
              assertThat(listCheckTimes(readValidation(console, REPAIRED)))
                  .hasSizeGreaterThanOrEqualTo(6));
      assertThat(readValidation(console, LARGE).get("running").asBoolean()).isTrue();
    }
    assertStatusReportsDifferences(REPAIRED, "different 1", "missing 8");
    JsonNode status =
        runSuccessfully("status", LARGE, "--json").parseJsonLines().get(0).requiredAt("/tables/0");
    assertThat(status.get("findings").toString()).contains("no console runs it");
    List<Instant> checkTimes = listCheckTimes(status.get("validation"));
    assertThat(checkTimes).hasSizeBetween(3, RANGE_COUNT - 1);
    // The first two ranges have 92 rows.
    assertThat(Duration.between(checkTimes.get(0), checkTimes.get(2)))
        .isGreaterThanOrEqualTo(Duration.ofSeconds(92).dividedBy(50));
    return checkTimes;
  }

  /** Updates two rows continuously. */
  private static final class PeriodicWriter implements AutoCloseable {
    private final ScheduledExecutorService executor = Executors.newSingleThreadScheduledExecutor();
    private final AtomicInteger writeCount = new AtomicInteger();

    PeriodicWriter(CqlSession session, String table) {
      Runnable write =
          () -> {
            session.execute(
                "UPDATE %s SET name = 'v%d' WHERE k IN (3, 4)".formatted(table, writeCount.get()));
            writeCount.incrementAndGet();
          };
      var unused = executor.scheduleWithFixedDelay(write, 0, 50, TimeUnit.MILLISECONDS);
    }

    @Override
    public void close() {
      executor.shutdownNow();
    }
  }

  private void assertStatusReportsDifferences(String table, String... examples) {
    CliResult result = cli.run("status", table);
    assertThat(result.stdout())
        .contains("UNHEALTHY", "differs from the table in " + examples.length + " document")
        .contains(examples)
        .contains("Fix: ./cdc verify " + table + " --repair");
    assertThat(result.exitCode()).isEqualTo(1);
  }

  private static void waitUntilEqualSince(ConsoleProcess console, String table, Instant time) {
    waitUntilAsserted(
        () -> {
          JsonNode validation = readValidation(console, table);
          assertThat(validation.path("equalSince").isTextual())
              .as("%s: %s", table, validation)
              .isTrue();
          assertThat(Instant.parse(validation.get("equalSince").asText())).isAfter(time);
        });
  }

  /** Returns the time of the last check of each range that has one, in ring order. */
  private static List<Instant> listCheckTimes(JsonNode validation) {
    return validation.findValues("checked").stream()
        .filter(JsonNode::isTextual)
        .map(time -> Instant.parse(time.asText()))
        .toList();
  }

  private static JsonNode readValidation(ConsoleProcess console, String table) {
    return console
        .getClient()
        .get("/api/v1/tables")
        .parseJson()
        .valueStream()
        .filter(status -> status.get("table").asText().equals(table))
        .findFirst()
        .orElseThrow()
        .get("validation");
  }

  private static void createTable(CqlSession session, String table, int rowCount) {
    session.execute("CREATE TABLE " + table + " (k int PRIMARY KEY, name text)");
    for (int key = 0; key < rowCount; key++) {
      session.execute("INSERT INTO " + table + " (k, name) VALUES (?, 'original')", key);
    }
  }

  private void applyDefinitions(String... entries) throws IOException {
    Path config =
        Files.writeString(
            directory.resolve("cdc.yaml"), "tables:\n  " + String.join("\n  ", entries));
    runSuccessfully(
        "apply", "--config=" + config, "--wait", "--timeout=" + TIMEOUT.toSeconds() + "s");
  }

  private void sendSearchRequest(String method, String path, String body) {
    environment.getSearchClient().sendRequest(method, path, body).requireOk();
  }

  private CliResult runSuccessfully(String... arguments) {
    CliResult result = cli.run(arguments);
    assertThat(result.exitCode()).as("%s: %s", List.of(arguments), result).isZero();
    return result;
  }

  /** Also retries while a console is starting. */
  private static void waitUntilAsserted(ThrowingRunnable assertion) {
    TestEnvironment.waitAtMost(TIMEOUT)
        .pollInterval(Duration.ofSeconds(1))
        .ignoreExceptions()
        .untilAsserted(assertion);
  }
}
