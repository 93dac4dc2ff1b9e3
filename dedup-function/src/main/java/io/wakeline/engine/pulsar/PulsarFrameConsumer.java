package io.wakeline.engine.pulsar;

import io.wakeline.engine.spi.FrameConsumer;
import io.wakeline.runtime.pulsar.MessagePosition;
import io.wakeline.runtime.pulsar.OwnershipListener;
import io.wakeline.runtime.pulsar.PulsarCalls;
import io.wakeline.runtime.signal.ColumnFilter;
import io.wakeline.runtime.task.OwnershipState;
import io.wakeline.topic.TopicNames;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.SubscriptionInitialPosition;
import org.apache.pulsar.client.api.SubscriptionType;
import org.jspecify.annotations.Nullable;

/** A Failover consumer of one partition of a log topic. */
final class PulsarFrameConsumer implements FrameConsumer {
  /**
   * The queue size in frames. It is small because an engine may have hundreds of these consumers.
   */
  private static final int RECEIVER_QUEUE_SIZE = 16;

  private final PulsarClient client;
  private final String topic;
  private final Consumer<byte[]> consumer;
  private final MessagePoller poller;
  private final OwnershipListener ownershipListener;
  private volatile MessageId lastAcknowledgedId = MessageId.earliest;
  private MessageId lastDeliveredId = MessageId.earliest;
  private boolean retentionDeletionRequested;
  private CompletableFuture<?> retentionDeletion = CompletableFuture.completedFuture(null);

  /**
   * Subscribes to {@code topic}. A Failover subscription assigns partitions in the order of
   * consumer names.
   */
  PulsarFrameConsumer(
      PulsarClient client,
      String topic,
      String subscription,
      String consumerName,
      Runnable wakeUp) {
    this.client = client;
    this.topic = topic;
    this.ownershipListener = new OwnershipListener(wakeUp);
    this.consumer =
        PulsarCalls.callUnchecked(
            client
                    .newConsumer()
                    .topic(topic)
                    .subscriptionName(subscription)
                    .subscriptionType(SubscriptionType.Failover)
                    .subscriptionInitialPosition(SubscriptionInitialPosition.Earliest)
                    .consumerName(consumerName)
                    .consumerEventListener(ownershipListener)
                    .receiverQueueSize(RECEIVER_QUEUE_SIZE)
                    // By default the client drops an incomplete chunked frame if the task polls
                    // nothing for a minute,
                    // or when more than ten agents send large frames concurrently.
                    .expireTimeOfIncompleteChunkedMessage(0, TimeUnit.SECONDS)
                    .maxPendingChunkedMessage(0)
                    .acknowledgmentGroupTime(0, TimeUnit.MILLISECONDS)
                ::subscribe);
    this.poller = new MessagePoller(consumer, wakeUp);
  }

  @Override
  public OwnershipState getOwnershipState() {
    return ownershipListener.getOwnershipState();
  }

  @Override
  public @Nullable ReceivedMessage poll() {
    deleteRetentionSubscriptionIfRequested();
    for (Message<byte[]> message = poller.poll(); message != null; message = poller.poll()) {
      MessageId id = message.getMessageId();
      if (id.compareTo(lastAcknowledgedId) <= 0) {
        // The subscription has been rewound, so all messages from here on must be processed again.
        lastAcknowledgedId = MessageId.earliest;
      } else if (id.compareTo(lastDeliveredId) <= 0) {
        // After a reconnect Pulsar redelivers unacknowledged messages, which the session still
        // holds.
        continue;
      }
      // An earlier owner may have crashed before it deleted the retention subscription.
      retentionDeletionRequested |= lastDeliveredId.equals(MessageId.earliest);
      lastDeliveredId = id;
      long lastDisconnectEpochMillis =
          consumer.isConnected() ? consumer.getLastDisconnectedTimestamp() : -1;
      return new ReceivedMessage(
          message.getData(),
          message.hasProperty("segpos"),
          ColumnFilter.fromProperties(message.getProperties()),
          new AckHandle(
              MessagePosition.of(id).toString(),
              message.getPublishTime(),
              () -> acknowledgeUpTo(id, lastDisconnectEpochMillis)));
    }
    return null;
  }

  @Override
  public void deleteRetentionSubscription() {
    retentionDeletionRequested = true;
  }

  @Override
  public void close() {
    PulsarCalls.ignoreResult(consumer.closeAsync());
  }

  /**
   * Acknowledges {@code id} cumulatively. If an acknowledgement is lost or skipped, the next one
   * covers it.
   */
  private void acknowledgeUpTo(MessageId id, long lastDisconnectEpochMillis) {
    // A rewind disconnects the consumer, and acknowledging a frame from before it would undo the
    // rewind.
    if (lastDisconnectEpochMillis == consumer.getLastDisconnectedTimestamp()) {
      lastAcknowledgedId = id;
      PulsarCalls.ignoreResult(consumer.acknowledgeCumulativeAsync(id));
    }
  }

  /**
   * Starts a requested deletion. The deletion fails while an agent is creating the subscription,
   * and is then retried.
   */
  private void deleteRetentionSubscriptionIfRequested() {
    if (retentionDeletion.isDone()
        && (retentionDeletionRequested || retentionDeletion.isCompletedExceptionally())) {
      retentionDeletionRequested = false;
      retentionDeletion =
          client
              .newConsumer()
              .topic(topic)
              .subscriptionName(TopicNames.RETENTION_SUBSCRIPTION)
              .subscriptionType(SubscriptionType.Shared)
              .startPaused(true)
              .subscribeAsync()
              .thenCompose(
                  retentionConsumer ->
                      retentionConsumer
                          .unsubscribeAsync()
                          .whenComplete(
                              (v, e) -> PulsarCalls.ignoreResult(retentionConsumer.closeAsync())))
              .exceptionallyComposeAsync(
                  CompletableFuture::failedFuture,
                  CompletableFuture.delayedExecutor(5, TimeUnit.SECONDS));
    }
  }
}
