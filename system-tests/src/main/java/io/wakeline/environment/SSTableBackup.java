package io.wakeline.environment;

import io.wakeline.local.CassandraNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import javax.management.JMX;
import javax.management.ObjectName;

/** A copy of one table's SSTables on a local node, which can be loaded into that node again. */
public record SSTableBackup(
    NodeJmxClient jmxClient, String keyspace, String table, Path directory) {
  /** The subset of Cassandra's table MBean that this class uses. */
  public interface TableBean {
    List<String> importNewSSTables(
        Set<String> directories,
        boolean resetLevel,
        boolean clearRepaired,
        boolean verifySSTables,
        boolean verifyTokens,
        boolean invalidateCaches,
        boolean extendedVerify);
  }

  /** Takes a snapshot of {@code keyspace.table}, and links its files into a new directory. */
  public static SSTableBackup createFromSnapshot(
      LocalServers servers, CassandraNode node, String keyspace, String table) throws IOException {
    NodeJmxClient jmxClient = new NodeJmxClient(node);
    String tag = keyspace + "-" + table;
    jmxClient.runOnStorageService(service -> service.takeTableSnapshot(keyspace, table, tag));
    Path nodeDirectory = servers.getLocalCluster().getServer(node.getName()).getDirectory();
    // The bulk loader derives the keyspace and the table from the path.
    Path directory =
        Files.createDirectories(nodeDirectory.resolve(Path.of("backups", keyspace, table)));
    try (Stream<Path> tableDirectories =
        Files.list(nodeDirectory.resolve(Path.of("data", keyspace)))) {
      Path snapshot =
          tableDirectories
              .map(path -> path.resolve(Path.of("snapshots", tag)))
              .filter(Files::isDirectory)
              .findFirst()
              .orElseThrow();
      try (Stream<Path> files = Files.list(snapshot)) {
        for (Path file : files.toList()) {
          Files.createLink(directory.resolve(file.getFileName()), file);
        }
      }
    }
    return new SSTableBackup(jmxClient, keyspace, table, directory);
  }

  /**
   * Imports the files as {@code nodetool import} does, which removes them from {@code directory}.
   */
  public void importFiles() {
    String beanNameFormat = "org.apache.cassandra.db:type=Tables,keyspace=%s,table=%s";
    List<String> failedDirectories =
        jmxClient.executeOperation(
            mbeanServer ->
                JMX.newMBeanProxy(
                        mbeanServer,
                        new ObjectName(beanNameFormat.formatted(keyspace, table)),
                        TableBean.class)
                    .importNewSSTables(
                        Set.of(directory.toString()), true, true, true, false, true, false));
    if (!failedDirectories.isEmpty()) {
      throw new IllegalStateException("Cassandra did not import " + failedDirectories);
    }
  }

  /**
   * Streams the files to their replicas, which receive them in the same way as a repair or
   * bootstrap stream.
   */
  public void streamFiles() {
    jmxClient.runOnStorageService(service -> service.bulkLoad(directory.toString()));
  }
}
