package io.wakeline.environment;

import io.wakeline.local.ConnectorSpec;
import io.wakeline.local.ConnectorSpec.ConnectorKind;
import io.wakeline.local.FunctionsWorkerClient;
import io.wakeline.topic.TopicNames;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Builds connector specs for the servers of a test environment, deploys them, and tracks which are
 * deployed. It is not thread-safe.
 */
public final class ConnectorDeployer {
  private final Path rootDirectory;
  private final TestServers servers;
  private final FunctionsWorkerClient workerClient;
  private final Map<String, ConnectorSpec> deployedByName = new LinkedHashMap<>();

  ConnectorDeployer(Path rootDirectory, TestServers servers, FunctionsWorkerClient workerClient) {
    this.rootDirectory = rootDirectory;
    this.servers = servers;
    this.workerClient = workerClient;
  }

  /** Returns the spec in {@code deploy/pulsar}, configured for these servers. */
  public ConnectorSpec loadShipped(ConnectorKind kind) {
    return servers.configureConnector(ConnectorSpec.loadShipped(rootDirectory, kind));
  }

  /** Returns the shipped row function, which needs no server but Pulsar. */
  public ConnectorSpec loadRowFunction() {
    ConnectorSpec function = ConnectorSpec.loadRowFunction(rootDirectory);
    return servers.configureConnector(function).withoutSetting("contactPoints");
  }

  /** Returns the shipped row function with {@code tables} as its table definitions. */
  public ConnectorSpec buildRowFunctionSpec(Map<String, ?> tables) {
    return loadRowFunction().withSettings(Map.of("tables", tables));
  }

  /**
   * Returns a source or function that captures one table, with a subscription named after the
   * connector.
   */
  public ConnectorSpec buildSingleTableSpec(
      ConnectorKind hostKind, String name, String keyspace, String table, String dataTopic) {
    String logTopic = TopicNames.LOG_PREFIX + keyspace + "." + table;
    ConnectorSpec connector =
        loadShipped(hostKind)
            .withName(name)
            .withSettings(
                Map.of("keyspace", keyspace, "table", table, "events.subscription.name", name));
    return hostKind == ConnectorKind.SOURCE
        ? connector.withField("topicName", dataTopic).withSettings(Map.of("events.topic", logTopic))
        : withInputTopic(connector, logTopic)
            .withField("output", dataTopic)
            .withField("subName", name + "-input");
  }

  /** Returns the shipped sink, restricted to {@code topic}. */
  public ConnectorSpec buildSinkSpec(String name, String topic) {
    return withInputTopic(loadShipped(ConnectorKind.SINK).withName(name), topic)
        .withField("sourceSubscriptionName", name);
  }

  /**
   * Ensures that the shipped sink and the shipped connector of {@code hostKind} are running, and
   * removes all other connectors.
   */
  public void captureAllTables(ConnectorKind hostKind) {
    List<ConnectorSpec> expectedConnectors =
        List.of(loadShipped(hostKind), loadShipped(ConnectorKind.SINK));
    List<String> expectedNames = expectedConnectors.stream().map(ConnectorSpec::toString).toList();
    List.copyOf(deployedByName.values()).stream()
        .filter(connector -> !expectedNames.contains(connector.toString()))
        .forEach(this::removeConnector);
    deployConnectors(
        expectedConnectors.stream()
            .filter(connector -> !isDeployed(connector))
            .toArray(ConnectorSpec[]::new));
  }

  /** Creates {@code connectors} sequentially, and returns once all of them are running. */
  public void deployConnectors(ConnectorSpec... connectors) {
    for (ConnectorSpec connector : connectors) {
      createConnector(connector);
      workerClient.waitUntilRunning(connector);
    }
  }

  /** Creates {@code connector} without waiting for it to start. */
  public void createConnector(ConnectorSpec connector) {
    workerClient.createConnector(connector);
    deployedByName.put(connector.toString(), connector);
  }

  public void removeConnector(ConnectorSpec connector) {
    workerClient.deleteConnector(connector);
    deployedByName.remove(connector.toString());
  }

  /** Throws if Pulsar has restarted any deployed connector. */
  public void requireNoCrash() {
    for (ConnectorSpec connector : deployedByName.values()) {
      if (workerClient.getStatus(connector).findValues("numRestarts").stream()
          .anyMatch(restartCount -> restartCount.asInt() > 0)) {
        throw new IllegalStateException("The " + connector + " crashed. See its log.");
      }
    }
  }

  public void removeAll() {
    List.copyOf(deployedByName.values()).forEach(this::removeConnector);
  }

  private boolean isDeployed(ConnectorSpec connector) {
    return deployedByName.containsKey(connector.toString());
  }

  private static ConnectorSpec withInputTopic(ConnectorSpec connector, String topic) {
    return connector
        .withoutField("topicsPattern")
        .withoutField("inputSpecs")
        .withField("inputs", List.of(topic));
  }
}
