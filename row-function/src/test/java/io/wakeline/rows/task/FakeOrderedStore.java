package io.wakeline.rows.task;

import io.wakeline.rows.store.OrderedStore;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.BiPredicate;

/** A store in memory that fails before or after a write. */
final class FakeOrderedStore implements OrderedStore {
  private final NavigableMap<byte[], byte[]> entries = new TreeMap<>(Arrays::compareUnsigned);
  private final FailureInjector failures;

  FakeOrderedStore(FailureInjector failures) {
    this.failures = failures;
  }

  @Override
  public byte[] getValue(byte[] key) {
    return entries.get(key);
  }

  @Override
  public void scanEntries(byte[] from, byte[] to, BiPredicate<byte[], byte[]> visitor) {
    for (Map.Entry<byte[], byte[]> entry : entries.subMap(from, to).entrySet()) {
      if (!visitor.test(entry.getKey(), entry.getValue())) {
        return;
      }
    }
  }

  @Override
  public void writeEntries(Map<byte[], byte[]> changes) throws IOException {
    failures.checkOperation();
    entries.putAll(changes);
    entries.values().removeIf(value -> value.length == 0);
    failures.checkOperation();
  }

  @Override
  public void deleteAll() {
    entries.clear();
  }
}
