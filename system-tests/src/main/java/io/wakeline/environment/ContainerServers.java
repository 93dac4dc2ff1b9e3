package io.wakeline.environment;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.CqlSessionBuilder;
import io.wakeline.local.CassandraNode;
import io.wakeline.local.ConnectorSpec;
import io.wakeline.local.JsonRestClient;
import io.wakeline.local.PulsarStandalone;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.pulsar.client.api.ClientBuilder;
import org.apache.pulsar.client.api.PulsarClient;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.Network;
import org.testcontainers.containers.wait.strategy.Wait;
import org.testcontainers.lifecycle.Startables;
import org.testcontainers.utility.MountableFile;

/** Runs the official images on Testcontainers. The worker uses the image's process runtime. */
public final class ContainerServers implements TestServers {
  private static final Duration STARTUP_TIMEOUT = Duration.ofMinutes(5);
  private static final int READABLE_FILE_MODE = 0644;
  private static final String CASSANDRA_START_SCRIPT =
      """
      sed -i '/^cdc_enabled:/d' /etc/cassandra/cassandra.yaml
      printf '\\ncdc_enabled: true\\n' >>/etc/cassandra/cassandra.yaml
      exec docker-entrypoint.sh cassandra -f
      """;
  private static final String PULSAR_START_SCRIPT =
      """
      sed -i -E '/^additionalEnabled(Connector|Functions)UrlPatterns/d' conf/functions_worker.yml
      printf '\\nadditionalEnabled%sUrlPatterns: ["file:.*"]\\n' Connector Functions \\
        >>conf/functions_worker.yml
      exec bin/pulsar standalone --no-stream-storage --advertised-address pulsar
      """;

  private final Network network = Network.newNetwork();
  private final GenericContainer<?> cassandra;
  private final GenericContainer<?> pulsar;
  private final GenericContainer<?> search;

  /** Defines the containers; none runs until {@link #start} is called. */
  public ContainerServers(ServerVersions versions, String agentParameters) {
    if (versions.runtime() != PulsarStandalone.FunctionRuntime.PROCESS) {
      throw new IllegalArgumentException("The thread runtime needs -Dservers=local");
    }
    String agentOption = "-javaagent:/cdc-agent.jar=pulsarServiceUrl=pulsar://pulsar:6650,";
    cassandra =
        createContainer("cassandra", "cassandra:" + versions.cassandra(), 9042)
            .withCopyFileToContainer(toReadableFile(ServerVersions.AGENT_JAR), "/cdc-agent.jar")
            .withEnv("JVM_EXTRA_OPTS", agentOption + agentParameters)
            .withEnv(Map.of("MAX_HEAP_SIZE", "1G", "HEAP_NEWSIZE", "256M"))
            .withCommand("bash", "-c", CASSANDRA_START_SCRIPT)
            .waitingFor(Wait.forLogMessage(".*Startup complete.*", 1));
    pulsar =
        createContainer("pulsar", "apachepulsar/pulsar:" + versions.pulsar(), 6650, 8080)
            .withCommand("bash", "-c", PULSAR_START_SCRIPT)
            .waitingFor(Wait.forHttp("/admin/v3/sources/public/default").forPort(8080));
    search = createSearchContainer(versions).withEnv("discovery.type", "single-node");
  }

  public void start() {
    getContainers().forEach(container -> container.withStartupTimeout(STARTUP_TIMEOUT));
    Startables.deepStart(getContainers()).join();
  }

  @Override
  public CqlSessionBuilder newCqlSessionBuilder() {
    return CqlSession.builder()
        .addContactPoint(new InetSocketAddress(cassandra.getHost(), cassandra.getMappedPort(9042)))
        .withLocalDatacenter(CassandraNode.DEFAULT_DATACENTER);
  }

  @Override
  public ClientBuilder newPulsarClientBuilder() {
    return PulsarClient.builder().serviceUrl(getMappedUrl("pulsar", pulsar, 6650));
  }

  @Override
  public JsonRestClient newAdminClient() {
    return new JsonRestClient(getMappedUrl("http", pulsar, 8080));
  }

  @Override
  public JsonRestClient newSearchClient() {
    return new JsonRestClient(getMappedUrl("http", search, 9200));
  }

  /** Also copies the archive into the container, at the same path as on the host. */
  @Override
  public ConnectorSpec configureConnector(ConnectorSpec connector) {
    pulsar.copyFileToContainer(
        toReadableFile(connector.getArchive()), connector.getArchive().toString());
    return connector.withSettings(
        connector.getKind() == ConnectorSpec.ConnectorKind.SINK
            ? Map.of("elasticSearchUrl", "http://search:9200")
            : Map.of("contactPoints", "cassandra"));
  }

  @Override
  public String readConnectorLog(ConnectorSpec connector) {
    String directory = "/pulsar/logs/functions/" + connector.getQualifiedName();
    return pulsar.copyFileFromContainer(
        directory + "/" + connector.getName() + "-0.log",
        in -> new String(in.readAllBytes(), UTF_8));
  }

  @Override
  public void close() {
    getContainers().forEach(GenericContainer::stop);
    network.close();
  }

  private List<GenericContainer<?>> getContainers() {
    return List.of(cassandra, pulsar, search);
  }

  private GenericContainer<?> createSearchContainer(ServerVersions versions) {
    GenericContainer<?> container =
        switch (versions.search()) {
          case ELASTICSEARCH ->
              createContainer("search", "elasticsearch:" + versions.searchVersion(), 9200)
                  .withEnv(
                      Map.of("xpack.security.enabled", "false", "ES_JAVA_OPTS", "-Xms1g -Xmx1g"));
          case OPENSEARCH ->
              createContainer(
                      "search", "opensearchproject/opensearch:" + versions.searchVersion(), 9200)
                  .withEnv("DISABLE_SECURITY_PLUGIN", "true")
                  .withEnv("DISABLE_INSTALL_DEMO_CONFIG", "true");
        };
    return container.waitingFor(Wait.forHttp("/_cluster/health"));
  }

  private GenericContainer<?> createContainer(String host, String image, Integer... ports) {
    GenericContainer<?> container = new GenericContainer<>(image);
    return container.withNetwork(network).withNetworkAliases(host).withExposedPorts(ports);
  }

  private static MountableFile toReadableFile(Path file) {
    return MountableFile.forHostPath(file, READABLE_FILE_MODE);
  }

  private static String getMappedUrl(String scheme, GenericContainer<?> container, int port) {
    return scheme + "://" + container.getHost() + ":" + container.getMappedPort(port);
  }
}
