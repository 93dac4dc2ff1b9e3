package io.wakeline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ServerVersionsTest {
  private static final String PULSAR_VERSION_PATH = "/admin/v2/brokers/version";

  private StubServers servers;

  @BeforeEach
  void startServers() throws IOException {
    servers = new StubServers();
    servers.stubResponse("/admin/v2/namespaces/public", "[]");
  }

  @AfterEach
  void stopServers() {
    servers.close();
  }

  @ParameterizedTest
  @CsvSource({"setup, 2.10.6", "setup, 5.1.0", "doctor, 2.11.4"})
  void refusesAnUnsupportedPulsarByName(String command, String version) {
    servers.stubResponse(PULSAR_VERSION_PATH, version);

    StubServers.CommandResult result = servers.runCommand(command);

    assertThat(result.exitCode()).isEqualTo(1);
    assertThat(result.output())
        .contains("Pulsar " + version + " is not supported. Use Pulsar 3.0 to 5.0.");
    assertThat(servers.updateRequests).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "setup, build_flavor, 7.10.2, Elasticsearch",
    "setup, build_type, 1.3.20, OpenSearch",
    "doctor, build_flavor, 10.0.0, Elasticsearch"
  })
  void refusesAnUnsupportedSearchClusterByName(
      String command, String property, String version, String product) {
    servers.stubResponse(PULSAR_VERSION_PATH, "3.0.7");
    servers.serveSearchCluster();
    servers.stubResponse(
        "/_nodes/_local/os",
        "{'nodes': {'a': {'version': '%s', '%s': 'x'}}}".formatted(version, property));

    StubServers.CommandResult result = servers.runCommand(command);

    assertThat(result.exitCode()).isEqualTo(1);
    assertThat(result.output()).contains(product + " " + version + " is not supported.");
    assertThat(servers.updateRequests).isEmpty();
  }

  @Test
  void setupNamesTheVersionsThatItCouldNotCheck() {
    servers.stubResponse(PULSAR_VERSION_PATH, "3.1.4.5");
    servers.serveSearchCluster();

    StubServers.CommandResult result = servers.runCommand("setup");

    assertThat(result.exitCode()).as(result.output()).isZero();
    assertThat(result.output())
        .contains(
            "Supported: Pulsar 3.1.4.5.",
            "The version of Cassandra was not checked. Cassandra cannot be reached",
            "The version of the search cluster was not checked. The login may not read it.");
    assertThat(servers.updateRequests).isNotEmpty();
  }
}
