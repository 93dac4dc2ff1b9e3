package io.wakeline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.admin.client.DeployedConnector;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the output of status and doctor for the connectors of the table ks.t. */
class ConnectorStatusTest {
  private static final String TOPICS_PATH = "/admin/v2/persistent/public/astracdc";
  private static final String RUNNING = "{'running': true}";
  private static final String STOPPED = "{'running': false, 'error': ''}";

  private final Map<String, List<String>> namesByKind = new HashMap<>();
  private StubServers servers;

  @BeforeEach
  void startServers() throws IOException {
    servers = new StubServers();
    servers.stubResponse(TOPICS_PATH, "['persistent://public/astracdc/log-ks.t']");
    servers.stubResponse("/admin/v2/non-persistent/public/astracdc", "[]");
    servers.stubResponse(TOPICS_PATH + "/log-ks.t/stats", "{'publishers': [{}]}");
  }

  @AfterEach
  void stopServers() {
    servers.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"status", "doctor"})
  void namesSourcesThatCompeteWithDifferentColumns(String command) {
    deploySource("own", "{'keyspace': 'ks', 'table': 't', 'columns': 'v'}", RUNNING);
    deploySource("all", "{}", RUNNING);

    assertThat(servers.runCommand(command).output())
        .containsPattern(
            "PROBLEM .*The source public/default/own and the source public/default/all compete for this table, with different columns");
  }

  @Test
  void onlyWarnsOfACompetingSourceThatIsStopped() {
    deploySource("own", "{'columns': 'v'}", RUNNING);
    deploySource("all", "{}", STOPPED);

    assertThat(runStatus()).containsPattern("warning .*compete.*default/all is stopped for now");
  }

  @ParameterizedTest
  @CsvSource({
    "other, ks.t, PROBLEM .*default/first and .*default/second both write the index ks.t",
    "first, ks.t, warning .*both write the index ks.t",
    "first, other, PROBLEM .*share the subscription first"
  })
  void namesSinksThatCompete(String subscription, String index, String expectedPattern) {
    deploySink("first", "first", "{}", RUNNING);
    deploySink("second", subscription, "{'indexName': '" + index + "'}", RUNNING);

    assertThat(runStatus()).containsPattern(expectedPattern);
  }

  @Test
  void showsEachIndependentSinkByName() {
    deploySink("first", "first", "{}", RUNNING);
    deploySink("second", "second", "{'indexName': 'other'}", STOPPED);

    assertThat(runStatus())
        .contains(
            "0 from the sink public/default/first (index ks.t)",
            "second (index other): The sink public/default/second is stopped")
        .doesNotContain("both write", "share the subscription", "first is stopped");
  }

  @Test
  void namesTheAgentsTopicIfTheSourceReadsAnother() {
    deploySource(
        "own", "{'keyspace': 'ks', 'table': 't', 'events.topic': 'public/astracdc/typo'}", RUNNING);

    assertThat(runStatus())
        .contains(
            "It reads persistent://public/astracdc/typo, but the agents write this table to persistent://public/astracdc/log-ks.t")
        .doesNotContain("stopped", "No agent");
  }

  @Test
  void showsPulsarsErrorForAConnectorThatIsNotRunning() {
    deploySource("own", "{}", "{'running': false, 'numRestarts': 3, 'error': 'Unknown format'}");

    assertThat(runStatus())
        .contains("default/own is not running.", "3 times", "Pulsar reports: Unknown format");
  }

  @ParameterizedTest
  @CsvSource({
    "status, true, org.apache.pulsar.io.jdbc.SqliteJdbcAutoSchemaSink, data, true",
    "doctor, true, org.apache.pulsar.io.elasticsearch.ElasticSearchSink, data, true",
    "status, false, org.apache.pulsar.io.elasticsearch.ElasticSearchSink, data, false",
    "status, true, org.apache.pulsar.io.elasticsearch.ElasticSearchSink, rows, false",
    "status, true, com.example.SinkThatAppliesSweeps, data, false"
  })
  void reportsAStockSinkOnADataTopicWithSweeps(
      String command, boolean hasSweeps, String className, String topicPrefix, boolean isProblem) {
    deploySource("own", hasSweeps ? "{}" : "{'sweeps': false}", RUNNING);
    deployConnector(
        "sink",
        "stock",
        "{'className': '%s', 'inputSpecs': {'public/astracdc/%s-ks.t': {}}}"
            .formatted(className, topicPrefix),
        RUNNING);

    String output = servers.runCommand(command).output();

    assertThat(
            output.matches(
                "(?s).*PROBLEM[^\n]*default/stock reads the data topic.*rowTopic: true.*/rows-ks.t.*"))
        .as(output)
        .isEqualTo(isProblem);
  }

  @Test
  void aRowFunctionIsAStageAndNotACompetingEngine() {
    deploySource("own", "{'sweeps': false}", RUNNING);
    deployConnector(
        "functions",
        "rows",
        "{'className': '%s', 'inputSpecs': {'public/astracdc/data-ks.t': {}}}"
            .formatted(DeployedConnector.ROW_FUNCTION_CLASS),
        STOPPED);

    assertThat(runStatus())
        .contains(
            "row-function: The function public/default/rows is stopped",
            "row-function: The engine has sweeps: false")
        .doesNotContain("compete");
  }

  @Test
  void queriesEachExistingTopicOnceAndNoOther() {
    servers.stubResponse(TOPICS_PATH + "/partitioned", "[]");
    servers.stubResponse("/admin/v2/non-persistent/public/astracdc/partitioned", "[]");
    servers.stubResponse(TOPICS_PATH + "/log-ks.t/internalStats", "{'cursors': {}, 'ledgers': []}");

    assertThat(runStatus()).contains("ks.t: UNHEALTHY");

    assertThat(servers.queryPaths)
        .filteredOn(path -> path.contains("ks.t"))
        .containsExactlyInAnyOrder(
            TOPICS_PATH + "/log-ks.t/stats", TOPICS_PATH + "/log-ks.t/internalStats");
  }

  private String runStatus() {
    return servers.runCommand("status").output();
  }

  private void deploySource(String name, String settings, String status) {
    deployConnector(
        "source", name, "{'className': 'io.wakeline.Source', 'configs': " + settings + "}", status);
  }

  private void deploySink(String name, String subscription, String settings, String status) {
    deployConnector(
        "sink",
        name,
        """
        {'className': 'io.wakeline.Sink', 'sourceSubscriptionName': '%s', 'configs': %s,
         'inputSpecs': {'persistent://public/astracdc/data-.*': {}}}
        """
            .formatted(subscription, settings),
        status);
  }

  private void deployConnector(String kind, String name, String config, String status) {
    String path = "/admin/v3/" + kind + "/public/default";
    List<String> names = namesByKind.computeIfAbsent(kind, unused -> new ArrayList<>());
    names.add("'" + name + "'");
    servers.stubResponse(path, names.toString());
    servers.stubResponse(path + "/" + name, config);
    servers.stubResponse(
        path + "/" + name + "/status", "{'instances': [{'status': " + status + "}]}");
  }
}
