package io.wakeline.admin.validation;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.time.Duration;
import java.util.List;

/**
 * The stored result of one token range. Times are epoch milliseconds, or 0 for never.
 *
 * @param checkedAtMillis the start of the last completed comparison
 * @param equalAtMillis the start of the last comparison that found no difference
 * @param differenceCount the confirmed differences of the last completed comparison
 * @param examples the kind and the document ID of a few of those
 * @param repairedAtMillis the last repair that left differences; 0 once the range is equal
 * @param failedAtMillis the last attempt, if it failed
 */
public record RangeState(
    @JsonProperty("checked") long checkedAtMillis,
    @JsonProperty("equal") long equalAtMillis,
    @JsonProperty("differences") long differenceCount,
    @JsonProperty("examples") @JsonSetter(nulls = Nulls.AS_EMPTY) List<String> examples,
    @JsonProperty("repaired") long repairedAtMillis,
    @JsonProperty("failed") long failedAtMillis) {

  static final RangeState UNCHECKED = new RangeState(0, 0, 0, List.of(), 0, 0);

  private static final Duration MAX_RETRY_DELAY = Duration.ofMinutes(1);

  /** Returns the delay before a range that differs, or that failed, is compared again. */
  public static Duration getRetryDelay(Duration interval) {
    return interval.compareTo(MAX_RETRY_DELAY) < 0 ? interval : MAX_RETRY_DELAY;
  }

  /** Returns the epoch time of the next comparison by a process with {@code canRepair}. */
  public long computeDueMillis(Duration interval, boolean canRepair) {
    if (failedAtMillis != 0) {
      return failedAtMillis + getRetryDelay(interval).toMillis();
    } else if (differenceCount == 0) {
      return checkedAtMillis == 0 ? 0 : checkedAtMillis + interval.toMillis();
    }
    // A read-only console may have found the differences.
    return canRepair && repairedAtMillis == 0
        ? 0
        : checkedAtMillis + getRetryDelay(interval).toMillis();
  }

  /**
   * Returns whether a repair is due. Differences that a repair has left are repaired only once in
   * each {@code interval}, since every repair of a rejected row adds a dead letter.
   */
  public boolean isRepairDue(Duration interval) {
    return differenceCount > 0
        && (repairedAtMillis == 0 || checkedAtMillis - repairedAtMillis >= interval.toMillis());
  }

  /** Returns this state after a comparison. Additional differences make a repair due. */
  public RangeState withComparison(RangeComparison comparison) {
    long newCount = comparison.differenceCount();
    return new RangeState(
        comparison.startedAtMillis(),
        newCount == 0 ? comparison.startedAtMillis() : equalAtMillis,
        newCount,
        comparison.examples(),
        newCount == 0 || newCount > differenceCount ? 0 : repairedAtMillis,
        0);
  }

  /** Returns this state after a repair, which {@code comparison} has followed. */
  RangeState withRepair(RangeComparison comparison) {
    RangeState compared = withComparison(comparison);
    return compared.differenceCount == 0
        ? compared
        : new RangeState(
            compared.checkedAtMillis,
            equalAtMillis,
            compared.differenceCount,
            compared.examples,
            compared.checkedAtMillis,
            0);
  }

  RangeState withFailure(long nowMillis) {
    return new RangeState(
        checkedAtMillis, equalAtMillis, differenceCount, examples, repairedAtMillis, nowMillis);
  }
}
