package io.wakeline.engine.expiry;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.engine.expiry.ExpiryTimingWheel.ExpiryBucket;
import io.wakeline.protocol.MutationEntry;
import io.wakeline.protocol.ReadScope;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ExpiryTimingWheelTest {
  private static final long START_EPOCH_SECOND = 1_800_000_000;
  private static final int TWENTY_YEARS_SECONDS = 630_720_000;

  private final Random random = new Random(1);
  private final ExpiryTimingWheel timingWheel = new ExpiryTimingWheel(random);

  @Test
  void deliversEachExpiryExactlyOnTimeAfterFewRedeliveries() {
    for (int i = 0; i < 2000; i++) {
      long expiryEpochSecond =
          START_EPOCH_SECOND + 1 + (long) Math.pow(TWENTY_YEARS_SECONDS, random.nextDouble());
      long nowEpochSecond = START_EPOCH_SECOND;
      int deliveryCount = 0;
      while (nowEpochSecond < expiryEpochSecond) {
        timingWheel.add(
            MutationEntry.forExpiry(ReadScope.forTableCreation(), 0, expiryEpochSecond),
            nowEpochSecond);
        long nextEpochSecond = timingWheel.takeAllBuckets().get(0).dueEpochSecond();
        assertThat(nextEpochSecond)
            .isGreaterThan(nowEpochSecond)
            .isLessThanOrEqualTo(expiryEpochSecond);
        nowEpochSecond = nextEpochSecond;
        assertThat(++deliveryCount).isLessThan(20);
      }
    }
  }

  @Test
  void doesNotDelayExpiriesWhenTheLocalClockIsAhead() {
    for (int ttlSeconds : List.of(1, 20, 3000)) {
      timingWheel.add(
          MutationEntry.forExpiry(ReadScope.forTableCreation(), 0, START_EPOCH_SECOND + ttlSeconds),
          START_EPOCH_SECOND + 3600);
    }
    assertThat(timingWheel.takeAllBuckets())
        .singleElement()
        .satisfies(
            bucket -> assertThat(bucket.dueEpochSecond()).isLessThanOrEqualTo(START_EPOCH_SECOND));
  }

  @Test
  void groupsManyMixedTtlsIntoFewMessages() {
    for (int i = 0; i < 100_000; i++) {
      timingWheel.add(
          MutationEntry.forExpiry(
              ReadScope.forTableCreation(), 0, START_EPOCH_SECOND + random.nextInt(86_400)),
          START_EPOCH_SECOND);
    }
    assertThat(timingWheel.takeAllBuckets())
        .hasSizeLessThan(100)
        .flatExtracting(ExpiryBucket::entries)
        .hasSize(100_000);
  }
}
