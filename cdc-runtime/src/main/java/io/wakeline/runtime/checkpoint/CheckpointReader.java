package io.wakeline.runtime.checkpoint;

import io.wakeline.runtime.pulsar.LastMessageReader;
import io.wakeline.runtime.pulsar.PulsarCalls;
import io.wakeline.runtime.pulsar.TopicLookup;
import io.wakeline.topic.TopicNames;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.SubscriptionMode;
import org.apache.pulsar.client.api.TopicMessageId;

/** Reads the latest checkpoint, which is the last message of its topic. */
public final class CheckpointReader {
  private CheckpointReader() {}

  /** Returns the topic of the engine's checkpoint for {@code topicPartition}. */
  public static String resolveCheckpointTopic(
      PulsarClient client, String dataTopic, int topicPartition) {
    return resolveFirstPartition(client, TopicNames.getCheckpointTopic(dataTopic, topicPartition));
  }

  /**
   * Returns {@code checkpointTopic}. Checkpoints need a total order, so if the broker has
   * partitioned that topic, only its first partition is used.
   */
  public static String resolveFirstPartition(PulsarClient client, String checkpointTopic) {
    return TopicLookup.fetchPartitions(client, checkpointTopic, /* autoCreate= */ true)
        .join()
        .get(0);
  }

  /**
   * Returns the data topics in the namespace of {@code dataPrefix} that have a checkpoint topic.
   */
  public static List<String> listDataTopics(PulsarClient client, String dataPrefix) {
    // A pattern consumer is the only way to list topics without admin permissions.
    return PulsarCalls.callUnchecked(
        () -> {
          try (Consumer<byte[]> patternConsumer =
              client
                  .newConsumer()
                  .topicsPattern(TopicNames.getCheckpointTopicPattern(dataPrefix))
                  .subscriptionName("wakeline-list-" + UUID.randomUUID())
                  .subscriptionMode(SubscriptionMode.NonDurable)
                  .startPaused(true)
                  .subscribe()) {
            return patternConsumer.getLastMessageIds().stream()
                .map(TopicMessageId::getOwnerTopic)
                .map(TopicNames::getDataTopicOfCheckpoint)
                .distinct()
                .toList();
          }
        });
  }

  public static Optional<EngineCheckpoint> readLatest(
      PulsarClient client, String dataTopic, int topicPartition) throws IOException {
    return readLastMessage(client, dataTopic, topicPartition)
        .map(message -> EngineCheckpoint.fromBytes(message.getData()));
  }

  /** Returns the message that contains the latest checkpoint, with its properties. */
  public static Optional<Message<byte[]>> readLastMessage(
      PulsarClient client, String dataTopic, int topicPartition) throws IOException {
    return LastMessageReader.read(
        client, resolveCheckpointTopic(client, dataTopic, topicPartition));
  }
}
