package io.wakeline.engine.task;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.runtime.task.ActivePartitionTracker;
import io.wakeline.time.MonotonicTime;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class CommitScheduleTest {
  private final ActivePartitionTracker tracker = new ActivePartitionTracker();
  private final CommitSchedule schedule = new CommitSchedule(tracker, "own");

  @Test
  void usesTheRegularIntervalAmongFewActivePartitions() {
    startInterval(ActivePartitionTracker.THRESHOLD_COUNT - 2);
    schedule.recordBatch(getTime(400), false);
    assertThat(schedule.getDueTime()).isEqualTo(getTime(500));
  }

  @Test
  void defersUntilWritesPauseAmongManyActivePartitions() {
    startInterval(ActivePartitionTracker.THRESHOLD_COUNT);
    schedule.recordBatch(getTime(400), false);
    assertThat(schedule.getDueTime()).isEqualTo(getTime(900));
  }

  @Test
  void boundsTheDeferralUnderContinuousWrites() {
    startInterval(ActivePartitionTracker.THRESHOLD_COUNT);
    schedule.recordBatch(getTime(1_900), false);
    assertThat(schedule.getDueTime()).isEqualTo(getTime(2_000));
    schedule.recordCommit(getTime(2_000));
    assertThat(schedule.getDueTime()).isEqualTo(getTime(2_500));
  }

  @Test
  void doesNotDeferABusyPartition() {
    startInterval(ActivePartitionTracker.THRESHOLD_COUNT);
    schedule.recordFrame(CommitSchedule.MAX_QUIET_FRAME_BYTES + 1);
    schedule.recordBatch(getTime(400), false);
    assertThat(schedule.getDueTime()).isEqualTo(getTime(500));
  }

  @Test
  void doesNotDeferTheProgressOfASnapshot() {
    startInterval(ActivePartitionTracker.THRESHOLD_COUNT);
    schedule.recordBatch(getTime(400), true);
    assertThat(schedule.getDueTime()).isEqualTo(getTime(500));
  }

  private void startInterval(int otherPartitionCount) {
    for (int i = 0; i < otherPartitionCount; i++) {
      tracker.recordActivity("other-" + i, getTime(0));
    }
    schedule.recordCommit(getTime(0));
  }

  private static MonotonicTime getTime(long elapsedMillis) {
    return MonotonicTime.ORIGIN.plus(Duration.ofHours(1).plusMillis(elapsedMillis));
  }
}
