package io.wakeline.rows.spi;

import io.wakeline.runtime.checkpoint.EngineCheckpoint;

/**
 * One partition of a table's data topic.
 *
 * @param dataTopic the data topic, without the partition suffix
 * @param partitionCount the number of topic partitions; 1 for a non-partitioned topic
 */
public record TablePartition(
    String keyspace, String table, String dataTopic, int index, int partitionCount) {
  public static TablePartition from(EngineCheckpoint checkpoint, int index) {
    return new TablePartition(
        checkpoint.keyspace(),
        checkpoint.table(),
        checkpoint.dataTopic(),
        index,
        checkpoint.partitionCount());
  }

  public String getTableName() {
    return keyspace + "." + table;
  }

  /** Returns the name of the topic partition, as it would be if the topic is partitioned. */
  public String getName() {
    return dataTopic + "-partition-" + index;
  }
}
