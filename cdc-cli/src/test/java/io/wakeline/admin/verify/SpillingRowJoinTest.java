package io.wakeline.admin.verify;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.row.RowSchema;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SpillingRowJoinTest {
  @TempDir Path directory;

  /** The small limit partitions each bucket again, and the smallest until a bucket has one key. */
  @ParameterizedTest
  @ValueSource(longs = {1, 3_000, 1 << 20})
  void equalsAJoinInMemory(long maxHeapBytes) {
    Random random = new Random(maxHeapBytes);
    Map<String, RowFingerprint> tableRows = new HashMap<>();
    Map<String, RowFingerprint> topicRows = new HashMap<>();
    List<RowPair> actualPairs = new ArrayList<>();
    try (SpillingRowJoin join = new SpillingRowJoin(directory, maxHeapBytes)) {
      for (int index = 0; index < 1500; index++) {
        RowFingerprint message =
            createRow(
                "k" + random.nextInt(500),
                List.of("a", "b", RowFingerprint.DELETED).get(random.nextInt(3)));
        join.addMessage(message);
        topicRows.compute(message.key(), (key, previous) -> message.isDeleted() ? null : message);
      }
      for (int index = 100; index < 600; index++) {
        RowFingerprint row = createRow("k" + index, random.nextBoolean() ? "a" : "b");
        join.addTableRow(row);
        tableRows.put(row.key(), row);
      }
      join.findUnequalPairs(actualPairs::add);
    }

    assertThat(actualPairs)
        .containsExactlyInAnyOrderElementsOf(
            IntStream.range(0, 600)
                .mapToObj(
                    index -> new RowPair(tableRows.get("k" + index), topicRows.get("k" + index)))
                .filter(pair -> !Objects.equals(pair.tableRow(), pair.topicRow()))
                .toList());
    assertThat(actualPairs)
        .extracting(pair -> pair.toDifference().kind())
        .contains(DocumentDifference.Kind.values());
    assertThat(directory).isEmptyDirectory();
  }

  @Test
  void storesAKeyOfMoreThan64KiB() {
    RowFingerprint row = createRow("é".repeat(70_000), "a");
    List<RowPair> pairs = new ArrayList<>();
    try (SpillingRowJoin join = new SpillingRowJoin(directory, 1000)) {
      join.addTableRow(row);
      join.findUnequalPairs(pairs::add);
    }
    assertThat(pairs).containsExactly(new RowPair(row, null));
  }

  @Test
  void aNullColumnEqualsAnAbsentOneButAValueDoesNot() {
    String keySchema = "{'type':'record','name':'t','fields':[{'name':'k','type':'int'}]}";
    String column = "{'name':'%s','type':['null','string']}";
    String valueSchema = "{'type':'record','name':'t','fields':[%s]}";
    RowSchema narrow = parseSchema(keySchema, valueSchema.formatted(column.formatted("a")));
    RowSchema wide =
        parseSchema(
            keySchema, valueSchema.formatted(column.formatted("a") + "," + column.formatted("b")));

    assertThat(encodeRow(narrow, Map.of("k", 1, "a", "x")))
        .isEqualTo(encodeRow(wide, Map.of("k", 1, "a", "x")))
        .isNotEqualTo(encodeRow(wide, Map.of("k", 1, "a", "x", "b", "")))
        .isNotEqualTo(encodeRow(wide, Map.of("k", 1, "b", "x")));
  }

  private static RowSchema parseSchema(String keySchema, String valueSchema) {
    return RowSchema.parse(keySchema.replace('\'', '"'), valueSchema.replace('\'', '"'));
  }

  private static RowFingerprint encodeRow(RowSchema schema, Map<String, Object> row) {
    return RowFingerprint.of(schema, schema.encodeKey(row), schema.encodeValue(row), "position");
  }

  private static RowFingerprint createRow(String key, String digest) {
    return new RowFingerprint(key, key, "position", digest);
  }
}
