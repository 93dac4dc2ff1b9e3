package io.wakeline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.version.WakelineRelease;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs {@code upgrade} against a stub of the worker. Its agent report fails, without Cassandra. */
class UpgradeCommandTest {
  private static final String SINK_PATH = "/admin/v3/sink/public/astracdc/k";
  private static final String SINK_CLASS = "io.wakeline.sink.ElasticsearchSink";

  @TempDir Path directory;
  private StubServers servers;

  @BeforeEach
  void deployStoppedConnectors() throws IOException {
    servers = new StubServers();
    Files.writeString(directory.resolve("new.nar"), "new archive");
    deployConnector("source", "s", "io.wakeline.source.CdcSource");
    deployConnector("functions", "f", "io.wakeline.rows.function.RowFunction");
    deployConnector("sink", "k", SINK_CLASS);
  }

  @AfterEach
  void stopServers() {
    servers.close();
  }

  @Test
  void updatesReadersBeforeEnginesAndSendsOnlyTheArchive() {
    String output = runUpgrade().output();

    assertThat(listRequestLines())
        .as(output)
        .containsExactly(
            "PUT " + SINK_PATH,
            "PUT /admin/v3/functions/public/astracdc/f",
            "PUT /admin/v3/source/public/astracdc/s");
    assertThat(servers.updateRequests)
        .allMatch(request -> request.contains("new.nar"))
        .noneMatch(request -> request.matches("(?s).*\"(configs|userConfig|secrets)\": ?\\{.*"));
    assertThat(output).contains("which stays stopped").doesNotContain("hunter2");
  }

  @Test
  void changesNothingInADryRun() {
    assertThat(runUpgrade("--dry-run").output())
        .contains("pulsar-admin sinks update --tenant public --namespace astracdc --name k");
    assertThat(servers.updateRequests).isEmpty();
  }

  @Test
  void stopsIfTheWorkerHasKeptTheOldArchive() {
    servers.stubResponse("/admin/v3/functions/public/astracdc/k/download", "old archive");

    StubServers.CommandResult result = runUpgrade();

    assertThat(result.exitCode()).isEqualTo(1);
    assertThat(result.output()).contains("its archive differs", "pulsar.sinkArchive");
    assertThat(listRequestLines()).containsExactly("PUT " + SINK_PATH);
  }

  @Test
  void leavesTheEngineAloneIfTheSinkDoesNotRunAgain() {
    servers.stubResponse(
        SINK_PATH + "/status",
        "{'instances': [{'status': {'running': false, 'numRestarts': 0, 'error': 'No heap'}}]}");

    StubServers.CommandResult result = runUpgrade("--timeout=1s");

    assertThat(result.exitCode()).as(result.output()).isEqualTo(4);
    assertThat(result.output()).contains("sink public/astracdc/k did not run again", "No heap");
    assertThat(listRequestLines())
        .containsExactly(
            "POST " + SINK_PATH + "/stop", "PUT " + SINK_PATH, "POST " + SINK_PATH + "/start");
  }

  @Test
  void refusesABuiltInConnectorUntilTheWorkerHasThisRelease() {
    servers.stubResponse(
        SINK_PATH, "{'className': '" + SINK_CLASS + "', 'archive': 'builtin://b'}");
    String[] arguments = {
      "upgrade",
      "--dry-run",
      formatArchiveOption("sourceArchive"),
      formatArchiveOption("rowFunctionArchive")
    };
    String builtInSinks = "[{'name': 'b', 'description': 'A sink %s'}]";

    servers.stubResponse("/admin/v3/sink/builtinsinks", builtInSinks.formatted(""));
    assertThat(servers.runCommand(arguments).output()).contains("pulsar-admin sinks reload");

    servers.stubResponse(
        "/admin/v3/sink/builtinsinks", builtInSinks.formatted(WakelineRelease.DESCRIPTION_SUFFIX));
    assertThat(servers.runCommand(arguments).output()).contains("--archive builtin://b");
  }

  private void deployConnector(String resource, String name, String className) {
    String listPath = "/admin/v3/" + resource + "/public/astracdc";
    String settingsField = resource.equals("functions") ? "userConfig" : "configs";
    servers.stubResponse(listPath, "['" + name + "']");
    servers.stubResponse(
        listPath + "/" + name,
        "{'className': '%s', '%s': {'password': 'hunter2'}}".formatted(className, settingsField));
    servers.stubResponse(
        "/admin/v3/functions/public/astracdc/" + name + "/download", "new archive");
  }

  private StubServers.CommandResult runUpgrade() {
    return runUpgrade("--timeout=1m");
  }

  private StubServers.CommandResult runUpgrade(String option) {
    return servers.runCommand(
        "upgrade",
        option,
        formatArchiveOption("sinkArchive"),
        formatArchiveOption("sourceArchive"),
        formatArchiveOption("rowFunctionArchive"));
  }

  private String formatArchiveOption(String setting) {
    return "--set=pulsar." + setting + "=" + directory.resolve("new.nar");
  }

  private List<String> listRequestLines() {
    return servers.updateRequests.stream()
        .map(request -> request.replaceFirst("(?s)^(\\S+ \\S+).*", "$1"))
        .toList();
  }
}
