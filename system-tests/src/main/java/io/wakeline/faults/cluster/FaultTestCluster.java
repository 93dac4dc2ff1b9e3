package io.wakeline.faults.cluster;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import com.datastax.oss.driver.api.core.cql.Statement;
import com.datastax.oss.driver.api.core.loadbalancing.NodeDistance;
import io.wakeline.environment.CustomizedServerDefinition;
import io.wakeline.environment.LocalServers;
import io.wakeline.environment.SchemaAgreementWaiter;
import io.wakeline.environment.ServerVersions;
import io.wakeline.environment.TestEnvironment;
import io.wakeline.environment.TestTopicAdmin;
import io.wakeline.local.CassandraNode;
import io.wakeline.local.ConnectorSpec;
import io.wakeline.local.ConnectorSpec.ConnectorKind;
import io.wakeline.local.JvmProfile;
import io.wakeline.local.LocalCluster;
import io.wakeline.local.PulsarBroker;
import io.wakeline.local.PulsarStandalone;
import io.wakeline.local.SearchNode;
import io.wakeline.local.ServerDefinition;
import io.wakeline.local.ServerInstance;
import io.wakeline.local.ZooKeeperNode;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.pulsar.client.api.ClientBuilder;
import org.apache.pulsar.client.api.PulsarClientException;

/**
 * The servers of a {@link ClusterTopology}, and a keyspace that is replicated to all its Cassandra
 * nodes.
 */
public final class FaultTestCluster implements AutoCloseable {
  public static final String KEYSPACE = "faults";

  /** The only table that has a change stream. */
  public static final String CHANGE_TABLE = "changes";

  /** The commit log segment size, small enough that a short scenario spans several segments. */
  public static final int SEGMENT_SIZE_MIB = 4;

  /** The CDC space limit, small enough that a scenario can fill {@code cdc_raw}. */
  public static final int CDC_SPACE_MIB = 64;

  /**
   * The search server's request size limit, small enough that the bulk requests of every catch-up
   * are rejected with 413 and must be split.
   */
  public static final int MAX_SEARCH_REQUEST_KIB = 256;

  private final ServerVersions versions;
  private final ClusterTopology topology;
  private final LocalServers servers;
  private final TestEnvironment environment;
  private final ConnectorController connectors;
  private final List<ServerInstance> brokers;
  private final List<ServerInstance> searchServers;
  private final List<NodeController> nodes = new CopyOnWriteArrayList<>();
  private final Map<String, CqlSession> sessionsByDatacenter = new HashMap<>();
  private int removedNodeCount;

  /** Local servers whose test clients reconnect quickly after an outage. */
  private static final class FastReconnectServers extends LocalServers {
    private final ClusterTopology topology;

    FastReconnectServers(ServerVersions versions, ClusterTopology topology) {
      super(JvmProfile.LIGHT, versions.runtime());
      this.topology = topology;
    }

    @Override
    public ClientBuilder newPulsarClientBuilder() {
      return super.newPulsarClientBuilder().maxBackoffInterval(2, TimeUnit.SECONDS);
    }

    @Override
    public ConnectorSpec configureConnector(ConnectorSpec connector) {
      return topology.configureConnector(connector);
    }
  }

  /** Starts the servers, and returns once all are ready. No connector is deployed yet. */
  public FaultTestCluster(ServerVersions versions, ClusterTopology topology) {
    this.versions = versions;
    this.topology = topology;
    servers = new FastReconnectServers(versions, topology);
    List<CassandraNode> initialNodes =
        IntStream.rangeClosed(1, topology.getNodeCount())
            .mapToObj(this::createNodeDefinition)
            .toList();
    List<SearchNode> searchNodes = topology.createSearchNodes(versions);
    searchNodes.forEach(
        node -> node.withSetting("http.max_content_length", MAX_SEARCH_REQUEST_KIB + "kb"));
    brokers = startServers(initialNodes, searchNodes);
    initialNodes.forEach(node -> nodes.add(new NodeController(node, getServer(node.getName()))));
    searchServers = searchNodes.stream().map(node -> getServer(node.getName())).toList();
    environment = new TestEnvironment(servers);
    connectors =
        new ConnectorController(
            environment, servers.getLocalCluster().getServer(PulsarStandalone.NAME));
    environment.createNamespace();
    waitUntilAllNodesUp();
    executeDdl(
        TestEnvironment.formatCreateKeyspace(
            KEYSPACE, Map.of(CassandraNode.DEFAULT_DATACENTER, topology.getNodeCount())));
  }

  /**
   * Downloads the servers of {@code topology}, which is impossible in {@link PrivateNamespaces}.
   */
  public static void downloadServers(ServerVersions versions, ClusterTopology topology)
      throws IOException {
    try (LocalServers downloader = new LocalServers(JvmProfile.LIGHT, versions.runtime())) {
      LocalCluster cluster = downloader.getLocalCluster();
      cluster.download(
          List.of(
              topology.configureNode(versions.createCassandraNode(1)),
              versions.createPulsarStandalone()));
      cluster.download(topology.createSearchNodes(versions));
    }
  }

  public ClusterTopology getTopology() {
    return topology;
  }

  public TestEnvironment getEnvironment() {
    return environment;
  }

  public ConnectorController getConnectors() {
    return connectors;
  }

  public TestTopicAdmin getTopicAdmin() {
    return environment.getTopicAdmin();
  }

  public Path getLogDirectory() {
    return servers.getLocalCluster().getLogDirectory();
  }

  public ServerInstance getPulsarServer() {
    return servers.getLocalCluster().getServer(PulsarStandalone.NAME);
  }

  /** Returns all brokers. The first is {@link #getPulsarServer}. */
  public List<ServerInstance> getBrokers() {
    return brokers;
  }

  public BundleController getBundles() {
    return new BundleController(environment.getAdminClient());
  }

  /** Returns the clock of a server or connector of {@link StandardTopology#FAKE_CLOCKS}. */
  public FakeClock getClock(String processName) {
    return new FakeClock(servers.getLocalCluster().getDataDirectory(), processName);
  }

  /** Returns the first search node. */
  public ServerInstance getSearchServer() {
    return searchServers.get(0);
  }

  public List<ServerInstance> getSearchServers() {
    return searchServers;
  }

  /** Returns the server whose {@link ServerDefinition#getName} is {@code name}. */
  public ServerInstance getServer(String name) {
    return servers.getLocalCluster().getServer(name);
  }

  public List<NodeController> getNodes() {
    return List.copyOf(nodes);
  }

  /** Starts an additional node, and returns once it is ready. */
  public NodeController addNode(UnaryOperator<CassandraNode> customizer) {
    CassandraNode definition =
        customizer.apply(createNodeDefinition(nodes.size() + removedNodeCount + 1));
    servers.start(addCommandPrefix(definition));
    NodeController node =
        new NodeController(definition, servers.getLocalCluster().getServer(definition.getName()));
    nodes.add(node);
    return node;
  }

  /** Kills {@code node}, which is then no longer expected to be up. */
  public void removeNode(NodeController node) {
    node.server().kill();
    nodes.remove(node);
    removedNodeCount++;
  }

  /** Returns a session for the first datacenter, at LOCAL_QUORUM. */
  public CqlSession getCqlSession() {
    return getCqlSession(CassandraNode.DEFAULT_DATACENTER, nodes.get(0));
  }

  public synchronized CqlSession getCqlSession(String datacenter, NodeController contactNode) {
    return sessionsByDatacenter.computeIfAbsent(
        datacenter,
        unused ->
            environment.openSession(
                CqlSession.builder()
                    .addContactPoint(contactNode.getAddress())
                    .withLocalDatacenter(datacenter)));
  }

  /**
   * Returns {@code statement} with {@code node}, which must be in the first datacenter, as its
   * coordinator.
   */
  public <T extends Statement<T>> T withCoordinator(NodeController node, T statement) {
    return statement.setNode(
        getCqlSession().getMetadata().findNode(node.getAddress()).orElseThrow());
  }

  /**
   * Executes {@code ddl}. One node coordinates all DDL, so that concurrent schema changes cannot
   * conflict.
   */
  public void executeDdl(String ddl) {
    getCqlSession().execute(withCoordinator(nodes.get(0), SimpleStatement.newInstance(ddl)));
    waitForSchemaAgreement();
  }

  public void waitForSchemaAgreement() {
    SchemaAgreementWaiter.waitForAgreement(getCqlSession());
  }

  /** Waits until every node reports all other nodes as up. */
  public void waitUntilAllNodesUp() {
    TestEnvironment.waitAtMost(Duration.ofMinutes(2))
        .ignoreExceptions()
        .until(() -> nodes.stream().allMatch(this::reportsAllNodesUp));
  }

  /**
   * Reverts the faults that a failed scenario may have left: suspended or killed servers, and
   * disabled hints.
   */
  public void restoreServers() {
    List<ServerInstance> allServers = new ArrayList<>(searchServers);
    allServers.addAll(brokers);
    nodes.forEach(node -> allServers.add(node.server()));
    allServers.parallelStream()
        .forEach(
            server -> {
              if (server.isAlive()) {
                server.getProcess().resume();
              } else {
                server.start();
              }
            });
    waitUntilAllNodesUp();
    nodes.forEach(node -> node.setHintsEnabled(true));
  }

  @Override
  public void close() throws PulsarClientException {
    environment.close();
  }

  /** Also starts the topology's brokers, and returns them. */
  private List<ServerInstance> startServers(
      List<CassandraNode> initialNodes, List<SearchNode> searchNodes) {
    // Pulsar replaces a suspended consumer after one to two of these intervals. The default is 30
    // s.
    PulsarStandalone firstBroker =
        versions.createPulsarStandalone().withBrokerSetting("keepAliveIntervalSeconds", "4");
    Stream.concat(
            Stream.of(ConnectorKind.values())
                .map(kind -> ConnectorSpec.loadShipped(Path.of(""), kind)),
            Stream.of(ConnectorSpec.loadRowFunction(Path.of(""))))
        .map(ConnectorSpec::getName)
        .forEach(name -> firstBroker.withConnectorCommandPrefix(name, prepareProcess(name)));
    if (topology.getBrokerCount() > 1) {
      servers.start(new ZooKeeperNode(versions.pulsar()));
      firstBroker.withZooKeeper();
    }
    List<ServerDefinition> definitions = new ArrayList<>(searchNodes);
    initialNodes.forEach(node -> definitions.add(addCommandPrefix(node)));
    definitions.add(addCommandPrefix(firstBroker));
    servers.getLocalCluster().start(definitions);
    List<ServerInstance> startedBrokers = new ArrayList<>(List.of(getPulsarServer()));
    for (int brokerNumber = 2; brokerNumber <= topology.getBrokerCount(); brokerNumber++) {
      PulsarBroker broker = new PulsarBroker(brokerNumber, firstBroker);
      servers.start(addCommandPrefix(broker));
      startedBrokers.add(getServer(broker.getName()));
    }
    return List.copyOf(startedBrokers);
  }

  private ServerDefinition addCommandPrefix(ServerDefinition definition) {
    List<String> commandPrefix = prepareProcess(definition.getName());
    return new CustomizedServerDefinition(definition, context -> commandPrefix);
  }

  private List<String> prepareProcess(String processName) {
    return topology.prepareProcess(processName, servers.getLocalCluster().getDataDirectory());
  }

  private boolean reportsAllNodesUp(NodeController node) {
    // This query fails while the driver cannot use the node, as the next DDL statement or write
    // would.
    if (getCqlSession().getMetadata().findNode(node.getAddress()).orElseThrow().getDistance()
        == NodeDistance.LOCAL) {
      getCqlSession()
          .execute(
              withCoordinator(node, SimpleStatement.newInstance("SELECT key FROM system.local")));
    }
    return node.getLiveNodeCount() == nodes.size();
  }

  private CassandraNode createNodeDefinition(int nodeNumber) {
    CassandraNode node =
        topology.configureNode(
            versions.createCassandraNodeWithAgent(
                nodeNumber, "changeTables=" + KEYSPACE + "." + CHANGE_TABLE));
    return versions.cassandra().startsWith("4.0.")
        ? node.withYamlEntry("commitlog_segment_size_in_mb", SEGMENT_SIZE_MIB)
            .withYamlEntry("cdc_total_space_in_mb", CDC_SPACE_MIB)
        : node.withYamlEntry("commitlog_segment_size", SEGMENT_SIZE_MIB + "MiB")
            .withYamlEntry("cdc_total_space", CDC_SPACE_MIB + "MiB");
  }
}
