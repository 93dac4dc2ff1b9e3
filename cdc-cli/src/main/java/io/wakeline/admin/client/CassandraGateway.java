package io.wakeline.admin.client;

import com.datastax.oss.driver.api.core.AllNodesFailedException;
import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.CqlIdentifier;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.DriverException;
import com.datastax.oss.driver.api.core.DriverTimeoutException;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import com.datastax.oss.driver.api.core.metadata.Node;
import com.datastax.oss.driver.api.core.metadata.NodeState;
import com.datastax.oss.driver.api.core.metadata.schema.KeyspaceMetadata;
import com.datastax.oss.driver.api.core.metadata.schema.TableMetadata;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.cassandra.client.CassandraClient;
import io.wakeline.cassandra.client.CassandraClientFactory;
import io.wakeline.cassandra.spi.ReplicaTopology;
import io.wakeline.cassandra.spi.RowSource;
import io.wakeline.cassandra.spi.TableSchema;
import io.wakeline.config.Configuration;
import io.wakeline.config.InvalidConfigurationException;
import io.wakeline.cql.CqlColumn;
import io.wakeline.protocol.probe.SettingsTable;
import io.wakeline.runtime.task.RetriableException;
import io.wakeline.version.ServerProduct;
import io.wakeline.version.ServerVersion;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** Runs the command's Cassandra queries, on a session that is configured like the engine's. */
public final class CassandraGateway implements AutoCloseable {
  /** A Cassandra node, as described by the driver's metadata. */
  public record NodeInfo(String id, String address, boolean isUp, String version, Node node) {
    /** Returns the node's version, or empty if the driver does not know it. */
    public Optional<ServerVersion> findServerVersion() {
      return Optional.ofNullable(node.getCassandraVersion())
          .map(unused -> new ServerVersion(ServerProduct.CASSANDRA, version));
    }
  }

  private final LazyConnection<CassandraClient> database;

  public CassandraGateway(Configuration settings) {
    this.database = new LazyConnection<>(() -> openDatabase(settings));
  }

  /** Returns the {@code cdc} flag of every table. */
  public Map<CassandraTableName, Boolean> readCdcFlags() {
    Map<CassandraTableName, Boolean> flags = new TreeMap<>();
    for (Row row :
        executeQuery("SELECT keyspace_name, table_name, cdc FROM system_schema.tables")) {
      CassandraTableName name =
          new CassandraTableName(
              String.valueOf(row.getString(0)), String.valueOf(row.getString(1)));
      flags.put(name, row.getBoolean(2));
    }
    return flags;
  }

  /**
   * Returns {@code requestedName} if that table exists, or else its lowercase form, as CQL resolves
   * names.
   */
  public CassandraTableName resolveTableName(CassandraTableName requestedName) {
    Set<CassandraTableName> existingTables = readCdcFlags().keySet();
    if (existingTables.contains(requestedName)
        || existingTables.contains(requestedName.toLowerCase())) {
      return existingTables.contains(requestedName) ? requestedName : requestedName.toLowerCase();
    }
    throw createUnknownTableException(requestedName, existingTables);
  }

  public void requireCdc(CassandraTableName table) {
    if (!readCdcFlags().getOrDefault(resolveTableName(table), false)) {
      throw new AdminException(
          ErrorKind.FAILED, "Table " + table + " has CDC off. Run: ./cdc enable " + table);
    }
  }

  /**
   * Returns whether {@code keyspace} has {@code durable_writes = false}, so that its writes cause
   * resync snapshots.
   */
  public boolean bypassesCommitLog(String keyspace) {
    return findKeyspace(keyspace).filter(metadata -> !metadata.isDurableWrites()).isPresent();
  }

  public RowKeyParser createKeyParser(CassandraTableName table) {
    return new RowKeyParser(requireTable(table));
  }

  public CqlValueFormatter createValueFormatter(CassandraTableName table) {
    return new CqlValueFormatter(requireTable(table));
  }

  public TableSchema loadTableSchema(CassandraTableName table) {
    return callTranslatingErrors(
            () -> database.get().loadTableSchema(table.keyspace(), table.table(), null))
        .orElseThrow(() -> createUnknownTableException(table, Set.of()));
  }

  public RowSource openRowSource(TableSchema table, List<CqlColumn> columns) {
    return callTranslatingErrors(
        () -> database.get().openRowSource(table, columns, () -> Integer.MAX_VALUE));
  }

  public List<NodeInfo> listNodes() {
    return getDriverNodes().stream()
        .map(
            node ->
                new NodeInfo(
                    String.valueOf(node.getHostId()),
                    node.getBroadcastAddress()
                        .map(a -> a.getAddress().getHostAddress())
                        .orElse("?"),
                    node.getState() != NodeState.DOWN && node.getState() != NodeState.FORCED_DOWN,
                    String.valueOf(node.getCassandraVersion()),
                    node))
        .sorted(Comparator.comparing(NodeInfo::address))
        .toList();
  }

  /**
   * Returns the live local nodes that hold replicas of {@code keyspace}. The engine waits for their
   * agents.
   */
  public List<ReplicaTopology.ReplicaHost> getLiveReplicas(String keyspace) {
    return callTranslatingErrors(() -> database.get().getTopology(keyspace).getLiveLocalHosts());
  }

  /** Returns the effective {@code cassandra.yaml} settings of {@code host}. */
  public Map<String, String> readNodeSettings(NodeInfo host) {
    return readSettings(host, "system_views.settings");
  }

  /**
   * Returns {@code changeTables} of the agent on {@code host}, or empty if it is not set.
   *
   * @throws AdminException if the node has no agent that shows its settings, or denies the query
   */
  public Optional<Pattern> readChangeTables(NodeInfo host) {
    return Optional.ofNullable(readAgentSettings(host).get(SettingsTable.CHANGE_TABLES))
        .map(Pattern::compile);
  }

  Map<String, String> readAgentSettings(NodeInfo host) {
    return readSettings(host, SettingsTable.QUALIFIED_NAME);
  }

  private Map<String, String> readSettings(NodeInfo host, String virtualTable) {
    Map<String, String> settings = new HashMap<>();
    executeStatement(
        SimpleStatement.newInstance("SELECT name, value FROM " + virtualTable).setNode(host.node()),
        row -> settings.put(row.getString(0), String.valueOf(row.getString(1))));
    return settings;
  }

  /** Returns the current time on the node whose clock is furthest ahead. */
  public Instant readLatestNodeTime() {
    SimpleStatement timeQuery =
        SimpleStatement.newInstance("SELECT currentTimestamp() FROM system.local");
    List<Instant> nodeTimes = new ArrayList<>();
    for (Node node : getDriverNodes()) {
      if (node.getState() == NodeState.UP && node.getOpenConnections() > 0) {
        executeStatement(timeQuery.setNode(node), row -> nodeTimes.add(row.getInstant(0)));
      }
    }
    return nodeTimes.stream()
        .max(Comparator.naturalOrder())
        .orElseThrow(
            () -> new AdminException(ErrorKind.UNREACHABLE, "No Cassandra node can be reached."));
  }

  public List<Row> executeQuery(String cql) {
    List<Row> rows = new ArrayList<>();
    forEachRow(cql, rows::add);
    return rows;
  }

  /** Executes {@code cql} once at LOCAL_QUORUM and passes each row to {@code rowConsumer}. */
  public void forEachRow(String cql, Consumer<Row> rowConsumer) {
    executeStatement(
        SimpleStatement.newInstance(cql)
            .setIdempotent(false)
            .setConsistencyLevel(ConsistencyLevel.LOCAL_QUORUM),
        rowConsumer);
  }

  /**
   * Runs {@code operation} and translates driver and engine exceptions into {@link AdminException}.
   */
  public static <T> T callTranslatingErrors(Supplier<T> operation) {
    try {
      return operation.get();
    } catch (AllNodesFailedException | DriverTimeoutException e) {
      throw new AdminException(
          ErrorKind.UNREACHABLE, "Cassandra does not respond: " + e.getMessage(), e);
    } catch (DriverException e) {
      throw new AdminException(ErrorKind.FAILED, "Cassandra refused: " + e.getMessage(), e);
    } catch (RetriableException e) {
      throw new AdminException(ErrorKind.FAILED, String.valueOf(e.getMessage()), e);
    }
  }

  @Override
  public void close() {
    database.ifOpen(openedDatabase -> openedDatabase.close());
  }

  private void executeStatement(SimpleStatement statement, Consumer<Row> rowConsumer) {
    callTranslatingErrors(
        () -> {
          getSession().execute(statement).forEach(rowConsumer);
          return true;
        });
  }

  private Optional<KeyspaceMetadata> findKeyspace(String name) {
    return getSession().getMetadata().getKeyspace(CqlIdentifier.fromInternal(name));
  }

  private TableMetadata requireTable(CassandraTableName table) {
    return requireKeyspace(table.keyspace())
        .getTable(CqlIdentifier.fromInternal(table.table()))
        .orElseThrow(() -> createUnknownTableException(table, Set.of()));
  }

  private KeyspaceMetadata requireKeyspace(String name) {
    return findKeyspace(name)
        .orElseThrow(
            () ->
                new AdminException(
                    ErrorKind.INVALID_INPUT, name + " is not a keyspace that can be captured."));
  }

  private static AdminException createUnknownTableException(
      CassandraTableName table, Set<CassandraTableName> existingTables) {
    return new AdminException(ErrorKind.INVALID_INPUT, table.describeUnknownTable(existingTables));
  }

  private Collection<Node> getDriverNodes() {
    return getSession().getMetadata().getNodes().values();
  }

  private CqlSession getSession() {
    return database.get().getSession();
  }

  private static CassandraClient openDatabase(Configuration settings) {
    try {
      return new CassandraClientFactory(settings).openClient();
    } catch (InvalidConfigurationException e) {
      throw new AdminException(ErrorKind.UNREACHABLE, String.valueOf(e.getMessage()), e);
    } catch (RetriableException e) {
      Throwable cause =
          e.getCause() instanceof AllNodesFailedException allNodesFailed
              ? allNodesFailed.getAllErrors().values().stream()
                  .flatMap(List::stream)
                  .findFirst()
                  .orElse(allNodesFailed)
              : e;
      throw new AdminException(
          ErrorKind.UNREACHABLE,
          "Cassandra cannot be reached: %s. Start it, or check source.contactPoints, port and ssl.provider."
              .formatted(AdminException.getRootMessage(cause)),
          e);
    }
  }
}
