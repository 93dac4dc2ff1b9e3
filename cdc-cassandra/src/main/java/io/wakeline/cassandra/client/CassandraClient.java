package io.wakeline.cassandra.client;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.loadbalancing.NodeDistance;
import com.datastax.oss.driver.api.core.metadata.Metadata;
import com.datastax.oss.driver.api.core.metadata.Node;
import com.datastax.oss.driver.api.core.metadata.NodeState;
import com.datastax.oss.driver.api.core.metadata.TokenMap;
import io.wakeline.cassandra.spi.ReplicaTopology;
import io.wakeline.cassandra.spi.RowSource;
import io.wakeline.cassandra.spi.SourceDatabase;
import io.wakeline.cassandra.spi.TableSchema;
import io.wakeline.cql.CqlColumn;
import io.wakeline.runtime.task.MonotonicClock;
import io.wakeline.runtime.task.RetriableException;
import io.wakeline.token.TokenRange;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** Implements the engine's access to Cassandra on one driver session. Thread-safe. */
public final class CassandraClient implements SourceDatabase, AutoCloseable {
  /**
   * Several nodes must agree, so that a reporting node with a stale schema cannot make a column
   * appear dropped.
   */
  private static final int SCHEMA_AGREEMENT_NODE_COUNT = 3;

  private final CqlSession session;
  private final @Nullable String role;
  private final String datacenter;
  private final NodeClockEstimator clockEstimator;
  private final SizeProbeClient probeClient;
  private final @Nullable AgentTransport agentTransport;
  private final QueryLimiter byteLimiter = QueryLimiter.forResultBytes();
  private final Map<String, KeyspaceTopology> topologiesByKeyspace = new ConcurrentHashMap<>();
  private @Nullable Metadata lastMetadata;
  private long metadataGeneration;

  CassandraClient(CqlSession session, @Nullable String role, boolean agentReadsEnabled) {
    this.agentTransport =
        agentReadsEnabled
            ? new CqlAgentTransport(session, MonotonicClock.createSystemClock())
            : null;
    this.session = session;
    this.role = role;
    Metadata metadata = session.getMetadata();
    if (!metadata
        .getTokenMap()
        .map(TokenMap::getPartitionerName)
        .orElse("")
        .endsWith("Murmur3Partitioner")) {
      throw CassandraClientFactory.createConfigException(
          "The cluster must use Murmur3Partitioner, and the driver's schema metadata must be on.");
    }
    this.datacenter =
        metadata.getNodes().values().stream()
            .filter(node -> node.getDistance() == NodeDistance.LOCAL)
            .map(Node::getDatacenter)
            .filter(Objects::nonNull)
            .findFirst()
            .orElseThrow(
                () ->
                    CassandraClientFactory.createConfigException(
                        "loadBalancing.localDc must be one of "
                            + metadata.getNodes().values().stream()
                                .map(Node::getDatacenter)
                                .distinct()
                                .toList()
                            + "."));
    this.clockEstimator =
        new NodeClockEstimator(
            session, this::getLiveLocalNodes, MonotonicClock.createSystemClock());
    this.probeClient = new SizeProbeClient(session, MonotonicClock.createSystemClock());
  }

  public CqlSession getSession() {
    return session;
  }

  @Override
  public synchronized long getMetadataGeneration() {
    Metadata metadata = session.getMetadata();
    if (!metadata.equals(lastMetadata)) {
      lastMetadata = metadata;
      metadataGeneration++;
    }
    return metadataGeneration;
  }

  /** Passes the keyspace and name of each table that has CDC enabled to {@code consumer}. */
  public void forEachCdcTable(BiConsumer<String, String> consumer) {
    new SystemSchemaReader(session, null).forEachCdcTable(consumer);
  }

  @Override
  public Optional<TableSchema> loadTableSchema(
      String keyspace, String table, @Nullable UUID reportingHostId) {
    List<Optional<TableSchema>> distinctSchemas =
        getLiveLocalNodes().stream()
            .sorted(
                Comparator.comparing(node -> !Objects.equals(node.getHostId(), reportingHostId)))
            .limit(SCHEMA_AGREEMENT_NODE_COUNT)
            .map(node -> new SystemSchemaReader(session, node).loadTableSchema(keyspace, table))
            .distinct()
            .toList();
    if (distinctSchemas.size() != 1) {
      throw new RetriableException(
          distinctSchemas.isEmpty()
              ? "No Cassandra node in datacenter " + datacenter + " can be reached."
              : "Cassandra's nodes disagree on the table's schema. See: nodetool describecluster");
    }
    return distinctSchemas.get(0);
  }

  @Override
  public RowSource openRowSource(
      TableSchema tableSchema, List<CqlColumn> columns, IntSupplier repairedReplicaCount) {
    boolean supportsMultiCellTtls =
        session.getMetadata().getNodes().values().stream()
            .map(Node::getCassandraVersion)
            .allMatch(version -> version != null && version.getMajor() >= 5);
    return new CassandraRowSource(
        session,
        new SelectQueryBuilder(tableSchema, columns, supportsMultiCellTtls),
        () -> getKeyspaceTopology(tableSchema.table().keyspace()),
        clockEstimator,
        new UnmaskPermissionGuard(
            session, role, tableSchema, columns, MonotonicClock.createSystemClock()),
        repairedReplicaCount,
        new ReadPlanner(probeClient, tableSchema.id()),
        byteLimiter,
        agentTransport == null
            ? null
            : new AgentQuorumReader(
                agentTransport, tableSchema.id(), columns.stream().map(CqlColumn::name).toList()));
  }

  @Override
  public CompletableFuture<?> requestExpiryScan(UUID hostId, UUID tableId, TokenRange range) {
    return new ExpiryScanClient(session).requestScan(hostId, tableId, range);
  }

  @Override
  public List<String> getWarnings() {
    return probeClient.getWarnings();
  }

  /** Returns whether any local node has an open connection. */
  public boolean isReachable() {
    return !getLiveLocalNodes().isEmpty();
  }

  public Optional<String> getClusterName() {
    return session.getMetadata().getClusterName();
  }

  static boolean isConnected(Node node) {
    return node.getState() == NodeState.UP && node.getOpenConnections() > 0;
  }

  @Override
  public ReplicaTopology getTopology(String keyspace) {
    return getKeyspaceTopology(keyspace);
  }

  private KeyspaceTopology getKeyspaceTopology(String keyspace) {
    Metadata metadata = session.getMetadata();
    KeyspaceTopology topology = topologiesByKeyspace.get(keyspace);
    if (topology == null || !topology.isBuiltFrom(metadata)) {
      topology = new KeyspaceTopology(metadata, keyspace, datacenter);
      topologiesByKeyspace.put(keyspace, topology);
    }
    return topology;
  }

  @Override
  public long getMinNodeEpochMillis() {
    return clockEstimator.getEarliestEpochMillis();
  }

  @Override
  public long countBackwardClockSteps() {
    return clockEstimator.countBackwardSteps();
  }

  @Override
  public void close() {
    // Unlike a graceful close, this fails the queries that tasks are waiting for.
    session.forceCloseAsync().toCompletableFuture().join();
  }

  private List<Node> getLiveLocalNodes() {
    return session.getMetadata().getNodes().values().stream()
        .filter(node -> node.getDistance() == NodeDistance.LOCAL)
        .filter(CassandraClient::isConnected)
        .toList();
  }
}
