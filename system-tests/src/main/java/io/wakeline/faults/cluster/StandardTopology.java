package io.wakeline.faults.cluster;

import io.wakeline.environment.PreviousRelease;
import io.wakeline.local.CassandraNode;
import io.wakeline.local.ConnectorSpec;
import java.nio.file.Path;
import java.util.List;

/** The topologies that vary Cassandra, Pulsar or the environment of their processes. */
public enum StandardTopology implements ClusterTopology {
  /** One node, so that no other replica compensates for its agent. */
  SINGLE_NODE(1),

  /** Three nodes whose ring a scenario changes. */
  CHANGING_RING(3),

  /**
   * Three nodes with a lower scheduling priority. The load saturates two cores, and a connector's
   * JVM would otherwise need over a minute to start. The writers wait for the nodes meanwhile.
   */
  LOW_PRIORITY_NODES(3) {
    @Override
    public List<String> prepareProcess(String processName, Path dataDirectory) {
      return processName.startsWith("cassandra") ? List.of("nice", "-n", "10") : List.of();
    }
  },

  TWO_BROKERS(1) {
    @Override
    public int getBrokerCount() {
      return 2;
    }
  },

  /** Processes for {@link NetworkPartition} and {@link FullDisk}. */
  ISOLATED_SINGLE_NODE(1),

  ISOLATED_THREE_NODES(3),

  ISOLATED_TWO_BROKERS(3) {
    @Override
    public int getBrokerCount() {
      return 2;
    }
  },

  /** Processes that each have a {@link FakeClock}. */
  FAKE_CLOCKS(2) {
    @Override
    public CassandraNode configureNode(CassandraNode node) {
      // By default a node drops each message whose sender's clock is a few seconds behind its own.
      return node.withYamlEntry("cross_node_timeout", false);
    }

    @Override
    public List<String> prepareProcess(String processName, Path dataDirectory) {
      return new FakeClock(dataDirectory, processName).prepareProcess();
    }
  },

  CASSANDRA_4_1(3) {
    @Override
    public CassandraNode configureNode(CassandraNode node) {
      return node.withVersion("4.1.10");
    }
  },

  /** The agents and the connectors of {@link PreviousRelease}. */
  PREVIOUS_RELEASE(3) {
    @Override
    public CassandraNode configureNode(CassandraNode node) {
      return node.withAgent(
          PreviousRelease.buildCheckout().resolve("cdc-agent/target/cdc-agent.jar"),
          CassandraNode.AGENT_PARAMETERS);
    }

    @Override
    public ConnectorSpec configureConnector(ConnectorSpec connector) {
      return ConnectorSpec.loadShipped(PreviousRelease.buildCheckout(), connector.getKind());
    }
  };

  private final int nodeCount;

  StandardTopology(int nodeCount) {
    this.nodeCount = nodeCount;
  }

  @Override
  public int getNodeCount() {
    return nodeCount;
  }

  @Override
  public boolean needsPrivateNamespaces() {
    return this == ISOLATED_SINGLE_NODE
        || this == ISOLATED_THREE_NODES
        || this == ISOLATED_TWO_BROKERS;
  }

  @Override
  public List<String> prepareProcess(String processName, Path dataDirectory) {
    return needsPrivateNamespaces() ? NetworkPartition.prepareProcess(processName) : List.of();
  }
}
