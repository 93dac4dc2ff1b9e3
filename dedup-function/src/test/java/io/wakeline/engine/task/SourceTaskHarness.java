package io.wakeline.engine.task;

import static io.wakeline.engine.task.FakeCassandra.createClustering;
import static io.wakeline.engine.task.FakeCassandra.encodeInt;
import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.cassandra.spi.RowKey;
import io.wakeline.config.Configuration;
import io.wakeline.cql.CqlTable;
import io.wakeline.encode.EventEncoder;
import io.wakeline.encode.OutputFormat;
import io.wakeline.engine.config.EngineConfig;
import io.wakeline.engine.config.EngineSettings;
import io.wakeline.engine.spi.OutputEvent;
import io.wakeline.position.Sweep;
import io.wakeline.protocol.FrameCodec;
import io.wakeline.protocol.LogFrame;
import io.wakeline.protocol.MutationEntry;
import io.wakeline.protocol.ReadScope;
import io.wakeline.protocol.SourceInfo;
import io.wakeline.runtime.definition.SourceLines;
import io.wakeline.runtime.definition.StoredDefinition;
import io.wakeline.runtime.definition.TableDefinition;
import io.wakeline.runtime.task.MonotonicClock;
import java.nio.charset.StandardCharsets;
import java.time.Clock;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;

/**
 * Runs a source task against {@link FakeCassandra} and {@link FakePulsar}, and simulates the agents
 * and a consumer.
 */
final class SourceTaskHarness {
  final FakeCassandra cassandra;
  final FakePulsar pulsar;
  final long[] nextSequences;
  long nowMillis = 1_800_000_000_000L;
  long schemaFingerprint;
  long agentRunId = 1;
  int partitionCount = 1;
  UUID tableId = new UUID(1, 1);

  /** The offset of the engine's wall clock from {@link #nowMillis}. */
  long clockSkewMillis;

  private final Clock wallClock =
      createClock(() -> Instant.ofEpochMilli(nowMillis + clockSkewMillis));
  private final MonotonicClock monotonicClock = () -> nowMillis;
  private final EngineConfig config;
  SourceTaskContext context;
  private SourceTask task;
  private long writeCount;
  private long lastRevision;

  SourceTaskHarness(int nodeCount, Map<String, String> settings) {
    Map<String, String> allSettings = new HashMap<>(settings);
    allSettings.put("outputFormat", "key-value-json");
    config = EngineConfig.from(new Configuration(EngineSettings.CATALOG, allSettings));
    cassandra = new FakeCassandra(nodeCount, () -> Instant.ofEpochMilli(nowMillis));
    pulsar = new FakePulsar(createClock(() -> Instant.ofEpochMilli(nowMillis)));
    nextSequences = new long[nodeCount];
    restartTask();
  }

  /** Replaces the task as after {@code kill -9}: the old task runs no cleanup. */
  void restartTask() {
    restartTaskAs("source", config.columns().pattern());
  }

  /**
   * Replaces the task with one of the connector {@code connectorName}, with the setting {@code
   * columns}.
   */
  void restartTaskAs(String connectorName, String columns) {
    context =
        SourceTaskContext.create(
            connectorName,
            config.withColumns(Pattern.compile(columns)),
            cassandra,
            wallClock,
            monotonicClock,
            (metric, value) -> {});
    task = new SourceTask(pulsar, context, step -> () -> {});
  }

  /** Stores a definition with the next revision. Its exclusions are on line 7. */
  void storeDefinition(boolean paused, String... excludedColumns) {
    pulsar.definition =
        StoredDefinition.of(
                new TableDefinition(null, List.of(excludedColumns), null, null),
                new SourceLines("cdc.yaml", Map.of("excludeColumns", 7)))
            .withPaused(paused)
            .withRevision(++lastRevision);
  }

  CompletableFuture<Void> stopTask() {
    return task.stop();
  }

  void runStep() {
    task.runStep();
  }

  /** Runs the task for longer than any delay except the truncate timeout. */
  void runUntilSettled() {
    runSteps(400, 20);
  }

  void runSteps(int stepCount, int millisPerStep) {
    for (int i = 0; i < stepCount; i++) {
      task.runStep();
      nowMillis += millisPerStep;
    }
  }

  MutationEntry putRow(int k, int c, int v) {
    cassandra.getOrCreatePartition(k).put(c, v);
    return createEntry(ReadScope.forRow(encodeInt(k), createClustering(c)));
  }

  MutationEntry deleteRow(int k, int c) {
    cassandra.getOrCreatePartition(k).remove(c);
    return createEntry(ReadScope.forRow(encodeInt(k), createClustering(c)));
  }

  /** Deletes the rows with {@code from <= c < to}. */
  MutationEntry deleteRange(int k, int from, int to) {
    cassandra.getOrCreatePartition(k).subMap(from, to).clear();
    return createEntry(
        ReadScope.forClusteringRange(
            encodeInt(k), createClustering(from), true, createClustering(to), false));
  }

  MutationEntry deletePartition(int k) {
    cassandra.getOrCreatePartition(k).clear();
    cassandra.statics.remove(k);
    return createEntry(ReadScope.forPartition(encodeInt(k)));
  }

  MutationEntry setStatic(int k, Integer s, boolean withRows) {
    cassandra.statics.compute(k, (key, previousValue) -> s);
    return createEntry(ReadScope.forStaticColumns(encodeInt(k), withRows));
  }

  MutationEntry truncateTable() {
    cassandra.rows.clear();
    cassandra.statics.clear();
    return MutationEntry.forSignal(ReadScope.forTruncate());
  }

  void dropTable() {
    truncateTable();
    cassandra.schema = null;
    schemaFingerprint++;
    sendFromAllNodes();
  }

  void createTable(UUID id) {
    tableId = id;
    cassandra.schema = FakeCassandra.createSchema(id, true, List.of());
    schemaFingerprint++;
    sendFromAllNodes(MutationEntry.forSignal(ReadScope.forTableCreation()));
  }

  MutationEntry createEntry(ReadScope scope) {
    writeCount++;
    return new MutationEntry(scope, writeCount, writeCount, 0, new long[0], null);
  }

  /**
   * Sends a frame with {@code entries} from every node; the frame is a heartbeat if there are no
   * entries.
   */
  void sendFromAllNodes(MutationEntry... entries) {
    for (int nodeIndex = 0; nodeIndex < nextSequences.length; nodeIndex++) {
      sendFromNode(nodeIndex, entries);
    }
  }

  void sendFromNode(int nodeIndex, MutationEntry... entries) {
    SourceInfo sourceInfo =
        new SourceInfo(
            cassandra.hostIds.get(nodeIndex),
            "dc1",
            tableId,
            schemaFingerprint,
            new SourceInfo.FrameSequence(agentRunId, 0, nextSequences[nodeIndex]++),
            new SourceInfo.AgentOffset(nowMillis, 1, 1, 0, 0, 0));
    pulsar.appendMessage(
        FrameCodec.encode(new LogFrame(partitionCount, sourceInfo, List.of(entries))), false);
  }

  /** Starts with a table whose whole history is in the log topic. */
  SourceTaskHarness startWithNewTable() {
    sendFromAllNodes(MutationEntry.forSignal(ReadScope.forTableCreation()));
    runUntilSettled();
    return this;
  }

  /**
   * Applies the data topic's events as the documentation specifies for a consumer, checks their
   * versions, and returns the resulting rows.
   */
  NavigableMap<String, OutputEvent> materializeRows() {
    TreeMap<String, OutputEvent> rowsByPosition = new TreeMap<>();
    long lastVersion = 0;
    for (OutputEvent event : pulsar.events) {
      assertThat(event.version()).isGreaterThan(lastVersion);
      assertThat(
              event.previousVersion() == OutputEvent.CONSECUTIVE
                  ? event.version() - 1
                  : event.previousVersion())
          .as("previous version; a value above the last consumed version means a missing event")
          .isLessThanOrEqualTo(lastVersion);
      lastVersion = event.version();
      Sweep sweep = event.sweep();
      if (sweep != null) {
        rowsByPosition
            .subMap(sweep.range().from(), sweep.range().to())
            .values()
            .removeIf(row -> row.version() < sweep.belowVersion());
      } else if (event.value() == null) {
        rowsByPosition.remove(event.rowPosition());
      } else {
        rowsByPosition.remove(
            event.rowPosition().substring(0, event.rowPosition().indexOf('.') + 1));
        rowsByPosition.put(event.rowPosition(), event);
      }
    }
    return rowsByPosition;
  }

  void assertInSync() {
    assertSameRows();
    assertThat(pulsar.acknowledgedCount).isEqualTo(pulsar.logMessages.size());
  }

  void assertSameRows() {
    assertSameRows(FakeCassandra.TABLE);
  }

  void assertSameRows(CqlTable publishedTable) {
    EventEncoder encoder = EventEncoder.of(publishedTable, OutputFormat.KEY_VALUE_JSON);
    Map<String, String> expected = new TreeMap<>();
    cassandra
        .selectAll()
        .forEach(
            (rowPosition, row) -> {
              RowKey key = row.key();
              expected.put(
                  rowPosition,
                  decodeUtf8(
                      encoder.encodeValue(
                          key.partitionKeyParts(), key.clustering(), row.values())));
            });
    Map<String, String> actual = new TreeMap<>();
    materializeRows()
        .forEach((rowPosition, event) -> actual.put(rowPosition, decodeUtf8(event.value())));
    assertThat(actual).isEqualTo(expected);
  }

  private static Clock createClock(InstantSource source) {
    return source.withZone(ZoneOffset.UTC);
  }

  static String decodeUtf8(byte[] bytes) {
    return bytes == null ? null : new String(bytes, StandardCharsets.UTF_8);
  }
}
