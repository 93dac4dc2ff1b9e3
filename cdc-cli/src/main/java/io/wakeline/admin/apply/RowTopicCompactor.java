package io.wakeline.admin.apply;

import io.wakeline.admin.client.PollingDeadline;
import io.wakeline.admin.client.RowTopicGateway;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.client.TopicAdmin;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.admin.progress.ProgressListener;
import io.wakeline.admin.status.PipelineStage;
import io.wakeline.admin.status.WatermarkWaiter;
import java.util.HashSet;
import java.util.Set;
import java.util.TreeSet;
import org.apache.pulsar.client.admin.LongRunningProcessStatus;

/**
 * Removes the rows with an earlier set of columns from a compacted row topic. Pulsar's own
 * compaction starts only at a size threshold, which a small or quiet table may never reach.
 */
public final class RowTopicCompactor {
  private final TopicAdmin topicAdmin;
  private final RowTopicGateway rowTopics;
  private final WatermarkWaiter watermarkWaiter;

  public RowTopicCompactor(
      TopicAdmin topicAdmin, RowTopicGateway rowTopics, WatermarkWaiter watermarkWaiter) {
    this.topicAdmin = topicAdmin;
    this.rowTopics = rowTopics;
    this.watermarkWaiter = watermarkWaiter;
  }

  /** Waits until the row function has rewritten every row, and compacts each topic partition. */
  void compactRowTopic(
      TablePipeline pipeline, PollingDeadline deadline, ProgressListener progressListener) {
    watermarkWaiter.awaitWatermark(
        pipeline, PipelineStage.ROW_FUNCTION, deadline, progressListener);
    Set<String> startedPartitions = new HashSet<>();
    Set<String> pendingPartitions =
        new TreeSet<>(topicAdmin.listPartitions(pipeline.getRowTopic()));
    watermarkWaiter.awaitCondition(
        pipeline,
        "compact its row topic",
        progress -> {
          progress.showWaiting("for the compaction of " + pipeline.getRowTopic());
          pendingPartitions.removeIf(partition -> pollCompaction(partition, startedPartitions));
          return pendingPartitions.isEmpty();
        },
        deadline,
        progressListener);
    rowTopics.recordCompactedColumns(pipeline);
  }

  /**
   * Returns whether a compaction that this command started has completed. One that was already
   * running may end before the rewritten rows.
   */
  private boolean pollCompaction(String partition, Set<String> startedPartitions) {
    if (!startedPartitions.contains(partition)) {
      if (rowTopics.tryStartCompaction(partition)) {
        startedPartitions.add(partition);
      }
      return false;
    }
    LongRunningProcessStatus compaction = rowTopics.getCompactionStatus(partition);
    if (compaction.status == LongRunningProcessStatus.Status.ERROR) {
      throw new AdminException(
          ErrorKind.FAILED,
          "Pulsar failed to compact %s: %s. It may still have excluded columns. Read the broker's log, and repeat this command."
              .formatted(partition, compaction.lastError));
    }
    if (compaction.status == LongRunningProcessStatus.Status.NOT_RUN) {
      // The topic has moved to another broker.
      startedPartitions.remove(partition);
    }
    return compaction.status == LongRunningProcessStatus.Status.SUCCESS;
  }
}
