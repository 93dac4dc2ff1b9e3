package io.wakeline.rows.task;

import io.wakeline.position.PositionRange;
import io.wakeline.position.Sweep;
import io.wakeline.row.RowSchema;
import io.wakeline.rows.spi.DataEvent;
import io.wakeline.rows.spi.EventHeader;
import io.wakeline.runtime.checkpoint.EngineCheckpoint;
import io.wakeline.runtime.checkpoint.EngineCheckpointBuilder;
import io.wakeline.runtime.pulsar.MessagePosition;
import io.wakeline.topic.TopicNames;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;

/** A table {@code (k, v, extra)}, and the events and checkpoints that the engine gives for it. */
final class FakeEngine {
  static final String DATA_TOPIC = TopicNames.DATA_PREFIX + "ks.t";
  static final int KEY_COUNT = 30;

  private final NavigableMap<Integer, String> valuesByKey = new TreeMap<>();
  private final List<DataEvent> events = new ArrayList<>();
  private final Map<Long, Set<Integer>> liveKeysByVersion = new HashMap<>();
  private RowSchema schema = createSchema("int", false);
  private String positionPrefix = "a";
  private String positionSuffix = "c";
  private boolean dropped;
  private int signalCount;
  private int completedSignalCount;

  static RowSchema createSchema(String keyType, boolean hasExtraColumn) {
    String record = "{'type':'record','name':'t','fields':[%s]}";
    String column = "{'name':'%s','type':['null','string'],'default':null}";
    return RowSchema.parse(
        record.formatted("{'name':'k','type':'" + keyType + "'}").replace('\'', '"'),
        record
            .formatted(
                (hasExtraColumn ? column.formatted("extra") + "," : "") + column.formatted("v"))
            .replace('\'', '"'));
  }

  Map<Integer, String> getRows() {
    return Map.copyOf(valuesByKey);
  }

  List<DataEvent> getEvents() {
    return events;
  }

  int getSignalCount() {
    return signalCount;
  }

  /** Returns whether the table had {@code key} when the event {@code version} was published. */
  boolean wasLive(int key, long version) {
    return liveKeysByVersion.get(version).contains(key);
  }

  void writeRow(int key, String value) {
    valuesByKey.put(key, value);
    publishRow(key, false);
  }

  void deleteRow(int key) {
    valuesByKey.remove(key);
    events.add(new DataEvent.Delete(createHeader(false), getPosition(key)));
  }

  /** Deletes the keys from {@code first} to {@code last}, and resyncs a wider range. */
  void deleteRange(int first, int last) {
    valuesByKey.subMap(first, true, last, true).clear();
    resyncKeys(
        Math.max(0, first - 3),
        last + 3,
        new PositionRange(getPosition(Math.max(0, first - 3)), getPosition(last + 4)));
  }

  void resyncTable() {
    resyncKeys(0, KEY_COUNT, EventApplier.ALL_POSITIONS);
  }

  void setPositionSuffix(String suffix) {
    positionSuffix = suffix;
  }

  void changeSchema(String keyType, boolean hasExtraColumn) {
    schema = createSchema(keyType, hasExtraColumn);
  }

  /** Replaces the table with one that has {@code rows} at other positions. */
  void recreateTable(String keyType, Map<Integer, String> rows) {
    changeSchema(keyType, false);
    positionPrefix = positionPrefix.equals("a") ? "b" : "a";
    valuesByKey.clear();
    valuesByKey.putAll(rows);
    resyncTable();
  }

  void dropTable() {
    valuesByKey.clear();
    resyncTable();
    dropped = true;
  }

  MessagePosition receiveSignal() {
    return new MessagePosition(1, ++signalCount);
  }

  void completeSignals() {
    if (completedSignalCount < signalCount) {
      resyncTable();
      completedSignalCount = signalCount;
    }
  }

  EngineCheckpoint buildCheckpoint(long watermarkMillis) {
    EngineCheckpoint.CaptureState state =
        dropped ? EngineCheckpoint.CaptureState.DROPPED : EngineCheckpoint.CaptureState.CAPTURED;
    return new EngineCheckpointBuilder()
        .keyspace("ks")
        .table("t")
        .dataTopic(DATA_TOPIC)
        .lastVersion(events.size())
        .maxReservedVersion(1_000_000)
        .watermarkMillis(watermarkMillis)
        .messagePosition("1:" + completedSignalCount)
        .schemaFingerprint(
            new EngineCheckpoint.SchemaFingerprint(state, new UUID(0, 0), 0, List.of()))
        .build();
  }

  private void resyncKeys(int first, int last, PositionRange range) {
    long belowVersion = events.size() + 1L;
    valuesByKey.subMap(first, true, last, true).keySet().forEach(key -> publishRow(key, true));
    events.add(new DataEvent.RangeDelete(createHeader(false), new Sweep(range, belowVersion)));
  }

  private void publishRow(int key, boolean fromSnapshot) {
    Map<String, Object> row = Map.of("k", key, "v", valuesByKey.get(key));
    events.add(
        new DataEvent.Upsert(
            createHeader(fromSnapshot),
            getPosition(key),
            schema,
            schema.encodeKey(row),
            schema.encodeValue(row)));
  }

  private EventHeader createHeader(boolean fromSnapshot) {
    long version = events.size() + 1L;
    liveKeysByVersion.put(version, Set.copyOf(valuesByKey.keySet()));
    return new EventHeader(version, version - 1, fromSnapshot, version);
  }

  private String getPosition(int key) {
    return "%s%03d.%s".formatted(positionPrefix, key, positionSuffix);
  }
}
