package io.wakeline.engine.snapshot;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.cassandra.spi.ReadException;
import io.wakeline.time.MonotonicTime;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class RetryScheduleTest {
  private static final MonotonicTime NOW = MonotonicTime.ORIGIN;

  @Test
  void retriesTheFirstParkedReadAfterOneSecond() {
    assertThat(getDelay(scheduleAfterTimeout(null, 40, 1))).hasSeconds(1);
  }

  @Test
  void delaysFurtherParkedReadsInProportionToTheirCount() {
    assertThat(getDelay(scheduleAfterTimeout(null, 5, 3))).hasSeconds(150);
  }

  @Test
  void delaysAReadThatIsSlowInConsecutiveAttempts() {
    RetrySchedule firstSchedule = scheduleAfterTimeout(null, 5, 1);
    assertThat(getDelay(scheduleAfterTimeout(firstSchedule.withoutDelay(), 5, 1))).hasSeconds(50);
  }

  @Test
  void ignoresOneStalledAttempt() {
    RetrySchedule firstSchedule = scheduleAfterTimeout(null, 1, 1);
    assertThat(getDelay(scheduleAfterTimeout(firstSchedule, 40, 1))).hasSeconds(10);
  }

  private static RetrySchedule scheduleAfterTimeout(
      RetrySchedule previous, int elapsedSeconds, int parkedCount) {
    ReadException timeout =
        new ReadException(
            ReadException.FailureKind.TIMEOUT,
            "injected timeout",
            null,
            Duration.ofSeconds(elapsedSeconds),
            Long.MAX_VALUE);
    return RetrySchedule.createAfterFailure(previous, timeout, parkedCount, NOW);
  }

  private static Duration getDelay(RetrySchedule schedule) {
    return schedule.dueTime().durationSince(NOW);
  }
}
