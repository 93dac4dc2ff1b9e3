package io.wakeline.admin.rewind;

import io.wakeline.admin.client.ConnectorAdmin;
import io.wakeline.admin.client.DeployedConnector;
import io.wakeline.admin.client.PollingDeadline;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.client.TopicAdmin;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.admin.progress.ProgressListener;
import io.wakeline.admin.status.PipelineCheckpoints;
import io.wakeline.admin.status.PipelineStage;
import io.wakeline.event.EventProperties;
import io.wakeline.runtime.checkpoint.EngineCheckpoint;
import io.wakeline.runtime.pulsar.MessagePosition;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.pulsar.client.api.Message;

/**
 * Moves a stage's subscription backward. It never moves a subscription forward, which would skip
 * changes. The connector is stopped during the reset, since a late acknowledgement would undo it.
 */
public final class StageRewinder {
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(30);
  private static final Duration START_TIMEOUT = Duration.ofMinutes(1);

  private final TopicAdmin topicAdmin;
  private final ConnectorAdmin connectorAdmin;
  private final PipelineCheckpoints checkpoints;
  private final TablePipeline pipeline;
  private final PipelineStage stage;
  private final ProgressListener progressListener;

  public StageRewinder(
      TopicAdmin topicAdmin,
      ConnectorAdmin connectorAdmin,
      PipelineCheckpoints checkpoints,
      TablePipeline pipeline,
      PipelineStage stage,
      ProgressListener progressListener) {
    this.topicAdmin = topicAdmin;
    this.connectorAdmin = connectorAdmin;
    this.checkpoints = checkpoints;
    this.pipeline = pipeline;
    this.stage = stage;
    this.progressListener = progressListener;
  }

  /**
   * Rewinds to {@code rewindTarget}, and returns the position of the first redelivered entry for
   * each topic partition that was reset.
   */
  public Map<String, MessagePosition> rewindTo(RewindTarget rewindTarget) {
    if (stage == PipelineStage.ROW_FUNCTION) {
      throw new AdminException(
          ErrorKind.INVALID_INPUT,
          "The row function cannot be rewound, since a key never goes back to an older state. Rewind the engine to read rows again, or reset a consumer's own subscription on %s."
              .formatted(pipeline.getRowTopic()));
    }
    List<String> partitions = topicAdmin.listPartitions(stage.getInputTopic(pipeline));
    String subscription =
        checkpoints
            .findSubscription(stage)
            .filter(name -> !partitions.isEmpty())
            .filter(name -> topicAdmin.getSubscriptionStats(partitions.get(0), name).isPresent())
            .orElseThrow(
                () ->
                    createFailedException(
                        "The %s has no subscription on %s. Run: ./cdc enable %s",
                        stage, stage.getInputTopic(pipeline), pipeline.table()));
    if (rewindTarget instanceof RewindTarget.AfterPositions after
        && after.positions().size() != partitions.size()) {
      throw new AdminException(
          ErrorKind.INVALID_INPUT,
          "The checkpoint must hold one position for each of the topic's %d partitions, but has %d."
              .formatted(partitions.size(), after.positions().size()));
    }
    Map<String, MessagePosition> newPositions = new LinkedHashMap<>();
    for (int i = 0; i < partitions.size(); i++) {
      String topicPartition = partitions.get(i);
      MessagePosition acknowledgedPosition =
          topicAdmin.getAcknowledgedPosition(topicPartition, subscription).orElseThrow();
      resolvePosition(rewindTarget, topicPartition, i)
          .filter(newPosition -> newPosition.compareTo(acknowledgedPosition) <= 0)
          .ifPresent(newPosition -> newPositions.put(topicPartition, newPosition));
    }
    if (!newPositions.isEmpty()) {
      boolean restarted = runWithConnectorsStopped(() -> resetCursors(newPositions, subscription));
      if (restarted
          && !new PollingDeadline(START_TIMEOUT)
              .waitUntil(() -> topicAdmin.hasConsumer(partitions.get(0), subscription))) {
        progressListener.onNotice(
            "The " + stage + " has not started again yet. See: ./cdc status " + pipeline.table());
      }
    }
    return newPositions;
  }

  private Optional<MessagePosition> resolvePosition(
      RewindTarget rewindTarget, String topicPartition, int partitionIndex) {
    if (rewindTarget instanceof RewindTarget.PublishTime publishTime) {
      Optional<Message<byte[]>> oldestMessage = topicAdmin.readOldestMessage(topicPartition);
      if (publishTime.time().isBefore(getHistoryStart(oldestMessage, partitionIndex))) {
        throw createPurgedException(publishTime.time(), topicPartition, oldestMessage);
      }
      return topicAdmin.findFirstPositionSince(topicPartition, publishTime.time());
    } else if (rewindTarget instanceof RewindTarget.AfterPositions after) {
      return Optional.of(
          validatePosition(after.positions().get(partitionIndex), topicPartition).next());
    }
    return topicAdmin
        .readOldestMessage(topicPartition)
        .map(message -> MessagePosition.of(message.getMessageId()));
  }

  private MessagePosition validatePosition(MessagePosition position, String topicPartition) {
    List<Long> ledgerIds = topicAdmin.listLedgerIds(topicPartition);
    if (ledgerIds.isEmpty() || position.ledgerId() < ledgerIds.get(0)) {
      throw createPurgedException(
          position, topicPartition, topicAdmin.readOldestMessage(topicPartition));
    }
    // On an idle topic partition, Pulsar moves a subscription to the start of a ledger that is
    // still empty.
    boolean isPastLastEntry =
        position.entryId() >= 0
            && topicAdmin
                .getLastPosition(topicPartition)
                .filter(lastPosition -> position.compareTo(lastPosition) > 0)
                .isPresent();
    if (isPastLastEntry || !ledgerIds.contains(position.ledgerId())) {
      throw new AdminException(
          ErrorKind.INVALID_INPUT,
          "%s is not a position on %s. Use the %s's checkpoint as status prints it."
              .formatted(position, topicPartition, stage));
    }
    return position;
  }

  /**
   * Returns the time from which the topic's history is retained. A data topic that retains its
   * first event is complete from the time when the table was first captured.
   */
  private Instant getHistoryStart(Optional<Message<byte[]>> oldestMessage, int partitionIndex) {
    Optional<EngineCheckpoint> checkpoint =
        stage == PipelineStage.SINK
            ? checkpoints.findEngineCheckpoint(partitionIndex)
            : Optional.empty();
    boolean hasFullHistory =
        oldestMessage
            .map(message -> "0".equals(message.getProperty(EventProperties.PREVIOUS)))
            .orElse(checkpoint.isPresent() && checkpoint.get().lastVersion() == 0);
    if (hasFullHistory && checkpoint.isPresent()) {
      return Instant.ofEpochMilli(checkpoint.get().firstCapturedAtEpochMillis());
    }
    return oldestMessage
        .map(message -> Instant.ofEpochMilli(message.getPublishTime()))
        .orElse(Instant.MAX);
  }

  private void resetCursors(Map<String, MessagePosition> newPositions, String subscription) {
    PollingDeadline deadline = new PollingDeadline(STOP_TIMEOUT);
    for (String topicPartition : newPositions.keySet()) {
      if (!deadline.waitUntil(() -> !topicAdmin.hasConsumer(topicPartition, subscription))) {
        throw createFailedException(
            "Something that this command cannot stop is reading the subscription %s of %s. Stop it"
                + " and try again, or add its namespace to pulsar.connectorNamespaces.",
            subscription, topicPartition);
      }
    }
    newPositions.forEach(
        (topicPartition, newPosition) ->
            topicAdmin.resetCursor(topicPartition, subscription, newPosition));
  }

  /**
   * Runs {@code action} with the stage's connectors stopped. Returns whether any connector was
   * stopped and has therefore been requested to restart.
   */
  private boolean runWithConnectorsStopped(Runnable action) {
    List<DeployedConnector> runningConnectors =
        stage.getConnectors(pipeline).stream()
            .filter(candidate -> connectorAdmin.getState(candidate).isRunning())
            .toList();
    Runnable restart = () -> runningConnectors.forEach(connectorAdmin::startConnector);
    // The shutdown hook ensures that Ctrl-C does not leave the pipeline stopped.
    Thread shutdownHook = new Thread(restart, "wakeline-restart");
    Runtime.getRuntime().addShutdownHook(shutdownHook);
    try {
      for (DeployedConnector connector : runningConnectors) {
        progressListener.onNotice("Pausing the " + connector);
        connectorAdmin.stopConnector(connector);
      }
      action.run();
      return !runningConnectors.isEmpty();
    } finally {
      restart.run();
      Runtime.getRuntime().removeShutdownHook(shutdownHook);
    }
  }

  private AdminException createPurgedException(
      Object rewindTarget, String topicPartition, Optional<Message<byte[]>> oldestMessage) {
    String retainedHistory =
        oldestMessage
            .map(
                message ->
                    "The earliest that remains is %s (--position earliest)."
                        .formatted(Instant.ofEpochMilli(message.getPublishTime())))
            .orElse("No history remains.");
    return createFailedException(
        "%s has been purged from %s, or is older than the topic.\n%s\nTo bring every row up to date, run: ./cdc backfill %s",
        rewindTarget, topicPartition, retainedHistory, pipeline.table());
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency of its own.
  private static AdminException createFailedException(String format, Object... arguments) {
    return new AdminException(ErrorKind.FAILED, format.formatted(arguments));
  }
}
