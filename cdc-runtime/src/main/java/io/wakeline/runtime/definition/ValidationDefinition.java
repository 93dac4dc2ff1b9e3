package io.wakeline.runtime.definition;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.wakeline.time.DurationParser;
import java.time.Duration;
import java.util.List;

/**
 * The {@code validation} of a {@link TableDefinition}.
 *
 * @param interval the period of the validation as the user wrote it, such as {@code 24h}
 * @param repair whether the differences that are found are repaired
 */
public record ValidationDefinition(
    @JsonProperty("interval") String interval, @JsonProperty("repair") boolean repair) {

  /** The definition {@code validation: {}}. */
  public static final ValidationDefinition DEFAULT = new ValidationDefinition("24h", false);

  private static final Duration MIN_INTERVAL = Duration.ofSeconds(1);
  private static final Duration MAX_INTERVAL = Duration.ofDays(365);

  @JsonIgnore
  public Duration getIntervalDuration() {
    return DurationParser.parseDuration(interval);
  }

  /** Returns the definition, which is meaningful only if {@code node} has recorded no error. */
  static ValidationDefinition parse(DefinitionNode node) {
    node.checkKeys(List.of("interval", "repair"));
    DefinitionNode intervalNode = node.getChild("interval");
    String interval = intervalNode.readText();
    if (interval != null && !isValidInterval(interval)) {
      intervalNode.addError("Expected a duration from 1s to 365d, as in 30m or 24h.");
    }
    return new ValidationDefinition(
        interval == null ? DEFAULT.interval : interval,
        node.getChild("repair").readBoolean(DEFAULT.repair));
  }

  private static boolean isValidInterval(String text) {
    try {
      Duration duration = DurationParser.parseDuration(text);
      return duration.compareTo(MIN_INTERVAL) >= 0 && duration.compareTo(MAX_INTERVAL) <= 0;
    } catch (IllegalArgumentException e) {
      return false;
    }
  }
}
