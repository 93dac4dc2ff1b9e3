package io.wakeline.admin.events;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.wakeline.event.Event;
import io.wakeline.position.PositionRange;
import io.wakeline.position.RowPositionEncoder;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests how {@code tail} shows sweeps and diffs. */
class EventTextTest {
  private static final String STATIC_ROW_POSITION = "4T4aOVetD3E00000F.";

  @Test
  void aPartitionSweepShowsItsKeyWithoutTheClusteringColumns() {
    Map<String, Object> key = new HashMap<>(Map.of("k", 1));
    key.put("c", null);
    SweepScope scope =
        createScope(new PositionRange(STATIC_ROW_POSITION, STATIC_ROW_POSITION + "~"), key);

    assertThat(scope.formatText()).isEqualTo("{\"k\":1} older rows of this partition");
    assertThat(scope.toFields()).isEqualTo(Map.of("key", Map.of("k", 1)));
    assertThat(
            createScope(
                    new PositionRange(STATIC_ROW_POSITION + "!", STATIC_ROW_POSITION + "~"), key)
                .formatText())
        .isEqualTo("{\"k\":1} older rows in a range of this partition");
  }

  @Test
  void aSweepWithoutAKeyShowsItsTokens() {
    assertThat(createScope(RowPositionEncoder.encodeTokenRange(-5, 7), Map.of()).formatText())
        .isEqualTo("older rows from token -5 to 7");
    assertThat(
            createScope(
                    RowPositionEncoder.encodeTokenRange(Long.MIN_VALUE, Long.MAX_VALUE), Map.of())
                .formatText())
        .isEqualTo("older rows of the whole table");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"op":"c","before":null,"after":{"k":1}}                           | create {"k":1}
          {"op":"d","before":{"k":1,"v":2},"after":null}                     | delete {"k":1,"v":2}
          {"op":"u","before":{"k":1,"v":2},"after":{"k":1,"v":3,"added":null}} | update KEY v: 2 -> 3;
          """)
  void aDiffShowsItsImageOrItsChangedColumns(String envelope, String expectedText) {
    DiffEvent diff = DiffEvent.parse("KEY", envelope.getBytes(UTF_8));
    assertThat(diff.getOperation() + " " + diff.formatText()).isEqualTo(expectedText);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "{", "[]", "null", "{\"op\":\"x\"}"})
  void rejectsAMessageThatIsNotADiff(String payload) {
    assertThatThrownBy(() -> DiffEvent.parse("KEY", payload.getBytes(UTF_8)))
        .isInstanceOf(IllegalArgumentException.class);
  }

  private static SweepScope createScope(PositionRange range, Map<String, Object> key) {
    return SweepScope.of(new Event.Sweep(2, range.from(), range.to(), 1), key);
  }
}
