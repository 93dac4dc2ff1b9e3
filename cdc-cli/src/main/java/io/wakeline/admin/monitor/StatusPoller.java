package io.wakeline.admin.monitor;

import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.status.ClusterInventory;
import io.wakeline.admin.status.TableDiagnosis;
import io.wakeline.runtime.task.MonotonicClock;
import io.wakeline.time.MonotonicTime;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Polls the status of all tables, and serves the result to any number of readers.
 *
 * <p>One thread calls {@link #pollAndWait}. It publishes each result as an immutable value, so a
 * reader neither blocks nor causes a query. A result expires unless the next poll replaces it in
 * time, since a server that hangs would otherwise leave its tables healthy.
 */
final class StatusPoller {
  static final Duration POLL_INTERVAL = Duration.ofSeconds(5);

  private static final Duration MIN_PAUSE = Duration.ofSeconds(1);
  private static final Duration EXPIRY_MARGIN = Duration.ofSeconds(10);

  /** A table that the last poll has read. */
  record PolledTable(TablePipeline pipeline, TableDiagnosis diagnosis) {}

  private record PollResult(
      StatusSnapshot snapshot,
      Map<String, PolledTable> tables,
      Duration pollDuration,
      MonotonicTime expiryTime) {}

  private final Supplier<ClusterInventory> inventoryReader;
  private final InstantSource wallClock;
  private final MonotonicClock clock;
  private final SampleHistory history = new SampleHistory();
  private final Semaphore pollRequests = new Semaphore(0);
  private volatile PollResult result =
      new PollResult(StatusSnapshot.INITIAL, Map.of(), Duration.ZERO, MonotonicTime.NEVER);

  StatusPoller(
      Supplier<ClusterInventory> inventoryReader, InstantSource wallClock, MonotonicClock clock) {
    this.inventoryReader = inventoryReader;
    this.wallClock = wallClock;
    this.clock = clock;
  }

  StatusSnapshot getSnapshot() {
    PollResult current = result;
    StatusSnapshot snapshot = current.snapshot();
    if (!clock.now().hasReached(current.expiryTime())) {
      return snapshot;
    }
    Instant pollTime = Objects.requireNonNull(snapshot.time());
    return snapshot
        .withFailure(
            pollTime,
            "No status poll has finished since the one at %s, so a server does not respond. See: ./cdc doctor"
                .formatted(pollTime))
        .withAdditionalErrors(snapshot.errors());
  }

  Optional<PolledTable> findTable(String table) {
    return Optional.ofNullable(result.tables().get(table));
  }

  List<TableSample> getHistory(String table) {
    return history.getSamples(table);
  }

  Duration getPollDuration() {
    return result.pollDuration();
  }

  void requestPoll() {
    pollRequests.release();
  }

  /** Polls, and waits until the next poll is due or requested. */
  void pollAndWait() throws InterruptedException {
    pollRequests.drainPermits();
    Duration pause = pollOnce();
    Thread.sleep(MIN_PAUSE.toMillis());
    var unused = pollRequests.tryAcquire(pause.minus(MIN_PAUSE).toMillis(), TimeUnit.MILLISECONDS);
  }

  /** Polls, and returns the pause before the next poll. */
  Duration pollOnce() {
    Instant pollTime = wallClock.instant();
    MonotonicTime startTime = clock.now();
    StatusSnapshot snapshot;
    Map<String, PolledTable> tables = new HashMap<>();
    try {
      ClusterInventory inventory = inventoryReader.get();
      snapshot = result.snapshot().createNext(pollTime, inventory);
      for (TableDiagnosis diagnosis : inventory.status().tables()) {
        tables.put(
            diagnosis.report().table(),
            new PolledTable(inventory.getPipeline(diagnosis), diagnosis));
      }
    } catch (RuntimeException e) {
      snapshot =
          result
              .snapshot()
              .withFailure(
                  pollTime, "The status cannot be read: " + AdminException.describeFailure(e));
    }
    Duration pollDuration = clock.now().durationSince(startTime);
    // One poll that a stalled server has prolonged must not extend the life of its result.
    Duration usualDuration =
        result.snapshot().time() == null
            ? pollDuration
            : Collections.min(List.of(pollDuration, result.pollDuration()));
    Duration pause = computePause(usualDuration, snapshot);
    history.recordSnapshot(pollTime, snapshot);
    result =
        new PollResult(
            snapshot,
            tables,
            pollDuration,
            clock.now().plus(pause).plus(usualDuration.multipliedBy(2)).plus(EXPIRY_MARGIN));
    return pause;
  }

  /**
   * Polls take about half of the time at most, however many tables there are. A poll that was slow
   * because of timeouts does not delay the detection of the recovery.
   */
  private static Duration computePause(Duration pollDuration, StatusSnapshot snapshot) {
    return snapshot.errors().isEmpty()
        ? Collections.max(List.of(POLL_INTERVAL.minus(pollDuration), pollDuration))
        : POLL_INTERVAL;
  }
}
