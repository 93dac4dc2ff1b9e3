package io.wakeline.agent.pipeline;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.wakeline.agent.commitlog.CdcRawDirectory;
import io.wakeline.agent.commitlog.DiscardSentinel;
import io.wakeline.agent.commitlog.FakeCommitLog;
import io.wakeline.agent.commitlog.LogPosition;
import io.wakeline.agent.commitlog.LoggedMutation;
import io.wakeline.agent.commitlog.LostWriteDetector;
import io.wakeline.agent.commitlog.ReadBatch;
import io.wakeline.agent.publish.CdcTable;
import io.wakeline.agent.publish.InFlightLimiter;
import io.wakeline.agent.publish.TableEventQueue;
import io.wakeline.agent.publish.UpdateSink;
import io.wakeline.agent.unlogged.UnloggedState;
import io.wakeline.protocol.MutationEntry;
import io.wakeline.protocol.ReadScope;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiConsumer;

/**
 * A simulated Cassandra node with an agent and a manual clock. A mutation consists of a table id
 * and a key.
 */
final class FakeCassandraNode extends Clock implements TableMetadataProvider {
  final FakeLogTopics topics = new FakeLogTopics();
  final AgentMetrics metrics = new AgentMetrics(this);
  final FakeExpiryScanner expiryScanner = new FakeExpiryScanner();
  FakeCommitLog commitLog;
  UnloggedState unloggedState;
  LostWriteDetector lostWriteDetector;
  String bootId = "first boot";
  long nowMillis = 1_000_000;

  /** The offset of the wall clock from {@link #nowMillis}. */
  long clockOffsetMillis;

  int decodedMutationCount;

  /**
   * Whether a full {@code cdc_raw} discards its oldest segments. A change takes effect at the next
   * restart.
   */
  boolean discardsWhenFull;

  /** Whether the commit log is compressed. A change takes effect at the next restart. */
  boolean compressesLog;

  private final Path baseDirectory;
  private final Map<String, UUID> tableIdsByName = new HashMap<>();
  private final Map<String, CdcTable> cdcTablesByName = new HashMap<>();
  private final List<Map.Entry<Map<String, CdcTable>, LogPosition>> pendingSchemaChanges =
      new ArrayList<>();
  private final Map<UUID, Long> alteredAt = new HashMap<>();
  private final Map<UUID, Long> truncatedAt = new HashMap<>();
  private final Map<UUID, LogPosition> truncationPositions = new HashMap<>();
  private Map<UUID, Long> alteredAtStart = Map.of();
  private CommitLogProcessor processor;
  private long ddlSequence;

  FakeCassandraNode(Path baseDirectory) throws IOException {
    this.baseDirectory = baseDirectory;
    restartWithAgent(100);
  }

  /** Restarts the node and its agent without a clean shutdown, as after {@code kill -9}. */
  void restartWithAgent(long firstSegmentId) throws IOException {
    restartWithoutAgent(firstSegmentId);
    cdcTablesByName.replaceAll(
        (name, table) ->
            new CdcTable(tableIdsByName.get(name), 1, LogPosition.ORIGIN, nowMillis, false));
    alteredAtStart = Map.copyOf(alteredAt);
    pendingSchemaChanges.clear();
    recordSchemaChange();
    CdcRawDirectory cdcRawDirectory =
        new CdcRawDirectory(commitLog.cdcRawDirectory, baseDirectory.resolve("damaged"), commitLog);
    unloggedState =
        new UnloggedState(new FileStateStore(baseDirectory, UnloggedState.FILE_NAME), this);
    lostWriteDetector = new LostWriteDetector(baseDirectory, bootId, commitLog);
    StatePersister statePersister =
        new StatePersister(
            new FileStateStore(baseDirectory),
            cdcRawDirectory,
            new DiscardSentinel(commitLog.cdcRawDirectory, baseDirectory, commitLog),
            unloggedState,
            lostWriteDetector,
            metrics,
            Runnable::run);
    processor =
        new CommitLogProcessor(
            commitLog,
            this,
            expiryScanner,
            t -> false,
            topics,
            new InFlightLimiter(4096, 1000),
            statePersister,
            metrics,
            this);
  }

  void restartWithoutAgent(long firstSegmentId) throws IOException {
    commitLog = new FakeCommitLog(baseDirectory, firstSegmentId, compressesLog);
    commitLog.discardsWhenFull = discardsWhenFull;
  }

  /** Runs the agent for {@code seconds} of simulated time. */
  void runForSeconds(double seconds) throws IOException {
    for (long endMillis = nowMillis + (long) (seconds * 1000);
        nowMillis < endMillis;
        nowMillis += 50) {
      processor.runOnce(nowMillis);
    }
  }

  void createTable(String table, boolean isCdcEnabled) {
    tableIdsByName.put(table, new UUID(0, ++ddlSequence));
    updateTableSchema(table, isCdcEnabled, true);
  }

  UUID getTableId(String table) {
    return tableIdsByName.get(table);
  }

  void alterTable(String table, boolean isCdcEnabled) {
    updateTableSchema(table, isCdcEnabled, false);
  }

  void dropTable(String table) {
    alteredAt.remove(tableIdsByName.get(table));
    cdcTablesByName.remove(table);
    recordSchemaChange();
  }

  void truncateTable(String table) {
    truncatedAt.put(tableIdsByName.get(table), nowMillis++);
    truncationPositions.put(tableIdsByName.get(table), commitLog.getHeadPosition());
  }

  /** Writes a mutation for each of {@code keys}, and then a sync marker. */
  void writeAndSync(String table, String... keys) throws IOException {
    for (String key : keys) {
      writeWithoutSyncMarker(table, key);
    }
    commitLog.syncSegment();
  }

  void writeWithoutSyncMarker(String table, String key) throws IOException {
    ByteBuffer mutation = ByteBuffer.allocate(8 + key.length());
    mutation.putLong(tableIdsByName.get(table).getLeastSignificantBits()).put(key.getBytes(UTF_8));
    commitLog.appendMutation(mutation.array(), cdcTablesByName.containsKey(table));
  }

  private void updateTableSchema(String table, boolean isCdcEnabled, boolean isNewTable) {
    alteredAt.put(tableIdsByName.get(table), ++ddlSequence);
    cdcTablesByName.remove(table);
    if (isCdcEnabled) {
      cdcTablesByName.put(
          table,
          new CdcTable(
              tableIdsByName.get(table),
              ddlSequence,
              commitLog.getHeadPosition(),
              nowMillis,
              isNewTable));
    }
    recordSchemaChange();
  }

  private void recordSchemaChange() {
    pendingSchemaChanges.add(Map.entry(Map.copyOf(cdcTablesByName), commitLog.getHeadPosition()));
  }

  @Override
  public long decodeBatch(ReadBatch batch, Map<UUID, UpdateSink> sinksByTableId) {
    return batch.visitMutations(mutation -> decodeBatch(mutation, sinksByTableId));
  }

  private boolean decodeBatch(LoggedMutation mutation, Map<UUID, UpdateSink> sinksByTableId) {
    decodedMutationCount++;
    UUID tableId = new UUID(0, mutation.getBytes().getLong());
    byte[] key = new byte[mutation.getBytes().remaining()];
    mutation.getBytes().get(key);
    UpdateSink sink = sinksByTableId.get(tableId);
    if (sink != null) {
      sink.advanceTo(mutation.getLogPosition());
    }
    if (sink == null || !sink.acceptsUpdate(tableId, mutation.getLogPosition())) {
      return false;
    }
    // Keys that start with "n" or a later letter map to the upper half of the token ring.
    sink.addUpdate(
        key[0] - 'n', List.of(MutationEntry.forSignal(ReadScope.forRow(key, new byte[0][]))));
    return true;
  }

  @Override
  public UUID getHostId() {
    return new UUID(1, 1);
  }

  @Override
  public String getDatacenter() {
    return "dc";
  }

  @Override
  public void drainSchemaChanges(BiConsumer<Map<String, CdcTable>, LogPosition> listener) {
    pendingSchemaChanges.forEach(change -> listener.accept(change.getKey(), change.getValue()));
    pendingSchemaChanges.clear();
  }

  @Override
  public Map<UUID, Long> getAlterTimestamps() {
    return alteredAt;
  }

  @Override
  public Map<UUID, Long> getInitialAlterTimestamps() {
    return alteredAtStart;
  }

  @Override
  public long getTruncatedAtEpochMillis(UUID tableId) {
    return truncatedAt.getOrDefault(tableId, TableEventQueue.NEVER);
  }

  @Override
  public LogPosition getTruncatePosition(UUID tableId) {
    return truncationPositions.get(tableId);
  }

  @Override
  public void retainTables(Set<UUID> tableIds) {}

  @Override
  public Instant instant() {
    return Instant.ofEpochMilli(nowMillis + clockOffsetMillis);
  }

  @Override
  public ZoneId getZone() {
    return ZoneOffset.UTC;
  }

  @Override
  public Clock withZone(ZoneId zone) {
    return this;
  }
}
