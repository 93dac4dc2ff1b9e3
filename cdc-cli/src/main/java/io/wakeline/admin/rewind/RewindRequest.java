package io.wakeline.admin.rewind;

import io.wakeline.admin.client.CassandraTableName;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.admin.status.PipelineStage;
import io.wakeline.admin.status.StageOffset;
import io.wakeline.runtime.pulsar.MessagePosition;
import java.time.Instant;
import java.util.Collection;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The stage to rewind, and where it restarts. */
public record RewindRequest(PipelineStage stage, RewindTarget target) {
  private static final String EARLIEST = "earliest";

  /**
   * Validates the arguments of a rewind, which has either a {@code time} or a {@code position}.
   *
   * @param position a {@link StageOffset}, or {@code earliest}
   * @param stage null for the stage that {@code position} names, or else the engine
   */
  public static RewindRequest parse(
      @Nullable Instant time, @Nullable String position, @Nullable PipelineStage stage) {
    PipelineStage selectedStage = Objects.requireNonNullElse(stage, PipelineStage.ENGINE);
    RewindTarget target;
    if (time != null && position == null) {
      if (time.isAfter(Instant.now())) {
        throw new AdminException(
            ErrorKind.INVALID_INPUT, time + " is in the future. Check the time's zone.");
      }
      target = new RewindTarget.PublishTime(time);
    } else if (time != null || position == null) {
      throw new AdminException(
          ErrorKind.INVALID_INPUT, "Give either --time or --position, and not both.");
    } else if (position.strip().equalsIgnoreCase(EARLIEST)) {
      target = new RewindTarget.EarliestMessage();
    } else {
      StageOffset stageOffset = parseStageOffset(position.strip(), stage);
      selectedStage = stageOffset.stage();
      target = new RewindTarget.AfterPositions(stageOffset.positions());
    }
    return new RewindRequest(selectedStage, target);
  }

  /**
   * Describes the result of this rewind of {@code table}, which has reset the stage to {@code
   * newPositions}.
   */
  public String describeResult(CassandraTableName table, Collection<MessagePosition> newPositions) {
    String subject = "The " + stage + " of " + table;
    return newPositions.isEmpty()
        ? subject + " has read nothing past that point, so it stays where it is."
        : newPositions.stream()
            .map(MessagePosition::toString)
            .collect(Collectors.joining(",", subject + " restarts at ", "."));
  }

  private static StageOffset parseStageOffset(String text, @Nullable PipelineStage stage) {
    StageOffset stageOffset;
    try {
      stageOffset =
          StageOffset.parse(text, Objects.requireNonNullElse(stage, PipelineStage.ENGINE));
    } catch (IllegalArgumentException e) {
      throw new AdminException(
          ErrorKind.INVALID_INPUT,
          "--position takes earliest, or a checkpoint such as engine@12:340. " + e.getMessage(),
          e);
    }
    if (stage != null && stage != stageOffset.stage()) {
      throw new AdminException(
          ErrorKind.INVALID_INPUT,
          text + " is not a checkpoint of the " + stage + ". Drop --stage.");
    }
    return stageOffset;
  }
}
