package io.wakeline.admin.verify;

import io.wakeline.admin.client.PollingDeadline;
import io.wakeline.admin.client.PulsarGateway;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.client.TopicAdmin;
import io.wakeline.admin.status.CheckpointLoader;
import io.wakeline.admin.status.PipelineStage;
import io.wakeline.admin.status.StatusService;
import io.wakeline.admin.status.TableStatus;
import io.wakeline.admin.status.WatermarkWaiter;
import io.wakeline.position.RowPositionEncoder;
import io.wakeline.runtime.checkpoint.EngineCheckpoint;
import io.wakeline.token.TokenRange;
import io.wakeline.token.TokenRangeSet;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Distinguishes real differences from in-flight writes.
 *
 * <p>The rechecker starts reading the data topic, waits for the last stage's watermark, compares
 * the candidates again, and then waits for the engine's watermark. If a row and its document
 * differed in that comparison only because of a write, that write's event was published in between,
 * and the row position is discarded. This holds even for a row that changes continuously or reverts
 * to an earlier value.
 */
public final class DifferenceRechecker {
  private static final int MAX_RANGE_COUNT = 256;

  /**
   * An expired cell disappears from reads immediately, and its event reaches the data topic after
   * this delay.
   */
  private static final Duration EXPIRY_DELAY = Duration.ofSeconds(5);

  private final PulsarGateway pulsar;
  private final TopicAdmin topicAdmin;
  private final CheckpointLoader checkpointLoader;
  private final StatusService statusService;
  private final WatermarkWaiter watermarkWaiter;

  public DifferenceRechecker(
      PulsarGateway pulsar,
      TopicAdmin topicAdmin,
      CheckpointLoader checkpointLoader,
      StatusService statusService,
      WatermarkWaiter watermarkWaiter) {
    this.pulsar = pulsar;
    this.topicAdmin = topicAdmin;
    this.checkpointLoader = checkpointLoader;
    this.statusService = statusService;
    this.watermarkWaiter = watermarkWaiter;
  }

  /**
   * Returns the differences at the row positions of {@code candidates} that no concurrent write
   * explains.
   */
  List<DocumentDifference> confirmDifferences(
      VerificationRequest request,
      PipelineStage lastStage,
      List<DocumentDifference> candidates,
      Function<Set<String>, List<DocumentDifference>> comparison) {
    TablePipeline pipeline = request.pipeline();
    Duration timeout = request.timeout();
    Set<String> rowPositions =
        candidates.stream()
            .map(DocumentDifference::rowPosition)
            .filter(Objects::nonNull)
            .collect(Collectors.toSet());
    try (ConcurrentWriteTracker writeTracker =
        new ConcurrentWriteTracker(pulsar, topicAdmin, pipeline, rowPositions)) {
      awaitWatermark(request, lastStage);
      List<DocumentDifference> remainingDifferences =
          new ArrayList<>(
              comparison.apply(
                  writeTracker.awaitUnmodifiedPositions(new PollingDeadline(timeout))));
      if (!remainingDifferences.isEmpty()) {
        if (checkpointLoader.loadCheckpoints(pipeline).getEngineCheckpoints().stream()
            .anyMatch(EngineCheckpoint::hasExpiries)) {
          PollingDeadline.sleep(EXPIRY_DELAY);
        }
        awaitWatermark(request, PipelineStage.ENGINE);
        Set<String> unmodifiedRowPositions =
            writeTracker.awaitUnmodifiedPositions(new PollingDeadline(timeout));
        remainingDifferences.removeIf(
            difference -> !unmodifiedRowPositions.contains(difference.rowPosition()));
      }
      return remainingDifferences;
    }
  }

  void awaitWatermark(VerificationRequest request, PipelineStage stage) {
    watermarkWaiter.awaitWatermark(
        request.pipeline(),
        stage,
        new PollingDeadline(request.timeout()),
        request.progressListener());
  }

  /**
   * Returns whether writes reach {@code lastStage} of {@code pipeline}, which a recheck requires.
   */
  boolean isPipelineRunning(TablePipeline pipeline, PipelineStage lastStage) {
    TableStatus report = statusService.readTableStatus(pipeline);
    TableStatus.StageStatus lastStageStatus =
        lastStage == PipelineStage.ROW_FUNCTION
            ? Objects.requireNonNull(report.rowFunction()).stageStatus()
            : report.index().sink();
    return !pipeline.definition().paused()
        && Boolean.TRUE.equals(report.capture().cdcEnabled())
        && !report.capture().bypassesCommitLog()
        && report.engine().stageStatus().subscription().attached()
        && lastStageStatus.subscription().attached();
  }

  /** Returns a bounded number of token ranges that cover {@code rowPositions}. */
  static List<TokenRange> toTokenRanges(Set<String> rowPositions) {
    TokenRangeSet tokenRanges = new TokenRangeSet(MAX_RANGE_COUNT);
    rowPositions.stream()
        .map(RowPositionEncoder::decodeToken)
        .forEach(token -> tokenRanges.add(TokenRange.of(token)));
    return tokenRanges.toList();
  }

  static List<DocumentDifference> comparePositions(
      TableIndexComparator comparator, Set<String> rowPositions) {
    List<DocumentDifference> differences = new ArrayList<>();
    toTokenRanges(rowPositions)
        .forEach(
            range ->
                comparator.compareRange(
                    range.getFirstToken(),
                    range.getLastToken(),
                    difference -> {
                      if (rowPositions.contains(difference.rowPosition())) {
                        differences.add(difference);
                      }
                    }));
    return differences;
  }
}
