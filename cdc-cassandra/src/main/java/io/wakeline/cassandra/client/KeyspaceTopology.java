package io.wakeline.cassandra.client;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.metadata.Metadata;
import com.datastax.oss.driver.api.core.metadata.Node;
import com.datastax.oss.driver.api.core.metadata.NodeState;
import com.datastax.oss.driver.api.core.metadata.TokenMap;
import com.datastax.oss.driver.api.core.metadata.schema.KeyspaceMetadata;
import com.datastax.oss.driver.internal.core.metadata.token.Murmur3Token;
import io.wakeline.cassandra.spi.ReplicaGroup;
import io.wakeline.cassandra.spi.ReplicaTopology;
import io.wakeline.cassandra.spi.RowKey;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The replica placement of one keyspace, computed from one version of the driver's metadata. */
final class KeyspaceTopology implements ReplicaTopology {
  private static final String SIMPLE_STRATEGY_OPTION = "replication_factor";

  private final Metadata metadata;
  private final TokenMap tokenMap;
  private final CqlIdentifier keyspace;
  private final String datacenter;
  private final Map<String, String> replication;
  private final boolean isSimpleStrategy;
  private final Set<UUID> localHostIds;
  private final int localReplicaCount;
  private final int totalReplicaCount;

  /** Whether each local node holds every partition, which makes token lookups unnecessary. */
  private final boolean isFullyReplicated;

  private final boolean isKeyspaceKnown;
  private final List<Node> localNodes;

  /**
   * The last token of each token range of the ring, ascending. The first snapshot initializes it.
   */
  private volatile long @Nullable [] rangeEnds;

  KeyspaceTopology(Metadata metadata, String keyspace, String datacenter) {
    this.metadata = metadata;
    this.tokenMap = metadata.getTokenMap().orElseThrow();
    this.keyspace = CqlIdentifier.fromInternal(keyspace);
    this.datacenter = datacenter;
    this.replication =
        metadata.getKeyspace(this.keyspace).map(KeyspaceMetadata::getReplication).orElse(Map.of());
    this.isSimpleStrategy = parseReplicationFactor(SIMPLE_STRATEGY_OPTION) > 0;
    this.localNodes = metadata.getNodes().values().stream().filter(this::isLocal).toList();
    this.localHostIds = localNodes.stream().map(Node::getHostId).collect(Collectors.toSet());
    int declaredReplicaCount =
        replication.keySet().stream().mapToInt(this::parseReplicationFactor).sum();
    // A keyspace that is not yet in the driver's metadata is assumed to be on every node.
    this.totalReplicaCount =
        declaredReplicaCount == 0 ? metadata.getNodes().size() : declaredReplicaCount;
    this.localReplicaCount =
        declaredReplicaCount == 0
            ? localHostIds.size()
            : parseReplicationFactor(SIMPLE_STRATEGY_OPTION) + parseReplicationFactor(datacenter);
    this.isFullyReplicated = localReplicaCount >= localHostIds.size();
    this.isKeyspaceKnown = declaredReplicaCount > 0;
  }

  boolean isBuiltFrom(Metadata otherMetadata) {
    return metadata.equals(otherMetadata);
  }

  /** Returns the group of the tokens with the same first local replica as {@code token}. */
  ReplicaGroup getReplicaGroup(long token) {
    if (!isFullyReplicated) {
      for (Node node : getReplicas(token)) {
        if (isLocal(node)) {
          return new ReplicaGroup(node.getHostId());
        }
      }
    }
    return ReplicaGroup.ANY_NODE;
  }

  List<Node> getLocalReplicas(long token) {
    return isFullyReplicated
        ? localNodes
        : getReplicas(token).stream().filter(this::isLocal).toList();
  }

  /** Returns the number of local replicas that a quorum does not need. */
  int getSpareReplicaCount() {
    return getMinimumReplicas() - 1;
  }

  /**
   * Returns the quorum level for reads. With SimpleStrategy over several datacenters, LOCAL_QUORUM
   * would require a quorum of all replicas from one datacenter.
   */
  ConsistencyLevel getQuorumLevel() {
    return isSimpleStrategy
            && localNodes.stream().anyMatch(node -> !datacenter.equals(node.getDatacenter()))
        ? ConsistencyLevel.QUORUM
        : ConsistencyLevel.LOCAL_QUORUM;
  }

  boolean isQuorumAllReplicas() {
    return isKeyspaceKnown && totalReplicaCount == localReplicaCount && getSpareReplicaCount() == 0;
  }

  /**
   * Returns the greatest token up to which a read at {@code level} has the same replicas as {@code
   * token}.
   */
  long getLastTokenWithSameReplicas(long token, ConsistencyLevel level) {
    boolean localOnly = level.isDcLocal() || totalReplicaCount == localReplicaCount;
    if (isFullyReplicated && localOnly) {
      return Long.MAX_VALUE;
    }
    LongFunction<Set<Node>> replicasAt =
        atToken -> localOnly ? Set.copyOf(getLocalReplicas(atToken)) : getReplicas(atToken);
    Set<Node> expected = replicasAt.apply(token);
    long[] ends = getRangeEnds();
    int searchIndex = Arrays.binarySearch(ends, token);
    for (int i = searchIndex < 0 ? -searchIndex - 1 : searchIndex; i < ends.length; i++) {
      if (ends[i] < Long.MAX_VALUE && !replicasAt.apply(ends[i] + 1).equals(expected)) {
        return ends[i];
      }
    }
    return Long.MAX_VALUE;
  }

  @Override
  public boolean isLocalDatacenter(String name) {
    return isSimpleStrategy || datacenter.equals(name);
  }

  @Override
  public boolean isMember(UUID hostId) {
    return metadata.getNodes().containsKey(hostId);
  }

  @Override
  public int getLocalReplicaCount() {
    return isKeyspaceKnown ? localReplicaCount : 0;
  }

  @Override
  public int getTotalReplicaCount() {
    return totalReplicaCount;
  }

  @Override
  public int getMinimumReplicas() {
    int quorum = localReplicaCount / 2 + 1;
    return Math.max(1, localReplicaCount - quorum + 1);
  }

  @Override
  public boolean isLocalReplica(UUID hostId, byte[] partitionKey) {
    return localHostIds.contains(hostId)
        && (isFullyReplicated
            || getReplicas(RowKey.computeToken(partitionKey))
                .contains(metadata.getNodes().get(hostId)));
  }

  @Override
  public Set<UUID> getLocalHostIds() {
    return localHostIds;
  }

  /**
   * Returns the replica hosts that are not down; the state UNKNOWN counts as live. The driver never
   * connects to another datacenter, so a node there stays UNKNOWN, up or down, until it next starts
   * or stops. With SimpleStrategy, omitting a live node would advance the watermark without its
   * writes.
   */
  @Override
  public List<ReplicaHost> getLiveHosts() {
    List<ReplicaHost> liveHosts = new ArrayList<>();
    metadata
        .getNodes()
        .forEach(
            (id, node) -> {
              boolean holdsReplicas =
                  isLocal(node) || parseReplicationFactor(String.valueOf(node.getDatacenter())) > 0;
              if (holdsReplicas
                  && node.getState() != NodeState.DOWN
                  && node.getState() != NodeState.FORCED_DOWN) {
                String address =
                    node.getBroadcastRpcAddress()
                        .map(InetSocketAddress::getHostString)
                        .orElse(id.toString());
                liveHosts.add(new ReplicaHost(id, address, isLocal(node)));
              }
            });
    return liveHosts;
  }

  private boolean isLocal(Node node) {
    return isLocalDatacenter(String.valueOf(node.getDatacenter()));
  }

  private Set<Node> getReplicas(long token) {
    return tokenMap.getReplicas(keyspace, new Murmur3Token(token));
  }

  private long[] getRangeEnds() {
    long[] ends = rangeEnds;
    if (ends == null) {
      ends =
          tokenMap.getTokenRanges().stream()
              .mapToLong(range -> ((Murmur3Token) range.getEnd()).getValue())
              .sorted()
              .toArray();
      rangeEnds = ends;
    }
    return ends;
  }

  /** Parses the factor in {@code option}, which may have the form {@code all/transient}. */
  private int parseReplicationFactor(String option) {
    String count = replication.getOrDefault(option, "").replaceFirst("/.*", "");
    return count.matches("\\d{1,9}") ? Integer.parseInt(count) : 0;
  }
}
