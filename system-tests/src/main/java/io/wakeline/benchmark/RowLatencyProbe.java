package io.wakeline.benchmark;

import com.datastax.oss.driver.api.core.cql.PreparedStatement;
import com.datastax.oss.driver.api.core.cql.Statement;
import io.wakeline.environment.TestEnvironment;
import io.wakeline.event.EventProperties;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Reader;

/**
 * Updates existing rows at a fixed rate, and measures how much later each event reaches a reader of
 * the row topic than a reader of the data topic.
 */
final class RowLatencyProbe {
  private static final int WRITES_PER_SECOND = 1000;

  /** A prime, so that successive updates visit every row before they repeat one. */
  private static final long ROW_STRIDE = 1_000_003;

  private final BenchmarkEnvironment environment;
  private final BenchmarkTable table;
  private final int rowCount;
  private final PreparedStatement update;
  private int updateCount;

  RowLatencyProbe(BenchmarkEnvironment environment, BenchmarkTable table, int rowCount) {
    this.environment = environment;
    this.table = table;
    this.rowCount = rowCount;
    update =
        environment.session.prepare("UPDATE " + table.name() + " SET quantity = ? WHERE id = ?");
  }

  /** Returns an update that changes a row, since no row has a negative quantity at first. */
  Statement<?> buildUpdate() {
    updateCount++;
    return update.bind(
        -updateCount, BenchmarkRow.formatKey((int) (updateCount * ROW_STRIDE % rowCount)));
  }

  @SuppressWarnings("try") // The readers are used through their listeners.
  LatencyDistribution run() throws IOException {
    // Two updates of one row could share an event.
    int writeCount = Math.min(rowCount, environment.options.durationSeconds * WRITES_PER_SECOND);
    Map<String, Long> dataNanosByVersion = new ConcurrentHashMap<>();
    Map<String, Long> rowNanosByVersion = new ConcurrentHashMap<>();
    try (Reader<?> dataReader = recordArrivals(table.getDataTopic(), dataNanosByVersion);
        Reader<?> rowReader =
            recordArrivals(RowFunctionDriver.getRowTopic(table), rowNanosByVersion)) {
      RequestLimiter limiter = new RequestLimiter(WRITES_PER_SECOND);
      FixedRateSchedule schedule = new FixedRateSchedule(WRITES_PER_SECOND);
      for (int i = 0; i < writeCount; i++) {
        schedule.waitUntilDue(i);
        Statement<?> statement = buildUpdate();
        limiter.submitRequest(() -> environment.session.executeAsync(statement));
      }
      limiter.waitForCompletion();
      TestEnvironment.waitAtMost(TimingConsumer.RECEIVE_TIMEOUT)
          .alias(writeCount + " updates reaching both topics of " + table.getQualifiedName())
          .until(
              () ->
                  rowNanosByVersion.size() >= writeCount
                      && dataNanosByVersion.keySet().containsAll(rowNanosByVersion.keySet()));
    }
    return new LatencyDistribution(
        rowNanosByVersion.entrySet().stream()
            .mapToDouble(
                row ->
                    (row.getValue() - Objects.requireNonNull(dataNanosByVersion.get(row.getKey())))
                        / 1e6));
  }

  private Reader<?> recordArrivals(String topic, Map<String, Long> nanosByVersion)
      throws IOException {
    return environment
        .testEnvironment
        .getPulsarClient()
        .newReader()
        .topic(topic)
        .startMessageId(MessageId.latest)
        .readerListener(
            (reader, message) ->
                nanosByVersion.putIfAbsent(
                    message.getProperty(EventProperties.VERSION), System.nanoTime()))
        .create();
  }
}
