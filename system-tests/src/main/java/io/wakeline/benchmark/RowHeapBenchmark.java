package io.wakeline.benchmark;

import com.datastax.oss.driver.api.core.cql.BatchStatement;
import com.datastax.oss.driver.api.core.cql.BatchStatementBuilder;
import com.datastax.oss.driver.api.core.cql.BatchType;
import com.datastax.oss.driver.api.core.cql.PreparedStatement;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * Takes {@code --rows} rows through the row function's heap three times: as a snapshot, as a
 * rebuild of the store, and as the deletes of a truncate. The rows are narrow and written in
 * batches, so that ten million take little time and disk space.
 */
record RowHeapBenchmark(BenchmarkOptions options, BenchmarkReport report) {
  private static final BenchmarkTable TABLE = new BenchmarkTable("narrow");
  private static final int ROWS_PER_PARTITION = 100;

  /** More batches make a node that has just started exceed its write timeout. */
  private static final int MAX_IN_FLIGHT_BATCHES = 8;

  void run() throws IOException {
    int partitionCount = options.rowCount / ROWS_PER_PARTITION;
    long rowCount = (long) partitionCount * ROWS_PER_PARTITION;
    String label =
        String.format(Locale.ROOT, "Row topic, %,d narrow rows in %d MB", rowCount, options.heapMb);
    try (BenchmarkEnvironment environment = new BenchmarkEnvironment(options)) {
      environment.session.execute(
          "CREATE TABLE narrow (id text, n int, name text, PRIMARY KEY (id, n))");
      PreparedStatement insert =
          environment.session.prepare("INSERT INTO narrow (id, n, name) VALUES (?, ?, ?)");
      RequestLimiter limiter = new RequestLimiter(MAX_IN_FLIGHT_BATCHES);
      for (int partitionIndex = 0; partitionIndex < partitionCount; partitionIndex++) {
        BatchStatement batch = buildPartition(insert, partitionIndex);
        limiter.submitRequest(() -> environment.session.executeAsync(batch));
      }
      limiter.waitForCompletion();
      RowFunctionDriver driver = new RowFunctionDriver(environment);
      driver.storeDefinition(TABLE, Map.of("rowTopic", true), false);

      report.addMeasurement(
          label + ": snapshot",
          "s",
          List.of(
              measureStatement(
                  environment, driver, "ALTER TABLE narrow WITH cdc = true", rowCount)));
      Runnable write =
          () -> environment.session.execute(insert.bind(BenchmarkRow.formatKey(0), 0, "updated"));
      report.addMeasurement(
          label + ": restart with a rebuild",
          "s",
          List.of(driver.measureRestart(TABLE, true, write)));
      driver.waitForRowCount(TABLE, rowCount);
      report.addMeasurement(
          label + ": truncate",
          "s",
          List.of(measureStatement(environment, driver, "TRUNCATE narrow", 0)));

      environment.testEnvironment.getDeployer().requireNoCrash();
      long messageCount =
          environment
              .testEnvironment
              .getTopicAdmin()
              .getStats(RowFunctionDriver.getRowTopic(TABLE))
              .path("msgInCounter")
              .asLong();
      if (messageCount != 2 * rowCount + 1) {
        throw new IllegalStateException(
            "The row topic received %d messages; expected an upsert and a delete for each of %d rows, and one update."
                .formatted(messageCount, rowCount));
      }
    }
  }

  /** Returns the seconds from {@code statement} until the row topic has {@code rowCount} rows. */
  private static double measureStatement(
      BenchmarkEnvironment environment, RowFunctionDriver driver, String statement, long rowCount) {
    long startNanos = System.nanoTime();
    environment.session.execute(statement);
    driver.waitForRowCount(TABLE, rowCount);
    return (System.nanoTime() - startNanos) / 1e9;
  }

  private static BatchStatement buildPartition(PreparedStatement insert, int partitionIndex) {
    BatchStatementBuilder batch = BatchStatement.builder(BatchType.UNLOGGED);
    String key = BenchmarkRow.formatKey(partitionIndex);
    for (int i = 0; i < ROWS_PER_PARTITION; i++) {
      batch.addStatement(insert.bind(key, i, key + "-" + i));
    }
    return batch.build();
  }
}
