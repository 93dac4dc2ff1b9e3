package io.wakeline.admin.monitor;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** The recent samples of each captured table. Thread-safe. */
final class SampleHistory {
  static final int MAX_SAMPLE_COUNT = 360;
  static final Duration MAX_AGE = Duration.ofMinutes(30);

  private final Map<String, ArrayDeque<TableSample>> samplesByTable = new HashMap<>();

  /**
   * Appends a sample for each captured table of {@code snapshot}, and discards the history of all
   * other tables.
   */
  synchronized void recordSnapshot(Instant pollTime, StatusSnapshot snapshot) {
    Set<String> capturedTables = new HashSet<>();
    for (TableOverview table : snapshot.tables()) {
      if (table.health() != TableHealth.CDC_OFF) {
        capturedTables.add(table.table());
        ArrayDeque<TableSample> samples =
            samplesByTable.computeIfAbsent(table.table(), unused -> new ArrayDeque<>());
        samples.add(
            Objects.requireNonNullElse(table.sample(), TableSample.createUnknown(pollTime)));
        Instant oldestTime = samples.getLast().time().minus(MAX_AGE);
        while (samples.size() > MAX_SAMPLE_COUNT
            || samples.getFirst().time().isBefore(oldestTime)) {
          samples.removeFirst();
        }
      }
    }
    samplesByTable.keySet().retainAll(capturedTables);
  }

  synchronized List<TableSample> getSamples(String table) {
    return List.copyOf(samplesByTable.getOrDefault(table, new ArrayDeque<>()));
  }
}
