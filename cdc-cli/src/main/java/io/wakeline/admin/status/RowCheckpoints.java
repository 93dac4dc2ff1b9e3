package io.wakeline.admin.status;

import io.wakeline.admin.client.TablePipeline;
import io.wakeline.runtime.checkpoint.RowCheckpoint;
import java.util.List;
import java.util.Objects;
import java.util.function.IntToLongFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/**
 * The row function's checkpoints for one table.
 *
 * @param checkpoints the checkpoint of each topic partition that has one
 * @param topicProblems the faults of the row topic that the checkpoints do not report
 */
record RowCheckpoints(
    List<RowCheckpoint> checkpoints, int partitionCount, List<String> topicProblems) {

  PipelineCheckpoints.StageSummary summarizeStage() {
    Stream<String> resyncWarnings =
        checkpoints.stream()
            .map(RowCheckpoint::pendingSnapshot)
            .filter(Objects::nonNull)
            .map(PipelineCheckpoints::describePendingSnapshot);
    Stream<String> activities =
        checkpoints.stream()
            .map(RowCheckpoint::activity)
            .filter(Objects::nonNull)
            .map(activity -> "It is " + activity + ".");
    return new PipelineCheckpoints.StageSummary(
        getMinimumTime(RowCheckpoint::watermarkMillis),
        0,
        getMinimumTime(RowCheckpoint::writtenAtEpochMillis),
        Stream.concat(checkpoints.stream().map(RowCheckpoint::problem), topicProblems.stream())
            .filter(Objects::nonNull)
            .distinct()
            .toList(),
        Stream.concat(resyncWarnings, activities).distinct().toList(),
        ObeyedRevision.of(
            checkpoints.stream().map(RowCheckpoint::definitionRevision).toList(), partitionCount));
  }

  long sumRowCounts() {
    return checkpoints.stream().mapToLong(RowCheckpoint::rowCount).sum();
  }

  /**
   * Returns whether the topics of {@code pipeline} have every write before {@code
   * targetEpochMillis}, and every event up to {@code getEngineVersion} of each topic partition.
   */
  boolean hasReached(
      TablePipeline pipeline, long targetEpochMillis, IntToLongFunction getEngineVersion) {
    return getMinimumTime(RowCheckpoint::watermarkMillis) > targetEpochMillis
        && topicProblems.isEmpty()
        && checkpoints.stream()
            .allMatch(
                checkpoint ->
                    checkpoint.pendingSnapshot() == null
                        && checkpoint.problem() == null
                        && checkpoint.definitionRevision() >= pipeline.definition().revision()
                        && (checkpoint.diffTopic() || !pipeline.hasDiffTopic())
                        && checkpoint.lastVersion()
                            >= getEngineVersion.applyAsLong(checkpoint.partition()));
  }

  private long getMinimumTime(ToLongFunction<RowCheckpoint> getEpochMillis) {
    return PipelineCheckpoints.getMinimumTime(checkpoints, partitionCount, getEpochMillis);
  }
}
