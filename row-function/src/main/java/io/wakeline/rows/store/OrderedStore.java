package io.wakeline.rows.store;

import java.io.IOException;
import java.util.Map;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** A durable map of one topic partition, ordered by unsigned key bytes. */
public interface OrderedStore {
  byte @Nullable [] getValue(byte[] key) throws IOException;

  /**
   * Visits the entries with {@code from} ≤ key &lt; {@code to}, until {@code visitor} returns
   * false.
   */
  void scanEntries(byte[] from, byte[] to, BiPredicate<byte[], byte[]> visitor) throws IOException;

  /** Applies {@code changes} atomically. An empty value deletes its key. */
  void writeEntries(Map<byte[], byte[]> changes) throws IOException;

  void deleteAll() throws IOException;
}
