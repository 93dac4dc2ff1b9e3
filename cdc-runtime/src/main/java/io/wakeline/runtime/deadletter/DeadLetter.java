package io.wakeline.runtime.deadletter;

import io.wakeline.runtime.pulsar.RetentionSubscription;
import io.wakeline.runtime.pulsar.TopicLookup;
import io.wakeline.topic.TopicNames;
import java.util.HashMap;
import java.util.Map;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.jspecify.annotations.Nullable;

/**
 * The metadata of a dead letter. It is stored as the properties of a message on the table's
 * dead-letter topic, whose payload is the rejected data. The open dead letters are the backlog of
 * {@link TopicNames#RETENTION_SUBSCRIPTION} on that topic.
 *
 * @param stage {@code engine} or {@code sink}
 * @param key the row key or document id, in human-readable form
 * @param position the row position, from which a retry derives the token to reselect
 */
public record DeadLetter(
    String stage, String reason, @Nullable String key, @Nullable String position) {

  /** The property in which a sink names its subscription. Release 0.1.0 did not set it. */
  public static final String SUBSCRIPTION_PROPERTY = "subscription";

  /**
   * The start of the range in a retry receipt. A receipt is a message with this property and {@link
   * #RETRIED_UP_TO_PROPERTY}, and is not a dead letter. It records that the dead letters after the
   * first message position, up to the second, were retried. Both positions are {@code
   * ledger:entry}.
   */
  public static final String RETRIED_AFTER_PROPERTY = "retriedAfter";

  public static final String RETRIED_UP_TO_PROPERTY = "retriedUpTo";

  public static boolean isReceipt(Message<?> message) {
    return message.hasProperty(RETRIED_UP_TO_PROPERTY);
  }

  /**
   * Returns the dead-letter topic of {@code dataTopic}, or its first partition if the broker has
   * partitioned it.
   */
  public static String findPartition(PulsarClient client, String dataTopic) {
    return TopicLookup.fetchPartitions(
            client, TopicNames.getDeadLetterTopic(dataTopic), /* autoCreate= */ true)
        .join()
        .get(0);
  }

  public static DeadLetter of(Message<?> message) {
    Map<String, String> properties = message.getProperties();
    return new DeadLetter(
        properties.getOrDefault("stage", "unknown"),
        properties.getOrDefault("reason", "unknown"),
        properties.get("key"),
        properties.get("position"));
  }

  public Map<String, String> toProperties() {
    Map<String, String> properties = new HashMap<>(Map.of("stage", stage, "reason", reason));
    if (key != null) {
      properties.put("key", key);
    }
    if (position != null) {
      properties.put("position", position);
    }
    return properties;
  }

  /**
   * Creates a producer on a table's dead-letter topic. The retention subscription is created first,
   * so that Pulsar retains the messages.
   */
  public static Producer<byte[]> openProducer(PulsarClient client, String dataTopic)
      throws PulsarClientException {
    String topic = findPartition(client, dataTopic);
    RetentionSubscription.createPausedConsumer(client, topic).close();
    return client
        .newProducer()
        .topic(topic)
        .enableBatching(false)
        .enableChunking(true)
        .chunkMaxMessageSize(TopicNames.CHUNK_BYTES)
        .create();
  }
}
