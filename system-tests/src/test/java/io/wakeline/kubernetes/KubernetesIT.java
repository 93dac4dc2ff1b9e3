package io.wakeline.kubernetes;

import static io.wakeline.kubernetes.PodRunner.API_PATH;
import static org.assertj.core.api.Assertions.assertThat;

import com.datastax.oss.driver.api.core.CqlSession;
import com.fasterxml.jackson.databind.JsonNode;
import io.wakeline.environment.CustomizedServerDefinition;
import io.wakeline.environment.LocalServers;
import io.wakeline.environment.ServerVersions;
import io.wakeline.environment.TestEnvironment;
import io.wakeline.local.ConnectorSpec;
import io.wakeline.local.ConnectorSpec.ConnectorKind;
import io.wakeline.local.JsonRestClient;
import io.wakeline.local.JvmProfile;
import io.wakeline.local.LocalCluster;
import io.wakeline.local.PulsarStandalone;
import io.wakeline.local.ServerDefinition;
import io.wakeline.system.DedicatedServers;
import io.wakeline.system.PackagedCliRunner;
import io.wakeline.system.PackagedCliRunner.CliResult;
import io.wakeline.topic.TopicNames;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;

/** Runs the command against a functions worker that uses Pulsar's Kubernetes runtime. */
@DedicatedServers
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class KubernetesIT {
  private static final Duration POD_TIMEOUT = Duration.ofMinutes(2);
  private static final String TABLE = "shop.Order_items_with_a_long_name";
  private static final String SECRET_VALUE = "c2VhcmNoLWtleQ==";

  private static final String CONFIG =
      """
      pulsar:
        sinkSecrets:
          SEARCH_KEY: {path: search-login, key: api-key}
      login:
        elasticsearch: {apiKey: operator-key}
      sink:
        apiKey: ${env:SEARCH_KEY}
      """;

  private TestEnvironment environment;
  private LocalCluster cluster;
  private JsonRestClient apiClient;
  private PodRunner podRunner;
  private PackagedCliRunner cli;
  private CqlSession cqlSession;
  private Path configFile;

  @BeforeAll
  void startServers() throws Exception {
    ServerVersions versions = ServerVersions.fromSystemProperties();
    LocalServers servers = new LocalServers(JvmProfile.LIGHT, versions.runtime());
    environment = new TestEnvironment(servers);
    cluster = servers.getLocalCluster();
    ControlPlane controlPlane = ControlPlane.start(cluster);
    apiClient = controlPlane.apiClient();
    podRunner = new PodRunner(cluster, apiClient);
    servers.start(
        versions.createCassandraNodeWithAgent(1, ""),
        createPulsarDefinition(versions, controlPlane),
        versions.createSearchNode());
    cli = new PackagedCliRunner(environment.getRootDirectory());
    cqlSession = environment.createKeyspace("shop");
    configFile = Files.writeString(cluster.getDataDirectory().resolve("cdc.yaml"), CONFIG);
  }

  @AfterAll
  void stopServers() throws Exception {
    environment.close();
  }

  @Test
  @Order(1)
  void runsTheConnectorsOfATableWithALongNameAndASecret() throws IOException {
    apiClient
        .sendRequest(
            "POST",
            API_PATH + "secrets",
            "{\"metadata\": {\"name\": \"search-login\"}, \"stringData\": {\"api-key\": \"%s\"}}"
                .formatted(SECRET_VALUE))
        .requireOk();
    cqlSession.execute("CREATE TABLE \"Order_items_with_a_long_name\" (id int PRIMARY KEY)");
    cqlSession.execute("INSERT INTO \"Order_items_with_a_long_name\" (id) VALUES (1)");

    CompletableFuture<CliResult> enable =
        CompletableFuture.supplyAsync(() -> runCommand("enable", TABLE, "--wait", "--timeout=3m"));
    TestEnvironment.waitAtMost(POD_TIMEOUT).until(() -> countPods() == 2 || enable.isDone());
    podRunner.runPods();

    assertSuccess(enable.join());
    assertThat(environment.getIndex("shop.order_items_with_a_long_name").fetchDocumentIds())
        .containsExactly("1");
    TestEnvironment.waitUntilAsserted(() -> assertSuccess(runCommand("status", TABLE)));
    assertThat(listStatefulSets().findValuesAsText("serviceName"))
        .containsExactlyInAnyOrder(
            "pf-public-astracdc-wl-sink-shop-order-items-de647d35",
            "pf-public-astracdc-wl-src-shop-order-items-de647d35")
        .allSatisfy(name -> assertThat(name).hasSizeLessThanOrEqualTo(52));
    assertThat(listStatefulSets().toString()).contains("search-login").doesNotContain(SECRET_VALUE);
    assertThat(readWorkerLog()).doesNotContain(SECRET_VALUE);
  }

  /** Pulsar accepts the name that release 0.1.0 gave a connector, but Kubernetes does not. */
  @Test
  @Order(2)
  void disableRemovesAConnectorWithTheOldName() {
    cqlSession.execute("CREATE TABLE t (id int PRIMARY KEY)");
    ConnectorSpec oldSink =
        environment
            .getDeployer()
            .buildSinkSpec("wakeline-sink-shop.t", TopicNames.DATA_PREFIX + "shop.t")
            .withField("namespace", "astracdc");
    environment.getDeployer().createConnector(oldSink);
    TestEnvironment.waitAtMost(POD_TIMEOUT)
        .untilAsserted(() -> assertThat(readWorkerLog()).contains("Failed to create service"));

    assertSuccess(runCommand("disable", "shop.t"));

    assertThat(environment.getAdminClient().get("/admin/v3/sinks/public/astracdc").body())
        .contains("wl-sink-shop-order")
        .doesNotContain(oldSink.getName());
  }

  private ServerDefinition createPulsarDefinition(
      ServerVersions versions, ControlPlane controlPlane) {
    String functionsPackage = "org.apache.pulsar.functions.";
    PulsarStandalone pulsar =
        versions
            .createPulsarStandalone()
            .withWorkerSetting("uploadBuiltinSinksSources", false)
            .withWorkerSetting(
                "functionRuntimeFactoryClassName",
                functionsPackage + "runtime.kubernetes.KubernetesRuntimeFactory")
            .withWorkerSetting(
                "secretsProviderConfiguratorClassName",
                functionsPackage
                    + "secretsproviderconfigurator.KubernetesSecretsProviderConfigurator")
            .withWorkerSetting(
                "functionRuntimeFactoryConfigs",
                Map.of(
                    "pulsarRootDir",
                    podRunner.getImageDirectory().toString(),
                    "narExtractionDirectory",
                    podRunner.getImageDirectory().toString(),
                    "submittingInsidePod",
                    false,
                    "grpcPort",
                    PodRunner.CONTROL_PORT,
                    "metricsPort",
                    PodRunner.METRICS_PORT));
    return new CustomizedServerDefinition(
        pulsar,
        context -> {
          for (ConnectorKind kind : List.of(ConnectorKind.SOURCE, ConnectorKind.SINK)) {
            Path archive = environment.getDeployer().loadShipped(kind).getArchive();
            Files.copy(
                archive, context.directory().resolve("connectors").resolve(archive.getFileName()));
          }
          // The worker looks up the pods' names, which must not reach this machine's DNS server.
          Path hostsFile =
              Files.writeString(
                  context.directory().resolve("hosts"),
                  "127.0.0.1 localhost " + InetAddress.getLocalHost().getHostName());
          return List.of(
              "env",
              "KUBECONFIG=" + controlPlane.kubeconfigFile(),
              "JAVA_TOOL_OPTIONS=-Djdk.net.hosts.file=" + hostsFile);
        });
  }

  private int countPods() {
    return apiClient.get(API_PATH + "pods").parseJson().path("items").size();
  }

  private JsonNode listStatefulSets() {
    return apiClient.get("/apis/apps/v1/namespaces/default/statefulsets").parseJson();
  }

  private String readWorkerLog() {
    return cluster.getServer(PulsarStandalone.NAME).readLog();
  }

  private CliResult runCommand(String... arguments) {
    return cli.run(
        Stream.concat(Stream.of(arguments), Stream.of("--config", configFile.toString()))
            .toArray(String[]::new));
  }

  private static void assertSuccess(CliResult result) {
    assertThat(result.exitCode()).as(result.stdout() + result.stderr()).isZero();
  }
}
