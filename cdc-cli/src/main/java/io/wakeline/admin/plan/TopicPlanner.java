package io.wakeline.admin.plan;

import io.wakeline.admin.client.PulsarGateway;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.client.TopicAdmin;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.admin.text.ShellCommandFormatter;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Plans the creation of a table's topics. */
public final class TopicPlanner {
  private final PulsarGateway pulsar;
  private final TopicAdmin topicAdmin;

  public TopicPlanner(PulsarGateway pulsar, TopicAdmin topicAdmin) {
    this.pulsar = pulsar;
    this.topicAdmin = topicAdmin;
  }

  /**
   * Plans the missing partitioned topics. The log topic and the data topic must have the same
   * partition count.
   */
  public List<PlanStep> planTopicCreation(
      TablePipeline pipeline, @Nullable Integer requestedPartitionCount) {
    List<String> topics = List.of(pipeline.logTopic(), pipeline.dataTopic());
    List<Integer> existingPartitionCounts =
        topics.stream().map(topic -> topicAdmin.listPartitions(topic).size()).toList();
    int partitionCount =
        requestedPartitionCount != null
            ? requestedPartitionCount
            : Math.max(existingPartitionCounts.get(0), existingPartitionCounts.get(1));
    List<PlanStep> steps = new ArrayList<>();
    for (int i = 0; i < topics.size(); i++) {
      String topic = topics.get(i);
      if (existingPartitionCounts.get(i) > 0 && existingPartitionCounts.get(i) != partitionCount) {
        throw createPartitionCountException(topic, partitionCount, existingPartitionCounts.get(i));
      } else if (existingPartitionCounts.get(i) == 0 && partitionCount > 1) {
        steps.add(
            new PlanStep(
                "Create " + topic + " with " + partitionCount + " partitions",
                ShellCommandFormatter.formatCommand(
                    "pulsar-admin topics create-partitioned-topic --partitions " + partitionCount,
                    topic),
                () ->
                    pulsar.applyUpdate(
                        admin -> admin.topics().createPartitionedTopic(topic, partitionCount))));
      }
    }
    return steps;
  }

  static AdminException createPartitionCountException(
      String topic, int expectedCount, int existingCount) {
    return new AdminException(
        ErrorKind.FAILED,
        "%s needs %d partitions, but exists with %d. See Scaling in docs/operations.md."
            .formatted(topic, expectedCount, existingCount));
  }
}
