package io.wakeline.admin.status;

import io.wakeline.admin.client.DeployedConnector;
import io.wakeline.admin.client.RowTopicGateway;
import io.wakeline.admin.client.SearchGateway;
import io.wakeline.admin.client.SearchGatewayPool;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.progress.ProgressIndicator;
import io.wakeline.admin.text.UnitFormat;
import io.wakeline.runtime.checkpoint.EngineCheckpoint;
import io.wakeline.runtime.checkpoint.PendingSnapshot;
import io.wakeline.runtime.checkpoint.RowCheckpoint;
import io.wakeline.sink.elasticsearch.admin.TableIndex;
import io.wakeline.sink.spi.AssignedGeneration;
import io.wakeline.sink.spi.SinkCheckpoint;
import io.wakeline.topic.TopicNames;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The checkpoints of one pipeline. The engine's are read once, at construction, and the others on
 * each call.
 */
public final class PipelineCheckpoints {
  /**
   * A stage's state, aggregated over all topic partitions. Times are epoch milliseconds, or 0 if
   * unknown.
   */
  public record StageSummary(
      long watermarkMillis,
      long firstCapturedEpochMillis,
      long writtenAtEpochMillis,
      List<String> problems,
      List<String> warnings,
      ObeyedRevision revision) {
    static final StageSummary NONE =
        new StageSummary(0, 0, 0, List.of(), List.of(), new ObeyedRevision(0, 0));
  }

  private final SearchGatewayPool searchGateways;
  private final RowTopicGateway rowTopics;
  private final TablePipeline pipeline;
  private final int partitionCount;
  private final List<EngineCheckpoint> engineCheckpoints;

  PipelineCheckpoints(
      SearchGatewayPool searchGateways,
      RowTopicGateway rowTopics,
      TablePipeline pipeline,
      int partitionCount,
      List<EngineCheckpoint> engineCheckpoints) {
    this.searchGateways = searchGateways;
    this.rowTopics = rowTopics;
    this.pipeline = pipeline;
    this.partitionCount = partitionCount;
    this.engineCheckpoints = engineCheckpoints;
  }

  /** Returns the engine's checkpoint for each topic partition that has one. */
  public List<EngineCheckpoint> getEngineCheckpoints() {
    return engineCheckpoints;
  }

  public Optional<EngineCheckpoint> findEngineCheckpoint(int topicPartition) {
    return engineCheckpoints.stream()
        .filter(checkpoint -> checkpoint.topicPartition() == topicPartition)
        .findFirst();
  }

  /** Returns the subscription name of {@code stage}, from its checkpoint or its connector. */
  public Optional<String> findSubscription(PipelineStage stage) {
    if (stage == PipelineStage.ENGINE) {
      return engineCheckpoints.stream().map(EngineCheckpoint::subscription).findFirst();
    }
    if (stage == PipelineStage.ROW_FUNCTION) {
      return Optional.of(TopicNames.ROW_SUBSCRIPTION);
    }
    return pipeline.sinks().stream()
        .map(DeployedConnector::subscription)
        .findFirst()
        .or(
            () ->
                tryQuery(this::readSinkCheckpoints).orElse(List.of()).stream()
                    .map(SinkCheckpoint::subscription)
                    .findFirst());
  }

  public boolean hasSinkCheckpoint() {
    return readSinkCheckpoints().stream().anyMatch(checkpoint -> !checkpoint.indexId().isEmpty());
  }

  public StageSummary summarizeStage(PipelineStage stage) {
    return switch (stage) {
      case ENGINE -> summarizeEngine();
      case SINK -> summarizeSink();
      case ROW_FUNCTION -> readRowCheckpoints().summarizeStage();
    };
  }

  RowCheckpoints readRowCheckpoints() {
    List<RowCheckpoint> checkpoints =
        IntStream.range(0, partitionCount)
            .boxed()
            .flatMap(index -> rowTopics.readCheckpoint(pipeline, index).stream())
            .toList();
    return new RowCheckpoints(
        checkpoints, partitionCount, rowTopics.listUnrepairedLosses(pipeline, checkpoints));
  }

  /** Like {@link #hasSinkReached}, for the row topic and the diff topic. */
  boolean hasRowFunctionReached(long targetEpochMillis) {
    return readRowCheckpoints()
        .hasReached(
            pipeline,
            targetEpochMillis,
            index -> findEngineCheckpoint(index).orElseThrow().lastVersion());
  }

  static String describePendingSnapshot(PendingSnapshot snapshot) {
    return "It is waiting for a resync snapshot of the table: " + snapshot.reason();
  }

  /** Returns the engine's summary, and the sink's if the search cluster responds. */
  public List<StageSummary> summarizeReachableStages() {
    return Stream.concat(Stream.of(summarizeEngine()), summarizeSinkIfReachable().stream())
        .toList();
  }

  StageSummary summarizeEngine() {
    return new StageSummary(
        getMinimumTime(engineCheckpoints, EngineCheckpoint::watermarkMillis),
        engineCheckpoints.stream()
            .mapToLong(EngineCheckpoint::firstCapturedAtEpochMillis)
            .max()
            .orElse(0),
        getMinimumTime(engineCheckpoints, EngineCheckpoint::writtenAtEpochMillis),
        toDistinctList(engineCheckpoints.stream().map(EngineCheckpoint::problem)),
        toDistinctList(
            engineCheckpoints.stream().flatMap(checkpoint -> checkpoint.warnings().stream())),
        ObeyedRevision.of(
            engineCheckpoints.stream().map(EngineCheckpoint::definitionRevision).toList(),
            partitionCount));
  }

  StageSummary summarizeSink() {
    List<SinkCheckpoint> sinkCheckpoints = readSinkCheckpoints();
    List<String> problems =
        new ArrayList<>(toDistinctList(sinkCheckpoints.stream().map(SinkCheckpoint::errorMessage)));
    long watermarkMillis = getMinimumTime(sinkCheckpoints, SinkCheckpoint::searchableUpToMillis);
    Optional<String> mismatch = findIndexMismatch(sinkCheckpoints);
    if (mismatch.isPresent()) {
      watermarkMillis = 0;
      problems.add(mismatch.get());
    }
    Stream<String> resyncWarnings =
        sinkCheckpoints.stream()
            .map(SinkCheckpoint::pendingSnapshot)
            .filter(Objects::nonNull)
            .map(PipelineCheckpoints::describePendingSnapshot);
    Stream<String> warnings =
        sinkCheckpoints.stream()
            .map(SinkCheckpoint::warnings)
            .filter(Objects::nonNull)
            .flatMap(List::stream);
    return new StageSummary(
        watermarkMillis,
        0,
        getMinimumTime(sinkCheckpoints, SinkCheckpoint::writtenAtEpochMillis),
        toDistinctList(problems.stream()),
        toDistinctList(
            Stream.of(resyncWarnings, warnings, describeGenerations(sinkCheckpoints))
                .flatMap(stream -> stream)),
        ObeyedRevision.of(
            sinkCheckpoints.stream().map(SinkCheckpoint::definitionRevision).toList(),
            partitionCount));
  }

  Optional<StageSummary> summarizeSinkIfReachable() {
    return tryQuery(this::summarizeSink);
  }

  /**
   * Returns whether the events up to the engine's checkpoints, and every write before {@code
   * targetEpochMillis}, are searchable.
   */
  boolean hasSinkReached(long targetEpochMillis) {
    List<SinkCheckpoint> sinkCheckpoints = readSinkCheckpoints();
    return getMinimumTime(sinkCheckpoints, SinkCheckpoint::searchableUpToMillis) > targetEpochMillis
        && sinkCheckpoints.stream()
            .allMatch(
                checkpoint ->
                    checkpoint.pendingSnapshot() == null
                        && checkpoint.definitionRevision() >= pipeline.definition().revision()
                        && checkpoint.lastVersion()
                            >= findEngineCheckpoint(checkpoint.partition())
                                .orElseThrow()
                                .lastVersion())
        && findIndexMismatch(sinkCheckpoints).isEmpty();
  }

  /**
   * Returns one status for each snapshot reason, aggregated over its topic partitions and token
   * ranges.
   */
  List<TableStatus.SnapshotStatus> summarizeSnapshots() {
    List<EngineCheckpoint.SnapshotState> allSnapshots =
        engineCheckpoints.stream().flatMap(c -> c.snapshots().stream()).toList();
    List<TableStatus.SnapshotStatus> snapshots = new ArrayList<>();
    for (String reason :
        toDistinctList(allSnapshots.stream().map(EngineCheckpoint.SnapshotState::reason))) {
      List<EngineCheckpoint.SnapshotState> rangeSnapshots =
          allSnapshots.stream().filter(s -> s.reason().equals(reason)).toList();
      snapshots.add(
          new TableStatus.SnapshotStatus(
              reason,
              Instant.ofEpochMilli(
                  rangeSnapshots.stream()
                      .mapToLong(EngineCheckpoint.SnapshotState::startedAtEpochMillis)
                      .min()
                      .orElseThrow()),
              rangeSnapshots.stream()
                  .mapToDouble(EngineCheckpoint.SnapshotState::computeCompletedFraction)
                  .average()
                  .orElseThrow(),
              rangeSnapshots.stream().mapToLong(EngineCheckpoint.SnapshotState::rowCount).sum()));
    }
    return snapshots;
  }

  /**
   * Shows the progress of the engine's snapshots as {@code label}. Returns false if there is none.
   */
  public boolean showSnapshotProgress(ProgressIndicator progress, String label) {
    List<TableStatus.SnapshotStatus> snapshots = summarizeSnapshots();
    if (!snapshots.isEmpty()) {
      progress.showProgress(
          snapshots.stream()
              .mapToDouble(TableStatus.SnapshotStatus::completedFraction)
              .average()
              .orElse(0),
          label
              + ", "
              + UnitFormat.formatCount(
                  snapshots.stream().mapToLong(TableStatus.SnapshotStatus::rowCount).sum(), "row"));
    }
    return !snapshots.isEmpty();
  }

  public int getPartitionCount() {
    return partitionCount;
  }

  /** Returns these engine checkpoints with the sink checkpoints of {@code newPipeline}. */
  PipelineCheckpoints withPipeline(TablePipeline newPipeline) {
    return new PipelineCheckpoints(
        searchGateways, rowTopics, newPipeline, partitionCount, engineCheckpoints);
  }

  /** Returns a warning for a switch in progress, and for each error of the standby generation. */
  private Stream<String> describeGenerations(List<SinkCheckpoint> sinkCheckpoints) {
    AssignedGeneration standby = pipeline.generation().findOther().orElse(null);
    if (standby == null || standby.isLive()) {
      return Stream.empty();
    }
    if (sinkCheckpoints.stream()
        .anyMatch(
            checkpoint ->
                checkpoint.getEffectiveDefinitionState().switchState()
                    != SinkCheckpoint.SwitchState.NONE)) {
      return Stream.of(
          "Readers search generation %d, which is not updated until generation %d has caught up in every topic partition."
              .formatted(standby.number(), pipeline.generation().number()));
    }
    return withPipeline(pipeline.withGeneration(standby)).readSinkCheckpoints().stream()
        .map(SinkCheckpoint::errorMessage)
        .filter(Objects::nonNull)
        .map(error -> "It cannot write the standby generation " + standby.number() + ": " + error);
  }

  /** Returns the sink's checkpoint for each topic partition that has one. */
  public List<SinkCheckpoint> readSinkCheckpoints() {
    return IntStream.range(0, partitionCount)
        .boxed()
        .flatMap(i -> getSearchGateway().readSinkCheckpoint(pipeline.dataTopic(), i).stream())
        .toList();
  }

  /**
   * Returns an error message if {@code sinkCheckpoints} do not refer to the current index. A
   * checkpoint remains after its index is deleted, and is then invalid.
   */
  private Optional<String> findIndexMismatch(List<SinkCheckpoint> sinkCheckpoints) {
    if (sinkCheckpoints.stream().allMatch(checkpoint -> checkpoint.indexId().isEmpty())) {
      return Optional.empty();
    }
    try {
      String indexId =
          getSearchGateway().findIndex(pipeline.table()).map(TableIndex::getId).orElse("");
      return sinkCheckpoints.stream().allMatch(checkpoint -> checkpoint.indexId().equals(indexId))
          ? Optional.empty()
          : Optional.of("Its index has been deleted or replaced. A running sink fills it again.");
    } catch (AdminException e) {
      return Optional.of(SearchGateway.requireAmbiguousIndex(e));
    }
  }

  private SearchGateway getSearchGateway() {
    return searchGateways.getGateway(pipeline);
  }

  /**
   * Returns the minimum time in {@code checkpoints}, or 0 unless every topic partition has a
   * checkpoint.
   */
  private <T> long getMinimumTime(List<T> checkpoints, ToLongFunction<T> getEpochMillis) {
    return getMinimumTime(checkpoints, partitionCount, getEpochMillis);
  }

  static <T> long getMinimumTime(
      List<T> checkpoints, int partitionCount, ToLongFunction<T> getEpochMillis) {
    return checkpoints.size() < partitionCount
        ? 0
        : checkpoints.stream().mapToLong(getEpochMillis).min().orElse(0);
  }

  private static List<String> toDistinctList(Stream<String> texts) {
    return texts.filter(Objects::nonNull).distinct().toList();
  }

  /**
   * Returns the result of {@code query}, or empty if it fails. A deployment without a sink need not
   * have Elasticsearch.
   */
  private static <T> Optional<T> tryQuery(Supplier<T> query) {
    try {
      return Optional.of(query.get());
    } catch (AdminException e) {
      return Optional.empty();
    }
  }
}
