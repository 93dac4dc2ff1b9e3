package io.wakeline.runtime.checkpoint;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.ToIntFunction;

/**
 * Converts checkpoints to and from JSON. A later release may add fields, so unknown ones are
 * ignored.
 */
final class CheckpointCodec {
  private static final ObjectMapper JSON_MAPPER =
      JsonMapper.builder().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES).build();

  private CheckpointCodec() {}

  static byte[] encodeCheckpoint(Object checkpoint) {
    try {
      return JSON_MAPPER.writeValueAsBytes(checkpoint);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static <T> T decodeCheckpoint(
      byte[] json, Class<T> type, ToIntFunction<T> formatVersion, int expectedVersion) {
    try {
      T checkpoint = JSON_MAPPER.readValue(json, type);
      if (checkpoint == null || formatVersion.applyAsInt(checkpoint) != expectedVersion) {
        throw new IOException(
            "unsupported format version %s; expected %d"
                .formatted(
                    checkpoint == null ? null : formatVersion.applyAsInt(checkpoint),
                    expectedVersion));
      }
      return checkpoint;
    } catch (IOException e) {
      throw new UncheckedIOException("A checkpoint cannot be read: " + e.getMessage(), e);
    }
  }
}
