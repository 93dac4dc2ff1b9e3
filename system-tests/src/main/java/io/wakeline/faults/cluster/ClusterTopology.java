package io.wakeline.faults.cluster;

import io.wakeline.environment.ServerVersions;
import io.wakeline.local.CassandraNode;
import io.wakeline.local.ConnectorSpec;
import io.wakeline.local.SearchNode;
import java.nio.file.Path;
import java.util.List;

/**
 * The servers that a scenario needs. An implementation overrides what differs from {@link
 * #DEFAULT}. Consecutive scenarios with equal topologies share a cluster, so implement it as an
 * enum or a record.
 */
public interface ClusterTopology {
  /** Three Cassandra nodes, a standalone broker and one search node. */
  ClusterTopology DEFAULT = new ClusterTopology() {};

  /** Returns the number of initial Cassandra nodes, which is also the replication factor. */
  default int getNodeCount() {
    return 3;
  }

  /** Returns the number of brokers. Several share a ZooKeeper node, and the first one's bookie. */
  default int getBrokerCount() {
    return 1;
  }

  /** Returns whether the cluster must run in {@link PrivateNamespaces}. */
  default boolean needsPrivateNamespaces() {
    return false;
  }

  /** Adjusts the definition of a {@code node}, which has this checkout's agent. */
  default CassandraNode configureNode(CassandraNode node) {
    return node;
  }

  /**
   * Prepares the environment of a Cassandra node, a broker or a connector, and returns the command
   * through which its JVM runs. That command must replace itself with the JVM.
   */
  default List<String> prepareProcess(String processName, Path dataDirectory) {
    return List.of();
  }

  /** Returns the search nodes. The suite's own client connects to the first. */
  default List<SearchNode> createSearchNodes(ServerVersions versions) {
    return List.of(versions.createSearchNode());
  }

  /** Returns whether search replicas copy segments instead of indexing documents. */
  default boolean usesSegmentReplication() {
    return false;
  }

  /** Returns a shipped {@code connector} with the settings that these servers require. */
  default ConnectorSpec configureConnector(ConnectorSpec connector) {
    return connector;
  }
}
