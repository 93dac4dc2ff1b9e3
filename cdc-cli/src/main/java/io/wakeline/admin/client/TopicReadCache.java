package io.wakeline.admin.client;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Caches one value for each topic partition. A value is valid while its version, which identifies
 * the entry that it was read from, is unchanged. Thread-safe.
 */
final class TopicReadCache<T> {
  private static final Duration IDLE_TIMEOUT = Duration.ofHours(1);

  private record VersionedValue<T>(Object version, T value) {}

  private final Cache<String, VersionedValue<T>> values =
      Caffeine.newBuilder().expireAfterAccess(IDLE_TIMEOUT).build();

  /** Returns the cached value if it has {@code version}, and otherwise that of {@code loader}. */
  Optional<T> getValue(String topicPartition, Object version, Supplier<Optional<T>> loader) {
    VersionedValue<T> cached = values.getIfPresent(topicPartition);
    if (cached != null && cached.version().equals(version)) {
      return Optional.of(cached.value());
    }
    Optional<T> loaded = loader.get();
    loaded.ifPresent(value -> values.put(topicPartition, new VersionedValue<>(version, value)));
    return loaded;
  }
}
