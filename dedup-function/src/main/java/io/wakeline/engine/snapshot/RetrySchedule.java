package io.wakeline.engine.snapshot;

import io.wakeline.cassandra.spi.ReadException;
import io.wakeline.time.MonotonicTime;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The schedule of the next attempt of a parked read.
 *
 * @param cause the message of the last failure
 * @param backoff the exponential part of the delay
 * @param elapsedTime the duration of the last attempt
 * @param dueTime the time of the next attempt
 */
public record RetrySchedule(
    String cause, Duration backoff, Duration elapsedTime, MonotonicTime dueTime) {
  private static final Duration FIRST_BACKOFF = Duration.ofSeconds(1);
  private static final Duration MAX_BACKOFF = Duration.ofSeconds(30);

  /** Cassandra rejects a read without a quorum immediately, so a retry is cheap. */
  private static final Duration MAX_NO_QUORUM_BACKOFF = Duration.ofSeconds(3);

  /** Failing retries take at most {@code 1 / DUTY_CYCLE_DIVISOR} of a task's time. */
  private static final int DUTY_CYCLE_DIVISOR = 10;

  /**
   * Schedules the attempt after {@code failure}.
   *
   * @param previous the schedule of the attempt that failed, or null for a first failure
   * @param parkedCount the number of parked reads that share the task's time
   */
  public static RetrySchedule createAfterFailure(
      @Nullable RetrySchedule previous, ReadException failure, int parkedCount, MonotonicTime now) {
    boolean noQuorum = failure.getKind() == ReadException.FailureKind.NO_QUORUM;
    long backoffMillis =
        Math.min(
            noQuorum ? MAX_NO_QUORUM_BACKOFF.toMillis() : MAX_BACKOFF.toMillis(),
            Math.max(
                FIRST_BACKOFF.toMillis(), previous == null ? 0 : 2 * previous.backoff.toMillis()));
    long pauseMillis =
        noQuorum
            ? 0
            : estimateAttemptMillis(previous, failure, parkedCount)
                * DUTY_CYCLE_DIVISOR
                * parkedCount;
    return new RetrySchedule(
        String.valueOf(failure.getMessage()),
        Duration.ofMillis(backoffMillis),
        failure.getElapsedTime(),
        now.plus(Duration.ofMillis(Math.max(backoffMillis, pauseMillis))));
  }

  public RetrySchedule withoutDelay() {
    return new RetrySchedule(cause, backoff, elapsedTime, MonotonicTime.ORIGIN);
  }

  /**
   * Estimates the duration of the next attempt. A stalled process prolongs one attempt, which must
   * not delay the retry. The first parked read is therefore retried early, and its success makes
   * the others due.
   */
  private static long estimateAttemptMillis(
      @Nullable RetrySchedule previous, ReadException failure, int parkedCount) {
    long elapsedMillis = failure.getElapsedTime().toMillis();
    if (previous != null) {
      return Math.min(elapsedMillis, previous.elapsedTime.toMillis());
    }
    return parkedCount == 1 ? 0 : elapsedMillis;
  }
}
