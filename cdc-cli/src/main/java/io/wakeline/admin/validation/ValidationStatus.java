package io.wakeline.admin.validation;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.wakeline.runtime.definition.ValidationDefinition;
import io.wakeline.token.TokenRange;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The continuous validation of one table. This record defines the layout of {@code validation} in
 * {@code status --json}.
 *
 * @param running whether a console runs the validation
 * @param equalSince every range was found equal at or after this time; null if a range differs or
 *     has not been checked
 * @param differenceCount the number of confirmed differences that remain
 * @param repairedCount the number of differences that repairs have removed
 * @param error why a range could not be compared
 * @param ranges the token ranges in ring order; empty before the first comparison
 */
public record ValidationStatus(
    @JsonProperty("intervalMillis") long intervalMillis,
    @JsonProperty("repair") boolean repair,
    @JsonProperty("running") boolean running,
    @JsonProperty("equalSince") @Nullable Instant equalSince,
    @JsonProperty("differences") long differenceCount,
    @JsonProperty("repaired") long repairedCount,
    @JsonProperty("error") @Nullable String error,
    @JsonProperty("ranges") List<RangeStatus> ranges) {

  /**
   * The result of one token range. Tokens are JSON strings, since a double cannot hold them.
   *
   * @param equalTime when the range was last found equal
   * @param examples the kind and the document ID of a few differences
   */
  public record RangeStatus(
      @JsonProperty("firstToken") @JsonFormat(shape = JsonFormat.Shape.STRING) long firstToken,
      @JsonProperty("lastToken") @JsonFormat(shape = JsonFormat.Shape.STRING) long lastToken,
      @JsonProperty("checked") @Nullable Instant checkedTime,
      @JsonProperty("equal") @Nullable Instant equalTime,
      @JsonProperty("differences") long differenceCount,
      @JsonProperty("examples") List<String> examples) {}

  /** Returns the status for {@code state}, which is null before the first comparison. */
  public static ValidationStatus of(
      ValidationDefinition definition, boolean running, @Nullable ValidationState state) {
    List<RangeState> ranges = state == null ? List.of() : state.ranges();
    long differenceCount = ranges.stream().mapToLong(RangeState::differenceCount).sum();
    long oldestEqualMillis = ranges.stream().mapToLong(RangeState::equalAtMillis).min().orElse(0);
    return new ValidationStatus(
        definition.getIntervalDuration().toMillis(),
        definition.repair(),
        running,
        differenceCount == 0 ? toInstantOrNull(oldestEqualMillis) : null,
        differenceCount,
        state == null ? 0 : state.repairedCount(),
        state == null ? null : state.error(),
        state == null
            ? List.of()
            : IntStream.range(0, ranges.size()).mapToObj(i -> describeRange(state, i)).toList());
  }

  public long countCheckedRanges() {
    return ranges.stream().filter(range -> range.checkedTime() != null).count();
  }

  private static RangeStatus describeRange(ValidationState state, int rangeIndex) {
    TokenRange tokens = state.computeTokenRange(rangeIndex);
    RangeState range = state.ranges().get(rangeIndex);
    return new RangeStatus(
        tokens.getFirstToken(),
        tokens.getLastToken(),
        toInstantOrNull(range.checkedAtMillis()),
        toInstantOrNull(range.equalAtMillis()),
        range.differenceCount(),
        range.examples());
  }

  private static @Nullable Instant toInstantOrNull(long epochMillis) {
    return epochMillis == 0 ? null : Instant.ofEpochMilli(epochMillis);
  }
}
