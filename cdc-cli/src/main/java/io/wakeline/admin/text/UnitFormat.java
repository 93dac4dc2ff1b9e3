package io.wakeline.admin.text;

import io.wakeline.time.DurationParser;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Locale;
import java.util.regex.Pattern;

/** Parses and formats times, durations and sizes in human-readable form. */
public final class UnitFormat {
  private static final Pattern LOCAL_TIME =
      Pattern.compile("\\d{4}-\\d\\d-\\d\\d(T\\d\\d:\\d\\d(:\\d\\d(\\.\\d+)?)?)?");

  private UnitFormat() {}

  /**
   * Parses an ISO time with a zone, epoch milliseconds, or a duration before the current time of
   * {@code clock}.
   */
  public static Instant parseTime(String text, Clock clock) {
    String time = text.strip();
    if (time.matches("\\d{13}")) {
      return Instant.ofEpochMilli(Long.parseLong(time));
    }
    if (time.matches("-?" + DurationParser.DURATION_PATTERN + "(ago)?")) {
      return clock.instant().minus(DurationParser.parseDuration(time.replaceAll("^-|ago$", "")));
    }
    // cqlsh and date(1) print a space for the T, and an offset without a colon.
    String isoTime =
        time.replaceFirst("(?<=^.{10}) ", "T")
            .replaceFirst(" ?UTC$", "Z")
            .replaceFirst("(?<=:\\d\\d)([.,]\\d+)? ?([+-]\\d\\d):?(\\d\\d)$", "$1$2:$3")
            .replace(',', '.');
    if (LOCAL_TIME.matcher(isoTime).matches()) {
      String localDateTime = isoTime.contains("T") ? isoTime : isoTime + "T00:00";
      throw new IllegalArgumentException(
          "'%s' has no time zone. Write %sZ for UTC, or add an offset: %s+02:00."
              .formatted(text, localDateTime, localDateTime));
    }
    try {
      return OffsetDateTime.parse(isoTime).toInstant();
    } catch (DateTimeParseException e) {
      throw new IllegalArgumentException(
          "'%s' is not a time. Write 2025-03-01T12:00:00Z, 2025-03-01T14:00+02:00, or 15m for 15 minutes ago."
              .formatted(text),
          e);
    }
  }

  public static String formatDuration(Duration duration) {
    long millis = Math.max(0, duration.toMillis());
    long seconds = millis / 1000;
    if (seconds < 10) {
      return String.format(Locale.ROOT, "%.1fs", millis / 1000.0);
    } else if (seconds < 120) {
      return seconds + "s";
    }
    String twoUnits =
        seconds < 3600
            ? seconds / 60 + "m" + seconds % 60 + "s"
            : seconds < 48 * 3600
                ? seconds / 3600 + "h" + seconds / 60 % 60 + "m"
                : seconds / 86400 + "d" + seconds / 3600 % 24 + "h";
    return twoUnits.replaceFirst("(?<=\\D)0\\D$", "");
  }

  public static String formatByteSize(long bytes) {
    if (bytes < 1024) {
      return bytes + " B";
    }
    int power = (63 - Long.numberOfLeadingZeros(bytes)) / 10;
    double scaled = (double) bytes / (1L << (10 * power));
    return String.format(Locale.ROOT, "%.1f %ciB", scaled, "KMGTPE".charAt(power - 1));
  }

  /** Formats {@code count} with {@code noun}: "1 row", "1,200 rows". */
  public static String formatCount(long count, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", count, noun, count == 1 ? "" : "s");
  }

  /**
   * Returns the estimated time for {@code remainingFraction}, given that {@code progressFraction}
   * took {@code elapsed}.
   */
  public static String formatRemainingTime(
      double progressFraction, double remainingFraction, Duration elapsed) {
    return progressFraction <= 0
        ? "?"
        : formatDuration(
            Duration.ofMillis((long) (elapsed.toMillis() * remainingFraction / progressFraction)));
  }
}
