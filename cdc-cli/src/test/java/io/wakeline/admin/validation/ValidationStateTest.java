package io.wakeline.admin.validation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.wakeline.runtime.definition.ValidationDefinition;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ValidationStateTest {
  private static final String FORMAT_1 =
      """
      {"format":1,"generation":2,"ranges":[{"checked":7,"equal":5,"differences":1,\
      "examples":["missing 4"],"repaired":6,"failed":8},{}],"repaired":3,"error":"timeout"}\
      """;

  @Test
  void readsAndWritesFormat1() throws IOException {
    ValidationState state =
        new ValidationState(
            1,
            2,
            List.of(new RangeState(7, 5, 1, List.of("missing 4"), 6, 8), RangeState.UNCHECKED),
            3,
            "timeout");

    assertThat(ValidationState.fromBytes(FORMAT_1.getBytes(UTF_8))).isEqualTo(state);
    assertThat(new String(state.toBytes(), UTF_8)).isEqualTo(FORMAT_1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "null",
        "{\"format\":2}",
        "{\"format\":1}",
        "{\"format\":1,\"ranges\":[null]}"
      })
  void rejectsAnUnusableState(String json) {
    assertThatThrownBy(() -> ValidationState.fromBytes(json.getBytes(UTF_8)))
        .isInstanceOf(IOException.class);
  }

  @Test
  void aCorruptedStateIsEitherRejectedOrUsable() {
    Random random = new Random(1);
    int rejectedCount = 0;
    for (int i = 0; i < 3000; i++) {
      byte[] bytes = FORMAT_1.getBytes(UTF_8);
      bytes[random.nextInt(bytes.length)] = (byte) "{}[]\":,0-9ex".charAt(random.nextInt(12));
      try {
        ValidationState state = ValidationState.fromBytes(bytes);
        assertThat(ValidationStatus.of(ValidationDefinition.DEFAULT, true, state).ranges())
            .isNotEmpty();
      } catch (IOException e) {
        rejectedCount++;
      }
    }
    assertThat(rejectedCount).isBetween(1, 2999);
  }

  @ParameterizedTest
  @CsvSource({"0, 16", "800000, 16", "800001, 32", "10000000, 256", "1000000000000, 1024"})
  void rangesCoverTheRingWithoutOverlap(long rowCount, int expectedRangeCount) {
    ValidationState state = ValidationState.createInitial(0, rowCount);

    assertThat(state.ranges()).hasSize(expectedRangeCount);
    long nextToken = Long.MIN_VALUE;
    for (int i = 0; i < expectedRangeCount; i++) {
      assertThat(state.computeTokenRange(i).getFirstToken()).isEqualTo(nextToken);
      nextToken = state.computeTokenRange(i).getLastToken() + 1;
    }
    assertThat(nextToken - 1).isEqualTo(Long.MAX_VALUE);
  }

  @Test
  void splitsOutgrownRangesOnlyWhileNoneDiffers() {
    RangeComparison largeAndEqual = new RangeComparison(9, 1_000_000, 0, List.of());
    ValidationState differing =
        ValidationState.createInitial(0, 0)
            .withComparison(5, new RangeComparison(8, 1, 1, List.of()));

    assertThat(differing.withComparison(1, largeAndEqual).ranges()).hasSize(16);
    List<RangeState> halves = differing.withComparison(5, largeAndEqual).ranges();
    assertThat(halves).hasSize(32);
    assertThat(halves.subList(9, 13))
        .extracting(RangeState::equalAtMillis)
        .containsExactly(0L, 9L, 9L, 0L);
  }
}
