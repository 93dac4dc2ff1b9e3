package io.wakeline.system;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;

import com.datastax.oss.driver.api.core.CqlSession;
import com.fasterxml.jackson.databind.JsonNode;
import io.wakeline.environment.LocalServers;
import io.wakeline.environment.NodeJmxClient;
import io.wakeline.environment.PreviousRelease;
import io.wakeline.environment.ServerVersions;
import io.wakeline.environment.TestEnvironment;
import io.wakeline.local.CassandraNode;
import io.wakeline.local.ConnectorSpec;
import io.wakeline.local.ConnectorSpec.ConnectorKind;
import io.wakeline.local.JvmProfile;
import io.wakeline.local.PulsarStandalone;
import io.wakeline.local.ServerInstance;
import io.wakeline.topic.TopicNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs {@code cdc upgrade} on the connectors of release 0.1.0. One table has the source and the
 * built-in sink that the release's {@code enable} creates, and the other a function and a sink with
 * a secret.
 */
@DedicatedServers
class UpgradeCommandIT {
  private static final List<String> TABLES = List.of("up.a", "up.b");
  private static final String SINK_NAR = "es-sink/target/es-sink.nar";
  private static final String SECRET = "s3cret-of-the-sink";
  private static final List<String> CONNECTOR_PATHS =
      List.of(
          "/admin/v3/sinks/public/astracdc/wakeline-sink-up.a",
          "/admin/v3/sources/public/astracdc/wakeline-source-up.a",
          "/admin/v3/sinks/public/default/b-sink",
          "/admin/v3/functions/public/default/b-function");

  private final ServerVersions versions = ServerVersions.fromSystemProperties();
  private final CassandraNode node = versions.createCassandraNode(1);
  private final LocalServers servers = new LocalServers(JvmProfile.LIGHT, versions.runtime());
  private final TestEnvironment environment = new TestEnvironment(servers);
  private Path agentJar;
  private CqlSession cqlSession;
  private PackagedCliRunner cli;

  @BeforeEach
  void startRelease(@TempDir Path agentDirectory) throws IOException {
    Path releaseDirectory = PreviousRelease.buildCheckout();
    agentJar =
        Files.copy(
            releaseDirectory.resolve("cdc-agent/target/cdc-agent.jar"),
            agentDirectory.resolve("cdc-agent.jar"));
    node.withAgent(agentJar, CassandraNode.AGENT_PARAMETERS);
    servers.start(node, versions.createPulsarStandalone(), versions.createSearchNode());
    installBuiltInSink(releaseDirectory);
    cqlSession = environment.createKeyspace("up");
    cqlSession.execute("CREATE TABLE a (k int PRIMARY KEY, v text)");
    cqlSession.execute("CREATE TABLE b (k int PRIMARY KEY, v text) WITH cdc = true");
    cli = new PackagedCliRunner(releaseDirectory);
    runCommand("enable", "up.a", "--set=sink.bulkActions=77");
    deploySecondPipeline(releaseDirectory);
    insertAndWait(1);
    cli = new PackagedCliRunner(environment.getRootDirectory());
  }

  @AfterEach
  void stopServers() throws IOException {
    environment.close();
  }

  @Test
  void upgradesEveryConnectorWithItsSettingsAndReportsTheAgent() throws IOException {
    List<JsonNode> originalConfigs = readConnectorConfigs();
    assertThat(originalConfigs.toString()).contains(SECRET, "builtin://", "\"77\"");
    PackagedCliRunner.CliResult refusal = cli.run("upgrade");
    assertThat(refusal.exitCode()).as("%s", refusal).isEqualTo(1);
    assertThat(refusal.stderr()).contains("builtin://wakeline-elasticsearch", "sinks reload");
    assertThat(refusal.stdout()).isEmpty();

    installBuiltInSink(environment.getRootDirectory());
    PackagedCliRunner.CliResult upgrade = runCommand("upgrade");
    System.out.println(upgrade);

    assertThat(upgrade.stdout().lines())
        .containsExactly(
            "done: Upgrade the sink public/astracdc/wakeline-sink-up.a",
            "done: Upgrade the sink public/default/b-sink",
            "done: Upgrade the source public/astracdc/wakeline-source-up.a",
            "done: Upgrade the function public/default/b-function",
            "agent on 127.0.0.1: old (0.1.0, or no running agent)");
    assertThat(readConnectorConfigs()).isEqualTo(originalConfigs);
    for (String table : TABLES) {
      // The connectors of 0.1.0 ignore definitions, so these commands would fail beside them.
      runCommand("pause", table);
      runCommand("resume", table);
    }
    insertAndWait(2);
    assertThat(cli.run("status").stdout()).contains(TABLES).doesNotContain("too old");

    replaceAgent();
    TestEnvironment.waitUntilAsserted(
        () ->
            assertThat(runCommand("upgrade", "--dry-run").stdout())
                .contains("agent on 127.0.0.1: current")
                .doesNotContain(SECRET));
    assertThat(readConnectorConfigs()).isEqualTo(originalConfigs);
  }

  private void deploySecondPipeline(Path releaseDirectory) {
    String dataTopic = TopicNames.DATA_PREFIX + "up.b";
    ConnectorSpec sink =
        environment
            .getDeployer()
            .buildSinkSpec("b-sink", dataTopic)
            .withArchive(releaseDirectory.resolve(SINK_NAR))
            .withField("secrets", Map.of("apiKey", SECRET));
    ConnectorSpec function =
        environment
            .getDeployer()
            .buildSingleTableSpec(ConnectorKind.FUNCTION, "b-function", "up", "b", dataTopic)
            .withArchive(releaseDirectory.resolve("dedup-function/target/dedup-function.nar"));
    environment.getDeployer().deployConnectors(sink, function);
  }

  private void installBuiltInSink(Path projectDirectory) throws IOException {
    Path workerDirectory =
        servers.getLocalCluster().getServer(PulsarStandalone.NAME).getDirectory();
    Files.copy(
        projectDirectory.resolve(SINK_NAR),
        workerDirectory.resolve("connectors/es-sink.nar"),
        REPLACE_EXISTING);
    environment
        .getAdminClient()
        .sendRequest("POST", "/admin/v3/sinks/reloadBuiltInSinks", "")
        .requireOk();
  }

  private void replaceAgent() throws IOException {
    ServerInstance server = servers.getLocalCluster().getServer(node.getName());
    new NodeJmxClient(node).drainNode();
    server.kill();
    Files.copy(ServerVersions.AGENT_JAR, agentJar, REPLACE_EXISTING);
    server.start();
  }

  private List<JsonNode> readConnectorConfigs() {
    return CONNECTOR_PATHS.stream()
        .map(path -> environment.getAdminClient().get(path).parseJson())
        .toList();
  }

  /** Inserts the row {@code key}. Each index must then have the rows up to that key. */
  private void insertAndWait(int key) {
    for (String table : TABLES) {
      cqlSession.execute("INSERT INTO %s (k, v) VALUES (%d, 'v')".formatted(table, key));
      runCommand("wait", table, "--timeout=2m");
      assertThat(environment.getIndex(table).countDocuments()).isEqualTo(key);
    }
  }

  private PackagedCliRunner.CliResult runCommand(String... arguments) {
    PackagedCliRunner.CliResult result = cli.run(arguments);
    assertThat(result.exitCode()).as("%s", result).isZero();
    return result;
  }
}
