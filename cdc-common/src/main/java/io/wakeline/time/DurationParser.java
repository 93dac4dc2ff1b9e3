package io.wakeline.time;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses the durations that users write in options and table definitions. */
public final class DurationParser {
  private static final Pattern COMPONENT = Pattern.compile("(\\d{1,9})\\s*(ms|s|m|h|d)\\s*");

  /** A regular expression for a duration with units. */
  public static final String DURATION_PATTERN = "(" + COMPONENT.pattern() + "){1,5}";

  private static final Map<String, ChronoUnit> UNITS =
      Map.of(
          "ms", ChronoUnit.MILLIS,
          "s", ChronoUnit.SECONDS,
          "m", ChronoUnit.MINUTES,
          "h", ChronoUnit.HOURS,
          "d", ChronoUnit.DAYS);

  private DurationParser() {}

  /**
   * Parses a duration such as {@code 90s} or {@code 1h30m}. A number without a unit is in seconds.
   */
  public static Duration parseDuration(String text) {
    String normalized = text.strip().toLowerCase(Locale.ROOT).replaceFirst("^\\d+$", "$0s");
    if (!normalized.matches(DURATION_PATTERN)) {
      throw new IllegalArgumentException(
          "'" + text + "' is not a span of time. Write it as 500ms, 60s, 5m, 1h30m or 7d.");
    }
    Duration duration = Duration.ZERO;
    for (Matcher component = COMPONENT.matcher(normalized); component.find(); ) {
      duration = duration.plus(Long.parseLong(component.group(1)), UNITS.get(component.group(2)));
    }
    return duration;
  }
}
