package io.wakeline.rows.task;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.wakeline.rows.config.TableSelector;
import io.wakeline.rows.spi.DiffMessage;
import io.wakeline.rows.spi.RowMessage;
import io.wakeline.rows.spi.RowMetric;
import io.wakeline.rows.spi.TablePartition;
import io.wakeline.rows.spi.TableRow;
import io.wakeline.runtime.definition.TableDefinitions;
import io.wakeline.runtime.metrics.ConnectorMetrics;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;

/** Runs row tasks on fakes and a simulated clock, and checks both topics against the table. */
final class RowTaskHarness {
  static final int MAX_ROW_BYTES = 300_000;
  private static final ObjectMapper JSON_MAPPER = new ObjectMapper();

  final FailureInjector failures = new FailureInjector();
  final FakeEngine engine = new FakeEngine();
  final FakeBroker broker;
  final ConnectorMetrics metrics =
      new ConnectorMetrics((name, value) -> {}, RowMetric.EVENTS, count -> {});
  FakeOrderedStore store = new FakeOrderedStore(failures);
  RowTask task;
  private long nowMillis = 1_000_000;

  RowTaskHarness(Random random, Map<String, Object> definition) {
    broker = new FakeBroker(engine, failures, random);
    storeDefinition(definition);
    publishEngineCheckpoint();
    startInstance();
  }

  void storeDefinition(Map<String, Object> definition) {
    long revision = broker.definition == null ? 1 : broker.definition.revision() + 1;
    broker.definition =
        TableDefinitions.fromConfig(Map.of("ks.t", definition))
            .find("ks", "t")
            .orElseThrow()
            .withRevision(revision);
  }

  /** Replaces the instance without closing it. The new one uses {@link #store}. */
  void startInstance() {
    FakeOrderedStore instanceStore = store;
    FakeOrderedStore auditStore = new FakeOrderedStore(failures);
    RowTaskContext context =
        new RowTaskContext(
            broker,
            name -> name.endsWith("#audit") ? auditStore : instanceStore,
            new TableSelector(List.of(), false, TableDefinitions.EMPTY),
            MAX_ROW_BYTES,
            metrics,
            () -> nowMillis,
            () -> Instant.ofEpochMilli(nowMillis),
            new AtomicLong());
    task =
        new RowTask(
            context,
            TablePartition.from(broker.engineCheckpoint, 0),
            () -> broker.engineCheckpoint,
            () -> {});
  }

  void startInstanceWithoutStore() {
    store = new FakeOrderedStore(failures);
    startInstance();
  }

  void publishEngineCheckpoint() {
    broker.engineCheckpoint = engine.buildCheckpoint(++nowMillis);
  }

  void runStep(int eventCount, int elapsedMillis) {
    broker.deliveryBudget = eventCount;
    nowMillis += elapsedMillis;
    task.runStep();
  }

  void runSteps(int stepCount) {
    for (int i = 0; i < stepCount; i++) {
      engine.completeSignals();
      publishEngineCheckpoint();
      runStep(Integer.MAX_VALUE, 1000);
    }
  }

  /** Runs until the checkpoint's watermark has passed all writes, and no further. */
  void runUntilWatermark() {
    failures.disarm();
    long writtenMillis = nowMillis;
    for (int i = 0;
        i < 100
            && (broker.checkpoint == null || broker.checkpoint.watermarkMillis() <= writtenMillis);
        i++) {
      runSteps(1);
    }
    assertThat(broker.checkpoint.watermarkMillis())
        .as("%s", broker.checkpoint)
        .isGreaterThan(writtenMillis);
  }

  /** Runs until an audit has compared the row topic, and any repair has ended. */
  void runAudit() {
    runUntilWatermark();
    runStep(0, (int) RowTopicAuditor.MIN_INTERVAL.toMillis());
    runUntilWatermark();
  }

  void compactRowTopic() {
    broker.rowLog.compact(
        message -> ByteBuffer.wrap(message.key()), message -> message.row() == null);
    broker.diffLog.trimReleasedMessages();
  }

  long getMetric(RowMetric metric) {
    return metrics.getSamples().stream()
        .filter(sample -> sample.metric().equals(metric))
        .mapToLong(ConnectorMetrics.Sample::value)
        .sum();
  }

  void assertRowTopicEqualsTable() {
    assertThat(applyByKey(broker.rowLog.getHistory())).isEqualTo(engine.getRows());
    assertCompactedRowsEqualTable();
  }

  void assertCompactedRowsEqualTable() {
    assertThat(applyByKey(broker.rowLog.readCompacted())).isEqualTo(engine.getRows());
    assertThat(broker.checkpoint.rowCount()).isEqualTo(engine.getRows().size());
  }

  /** Checks the chain of images, and that a repeated sequence number repeats its event. */
  void assertDiffTopicEqualsTable() {
    Map<String, JsonNode> imagesByKey = new HashMap<>();
    List<DiffMessage> distinctDiffs = new ArrayList<>();
    for (DiffMessage diff : broker.diffLog.getHistory()) {
      if (diff.sequence() <= distinctDiffs.size()) {
        assertThat(diff.envelope())
            .isEqualTo(distinctDiffs.get((int) diff.sequence() - 1).envelope());
        continue;
      }
      distinctDiffs.add(diff);
      assertThat(diff.sequence()).isEqualTo(distinctDiffs.size());
      JsonNode envelope = parseEnvelope(diff);
      JsonNode after = envelope.get("after");
      JsonNode previous =
          after.isNull() ? imagesByKey.remove(diff.key()) : imagesByKey.put(diff.key(), after);
      assertThat(envelope.get("before"))
          .isEqualTo(previous == null ? JSON_MAPPER.nullNode() : previous);
    }
    assertThat(
            imagesByKey.values().stream()
                .collect(
                    Collectors.toMap(row -> row.get("k").asInt(), row -> row.get("v").asText())))
        .isEqualTo(engine.getRows());
  }

  static JsonNode parseEnvelope(DiffMessage diff) {
    try {
      return JSON_MAPPER.readTree(diff.envelope());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static Map<Integer, String> applyByKey(List<RowMessage> messages) {
    Map<ByteBuffer, TableRow> rowsByKey = new HashMap<>();
    messages.forEach(
        message ->
            rowsByKey.compute(ByteBuffer.wrap(message.key()), (key, previous) -> message.row()));
    return rowsByKey.values().stream()
        .map(TableRow::decodeColumns)
        .collect(
            Collectors.toMap(
                row -> Integer.parseInt(row.get("k").toString()),
                row -> String.valueOf(row.get("v"))));
  }
}
