package io.wakeline.engine.task;

import io.wakeline.cassandra.spi.AgentReadResult;
import io.wakeline.cassandra.spi.ReadException;
import io.wakeline.cassandra.spi.ReadRange;
import io.wakeline.cassandra.spi.ReplicaGroup;
import io.wakeline.cassandra.spi.ReplicaTopology;
import io.wakeline.cassandra.spi.RowKey;
import io.wakeline.cassandra.spi.RowSource;
import io.wakeline.cassandra.spi.SourceDatabase;
import io.wakeline.cassandra.spi.StoredRow;
import io.wakeline.cassandra.spi.TableSchema;
import io.wakeline.cql.CqlColumn;
import io.wakeline.cql.CqlTable;
import io.wakeline.cql.CqlType;
import io.wakeline.position.RowPositionEncoder;
import io.wakeline.runtime.task.RetriableException;
import io.wakeline.token.TokenRange;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntPredicate;
import java.util.function.IntSupplier;
import java.util.function.Predicate;

/**
 * An in-memory table {@code ks.t (k int, c int, s int STATIC, v int)}, with injectable read
 * failures.
 */
final class FakeCassandra implements SourceDatabase, RowSource, ReplicaTopology {
  static final CqlTable TABLE =
      new CqlTable(
          "ks",
          "t",
          List.of(createIntColumn("k")),
          List.of(createIntColumn("c")),
          List.of(createIntColumn("v")),
          List.of(createIntColumn("s")));
  static final RowPositionEncoder POSITION_ENCODER = new RowPositionEncoder(TABLE);

  final Map<Integer, TreeMap<Integer, Integer>> rows = new HashMap<>();
  final Map<Integer, Integer> statics = new HashMap<>();
  final List<UUID> hostIds = new ArrayList<>();
  final Deque<ReadException.FailureKind> failures = new ArrayDeque<>();

  /** A query that would return one of these values fails with {@code TOO_LARGE}. */
  final Set<Integer> oversizedValues = new HashSet<>();

  TableSchema schema = createSchema(new UUID(1, 1), true, List.of());
  private final InstantSource nodeClock;
  private TableSchema lastSeenSchema;
  private long metadataGeneration = 1;

  /** A query that touches one of these partitions fails with {@link #unreadableKind}. */
  final Set<Integer> unreadablePartitions = new HashSet<>();

  ReadException.FailureKind unreadableKind = ReadException.FailureKind.REPLICA_FAILURE;

  /** Accepts the partitions that the agents serve. By default every read falls back to CQL. */
  IntPredicate isServedByAgents = k -> false;

  int agentReadCount;

  /**
   * The number of agent queries that succeed before one fails. It stands for any error within a
   * batch.
   */
  int agentQueriesUntilFailure = Integer.MAX_VALUE;

  int failedQueryCount;
  int localReplicaCount;
  IntSupplier repairedReplicaCount;
  RetriableException maskCheckFailure;
  final Set<UUID> remoteHosts = new HashSet<>();
  final Set<UUID> downHosts = new HashSet<>();

  /** The nodes that fail a request for an expiry scan. */
  final Set<UUID> outdatedHosts = new HashSet<>();

  /** The node of each request for an expiry scan, with the value of {@link #queryCount} then. */
  final List<Map.Entry<UUID, Integer>> expiryScanRequests = new ArrayList<>();

  boolean failsSnapshotReads;
  Runnable onQuery = () -> {};
  int queryCount;
  int readRowCount;
  WeakReference<ByteBuffer> lastPagingState;

  FakeCassandra(int nodeCount, InstantSource nodeClock) {
    this.nodeClock = nodeClock;
    localReplicaCount = nodeCount;
    for (int i = 0; i < nodeCount; i++) {
      hostIds.add(new UUID(0, i));
    }
  }

  static TableSchema createSchema(UUID id, boolean cdc, List<String> droppedColumns) {
    return new TableSchema(id, cdc, TABLE, Set.of(), Set.of(), droppedColumns, 0);
  }

  static TableSchema createSchemaWithDefaultTtl(UUID id, int ttlSeconds) {
    return new TableSchema(id, true, TABLE, Set.of(), Set.of(), List.of(), ttlSeconds);
  }

  static byte[] encodeInt(int value) {
    return ByteBuffer.allocate(4).putInt(value).array();
  }

  static byte[][] createClustering(int value) {
    return new byte[][] {encodeInt(value)};
  }

  NavigableMap<Integer, Integer> getOrCreatePartition(int k) {
    return rows.computeIfAbsent(k, key -> new TreeMap<>());
  }

  /** Returns the result of {@code SELECT *}, keyed by row position. */
  NavigableMap<String, StoredRow> selectAll() {
    TreeMap<String, StoredRow> rowsByPosition = new TreeMap<>();
    statics.keySet().forEach(this::getOrCreatePartition);
    rows.forEach(
        (k, partition) -> {
          partition.forEach((c, v) -> putRow(rowsByPosition, k, createClustering(c), v));
          if (partition.isEmpty() && statics.containsKey(k)) {
            putRow(rowsByPosition, k, RowKey.NO_CLUSTERING, null);
          }
        });
    return rowsByPosition;
  }

  @Override
  public Optional<TableSchema> loadTableSchema(
      String keyspace, String table, UUID reportingHostId) {
    return Optional.ofNullable(schema);
  }

  @Override
  public long getMetadataGeneration() {
    if (!Objects.equals(schema, lastSeenSchema)) {
      lastSeenSchema = schema;
      metadataGeneration++;
    }
    return metadataGeneration;
  }

  @Override
  public RowSource openRowSource(
      TableSchema openedSchema, List<CqlColumn> columns, IntSupplier repairedReplicaCount) {
    this.repairedReplicaCount = repairedReplicaCount;
    return this;
  }

  @Override
  public CompletableFuture<?> requestExpiryScan(UUID hostId, UUID tableId, TokenRange range) {
    expiryScanRequests.add(Map.entry(hostId, queryCount));
    return outdatedHosts.contains(hostId)
        ? CompletableFuture.failedFuture(new RetriableException("Its agent is outdated."))
        : CompletableFuture.completedFuture(null);
  }

  @Override
  public List<String> getWarnings() {
    return List.of();
  }

  @Override
  public ReplicaTopology getTopology(String keyspace) {
    return this;
  }

  @Override
  public long countBackwardClockSteps() {
    return 0;
  }

  @Override
  public long getMinNodeEpochMillis() {
    return nodeClock.millis();
  }

  @Override
  public ReplicaGroup getReplicaGroup(long token) {
    return new ReplicaGroup(new UUID(0, token > 0 ? 1 : 0));
  }

  @Override
  public CompletableFuture<AgentReadResult> readThroughAgents(List<RowKey> keys, int rowLimit) {
    if (agentQueriesUntilFailure-- == 0) {
      return CompletableFuture.failedFuture(
          new ReadException(ReadException.FailureKind.UNAVAILABLE, "injected failure", null));
    }
    List<StoredRow> servedRows = new ArrayList<>();
    Map<ByteBuffer, Boolean> isServedByPartition = new HashMap<>();
    for (RowKey key : keys) {
      if (isServedByPartition.computeIfAbsent(
          key.getPartitionId(), id -> isServedByAgents.test(decodeInt(key.partitionKey())))) {
        agentReadCount++;
        selectWhere(
                stored ->
                    isRow(key)
                        ? getRowPosition(stored).equals(getRowPosition(key))
                        : stored.token() == key.token())
            .stream()
            .limit(rowLimit)
            .forEach(servedRows::add);
      }
    }
    isServedByPartition.values().removeIf(isServed -> isServed);
    return CompletableFuture.completedFuture(
        new AgentReadResult(servedRows, isServedByPartition.keySet()));
  }

  @Override
  public CompletableFuture<List<StoredRow>> readRows(List<RowKey> keys) {
    Set<Integer> partitionKeys = new HashSet<>();
    Set<Integer> clusteringValues = new HashSet<>();
    keys.forEach(key -> partitionKeys.add(decodeInt(key.partitionKey())));
    keys.forEach(key -> clusteringValues.add(decodeInt(key.clustering()[0])));
    return completeQuery(
        selectWhere(
            key ->
                partitionKeys.contains(decodeInt(key.partitionKey()))
                    && isRow(key)
                    && clusteringValues.contains(decodeInt(key.clustering()[0]))),
        false);
  }

  @Override
  public CompletableFuture<List<StoredRow>> readFirstRows(List<RowKey> partitions, int limit) {
    List<StoredRow> resultRows = new ArrayList<>();
    for (RowKey partition : partitions) {
      selectWhere(key -> key.token() == partition.token()).stream()
          .limit(limit)
          .forEach(resultRows::add);
    }
    return completeQuery(resultRows, false);
  }

  @Override
  public CompletableFuture<ResultPage> readPage(
      ReadRange readRange, PagingPosition cursor, int limit, boolean keysOnly) {
    if (failsSnapshotReads && readRange instanceof ReadRange.TokenRange) {
      failures.add(ReadException.FailureKind.TIMEOUT);
    }
    String startAfterPosition =
        cursor == null || cursor.pagingState() == null
            ? ""
            : StandardCharsets.UTF_8.decode(cursor.pagingState().duplicate()).toString();
    List<StoredRow> resultRows =
        selectWhere(
                key ->
                    getRowPosition(key).compareTo(startAfterPosition) > 0
                        && containsKey(readRange, key))
            .stream()
            .limit(limit)
            .toList();
    ByteBuffer nextPagingState =
        resultRows.size() < limit
            ? null
            : StandardCharsets.UTF_8.encode(getResumePosition(resultRows.get(limit - 1).key()));
    lastPagingState = new WeakReference<>(nextPagingState);
    RowKey lastRow = nextPagingState == null ? null : resultRows.get(limit - 1).key();
    return completeQuery(resultRows, keysOnly)
        .thenApply(
            page ->
                new ResultPage(
                    page,
                    nextPagingState == null
                        ? null
                        : new PagingPosition(lastRow.token(), lastRow, nextPagingState)));
  }

  @Override
  public void checkUnmasked() {
    if (maskCheckFailure != null) {
      throw maskCheckFailure;
    }
  }

  @Override
  public boolean isLocalDatacenter(String datacenter) {
    return datacenter.equals("dc1");
  }

  @Override
  public boolean isMember(UUID hostId) {
    return hostIds.contains(hostId);
  }

  @Override
  public int getLocalReplicaCount() {
    return localReplicaCount;
  }

  @Override
  public int getTotalReplicaCount() {
    return hostIds.size();
  }

  @Override
  public int getMinimumReplicas() {
    return hostIds.size() - hostIds.size() / 2;
  }

  @Override
  public boolean isLocalReplica(UUID hostId, byte[] partitionKey) {
    return hostIds.contains(hostId);
  }

  @Override
  public Set<UUID> getLocalHostIds() {
    Set<UUID> localHostIds = new HashSet<>(hostIds);
    localHostIds.removeAll(remoteHosts);
    return localHostIds;
  }

  @Override
  public List<ReplicaHost> getLiveHosts() {
    return hostIds.stream()
        .filter(id -> !downHosts.contains(id))
        .map(
            id ->
                new ReplicaHost(
                    id, "node" + id.getLeastSignificantBits(), !remoteHosts.contains(id)))
        .toList();
  }

  /**
   * Returns the row position after which the next page starts. Cassandra resumes after the whole
   * partition if it had only static values.
   */
  private static String getResumePosition(RowKey key) {
    return isRow(key)
        ? getRowPosition(key)
        : getRowPosition(
            new RowKey(
                key.token(),
                key.partitionKey(),
                key.partitionKeyParts(),
                createClustering(Integer.MAX_VALUE)));
  }

  private static boolean containsKey(ReadRange readRange, RowKey key) {
    if (readRange instanceof ReadRange.TokenRange tokens) {
      return tokens.firstToken() <= key.token() && key.token() <= tokens.lastToken();
    }
    ReadRange.ClusteringRange range = (ReadRange.ClusteringRange) readRange;
    if (range.key().token() != key.token()) {
      return false;
    }
    if (!isRow(key)) {
      return range.start() == null && range.end() == null && range.key().clustering().length == 0;
    }
    int c = decodeInt(key.clustering()[0]);
    return (range.key().clustering().length == 0 || c == decodeInt(range.key().clustering()[0]))
        && (range.start() == null
            || c > decodeInt(range.start()) - (range.startInclusive() ? 1 : 0))
        && (range.end() == null || c < decodeInt(range.end()) + (range.endInclusive() ? 1 : 0));
  }

  private List<StoredRow> selectWhere(Predicate<RowKey> predicate) {
    return selectAll().values().stream().filter(row -> predicate.test(row.key())).toList();
  }

  private CompletableFuture<List<StoredRow>> completeQuery(
      List<StoredRow> resultRows, boolean keysOnly) {
    queryCount++;
    onQuery.run();
    boolean oversized =
        !keysOnly
            && resultRows.stream()
                .anyMatch(
                    row ->
                        row.values()[0] != null
                            && oversizedValues.contains(row.values()[0].getInt(0)));
    boolean unreadable =
        resultRows.stream()
            .anyMatch(row -> unreadablePartitions.contains(decodeInt(row.key().partitionKey())));
    ReadException.FailureKind failureKind =
        oversized
            ? ReadException.FailureKind.TOO_LARGE
            : unreadable ? unreadableKind : failures.poll();
    if (failureKind != null) {
      failedQueryCount++;
      return CompletableFuture.failedFuture(
          new ReadException(failureKind, "injected " + failureKind, null));
    }
    readRowCount += resultRows.size();
    return CompletableFuture.completedFuture(resultRows);
  }

  private void putRow(
      Map<String, StoredRow> rowsByPosition, int k, byte[][] clustering, Integer v) {
    RowKey key = RowKey.fromParts(createClustering(k), clustering);
    ByteBuffer[] values = {toBuffer(v), toBuffer(statics.get(k))};
    rowsByPosition.put(getRowPosition(key), new StoredRow(key, values, 16, Set.of(), Set.of()));
  }

  private static boolean isRow(RowKey key) {
    return key.clustering().length > 0;
  }

  private static String getRowPosition(RowKey key) {
    return POSITION_ENCODER.encodeRow(key.token(), key.partitionKey(), key.clustering());
  }

  private static ByteBuffer toBuffer(Integer value) {
    return value == null ? null : ByteBuffer.wrap(encodeInt(value));
  }

  private static int decodeInt(byte[] bytes) {
    return ByteBuffer.wrap(bytes).getInt();
  }

  private static CqlColumn createIntColumn(String name) {
    return new CqlColumn(name, CqlType.ScalarType.INT, false);
  }
}
