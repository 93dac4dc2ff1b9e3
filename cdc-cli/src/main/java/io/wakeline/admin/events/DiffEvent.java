package io.wakeline.admin.events;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.pulsar.client.api.Message;

/**
 * One message of a diff topic.
 *
 * @param key the key columns as JSON text
 * @param envelope the JSON object with {@code before}, {@code after} and {@code op}
 */
public record DiffEvent(String key, JsonNode envelope) {
  /** The mapper has no length limit, because a value may be as long as a row. */
  private static final ObjectMapper MAPPER =
      new ObjectMapper(
          JsonFactory.builder()
              .streamReadConstraints(
                  StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
              .build());

  private static final Map<String, String> OPERATIONS =
      Map.of("c", "create", "u", "update", "d", "delete", "r", "read");

  /** Decodes {@code message}, or throws {@link IllegalArgumentException} if it is not a diff. */
  public static DiffEvent from(Message<?> message) {
    return parse(
        String.valueOf(message.getKey()),
        Objects.requireNonNullElse(message.getData(), new byte[0]));
  }

  static DiffEvent parse(String key, byte[] payload) {
    JsonNode envelope;
    try {
      envelope = MAPPER.readTree(payload);
    } catch (IOException e) {
      throw new IllegalArgumentException("its payload is not JSON", e);
    }
    if (!OPERATIONS.containsKey(envelope.path("op").asText())) {
      throw new IllegalArgumentException("its op is none of c, u, d and r");
    }
    return new DiffEvent(key, envelope);
  }

  public String getOperation() {
    return OPERATIONS.getOrDefault(envelope.path("op").asText(), "");
  }

  /** Returns the only image of the row or, for an update, the key and the columns that differ. */
  public String formatText() {
    JsonNode before = envelope.path("before");
    JsonNode after = envelope.path("after");
    if (!before.isObject() || !after.isObject()) {
      return (after.isObject() ? after : before).toString();
    }
    return Stream.concat(after.propertyStream(), before.propertyStream())
        .map(Map.Entry::getKey)
        .distinct()
        .filter(column -> !formatValue(before, column).equals(formatValue(after, column)))
        .map(
            column ->
                " %s: %s -> %s;"
                    .formatted(column, formatValue(before, column), formatValue(after, column)))
        .collect(Collectors.joining("", key, ""));
  }

  private static String formatValue(JsonNode row, String column) {
    return String.valueOf(row.get(column));
  }
}
