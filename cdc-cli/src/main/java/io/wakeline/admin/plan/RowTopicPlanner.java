package io.wakeline.admin.plan;

import io.wakeline.admin.client.PollingDeadline;
import io.wakeline.admin.client.PulsarGateway;
import io.wakeline.admin.client.RowTopicGateway;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.client.TopicAdmin;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.admin.text.ShellCommandFormatter;
import io.wakeline.admin.text.UnitFormat;
import io.wakeline.runtime.checkpoint.RowCheckpoint;
import io.wakeline.topic.TopicNames;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.pulsar.client.admin.PulsarAdminException;
import org.jspecify.annotations.Nullable;

/** Plans the creation and the deletion of row topics and diff topics. */
public final class RowTopicPlanner {
  /** Covers the start of a function that an earlier step has created or started. */
  private static final Duration ADOPTION_TIMEOUT = Duration.ofMinutes(2);

  private final PulsarGateway pulsar;
  private final TopicAdmin topicAdmin;
  private final RowTopicGateway rowTopics;
  private final TopicDeletionPlanner deletionPlanner;

  public RowTopicPlanner(PulsarGateway pulsar, TopicAdmin topicAdmin, RowTopicGateway rowTopics) {
    this.pulsar = pulsar;
    this.topicAdmin = topicAdmin;
    this.rowTopics = rowTopics;
    this.deletionPlanner = new TopicDeletionPlanner(pulsar, topicAdmin);
  }

  /**
   * Plans the missing topics of {@code target}, and throws if an existing one has another partition
   * count than the data topic.
   *
   * @param requestedPartitionCount the partition count of a data topic that an earlier step creates
   */
  public List<PlanStep> planCreation(
      TablePipeline target, @Nullable Integer requestedPartitionCount) {
    if (!target.hasRowTopic()) {
      return List.of();
    }
    int partitionCount =
        requestedPartitionCount != null
            ? requestedPartitionCount
            : Math.max(countPartitions(target.logTopic()), countPartitions(target.dataTopic()));
    List<PlanStep> steps = new ArrayList<>();
    boolean hasRowTopic = checkExists(target.getRowTopic(), partitionCount);
    if (!hasRowTopic) {
      steps.add(
          createTopicStep(
              target,
              target.getRowTopic(),
              partitionCount,
              () -> rowTopics.recordCompactedColumns(target)));
    }
    if (!hasRowTopic || !rowTopics.hasCompactionThreshold(target)) {
      steps.add(createThresholdStep(target));
    }
    if (target.hasDiffTopic() && !checkExists(target.getDiffTopic(), partitionCount)) {
      steps.add(createTopicStep(target, target.getDiffTopic(), partitionCount, () -> {}));
    }
    return steps;
  }

  /**
   * Plans the deletion of the topics that the row function has written for {@code current} and that
   * {@code target} lacks, since their readers would take outdated rows for current ones. The row
   * topic goes last, and identifies an interrupted deletion.
   */
  public List<PlanStep> planDeletion(TablePipeline current, TablePipeline target) {
    if (target.hasDiffTopic() || !(current.hasRowTopic() || rowTopics.isManaged(target))) {
      return List.of();
    }
    if (target.hasRowTopic()) {
      List<PlanStep> diffSteps =
          new ArrayList<>(
              deletionPlanner.planDeletion(selectExistingTopics(Stream.of(target.getDiffTopic()))));
      if (!diffSteps.isEmpty()) {
        diffSteps.add(0, createAwaitDiffEndStep(target));
      }
      return diffSteps;
    }
    int partitionCount = Math.max(1, countPartitions(target.dataTopic()));
    Stream<String> checkpointTopics =
        IntStream.range(0, partitionCount)
            .mapToObj(index -> TopicNames.getRowCheckpointTopic(target.dataTopic(), index));
    List<String> topics =
        selectExistingTopics(
            Stream.concat(
                checkpointTopics, Stream.of(target.getDiffTopic(), target.getRowTopic())));
    List<PlanStep> steps = new ArrayList<>(deletionPlanner.planDeletion(topics));
    // Once the function has released the topics, it no longer creates the subscription again.
    steps.add(Math.min(1, steps.size()), createUnsubscribeStep(target.dataTopic()));
    return steps;
  }

  /**
   * A function whose checkpoint has the diff topic opens that topic at the start of each session.
   */
  private PlanStep createAwaitDiffEndStep(TablePipeline pipeline) {
    int partitionCount = Math.max(1, countPartitions(pipeline.dataTopic()));
    BooleanSupplier hasEnded =
        () ->
            IntStream.range(0, partitionCount)
                .boxed()
                .flatMap(index -> rowTopics.readCheckpoint(pipeline, index).stream())
                .noneMatch(RowCheckpoint::diffTopic);
    return new PlanStep(
        "See that the row function no longer writes " + pipeline.getDiffTopic(),
        "./cdc status " + pipeline.table(),
        () -> {
          if (!new PollingDeadline(ADOPTION_TIMEOUT).waitUntil(hasEnded)) {
            throw new AdminException(
                ErrorKind.FAILED,
                "%s was not deleted, since the row function has not adopted the definition. See ./cdc status %s, and repeat this command."
                    .formatted(pipeline.getDiffTopic(), pipeline.table()));
          }
        });
  }

  private PlanStep createUnsubscribeStep(String dataTopic) {
    return new PlanStep(
        "Delete the row function's subscription on " + dataTopic,
        ShellCommandFormatter.formatCommand(
            "pulsar-admin topics unsubscribe --force -s", TopicNames.ROW_SUBSCRIPTION, dataTopic),
        () -> {
          for (String partition : topicAdmin.listPartitions(dataTopic)) {
            pulsar.applyUpdate(
                admin -> {
                  try {
                    admin.topics().deleteSubscription(partition, TopicNames.ROW_SUBSCRIPTION, true);
                  } catch (PulsarAdminException.NotFoundException e) {
                    // A running function has already unsubscribed.
                  }
                });
          }
        });
  }

  /** Returns whether {@code topic} exists. A {@code partitionCount} of 0 accepts any count. */
  private boolean checkExists(String topic, int partitionCount) {
    int existingCount = countPartitions(topic);
    if (existingCount > 0 && partitionCount > 0 && existingCount != partitionCount) {
      throw TopicPlanner.createPartitionCountException(topic, partitionCount, existingCount);
    }
    return existingCount > 0;
  }

  private PlanStep createTopicStep(
      TablePipeline pipeline, String topic, int expectedPartitionCount, Runnable onCreated) {
    boolean isPartitioned = expectedPartitionCount > 1;
    return new PlanStep(
        "Create "
            + topic
            + (isPartitioned ? " with " + expectedPartitionCount + " partitions" : ""),
        ShellCommandFormatter.formatCommand(
            isPartitioned
                ? "pulsar-admin topics create-partitioned-topic --partitions "
                    + expectedPartitionCount
                : "pulsar-admin topics create",
            topic),
        () -> {
          // For a data topic that does not exist yet, the broker's policy decides at this lookup.
          List<String> dataPartitions =
              pulsar.callWithClient(
                  client -> client.getPartitionsForTopic(pipeline.dataTopic(), true).join());
          pulsar.applyUpdate(
              admin -> {
                if (dataPartitions.equals(List.of(pipeline.dataTopic()))) {
                  admin.topics().createNonPartitionedTopic(topic);
                } else {
                  admin.topics().createPartitionedTopic(topic, dataPartitions.size());
                }
              });
          onCreated.run();
        });
  }

  private PlanStep createThresholdStep(TablePipeline pipeline) {
    String topic = pipeline.getRowTopic();
    long thresholdBytes = TopicNames.ROW_COMPACTION_THRESHOLD_BYTES;
    return new PlanStep(
        "Compact %s after every %s".formatted(topic, UnitFormat.formatByteSize(thresholdBytes)),
        ShellCommandFormatter.formatCommand(
            "pulsar-admin topicPolicies set-compaction-threshold --threshold " + thresholdBytes,
            topic),
        () -> {
          // A broker without topic policies refuses the update, but may have a default threshold.
          if (!rowTopics.hasCompactionThreshold(pipeline)) {
            pulsar.applyUpdate(
                admin -> admin.topicPolicies().setCompactionThreshold(topic, thresholdBytes));
          }
        });
  }

  private List<String> selectExistingTopics(Stream<String> topics) {
    return topics.filter(topic -> countPartitions(topic) > 0).toList();
  }

  private int countPartitions(String topic) {
    return topicAdmin.listPartitions(topic).size();
  }
}
