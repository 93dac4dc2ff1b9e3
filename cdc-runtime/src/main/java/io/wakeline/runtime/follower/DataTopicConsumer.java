package io.wakeline.runtime.follower;

import io.wakeline.runtime.pulsar.MessagePosition;
import io.wakeline.runtime.pulsar.OwnershipListener;
import io.wakeline.runtime.pulsar.PulsarInternals;
import io.wakeline.runtime.pulsar.SubscriptionCursor;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.IntConsumer;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.ConsumerBuilder;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.SubscriptionInitialPosition;
import org.apache.pulsar.client.api.SubscriptionType;
import org.apache.pulsar.client.api.schema.GenericRecord;
import org.jspecify.annotations.Nullable;

/**
 * A Failover consumer that never decodes its messages and has bounded memory use.
 *
 * <p>Pulsar's receiver queue is sized in messages, so a size that suits small rows is too large for
 * large rows. However, the broker sends a whole entry for each permit: a batch of rows, or a chunk
 * of one row. The queue is therefore short, and shorter still after a large row, and the consumer
 * is paused unless the queue is empty. Pausing also returns the permits in one command instead of
 * one command for every few messages.
 */
public final class DataTopicConsumer {
  private static final int RECEIVER_QUEUE_ENTRIES = 8;
  private static final int LARGE_EVENT_BYTES = 1 << 20;
  private static final int MAX_CLOSE_ATTEMPTS = 100;
  private static final Duration CLOSE_RETRY_DELAY = Duration.ofMillis(100);

  private final Consumer<GenericRecord> consumer;
  private final IntConsumer queueResizer;
  private final Runnable onReadable;
  private final OwnershipListener ownershipListener;

  /**
   * Whether every event since the queue was last empty was small. Initially false, because no size
   * is known.
   */
  private boolean allEventsSmall;

  private @Nullable CompletableFuture<Message<GenericRecord>> pendingReceive;

  /**
   * Subscribes to {@code topicPartition}. {@code onReadable} runs when a message arrives after an
   * empty poll, and when the ownership changes.
   */
  public static DataTopicConsumer subscribe(
      PulsarClient client,
      String topicPartition,
      String subscription,
      String consumerName,
      Runnable onReadable)
      throws IOException {
    // A re-created topic numbers its schemas from 0 again.
    PulsarInternals.invalidateSchemaCache(client, topicPartition);
    return new DataTopicConsumer(
        client
            .newConsumer(Schema.AUTO_CONSUME())
            .topic(topicPartition)
            .subscriptionName(subscription)
            .subscriptionType(SubscriptionType.Failover)
            // This position also applies to a topic that is deleted and re-created.
            .subscriptionInitialPosition(SubscriptionInitialPosition.Earliest)
            .consumerName(consumerName),
        onReadable);
  }

  public DataTopicConsumer(ConsumerBuilder<GenericRecord> builder, Runnable onReadable)
      throws IOException {
    this.onReadable = onReadable;
    this.ownershipListener = new OwnershipListener(onReadable);
    this.consumer =
        builder
            .receiverQueueSize(1)
            .consumerEventListener(ownershipListener)
            .acknowledgmentGroupTime(0, TimeUnit.SECONDS)
            // A paused consumer may hold an incomplete chunked row for a long time, and expiry
            // would acknowledge it.
            .expireTimeOfIncompleteChunkedMessage(0, TimeUnit.SECONDS)
            .subscribe();
    consumer.pause();
    this.queueResizer = PulsarInternals.createQueueResizer(consumer);
  }

  /** Returns the next message, or null if none is available. */
  public @Nullable Message<GenericRecord> poll() throws IOException {
    Message<GenericRecord> message;
    if (pendingReceive == null) {
      // The messages of a batch enter the queue one by one, so a short wait is worthwhile.
      message = consumer.receive(1, TimeUnit.MILLISECONDS);
    } else if (pendingReceive.isDone()) {
      message = pendingReceive.join();
      pendingReceive = null;
    } else {
      return null;
    }
    if (consumer.getLastDisconnectedTimestamp() != 0
        && (message != null || consumer.isConnected())) {
      // The broker redelivers events after a reconnect, and the topic may have been re-created with
      // other schemas.
      throw new IOException("The connection to the topic was lost.");
    }
    if (message == null) {
      queueResizer.accept(allEventsSmall ? RECEIVER_QUEUE_ENTRIES : 1);
      allEventsSmall = true;
      consumer.resume();
      pendingReceive =
          consumer.receiveAsync().whenComplete((received, failure) -> consumer.pause());
      var unused = pendingReceive.whenComplete((received, failure) -> onReadable.run());
      return null;
    }
    allEventsSmall &= message.size() < LARGE_EVENT_BYTES;
    return message;
  }

  /** Returns whether the subscription has passed {@code messageId}. Blocks for one request. */
  public boolean isAcknowledged(MessageId messageId) {
    return SubscriptionCursor.fetchFromBroker(consumer).hasPassed(MessagePosition.of(messageId));
  }

  /**
   * Acknowledges all messages up to {@code messageId} asynchronously. A lost acknowledgement only
   * repeats work, and the next one covers it.
   */
  public void acknowledge(MessageId messageId) {
    // A rewind disconnects the consumer, and an acknowledgement must not undo the rewind.
    if (consumer.getLastDisconnectedTimestamp() == 0) {
      var unused = consumer.acknowledgeCumulativeAsync(messageId);
    }
  }

  public CompletableFuture<?> whenReadable() {
    return pendingReceive == null ? CompletableFuture.completedFuture(null) : pendingReceive;
  }

  public boolean hasBacklog() {
    return SubscriptionCursor.fetchFromBroker(consumer).hasBacklog();
  }

  public boolean isOwner() {
    return ownershipListener.isActive() && consumer.isConnected();
  }

  /** Deletes the subscription. This fails while it has another consumer. */
  public void unsubscribe() throws IOException {
    consumer.unsubscribe();
  }

  public void close() {
    consumer.pause();
    closeWhenConnected(MAX_CLOSE_ATTEMPTS);
  }

  /**
   * Closes the consumer once it is connected, or when {@code remainingAttempts} is 0. Closing a
   * consumer while it resubscribes drops the connection that all other consumers share.
   */
  private void closeWhenConnected(int remainingAttempts) {
    if (consumer.isConnected() || remainingAttempts == 0) {
      var unused = consumer.closeAsync();
    } else {
      CompletableFuture.delayedExecutor(CLOSE_RETRY_DELAY.toMillis(), TimeUnit.MILLISECONDS)
          .execute(() -> closeWhenConnected(remainingAttempts - 1));
    }
  }
}
