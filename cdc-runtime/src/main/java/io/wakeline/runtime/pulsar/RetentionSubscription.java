package io.wakeline.runtime.pulsar;

import io.wakeline.topic.TopicNames;
import java.util.concurrent.TimeUnit;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.SubscriptionInitialPosition;
import org.apache.pulsar.client.api.SubscriptionType;

/**
 * The shared subscription whose backlog is a table's pending expiries, or its open dead letters.
 */
public final class RetentionSubscription {
  private RetentionSubscription() {}

  /**
   * Returns a paused consumer for a topic whose messages are released in order, by cumulative
   * acknowledgements.
   */
  public static Consumer<byte[]> createTrailingConsumer(PulsarClient client, String topic)
      throws PulsarClientException {
    return client
        .newConsumer()
        .topic(topic)
        .subscriptionName(TopicNames.RETENTION_SUBSCRIPTION)
        .subscriptionType(SubscriptionType.Failover)
        .subscriptionInitialPosition(SubscriptionInitialPosition.Earliest)
        .acknowledgmentGroupTime(0, TimeUnit.SECONDS)
        .startPaused(true)
        .subscribe();
  }

  /** Creates the subscription on {@code topic} if it is missing, and returns a paused consumer. */
  public static Consumer<byte[]> createPausedConsumer(PulsarClient client, String topic)
      throws PulsarClientException {
    return client
        .newConsumer()
        .topic(topic)
        .subscriptionName(TopicNames.RETENTION_SUBSCRIPTION)
        .subscriptionType(SubscriptionType.Shared)
        .subscriptionInitialPosition(SubscriptionInitialPosition.Earliest)
        .isAckReceiptEnabled(true)
        // Grouping runs a timer for each consumer, and this one rarely acknowledges.
        .acknowledgmentGroupTime(0, TimeUnit.SECONDS)
        .startPaused(true)
        .subscribe();
  }
}
