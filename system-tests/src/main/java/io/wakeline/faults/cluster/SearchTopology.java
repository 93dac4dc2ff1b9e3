package io.wakeline.faults.cluster;

import io.wakeline.environment.ServerVersions;
import io.wakeline.local.ConnectorSpec;
import io.wakeline.local.SearchNode;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Three search nodes, whose indices have three shards with one replica each. Cassandra has one
 * node, to leave CPU time for them.
 */
public enum SearchTopology implements ClusterTopology {
  /** Each replica indexes the documents itself. The product is that of the other scenarios. */
  DOCUMENT_REPLICATION,

  /** OpenSearch, whose replicas copy the primary's segments some time after each refresh. */
  SEGMENT_REPLICATION;

  private static final int SEARCH_NODE_COUNT = 3;
  private static final int SHARD_COUNT = 3;

  @Override
  public int getNodeCount() {
    return 1;
  }

  @Override
  public List<SearchNode> createSearchNodes(ServerVersions versions) {
    return IntStream.rangeClosed(1, SEARCH_NODE_COUNT)
        .mapToObj(
            nodeNumber ->
                createSearchNode(versions)
                    .withClusterMembership(nodeNumber, SEARCH_NODE_COUNT)
                    // A shard then moves only when a scenario moves it.
                    .withSetting("cluster.routing.rebalance.enable", "none"))
        .toList();
  }

  @Override
  public boolean usesSegmentReplication() {
    return this == SEGMENT_REPLICATION;
  }

  @Override
  public ConnectorSpec configureConnector(ConnectorSpec connector) {
    if (connector.getKind() != ConnectorSpec.ConnectorKind.SINK) {
      return connector;
    }
    String urls =
        IntStream.rangeClosed(1, SEARCH_NODE_COUNT)
            .mapToObj(SearchNode::getUrl)
            .collect(Collectors.joining(","));
    return connector.withSettings(
        Map.of("elasticSearchUrl", urls, "indexNumberOfShards", SHARD_COUNT));
  }

  private SearchNode createSearchNode(ServerVersions versions) {
    return this == DOCUMENT_REPLICATION
        ? versions.createSearchNode()
        : versions
            .createOpenSearchNode()
            .withSetting("cluster.indices.replication.strategy", "SEGMENT");
  }
}
