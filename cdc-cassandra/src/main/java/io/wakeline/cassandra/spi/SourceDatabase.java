package io.wakeline.cassandra.spi;

import io.wakeline.cql.CqlColumn;
import io.wakeline.runtime.task.RetriableException;
import io.wakeline.token.TokenRange;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** The Cassandra cluster. Methods may block, and may throw {@link RetriableException}. */
public interface SourceDatabase {
  /**
   * Returns the schema of {@code keyspace.table}, or empty if the table does not exist.
   *
   * @param reportingHostId a node whose view of the schema the result must include, if it is
   *     reachable
   */
  Optional<TableSchema> loadTableSchema(
      String keyspace, String table, @Nullable UUID reportingHostId);

  /**
   * Returns a positive number that increases soon after any change of a schema or of the token
   * ring. Does not block.
   */
  long getMetadataGeneration();

  /**
   * Prepares to read a table's primary key and {@code columns}, in that order.
   *
   * @param repairedReplicaCount supplies the local replication factor above which a quorum may lack
   *     earlier writes, so that all replicas are read
   */
  RowSource openRowSource(
      TableSchema schema, List<CqlColumn> columns, IntSupplier repairedReplicaCount);

  /**
   * Returns the problems that affect the reads of all tables, each with its fix. Does not block.
   */
  List<String> getWarnings();

  /**
   * Requests that the agent of {@code hostId} send the TTLs in {@code range} that CQL hides. The
   * future completes once the agent has stored the request, or fails with a message for operators.
   */
  CompletableFuture<?> requestExpiryScan(UUID hostId, UUID tableId, TokenRange range);

  /** Returns the current replica placement of {@code keyspace}. Does not block. */
  ReplicaTopology getTopology(String keyspace);

  /** Returns a time, in epoch milliseconds, that the clock of every live local node has passed. */
  long getMinNodeEpochMillis();

  /** Returns how often the clock of a local node has been seen to go back. May query Cassandra. */
  long countBackwardClockSteps();
}
