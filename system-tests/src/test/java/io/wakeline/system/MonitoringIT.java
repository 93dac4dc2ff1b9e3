package io.wakeline.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.datastax.oss.driver.api.core.CqlSession;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.wakeline.environment.TestEnvironment;
import io.wakeline.local.CommandRunner;
import io.wakeline.local.ConnectorSpec.ConnectorKind;
import io.wakeline.local.JsonRestClient;
import io.wakeline.local.ProcessGroup;
import java.io.Closeable;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/**
 * Tests the files in {@code deploy/monitoring} with {@code prometheus} and {@code promtool}, which
 * must be on the PATH.
 */
@ExtendWith(SharedEnvironmentExtension.class)
class MonitoringIT {
  private static final Duration TIMEOUT = TestEnvironment.DEFAULT_TIMEOUT.multipliedBy(3);
  private static final Path MONITORING_DIRECTORY = Path.of("deploy/monitoring");
  private static final Path RULE_TEST_FILE =
      Path.of("system-tests/src/test/resources/monitoring/alerts-test.yaml");
  private static final String TABLE = "monitoring.t";

  @TempDir Path directory;
  private JsonRestClient prometheusClient;

  @Test
  void everyAlertPassesItsRuleTest() throws IOException {
    assertThat(readValues(RULE_TEST_FILE, "alertname"))
        .hasSameElementsAs(readValues(MONITORING_DIRECTORY.resolve("alerts.yaml"), "alert"));
    runCommand("promtool", "test", "rules", RULE_TEST_FILE.toString());
  }

  @Test
  void prometheusScrapesTheConsoleAndAnAlertFiresAndClears(TestEnvironment environment)
      throws Exception {
    assumeTrue(
        SharedEnvironmentExtension.isLocal(), "The CLI's default addresses require local servers");
    PackagedCliRunner cli = new PackagedCliRunner(environment.getRootDirectory());
    enableTable(environment, cli);

    try (ConsoleProcess console = ConsoleProcess.start(directory);
        Closeable prometheus = startPrometheus(console)) {
      for (String query : readValues(MONITORING_DIRECTORY.resolve("dashboard.json"), "expr")) {
        waitUntilAsserted(
            () -> assertThat(runQuery(query.replace("$table", TABLE))).as(query).isNotEmpty());
      }
      assertThat(runQuery("wakeline_table_healthy{table='" + TABLE + "'} == 1")).hasSize(1);
      assertThat(runQuery("wakeline_table_events_total{table='" + TABLE + "'} >= 2")).hasSize(1);
      assertThat(listFiringAlerts()).isEmpty();
      runCommand(
          "bash",
          "-c",
          "set -o pipefail; curl -sSf -H \"Authorization: Bearer $(cat \"$0\")\" \"$1\" | promtool check metrics",
          directory.resolve(ConsoleProcess.TOKEN_FILE_NAME).toString(),
          "http://127.0.0.1:" + console.getPort() + "/metrics");

      environment.getIndex(TABLE).replaceSource("1", "{\"name\": \"edited\"}");
      waitUntilAsserted(
          () -> assertThat(listFiringAlerts()).containsExactly("WakelineIndexDiffers"));

      assertThat(cli.run("verify", TABLE, "--repair").exitCode()).isZero();
      waitUntilAsserted(() -> assertThat(listFiringAlerts()).isEmpty());
      assertThat(runQuery("wakeline_validation_differences{table='" + TABLE + "'} == 0"))
          .hasSize(1);
      assertThat(prometheusClient.get("/api/v1/rules").parseJson().findValuesAsText("health"))
          .containsOnly("ok");
    } finally {
      // Other tests do not expect the retention that apply sets.
      environment
          .getAdminClient()
          .sendRequest("DELETE", "/admin/v2/namespaces/public/astracdc/retention", "");
    }
  }

  private void enableTable(TestEnvironment environment, PackagedCliRunner cli) throws IOException {
    environment.getDeployer().captureAllTables(ConnectorKind.SOURCE);
    CqlSession session = environment.createKeyspace("monitoring");
    session.execute("CREATE TABLE t (k int PRIMARY KEY, name text)");
    session.execute("INSERT INTO t (k, name) VALUES (1, 'one')");
    session.execute("INSERT INTO t (k, name) VALUES (2, 'two')");
    Path config =
        Files.writeString(
            directory.resolve("cdc.yaml"), "tables: {" + TABLE + ": {validation: {interval: 2s}}}");
    PackagedCliRunner.CliResult result =
        cli.run("apply", "--config=" + config, "--wait", "--timeout=" + TIMEOUT.toSeconds() + "s");
    assertThat(result.exitCode()).as("%s", result).isZero();
  }

  /**
   * Starts Prometheus with the shipped files, but with the console's port and shorter intervals.
   */
  private Closeable startPrometheus(ConsoleProcess console) throws IOException {
    Files.copy(MONITORING_DIRECTORY.resolve("alerts.yaml"), directory.resolve("alerts.yaml"));
    Files.writeString(
        directory.resolve("prometheus.yaml"),
        Files.readString(MONITORING_DIRECTORY.resolve("prometheus.yaml"))
            .replace(":8088", ":" + console.getPort())
            .replace("15s", "1s"));
    String address = "127.0.0.1:" + ConsoleProcess.findFreePort();
    prometheusClient = new JsonRestClient("http://" + address);
    List<String> command =
        List.of(
            "prometheus",
            "--config.file=prometheus.yaml",
            "--storage.tsdb.path=data",
            "--web.listen-address=" + address);
    return new ProcessGroup(command, directory, directory.resolve("prometheus.log"))::kill;
  }

  private List<String> listFiringAlerts() {
    return runQuery("ALERTS{alertstate='firing', table='" + TABLE + "'}")
        .findValuesAsText("alertname");
  }

  private JsonNode runQuery(String query) {
    return prometheusClient
        .get("/api/v1/query?query=" + URLEncoder.encode(query, UTF_8))
        .parseJson()
        .requiredAt("/data/result");
  }

  private static List<String> readValues(Path file, String fieldName) throws IOException {
    return new YAMLMapper().readTree(file.toFile()).findValuesAsText(fieldName);
  }

  private static void runCommand(String... command) {
    CommandRunner.ProcessResult result = CommandRunner.run(Path.of("."), List.of(command));
    assertThat(result.exitCode()).as(result.output()).isZero();
  }

  /** Also retries while Prometheus is starting. */
  private static void waitUntilAsserted(ThrowingRunnable assertion) {
    TestEnvironment.waitAtMost(TIMEOUT).ignoreExceptions().untilAsserted(assertion);
  }
}
