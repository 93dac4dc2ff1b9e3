package io.wakeline.admin.client;

import io.wakeline.runtime.checkpoint.RowCheckpoint;
import io.wakeline.runtime.pulsar.MessagePosition;
import io.wakeline.runtime.signal.ColumnFilter;
import io.wakeline.topic.TopicNames;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.pulsar.client.admin.LongRunningProcessStatus;
import org.apache.pulsar.client.admin.PulsarAdminException;

/** Reads the row function's checkpoints, and administers the compaction of row topics. */
public final class RowTopicGateway {
  /**
   * The topic property with the column pattern that all compacted rows obey. It is stored in Pulsar
   * so that a later command can complete an interrupted one.
   */
  private static final String COMPACTED_COLUMNS_PROPERTY = "wakeline.compactedColumns";

  private final PulsarGateway pulsar;
  private final TopicAdmin topicAdmin;

  public RowTopicGateway(PulsarGateway pulsar, TopicAdmin topicAdmin) {
    this.pulsar = pulsar;
    this.topicAdmin = topicAdmin;
  }

  public Optional<RowCheckpoint> readCheckpoint(TablePipeline pipeline, int topicPartition) {
    return topicAdmin.readLastState(
        TopicNames.getRowCheckpointTopic(pipeline.dataTopic(), topicPartition),
        RowCheckpoint::fromBytes);
  }

  /**
   * Returns a problem for each partition of the row topic whose compactor has skipped messages that
   * no repair in {@code checkpoints} replaces. The row function cannot read that cursor, and finds
   * the loss only with its next audit.
   */
  public List<String> listUnrepairedLosses(
      TablePipeline pipeline, List<RowCheckpoint> checkpoints) {
    List<String> partitions = topicAdmin.listPartitions(pipeline.getRowTopic());
    return checkpoints.stream()
        .filter(checkpoint -> checkpoint.partition() < partitions.size())
        .filter(checkpoint -> hasUnrepairedLoss(partitions.get(checkpoint.partition()), checkpoint))
        .map(checkpoint -> partitions.get(checkpoint.partition()))
        .map(
            partition ->
                "Pulsar has discarded uncompacted messages of %s: a truncation, a cleared backlog or a backlog quota has moved its subscription %s. Remove any evicting quota, and make the function republish the rows: pulsar-admin topics clear-backlog -s %s %1$s"
                    .formatted(
                        partition,
                        TopicNames.COMPACTION_SUBSCRIPTION,
                        TopicNames.RETENTION_SUBSCRIPTION))
        .toList();
  }

  private boolean hasUnrepairedLoss(String topicPartition, RowCheckpoint checkpoint) {
    String repairStart = checkpoint.recovery().output().repair().startPosition();
    return topicAdmin
        .findSkippedCompactionPosition(topicPartition)
        .filter(
            skipped ->
                repairStart == null || skipped.compareTo(MessagePosition.parse(repairStart)) > 0)
        .isPresent();
  }

  /** Makes the row function republish every row, as it does after any cleared backlog. */
  public void requestRepair(TablePipeline pipeline) {
    for (String partition : topicAdmin.listPartitions(pipeline.getRowTopic())) {
      topicAdmin.clearBacklog(partition, TopicNames.RETENTION_SUBSCRIPTION);
    }
  }

  /** Returns whether the row topic has a compaction threshold, at any level of policy. */
  public boolean hasCompactionThreshold(TablePipeline pipeline) {
    return pulsar
            .queryAdmin(
                admin -> admin.topicPolicies().getCompactionThreshold(pipeline.getRowTopic(), true))
            .orElse(0L)
        > 0;
  }

  /**
   * Returns whether the compacted rows of an existing row topic may have a column that the
   * definition of {@code pipeline} excludes.
   */
  public boolean needsCompaction(TablePipeline pipeline) {
    String columnPattern = pipeline.definition().definition().getColumnPattern();
    if (topicAdmin.listPartitions(pipeline.getRowTopic()).isEmpty()) {
      return false;
    }
    return !readCompactedColumns(pipeline).orElse(ColumnFilter.ALL_COLUMNS).equals(columnPattern);
  }

  /** Returns whether the row topic exists, and this command has created or compacted it. */
  public boolean isManaged(TablePipeline pipeline) {
    return !topicAdmin.listPartitions(pipeline.getRowTopic()).isEmpty()
        && readCompactedColumns(pipeline).isPresent();
  }

  private Optional<String> readCompactedColumns(TablePipeline pipeline) {
    return pulsar
        .queryAdmin(admin -> admin.topics().getProperties(pipeline.getRowTopic()))
        .map(properties -> properties.get(COMPACTED_COLUMNS_PROPERTY));
  }

  /** Records that the compacted rows obey the definition of {@code pipeline}. */
  public void recordCompactedColumns(TablePipeline pipeline) {
    Map<String, String> properties =
        Map.of(COMPACTED_COLUMNS_PROPERTY, pipeline.definition().definition().getColumnPattern());
    pulsar.applyUpdate(
        admin -> admin.topics().updateProperties(pipeline.getRowTopic(), properties));
  }

  /** Starts a compaction of {@code topicPartition}. Returns false if one is already running. */
  public boolean tryStartCompaction(String topicPartition) {
    return pulsar
        .queryAdmin(
            admin -> {
              try {
                admin.topics().triggerCompaction(topicPartition);
                return true;
              } catch (PulsarAdminException.ConflictException e) {
                return false;
              }
            })
        .orElse(false);
  }

  public LongRunningProcessStatus getCompactionStatus(String topicPartition) {
    return pulsar
        .queryAdmin(admin -> admin.topics().compactionStatus(topicPartition))
        .orElseGet(LongRunningProcessStatus::new);
  }

  /** Returns the ID of each partition's compacted ledger, which changes with each compaction. */
  public List<Long> listCompactedLedgerIds(TablePipeline pipeline) {
    return topicAdmin.listPartitions(pipeline.getRowTopic()).stream()
        .flatMap(
            partition ->
                pulsar.queryAdmin(admin -> admin.topics().getInternalStats(partition)).stream())
        .map(stats -> stats.compactedLedger == null ? -1 : stats.compactedLedger.ledgerId)
        .toList();
  }
}
