package io.wakeline.row;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.wakeline.event.CqlDuration;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Converts the Java value of a column to the scalar that a row topic has for it. */
final class ValueFlattener {
  /** The fast writer prints the same digits on every JDK, so an unchanged row stays unchanged. */
  private static final ObjectMapper JSON_MAPPER =
      JsonMapper.builder().enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER).build();

  private ValueFlattener() {}

  static @Nullable Object flattenValue(@Nullable Object value) {
    Object jsonValue = toJsonValue(value);
    try {
      return jsonValue instanceof List || jsonValue instanceof Map
          ? JSON_MAPPER.writeValueAsString(jsonValue)
          : jsonValue;
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static @Nullable Object toJsonValue(@Nullable Object value) {
    if (value == null
        || value instanceof String
        || value instanceof Boolean
        || value instanceof Integer
        || value instanceof Long
        || value instanceof Float
        || value instanceof Double) {
      return value;
    }
    if (value instanceof Instant instant) {
      return instant.toEpochMilli();
    }
    if (value instanceof LocalDate date) {
      return (int) date.toEpochDay();
    }
    if (value instanceof LocalTime time) {
      return time.toNanoOfDay();
    }
    if (value instanceof ByteBuffer buffer) {
      byte[] bytes = new byte[buffer.remaining()];
      buffer.get(buffer.position(), bytes);
      return Base64.getEncoder().encodeToString(bytes);
    }
    if (value instanceof CqlDuration duration) {
      return formatDuration(duration);
    }
    if (value instanceof List<?> elements) {
      return elements.stream().map(ValueFlattener::toJsonValue).toList();
    }
    if (value instanceof Map<?, ?> entries) {
      Map<Object, @Nullable Object> object = new LinkedHashMap<>();
      entries.forEach((key, entryValue) -> object.put(key, toJsonValue(entryValue)));
      // Without null fields, the text of a user type stays the same when the type gains a field.
      object.values().removeIf(Objects::isNull);
      return object;
    }
    // A UUID, a BigInteger or a BigDecimal.
    return value.toString();
  }

  /** Returns a CQL literal. Cassandra requires all three components to have the same sign. */
  private static String formatDuration(CqlDuration duration) {
    boolean isNegative = duration.months() < 0 || duration.days() < 0 || duration.nanoseconds() < 0;
    return (isNegative ? "-" : "")
        + Math.abs((long) duration.months())
        + "mo"
        + Math.abs((long) duration.days())
        + "d"
        + BigInteger.valueOf(duration.nanoseconds()).abs()
        + "ns";
  }
}
