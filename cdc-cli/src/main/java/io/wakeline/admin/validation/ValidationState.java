package io.wakeline.admin.validation;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.wakeline.token.TokenRange;
import io.wakeline.topic.TokenRangePartitioner;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The state of a table's continuous validation, as its validation topic stores it.
 *
 * @param generation the index generation that the results describe
 * @param ranges one element for each of the equal ranges into which the token ring is divided
 * @param repairedCount the number of differences that repairs have removed
 * @param error the message of the last failure, while any range is marked as failed
 */
public record ValidationState(
    @JsonProperty("format") int formatVersion,
    @JsonProperty("generation") int generation,
    @JsonProperty("ranges") List<RangeState> ranges,
    @JsonProperty("repaired") long repairedCount,
    @JsonProperty("error") @Nullable String error) {

  static final int FORMAT_VERSION = 1;
  static final int MIN_RANGE_COUNT = 16;
  static final int MAX_RANGE_COUNT = 1024;
  static final long TARGET_ROWS_PER_RANGE = 50_000;

  private static final long SPLIT_ROW_COUNT = 4 * TARGET_ROWS_PER_RANGE;

  private static final ObjectMapper JSON_MAPPER =
      JsonMapper.builder()
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .defaultPropertyInclusion(
              JsonInclude.Value.construct(
                  JsonInclude.Include.NON_DEFAULT, JsonInclude.Include.ALWAYS))
          .build();

  /** Returns a state in which no range has been checked. */
  public static ValidationState createInitial(int generation, long estimatedRowCount) {
    int rangeCount = MIN_RANGE_COUNT;
    while (rangeCount < MAX_RANGE_COUNT && rangeCount * TARGET_ROWS_PER_RANGE < estimatedRowCount) {
      rangeCount *= 2;
    }
    return new ValidationState(
        FORMAT_VERSION, generation, Collections.nCopies(rangeCount, RangeState.UNCHECKED), 0, null);
  }

  public TokenRange computeTokenRange(int rangeIndex) {
    return new TokenRange(
        TokenRangePartitioner.getFirstToken(rangeIndex, ranges.size()),
        TokenRangePartitioner.getLastToken(rangeIndex, ranges.size()));
  }

  /** Returns the index of the range that is due first. */
  public int findNextRange(Duration interval, boolean canRepair) {
    return IntStream.range(0, ranges.size())
        .boxed()
        .min(Comparator.comparingLong(i -> ranges.get(i).computeDueMillis(interval, canRepair)))
        .orElseThrow();
  }

  /**
   * Records {@code comparison}. If the table has outgrown its ranges and none of them differs, each
   * is split in two, which invalidates {@code rangeIndex}.
   */
  public ValidationState withComparison(int rangeIndex, RangeComparison comparison) {
    ValidationState next =
        replaceRange(
            rangeIndex, ranges.get(rangeIndex).withComparison(comparison), repairedCount, error);
    return comparison.rowCount() > SPLIT_ROW_COUNT
            && ranges.size() < MAX_RANGE_COUNT
            && next.ranges.stream().allMatch(range -> range.differenceCount() == 0)
        ? next.splitRanges()
        : next;
  }

  /** Records the {@code comparison} that has followed a repair. */
  public ValidationState withRepair(int rangeIndex, RangeComparison comparison) {
    RangeState range = ranges.get(rangeIndex);
    long removedCount = Math.max(0, range.differenceCount() - comparison.differenceCount());
    return replaceRange(
        rangeIndex, range.withRepair(comparison), repairedCount + removedCount, error);
  }

  public ValidationState withFailure(int rangeIndex, long nowMillis, String message) {
    return replaceRange(
        rangeIndex, ranges.get(rangeIndex).withFailure(nowMillis), repairedCount, message);
  }

  byte[] toBytes() throws IOException {
    return JSON_MAPPER.writeValueAsBytes(this);
  }

  static ValidationState fromBytes(byte[] bytes) throws IOException {
    JsonNode json = JSON_MAPPER.readTree(bytes);
    int formatVersion = json.path("format").asInt();
    if (formatVersion != FORMAT_VERSION) {
      throw new IOException(
          "Unsupported validation state format %d; expected %d."
              .formatted(formatVersion, FORMAT_VERSION));
    }
    ValidationState state = JSON_MAPPER.treeToValue(json, ValidationState.class);
    if (json.path("ranges").isEmpty() || state.ranges.contains(null)) {
      throw new IOException("The validation state lacks a token range.");
    }
    return state;
  }

  private ValidationState replaceRange(
      int rangeIndex, RangeState range, long newRepairedCount, @Nullable String newError) {
    List<RangeState> newRanges = new ArrayList<>(ranges);
    newRanges.set(rangeIndex, range);
    boolean hasFailure = newRanges.stream().anyMatch(other -> other.failedAtMillis() != 0);
    return new ValidationState(
        formatVersion, generation, newRanges, newRepairedCount, hasFailure ? newError : null);
  }

  private ValidationState splitRanges() {
    List<RangeState> halves = ranges.stream().flatMap(range -> Stream.of(range, range)).toList();
    return new ValidationState(formatVersion, generation, halves, repairedCount, error);
  }
}
