package io.wakeline.environment;

import io.wakeline.local.CassandraNode;
import io.wakeline.local.PulsarStandalone;
import io.wakeline.local.SearchNode;
import java.nio.file.Path;
import java.util.Locale;

/** The server versions and products to test against. */
public record ServerVersions(
    String cassandra,
    String pulsar,
    PulsarStandalone.FunctionRuntime runtime,
    SearchNode.SearchProduct search,
    String searchVersion) {

  public static final Path AGENT_JAR = Path.of("cdc-agent/target/cdc-agent.jar").toAbsolutePath();

  /** Selects the default version of {@code search}. */
  public ServerVersions(
      String cassandra,
      String pulsar,
      PulsarStandalone.FunctionRuntime runtime,
      SearchNode.SearchProduct search) {
    this(cassandra, pulsar, runtime, search, search.getVersion());
  }

  /**
   * Reads the system properties {@code cassandra}, {@code pulsar}, {@code runtime}, {@code search}
   * and {@code searchVersion}.
   */
  public static ServerVersions fromSystemProperties() {
    SearchNode.SearchProduct search =
        SearchNode.SearchProduct.valueOf(getUpperCaseProperty("search", "elasticsearch"));
    return new ServerVersions(
        System.getProperty("cassandra", CassandraNode.DEFAULT_VERSION),
        System.getProperty("pulsar", PulsarStandalone.DEFAULT_VERSION),
        PulsarStandalone.FunctionRuntime.valueOf(getUpperCaseProperty("runtime", "process")),
        search,
        System.getProperty("searchVersion", search.getVersion()));
  }

  /** Returns the definition of a node without the agent. */
  public CassandraNode createCassandraNode(int nodeNumber) {
    return new CassandraNode(nodeNumber).withVersion(cassandra);
  }

  /**
   * Returns the definition of a node whose agent has {@code parameters}, which may be empty, in
   * addition to Pulsar's address.
   */
  public CassandraNode createCassandraNodeWithAgent(int nodeNumber, String parameters) {
    return withAgent(createCassandraNode(nodeNumber), parameters);
  }

  public static CassandraNode withAgent(CassandraNode node, String parameters) {
    String extraParameters = parameters.isEmpty() ? "" : "," + parameters;
    return node.withAgent(AGENT_JAR, CassandraNode.AGENT_PARAMETERS + extraParameters);
  }

  public PulsarStandalone createPulsarStandalone() {
    return new PulsarStandalone().withVersion(pulsar).withRuntime(runtime);
  }

  public SearchNode createSearchNode() {
    return new SearchNode(search).withVersion(searchVersion);
  }

  /**
   * Returns OpenSearch whichever product is selected, in the selected version if it is that one.
   */
  public SearchNode createOpenSearchNode() {
    return search == SearchNode.SearchProduct.OPENSEARCH
        ? createSearchNode()
        : new SearchNode(SearchNode.SearchProduct.OPENSEARCH);
  }

  /** Returns false for Elasticsearch before 8.12, where the sink does not map values by type. */
  public boolean hasTypedMaps() {
    return !searchVersion.matches("(7\\.\\d+|8\\.(\\d|10|11))\\..*");
  }

  private static String getUpperCaseProperty(String property, String defaultValue) {
    return System.getProperty(property, defaultValue).toUpperCase(Locale.ROOT);
  }
}
