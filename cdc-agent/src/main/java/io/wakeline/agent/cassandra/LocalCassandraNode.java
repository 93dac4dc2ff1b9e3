package io.wakeline.agent.cassandra;

import io.wakeline.version.ServerProduct;
import java.lang.reflect.Field;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.cassandra.config.DatabaseDescriptor;
import org.apache.cassandra.dht.Murmur3Partitioner;
import org.apache.cassandra.service.StorageService;
import org.apache.cassandra.utils.FBUtilities;

/**
 * Checks the local node's compatibility and lifecycle state. Load this class only after Cassandra
 * has loaded its configuration.
 */
public final class LocalCassandraNode {
  private LocalCassandraNode() {}

  /**
   * Returns whether the commit log is replayed and the node has a host id. Cassandra registers its
   * daemon after the replay; all public readiness indicators change only after a bootstrap, which
   * fills the commit log.
   */
  public static boolean hasReplayedCommitLog() throws ReflectiveOperationException {
    Field daemonField = StorageService.class.getDeclaredField("daemon");
    daemonField.setAccessible(true);
    return daemonField.get(StorageService.instance) != null
        && StorageService.instance.getLocalHostUUID() != null;
  }

  /** Returns the reasons why the agent cannot run on this node, each with its fix. */
  public static List<String> findCompatibilityErrors() {
    List<String> errors = new ArrayList<>();
    ServerProduct.CASSANDRA
        .findVersionError(FBUtilities.getReleaseVersionString())
        .ifPresent(errors::add);
    if (!DatabaseDescriptor.isCDCEnabled()) {
      errors.add("CDC is off. Set cdc_enabled: true in cassandra.yaml.");
    }
    if (!(DatabaseDescriptor.getPartitioner() instanceof Murmur3Partitioner)) {
      errors.add(
          "The cluster uses "
              + DatabaseDescriptor.getPartitioner().getClass().getSimpleName()
              + ". The agent needs Murmur3Partitioner.");
    }
    return errors;
  }

  /** Runs {@code hook} after a drain. This call blocks for as long as the node is bootstrapping. */
  public static void addShutdownHook(Runnable hook) {
    StorageService.instance.addPostShutdownHook(hook);
  }

  /**
   * Returns {@code cdc} in the storage directory if that is set, or else next to {@code cdc_raw}.
   */
  public static Path getDefaultWorkingDirectory() {
    String storageDirectory = System.getProperty("cassandra.storagedir");
    return storageDirectory != null
        ? Path.of(storageDirectory, "cdc")
        : Path.of(DatabaseDescriptor.getCDCLogLocation()).resolveSibling("cdc");
  }

  /** Disables the logger {@code loggerName}, unless the operator has set its level. */
  public static void disableLogger(String loggerName) throws Exception {
    if (!StorageService.instance.getLoggingLevels().containsKey(loggerName)) {
      StorageService.instance.setLoggingLevel(loggerName, "OFF");
    }
  }
}
