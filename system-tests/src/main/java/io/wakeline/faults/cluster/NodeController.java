package io.wakeline.faults.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.wakeline.environment.NodeJmxClient;
import io.wakeline.local.CassandraNode;
import io.wakeline.local.ServerInstance;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.management.Attribute;
import javax.management.ObjectName;

/**
 * Performs the operations on a Cassandra node that an operator would run through {@code nodetool}.
 */
public record NodeController(CassandraNode definition, ServerInstance server) {
  private static final String INDEX_SUFFIX = "_cdc.idx";
  private static final int PAGE_BYTES = 4096;

  public InetSocketAddress getAddress() {
    return definition.getAddresses().get(0);
  }

  /** Returns an {@code attribute} of the agent's MBean. */
  public long getAgentMetric(String attribute) {
    return getLongAttribute("io.wakeline:type=Agent", attribute);
  }

  /** Returns how many Cassandra partitions of {@code table} this replica has read. */
  public long getReadCount(String keyspace, String table) {
    return getLongAttribute(
        "org.apache.cassandra.metrics:type=Table,keyspace=%s,scope=%s,name=ReadLatency"
            .formatted(keyspace, table),
        "Count");
  }

  /**
   * Returns how many bytes this node has received by streaming. The MBean exists only after the
   * first stream.
   */
  public long getStreamedBytes() {
    return getLongAttribute(
        "org.apache.cassandra.metrics:type=Streaming,name=TotalIncomingBytes", "Count");
  }

  /** Returns how many nodes this node reports as up, including itself. */
  public int getLiveNodeCount() {
    return createJmxClient()
        .executeOperation(
            mbeanServer -> NodeJmxClient.getStorageService(mbeanServer).getLiveNodes().size());
  }

  public void setHintsEnabled(boolean enabled) {
    setAttribute("StorageProxy", "HintedHandoffEnabled", enabled);
  }

  public String getReleaseVersion() {
    return createJmxClient()
        .executeOperation(
            mbeanServer -> NodeJmxClient.getStorageService(mbeanServer).getReleaseVersion());
  }

  public void flushKeyspace(String keyspace) {
    createJmxClient().flushKeyspace(keyspace);
  }

  public void drain() {
    createJmxClient().drainNode();
  }

  /** Forces the operation, because system keyspaces have more replicas than nodes will remain. */
  public void decommission() {
    createJmxClient().runOnStorageService(service -> service.decommission(true));
  }

  /** Sets {@code cdc_block_writes}, which 4.0 does not have. */
  public void setCdcBlockWrites(boolean enabled) {
    setAttribute("Commitlog", "CDCBlockWrites", enabled);
  }

  /** Starts a full repair, and returns its command number. */
  public int startRepair(String keyspace, String table) {
    Map<String, String> options = Map.of("columnFamilies", table, "incremental", "false");
    return createJmxClient()
        .executeOperation(
            mbeanServer ->
                NodeJmxClient.getStorageService(mbeanServer).repairAsync(keyspace, options));
  }

  /** Searches the log, because the MBean returns a class that exists only in Cassandra. */
  public boolean hasFinishedRepair(int repairNumber) {
    return server.readLog().contains("Repair command #" + repairNumber + " finished in");
  }

  /**
   * Flushes {@code keyspace}, runs a full garbage collection, and returns the heap bytes in use.
   */
  public long measureLiveHeapBytes(String keyspace) {
    flushKeyspace(keyspace);
    return createJmxClient()
        .executeOperation(
            mbeanServer -> {
              MemoryMXBean memory =
                  ManagementFactory.getPlatformMXBean(mbeanServer, MemoryMXBean.class);
              memory.gc();
              return memory.getHeapMemoryUsage().getUsed();
            });
  }

  /** Deletes the segments in {@code cdc_raw} that contain CDC data. */
  public void deleteCdcSegments() {
    try {
      for (Path indexFile : listCdcIndexFiles()) {
        Files.deleteIfExists(getSegmentFile(indexFile));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Overwrites a few bytes in each page, but the first, of the segments that contain CDC data. */
  public void corruptCdcSegments() {
    byte[] garbage = "corrupt!".getBytes(UTF_8);
    try {
      for (Path indexFile : listCdcIndexFiles()) {
        try (FileChannel segment =
            FileChannel.open(getSegmentFile(indexFile), StandardOpenOption.WRITE)) {
          for (long offset = PAGE_BYTES; offset < segment.size(); offset += PAGE_BYTES) {
            segment.write(ByteBuffer.wrap(garbage), offset);
          }
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Returns whether {@code cdc_raw} retains a segment with CDC data that Cassandra has completed.
   */
  public boolean hasClosedCdcSegment() throws IOException {
    return hasCdcSegment(true);
  }

  /** Returns whether Cassandra may still write to a segment that contains CDC data. */
  public boolean hasOpenCdcSegment() throws IOException {
    return hasCdcSegment(false);
  }

  private static Path getSegmentFile(Path indexFile) {
    return Path.of(indexFile.toString().replace(INDEX_SUFFIX, ".log"));
  }

  private boolean hasCdcSegment(boolean isCompleted) throws IOException {
    for (Path indexFile : listCdcIndexFiles()) {
      if (Files.readString(indexFile).contains("COMPLETED") == isCompleted) {
        return true;
      }
    }
    return false;
  }

  private List<Path> listCdcIndexFiles() throws IOException {
    try (Stream<Path> files = Files.list(server.getDirectory().resolve("cdc_raw"))) {
      return files.filter(file -> file.toString().endsWith(INDEX_SUFFIX)).toList();
    }
  }

  private void setAttribute(String beanType, String attribute, boolean value) {
    createJmxClient()
        .executeOperation(
            mbeanServer -> {
              mbeanServer.setAttribute(
                  new ObjectName("org.apache.cassandra.db:type=" + beanType),
                  new Attribute(attribute, value));
              return value;
            });
  }

  private long getLongAttribute(String beanName, String attribute) {
    return createJmxClient()
        .executeOperation(
            mbeanServer -> (Number) mbeanServer.getAttribute(new ObjectName(beanName), attribute))
        .longValue();
  }

  private NodeJmxClient createJmxClient() {
    return new NodeJmxClient(definition);
  }
}
