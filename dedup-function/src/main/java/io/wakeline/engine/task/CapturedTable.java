package io.wakeline.engine.task;

import io.wakeline.cassandra.spi.MaskedValuesException;
import io.wakeline.cassandra.spi.ReplicaTopology;
import io.wakeline.cassandra.spi.RowSource;
import io.wakeline.cassandra.spi.TableSchema;
import io.wakeline.encode.EventEncoder;
import io.wakeline.engine.config.EngineConfig;
import io.wakeline.engine.dedup.OffsetTracker.PendingFrame;
import io.wakeline.engine.dedup.ReadReason;
import io.wakeline.engine.dedup.ReplicaDeduplicator;
import io.wakeline.engine.emit.VersionedEventStream;
import io.wakeline.engine.reselect.ParkedReadQueue;
import io.wakeline.engine.reselect.ReselectScheduler;
import io.wakeline.engine.snapshot.SnapshotQueue;
import io.wakeline.engine.spi.ChangeStream;
import io.wakeline.engine.spi.PartitionOwnership;
import io.wakeline.engine.spi.SourcePartition;
import io.wakeline.position.RowPositionEncoder;
import io.wakeline.protocol.MutationEntry;
import io.wakeline.protocol.ReadScope;
import io.wakeline.protocol.SourceInfo;
import io.wakeline.runtime.checkpoint.EngineCheckpoint;
import io.wakeline.runtime.checkpoint.EngineCheckpoint.CaptureState;
import io.wakeline.runtime.checkpoint.EngineCheckpoint.SchemaFingerprint;
import io.wakeline.runtime.signal.ColumnFilter;
import io.wakeline.runtime.task.RetriableException;
import io.wakeline.time.MonotonicTime;
import io.wakeline.token.TokenRange;
import io.wakeline.topic.TokenRangePartitioner;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Routes a table's reads to the readers of its current schema, and replaces those readers when the
 * {@link TableSchemaTracker} reports a change.
 */
final class CapturedTable {
  private static final Logger LOG = LoggerFactory.getLogger(CapturedTable.class);

  private final SourcePartition partition;
  private final SourceTaskContext context;
  private final PartitionOwnership ownership;
  private final ChangeStream changeStream;
  private final VersionedEventStream eventStream;
  private final SnapshotQueue snapshotQueue;
  private final ParkedReadQueue parkedReads;
  private final BooleanSupplier isBacklogged;
  private final ReplicationTracker replicationTracker;
  private final TableDefinitionTracker definitions;
  private final ColumnFilterTracker columnFilters;
  private final ReplicaDeduplicator deduplicator;
  private final TableSchemaTracker schemaTracker;
  private final ExpiryScanRequester expiryScans;
  private @Nullable SchemaFingerprint fingerprint;

  private @Nullable ReselectScheduler scheduler;
  private List<String> warnings = List.of();

  /**
   * When an ALTER last caused a resync snapshot, by the nodes' clocks, as agents' watermarks are.
   */
  private @Nullable Instant alteredAt;

  /** Whether the initial snapshot is queued, and no session has read a row yet. */
  private boolean initialSnapshotPending;

  CapturedTable(
      SourcePartition partition,
      SourceTaskContext context,
      PartitionOwnership ownership,
      ChangeStream changeStream,
      VersionedEventStream eventStream,
      SnapshotQueue snapshotQueue,
      ParkedReadQueue parkedReads,
      TableDefinitionTracker definitions,
      BooleanSupplier isBacklogged) {
    this.partition = partition;
    this.context = context;
    this.ownership = ownership;
    this.changeStream = changeStream;
    this.eventStream = eventStream;
    this.snapshotQueue = snapshotQueue;
    this.parkedReads = parkedReads;
    this.isBacklogged = isBacklogged;
    this.schemaTracker =
        new TableSchemaTracker(
            partition.route(),
            context.database(),
            ownership::checkPartitionCount,
            this::applySchema);
    Optional<EngineCheckpoint> restoredCheckpoint =
        ownership.getCheckpointStore().getRestoredCheckpoint();
    this.replicationTracker =
        new ReplicationTracker(restoredCheckpoint.map(EngineCheckpoint::replication).orElse(null));
    this.expiryScans =
        new ExpiryScanRequester(
            context.database(),
            partition.route().keyspace(),
            new TokenRange(
                TokenRangePartitioner.getFirstToken(partition.index(), partition.count()),
                TokenRangePartitioner.getLastToken(partition.index(), partition.count())),
            restoredCheckpoint.map(EngineCheckpoint::pendingExpiryScans).orElse(List.of()));
    this.definitions = definitions;
    this.columnFilters = definitions.getColumnFilters();
    this.deduplicator = new ReplicaDeduplicator(context.replicaCountCache(), this::requestRead);
    this.fingerprint = restoredCheckpoint.map(EngineCheckpoint::schemaFingerprint).orElse(null);
    if (fingerprint != null && fingerprint.state() != CaptureState.DROPPED) {
      changeStream.setPreviousTableId(fingerprint.tableId());
    }
  }

  @Nullable SchemaFingerprint getFingerprint() {
    return fingerprint;
  }

  List<String> getWarnings() {
    return Stream.concat(warnings.stream(), context.database().getWarnings().stream()).toList();
  }

  boolean publishesAllColumns() {
    return columnFilters.allowsAllColumns();
  }

  /** Applies {@code filter}, which takes effect before the next read or change event. */
  void applyColumnFilter(ColumnFilter filter) {
    if (columnFilters.applyFilter(filter)) {
      schemaTracker.markUnapplied();
    }
  }

  EngineCheckpoint.@Nullable ReplicationFactors getReplication() {
    return replicationTracker.toCheckpoint();
  }

  /**
   * Queues the snapshot that populates new replicas, if the replication factor in {@code topology}
   * has increased.
   */
  void trackReplication(ReplicaTopology topology) {
    if (scheduler != null
        && replicationTracker.updateReplicaCount(
            topology.getLocalReplicaCount(), snapshotQueue.isEmpty())) {
      queueSnapshot(ReadScope.forResyncSnapshot("the replication factor has risen"));
    }
  }

  ReplicaDeduplicator getDeduplicator() {
    return deduplicator;
  }

  TableSchemaTracker getSchemaTracker() {
    return schemaTracker;
  }

  /** Refreshes the schema for a frame. {@code sourceInfo} is null for a signal. */
  void refreshSchemaForFrame(@Nullable SourceInfo sourceInfo, boolean isTableCreation) {
    if (sourceInfo == null) {
      schemaTracker.refreshIfStale();
      return;
    }
    boolean agentSchemaChanged = schemaTracker.refreshForFrame(sourceInfo, isTableCreation);
    if (agentSchemaChanged
        && alteredAt != null
        && SnapshotPolicy.requiresRestart(alteredAt, sourceInfo)) {
      restartWithResyncSnapshot("a node has applied the schema change");
    }
  }

  void requestRead(MutationEntry entry, PendingFrame frame, ReadReason readReason) {
    if (scheduler == null) {
      frame.release();
    } else {
      scheduler.requestRead(entry, frame, readReason);
    }
  }

  void queueSnapshot(ReadScope tokenRange) {
    if (tokenRange.getFirstToken() == Long.MIN_VALUE
        && tokenRange.getLastToken() == Long.MAX_VALUE) {
      LOG.info(
          "{}: scanning all rows, because {}",
          partition.route().getQualifiedName(),
          tokenRange.getReason());
    }
    if (scheduler != null) {
      snapshotQueue.add(tokenRange);
    }
  }

  /** Repairs the loss of frames or of pending expiries. */
  void repairLoss(String reason) {
    queueSnapshot(ReadScope.forResyncSnapshot(reason));
    if (scheduler != null) {
      expiryScans.requireScans();
    }
  }

  /** Repairs the loss of frames that may precede the start of the capture. */
  void repairInitialLoss(String reason) {
    restartInitialSnapshot(reason);
    if (scheduler != null && context.config().initialSnapshotEnabled()) {
      expiryScans.requireScans();
    }
  }

  /** Sends the due requests for expiry scans. Each step must call this before it runs a batch. */
  void requestExpiryScans(MonotonicTime now) {
    if (scheduler != null
        && fingerprint != null
        && expiryScans.sendDueRequests(fingerprint.tableId(), now)) {
      queueSnapshot(ReadScope.forResyncSnapshot("a node has begun a delayed scan for TTLs"));
    }
  }

  ExpiryScanRequester getExpiryScans() {
    return expiryScans;
  }

  /**
   * Replaces all snapshots with one resync snapshot of all tokens. A dropped table keeps the
   * snapshot that sweeps its rows.
   */
  void restartWithResyncSnapshot(String reason) {
    if (scheduler != null) {
      snapshotQueue.clear();
      parkedReads.resetDelays();
      queueSnapshot(ReadScope.forResyncSnapshot(reason));
    }
  }

  /**
   * Compensates for missing frames that may precede the start of the capture. If the initial
   * snapshot is disabled, the writes of that time are not required.
   */
  void restartInitialSnapshot(String reason) {
    if (context.config().initialSnapshotEnabled() && !initialSnapshotPending) {
      restartWithResyncSnapshot(reason);
    }
  }

  /**
   * Queues a resync snapshot and throws {@link MaskedValuesException} if reads may have returned
   * masked values.
   */
  void enforceUnmaskedReads() {
    if (scheduler == null) {
      return;
    }
    try {
      scheduler.checkUnmasked();
    } catch (MaskedValuesException e) {
      // Masked values may have been published since the last check.
      snapshotQueue.add(ReadScope.forResyncSnapshot("masked values may have been read"));
      throw e;
    }
  }

  /** Returns the time at which {@link #runBatch} will have work. */
  MonotonicTime getDueTime(boolean snapshotAllowed) {
    if (scheduler == null) {
      return snapshotQueue.isEmpty() ? MonotonicTime.NEVER : MonotonicTime.ORIGIN;
    }
    return scheduler.getDueTime(snapshotAllowed);
  }

  void runBatch(boolean snapshotAllowed, MonotonicTime now, BooleanSupplier shouldEndBatch) {
    initialSnapshotPending = false;
    if (scheduler != null) {
      scheduler.runBatch(snapshotAllowed, now, shouldEndBatch);
      return;
    }
    // A dropped table is treated as an empty table.
    int partitionIndex = partition.index();
    int partitionCount = partition.count();
    eventStream.sweepAllRows(
        RowPositionEncoder.encodeTokenRange(
            TokenRangePartitioner.getFirstToken(partitionIndex, partitionCount),
            TokenRangePartitioner.getLastToken(partitionIndex, partitionCount)));
    snapshotQueue.clear();
  }

  private void applySchema(@Nullable TableSchema loadedSchema, boolean loggedSinceCreation) {
    // Buffered expiries belong to the table for which the data topic is currently open.
    eventStream.flush();
    if (loadedSchema != null && loadedSchema.cdc()) {
      definitions.prepareCapture(loadedSchema);
    }
    changeStream.setColumns(columnFilters.getPattern());
    if (loadedSchema != null && loadedSchema.cdc()) {
      startCapture(loadedSchema, loggedSinceCreation);
    } else {
      stopCapture(loadedSchema);
    }
  }

  private void startCapture(TableSchema loadedSchema, boolean loggedSinceCreation) {

    EngineConfig config = context.config().withColumns(columnFilters.getPattern());
    EventEncoder encoder;
    ReselectScheduler nextScheduler;
    try {
      encoder = EventEncoder.of(loadedSchema.selectColumns(config.columns()), config.format());
      RowSource source =
          context
              .database()
              .openRowSource(
                  loadedSchema, encoder.getValueColumns(), replicationTracker::getRepairedCount);
      double snapshotRowsPerSecond =
          (double) config.rateLimits().snapshotRowsPerSecond() / partition.count();
      ReselectScheduler.SessionContext schedulerContext =
          new ReselectScheduler.SessionContext(
              eventStream,
              snapshotQueue,
              parkedReads,
              context.digestCache(),
              snapshotRowsPerSecond,
              config.rateLimits().partitionRowsPerSecond(),
              isBacklogged,
              context.metrics());
      nextScheduler = new ReselectScheduler(loadedSchema, encoder, source, schedulerContext);
    } catch (IllegalArgumentException e) {
      throw new RetriableException("The table cannot be captured: " + e.getMessage(), e);
    }
    ownership.openDataTopic(
        new PartitionOwnership.EventSchema(encoder.createKeySchema(), encoder.createValueSchema()),
        loadedSchema.id());
    changeStream.setSchema(loadedSchema);
    replaceScheduler(nextScheduler, schemaTracker.hasTableId(loadedSchema.id()));
    Stream<String> conversionWarnings =
        encoder.getUnsupportedColumns().stream()
            .map(
                column ->
                    "Column " + column.name() + " is left out: its type cannot be converted.");
    warnings =
        Stream.concat(conversionWarnings, columnFilters.getWarnings(loadedSchema).stream())
            .toList();
    SchemaFingerprint previousFingerprint = fingerprint;
    fingerprint = SchemaFingerprinter.computeFingerprint(loadedSchema, config);
    if (previousFingerprint != null && !previousFingerprint.tableId().equals(loadedSchema.id())) {
      parkedReads.clear();
      replicationTracker.resetReplicaCounts();
    }
    if (SnapshotPolicy.requiresInitialSnapshot(
        previousFingerprint, config.initialSnapshotEnabled(), loggedSinceCreation)) {
      queueSnapshot(
          ReadScope.forTokenRange(Long.MIN_VALUE, Long.MAX_VALUE, false, "the table is new here"));
      initialSnapshotPending = true;
    } else if (previousFingerprint != null) {
      String reason =
          SnapshotPolicy.findResyncReason(
              previousFingerprint, fingerprint, loggedSinceCreation, snapshotQueue.isEmpty());
      if (reason != null) {
        restartWithResyncSnapshot(reason);
        alteredAt =
            SnapshotPolicy.isAlteration(previousFingerprint, fingerprint)
                ? Instant.ofEpochMilli(context.database().getMinNodeEpochMillis())
                : null;
      }
    }
  }

  private void stopCapture(@Nullable TableSchema loadedSchema) {
    SchemaFingerprint previousFingerprint = fingerprint;
    SchemaFingerprint nextFingerprint =
        previousFingerprint == null
            ? null
            : SchemaFingerprinter.createUncapturedFingerprint(previousFingerprint, loadedSchema);
    boolean mustSweep =
        SnapshotPolicy.requiresSweep(previousFingerprint, nextFingerprint, snapshotQueue.isEmpty());
    if (mustSweep) {
      ownership.openDataTopic(null, null);
    }
    changeStream.setSchema(loadedSchema);
    replaceScheduler(null, false);
    fingerprint = nextFingerprint;
    snapshotQueue.clear();
    parkedReads.clear();
    expiryScans.clear();
    if (mustSweep) {
      snapshotQueue.add(ReadScope.forResyncSnapshot("the table was dropped"));
    }
    String tableName = partition.route().getQualifiedName();
    warnings =
        List.of(
            loadedSchema == null
                ? "Table " + tableName + " does not exist."
                : "Table %s has CDC off. Run: ALTER TABLE %s WITH cdc = true"
                    .formatted(tableName, tableName));
    LOG.info(warnings.get(0));
  }

  /**
   * Transfers pending reads to {@code nextScheduler} if {@code sameTable} is true. Otherwise they
   * are discarded, and a resync snapshot compensates for them.
   */
  private void replaceScheduler(@Nullable ReselectScheduler nextScheduler, boolean sameTable) {
    if (!sameTable) {
      deduplicator.resetHistory();
    }
    if (scheduler != null) {
      scheduler.transferPendingReads(
          sameTable && nextScheduler != null
              ? nextScheduler
              : (entry, frame, readReason) -> frame.release());
    }
    scheduler = nextScheduler;
  }
}
