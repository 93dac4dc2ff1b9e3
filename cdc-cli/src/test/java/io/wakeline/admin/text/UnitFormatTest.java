package io.wakeline.admin.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.wakeline.time.DurationParser;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UnitFormatTest {
  private static final Instant NOON = Instant.parse("2025-03-01T12:00:00Z");
  private static final Clock CLOCK_90_MINUTES_AFTER_NOON =
      Clock.fixed(NOON.plusSeconds(5400), ZoneId.of("Asia/Tokyo"));

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2025-03-01T12:00:00Z",
        "2025-03-01T14:00+02:00",
        "2025-03-01T14:00:00+02",
        "2025-03-01T06:30:00-05:30",
        "2025-03-01 12:00:00.000000+0000",
        "2025-03-01 13:00:00 +0100",
        "2025-03-01T13:00:00,000000000+01:00",
        "2025-03-01 12:00:00 UTC",
        "1740830400000",
        "1h30m",
        "90m ago",
        " -90m "
      })
  void parsesEachTimeFormat(String text) {
    assertThat(UnitFormat.parseTime(text, CLOCK_90_MINUTES_AFTER_NOON)).isEqualTo(NOON);
  }

  @ParameterizedTest
  @CsvSource({
    "2025-03-01T12:00:00, no time zone",
    "2025-03-01, no time zone",
    "01/03/2025, not a time",
    "1740830400, not a time",
    "2025-02-30T12:00Z, not a time"
  })
  void rejectsAnAmbiguousOrInvalidTime(String text, String expectedMessage) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> UnitFormat.parseTime(text, CLOCK_90_MINUTES_AFTER_NOON))
        .withMessageContaining(expectedMessage);
  }

  @ParameterizedTest
  @CsvSource({"60s, PT1M", "60, PT1M", "500ms, PT0.5S", "1h30m, PT1H30M", "7D, P7D"})
  void parsesDurations(String text, Duration expectedDuration) {
    assertThat(DurationParser.parseDuration(text)).isEqualTo(expectedDuration);
  }

  @Test
  void estimatesRemainingTimeFromTheObservedRate() {
    assertThat(UnitFormat.formatRemainingTime(0.25, 0.5, Duration.ofSeconds(30))).isEqualTo("60s");
    assertThat(UnitFormat.formatRemainingTime(0, 0.5, Duration.ofSeconds(30))).isEqualTo("?");
  }
}
