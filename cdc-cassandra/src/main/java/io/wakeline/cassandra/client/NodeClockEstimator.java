package io.wakeline.cassandra.client;

import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.DriverException;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import com.datastax.oss.driver.api.core.metadata.Node;
import io.wakeline.runtime.task.MonotonicClock;
import io.wakeline.runtime.task.RetriableException;
import io.wakeline.time.MonotonicTime;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;

/**
 * Estimates bounds on the clocks of the local nodes. A cell expires by the clock of the node that
 * serves the read, so a read timed by the engine's clock could run too early and miss the expiry
 * permanently.
 */
final class NodeClockEstimator {
  private static final Duration MEASUREMENT_VALIDITY = Duration.ofSeconds(30);

  /** Unlike {@code now()}, which never decreases, this follows a clock that is set back. */
  private static final SimpleStatement NOW_QUERY =
      SimpleStatement.newInstance("SELECT currentTimestamp() FROM system.local")
          .setTimeout(Duration.ofSeconds(2));

  private final CqlSession session;
  private final Supplier<List<Node>> nodes;
  private final MonotonicClock monotonicClock;
  private final ClockStepDetector stepDetector = new ClockStepDetector();
  private MonotonicTime measuredAt = MonotonicTime.ORIGIN;
  private long minOffsetMillis;
  private long maxOffsetMillis;

  NodeClockEstimator(
      CqlSession session, Supplier<List<Node>> nodes, MonotonicClock monotonicClock) {
    this.session = session;
    this.nodes = nodes;
    this.monotonicClock = monotonicClock;
  }

  /** Returns a time that the clock of every node has passed. */
  synchronized long getEarliestEpochMillis() {
    measureOffsetsIfStale();
    return monotonicClock.getMillis() + minOffsetMillis;
  }

  /** Returns a clock that is not behind the clock of any node. Reading it does not block. */
  synchronized Clock getLatestClock() {
    measureOffsetsIfStale();
    long offsetMillis = maxOffsetMillis;
    InstantSource source = () -> Instant.ofEpochMilli(monotonicClock.getMillis() + offsetMillis);
    return source.withZone(ZoneOffset.UTC);
  }

  /** Returns how often a node's clock was set back between two measurements. */
  synchronized long countBackwardSteps() {
    measureOffsetsIfStale();
    return stepDetector.getBackwardStepCount();
  }

  private void measureOffsetsIfStale() {
    if (monotonicClock.now().durationSince(measuredAt).abs().compareTo(MEASUREMENT_VALIDITY) < 0) {
      return;
    }
    long newMinOffsetMillis = Long.MAX_VALUE;
    long newMaxOffsetMillis = Long.MIN_VALUE;
    DriverException failure = null;
    for (Node node : nodes.get()) {
      try {
        long sentAtMonotonicMillis = monotonicClock.getMillis();
        Row row = Objects.requireNonNull(session.execute(NOW_QUERY.setNode(node)).one());
        long nodeEpochMillis = Objects.requireNonNull(row.getInstant(0)).toEpochMilli();
        long nodeMinOffsetMillis = nodeEpochMillis - monotonicClock.getMillis();
        long nodeMaxOffsetMillis = nodeEpochMillis - sentAtMonotonicMillis;
        stepDetector.recordOffset(
            Objects.requireNonNull(node.getHostId()), nodeMinOffsetMillis, nodeMaxOffsetMillis);
        newMinOffsetMillis = Math.min(newMinOffsetMillis, nodeMinOffsetMillis);
        newMaxOffsetMillis = Math.max(newMaxOffsetMillis, nodeMaxOffsetMillis);
      } catch (DriverException e) {
        // A node that fails this query will not serve the read either.
        failure = e;
      }
    }
    if (newMinOffsetMillis > newMaxOffsetMillis) {
      throw new RetriableException("No local Cassandra node can be reached.", failure);
    }
    minOffsetMillis = newMinOffsetMillis;
    maxOffsetMillis = newMaxOffsetMillis;
    measuredAt = monotonicClock.now();
  }
}
