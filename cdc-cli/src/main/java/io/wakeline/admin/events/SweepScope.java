package io.wakeline.admin.events;

import io.wakeline.admin.text.JsonFormatter;
import io.wakeline.event.Event;
import io.wakeline.position.PositionRange;
import io.wakeline.position.RowPositionEncoder;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The rows that a sweep covers, in terms of the table.
 *
 * @param partitionKey the partition key columns, or an empty map for a sweep of a token range
 * @param isWholePartition false if the sweep covers only some rows of that partition
 */
public record SweepScope(
    Map<String, Object> partitionKey, boolean isWholePartition, long firstToken, long lastToken) {

  /** Returns the scope of {@code sweep}, whose message has {@code key}. */
  public static SweepScope of(Event.Sweep sweep, Map<String, @Nullable Object> key) {
    Map<String, Object> partitionKey = new LinkedHashMap<>();
    key.forEach(
        (column, value) -> {
          if (value != null) {
            partitionKey.put(column, value);
          }
        });
    return new SweepScope(
        partitionKey,
        RowPositionEncoder.isWholePartition(new PositionRange(sweep.from(), sweep.to())),
        RowPositionEncoder.decodeToken(sweep.from()),
        RowPositionEncoder.decodeToken(sweep.to()));
  }

  /** Returns the fields that the JSON of a sweep has in addition to its row positions. */
  public Map<String, Object> toFields() {
    Map<String, Object> fields = new LinkedHashMap<>();
    if (partitionKey.isEmpty()) {
      fields.put("firstToken", firstToken);
      fields.put("lastToken", lastToken);
    } else {
      fields.put("key", partitionKey);
    }
    return fields;
  }

  public String formatText() {
    if (!partitionKey.isEmpty()) {
      return JsonFormatter.toJson(partitionKey)
          + (isWholePartition
              ? " older rows of this partition"
              : " older rows in a range of this partition");
    }
    return firstToken <= Long.MIN_VALUE + 1 && lastToken == Long.MAX_VALUE
        ? "older rows of the whole table"
        : "older rows from token " + firstToken + " to " + lastToken;
  }
}
