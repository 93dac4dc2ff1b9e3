package io.wakeline.admin.plan;

import io.wakeline.admin.client.PollingDeadline;
import io.wakeline.admin.client.PulsarGateway;
import io.wakeline.admin.client.TopicAdmin;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.admin.text.ShellCommandFormatter;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Plans the deletion of topics. */
final class TopicDeletionPlanner {
  /** The time allowed for agents and connectors to disconnect. */
  private static final Duration DISCONNECT_TIMEOUT = Duration.ofSeconds(15);

  private final PulsarGateway pulsar;
  private final TopicAdmin topicAdmin;

  TopicDeletionPlanner(PulsarGateway pulsar, TopicAdmin topicAdmin) {
    this.pulsar = pulsar;
    this.topicAdmin = topicAdmin;
  }

  /** Plans that {@code topics} are deleted in their order, once none of them has a client. */
  List<PlanStep> planDeletion(List<String> topics) {
    return topics.isEmpty()
        ? List.of()
        : Stream.concat(
                Stream.of(createAwaitUnusedStep(topics)),
                topics.stream().map(this::createDeleteStep))
            .toList();
  }

  /**
   * Returns a step that waits until no client is connected to {@code topics}. A connected client
   * recreates a deleted topic. For a partitioned topic it recreates only the partitions, and then
   * no connector with a topic pattern can subscribe in that namespace.
   */
  private PlanStep createAwaitUnusedStep(List<String> topics) {

    Supplier<List<String>> clients =
        () -> topics.stream().flatMap(topic -> topicAdmin.describeClients(topic).stream()).toList();
    return new PlanStep(
        "See that nothing is connected to the topics",
        ShellCommandFormatter.formatCommand("pulsar-admin topics stats", topics.get(0)),
        () -> {
          if (!new PollingDeadline(DISCONNECT_TIMEOUT).waitUntil(() -> clients.get().isEmpty())) {
            throw new AdminException(
                ErrorKind.FAILED,
                "No topic was deleted, since these would make it again. Stop them, and repeat the command:\n  "
                    + String.join("\n  ", clients.get()));
          }
        });
  }

  PlanStep createDeleteStep(String topic) {
    boolean partitioned = topicAdmin.getPartitionCount(topic) > 0;
    return new PlanStep(
        "Delete the topic " + topic,
        ShellCommandFormatter.formatCommand(
            "pulsar-admin topics",
            partitioned ? "delete-partitioned-topic" : "delete",
            "--force",
            topic),
        () ->
            pulsar.applyUpdate(
                admin -> {
                  if (partitioned) {
                    admin.topics().deletePartitionedTopic(topic, true);
                  } else {
                    admin.topics().delete(topic, true);
                  }
                }));
  }
}
