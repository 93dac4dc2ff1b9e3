package io.wakeline.local.broker;

import java.nio.file.Path;
import java.util.List;
import org.apache.pulsar.PulsarStandaloneStarter;
import org.apache.pulsar.metadata.api.MetadataStore;
import org.apache.pulsar.metadata.api.MetadataStoreConfig;
import org.apache.pulsar.metadata.api.MetadataStoreFactory;

/**
 * Starts Pulsar's standalone server so that it survives {@code kill -9}, or serves as one broker of
 * several.
 */
public final class StandaloneLauncher {
  private StandaloneLauncher() {}

  public static void main(String[] arguments) throws Exception {
    if (List.of(arguments).contains("--metadata-url")) {
      startAsClusterMember(arguments);
    } else {
      deleteStaleBookieRegistration();
      PulsarStandaloneStarter.main(arguments);
    }
  }

  /**
   * A bookie that finds the registration of a killed predecessor deletes it and creates its own. If
   * the notification of that deletion arrives late, the bookie revalidates its registration. {@code
   * BookieServiceInfo} has no {@code equals}, so {@code ResourceLockImpl} deletes and creates it
   * again, which causes the next notification. The broker then sees the bookie leave and join
   * without end.
   */
  private static void deleteStaleBookieRegistration() throws Exception {
    String url = "rocksdb://" + Path.of("data/metadata").toAbsolutePath();
    try (MetadataStore store =
        MetadataStoreFactory.create(url, MetadataStoreConfig.builder().build())) {
      // The RocksDB store deletes the ephemeral nodes of earlier sessions as it lists them.
      store.getChildren("/ledgers/available").join();
    }
  }

  /** A standalone broker tells clients to reach every broker on loopback through its own port. */
  private static void startAsClusterMember(String[] arguments) throws Exception {
    // The broker's threads would keep the JVM alive after a failed start.
    Thread.currentThread()
        .setUncaughtExceptionHandler(
            (thread, failure) -> {
              thread.getThreadGroup().uncaughtException(thread, failure);
              Runtime.getRuntime().halt(1);
            });
    PulsarStandaloneStarter standalone = new PulsarStandaloneStarter(arguments);
    standalone.start();
    standalone.getConfig().setRunningStandalone(false);
  }
}
