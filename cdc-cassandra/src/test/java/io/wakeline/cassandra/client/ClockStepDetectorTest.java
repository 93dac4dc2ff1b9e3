package io.wakeline.cassandra.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClockStepDetectorTest {
  private static final UUID HOST_ID = new UUID(1, 1);

  private final ClockStepDetector detector = new ClockStepDetector();

  @ParameterizedTest
  @CsvSource({
    "no change, 0, 2, 0",
    "a slow response, -40000, 2, 0",
    "a forward step, 3600000, 3600002, 0",
    "a leap second, -1000, -998, 0",
    "a backward step, -2000, -1998, 1"
  })
  void countsOnlyACertainBackwardStep(
      String description, long minOffsetMillis, long maxOffsetMillis, long expectedCount) {
    detector.recordOffset(HOST_ID, 0, 2);
    detector.recordOffset(HOST_ID, minOffsetMillis, maxOffsetMillis);
    detector.recordOffset(HOST_ID, minOffsetMillis, maxOffsetMillis);

    assertThat(detector.getBackwardStepCount()).as(description).isEqualTo(expectedCount);
  }

  @Test
  void doesNotCompareDifferentNodes() {
    detector.recordOffset(HOST_ID, 0, 2);
    detector.recordOffset(new UUID(2, 2), -60_000, -59_998);

    assertThat(detector.getBackwardStepCount()).isZero();
  }
}
