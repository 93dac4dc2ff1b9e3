package io.wakeline.rows.store;

import java.io.IOException;

/** Opens the store of a topic partition. */
@FunctionalInterface
public interface StoreProvider {
  OrderedStore openStore(String name) throws IOException;
}
