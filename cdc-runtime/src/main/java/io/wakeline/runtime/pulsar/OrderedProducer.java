package io.wakeline.runtime.pulsar;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.wakeline.runtime.task.MonotonicClock;
import io.wakeline.runtime.task.RetriableException;
import io.wakeline.time.MonotonicTime;
import io.wakeline.topic.TopicNames;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.ProducerBuilder;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.TypedMessageBuilder;
import org.jspecify.annotations.Nullable;

/**
 * Sends a task's messages of any size to one topic, in order.
 *
 * <p>A Pulsar producer either batches or chunks, and a fenced topic allows only one producer. This
 * class therefore replaces the producer when large messages start or stop, each time after all
 * earlier messages are stored.
 */
public final class OrderedProducer<T> {
  private static final int CHUNKING_THRESHOLD_BYTES = 768 << 10;
  private static final Duration MIN_CHUNKING_PERIOD = Duration.ofSeconds(3);
  private static final int MESSAGE_OVERHEAD_BYTES = 400;
  private static final int MAX_BATCH_MESSAGE_COUNT = 1000;

  /** This is less than the 100 ms that the client waits before it reconnects. */
  private static final Duration CONNECTION_CHECK_INTERVAL = Duration.ofMillis(40);

  private final InFlightSends inFlightSends;
  private final Executor connectionCheckExecutor;
  private final MonotonicClock monotonicClock;
  private final byte[] orderingKey;
  private final Runnable confirmOwnership;
  private final List<CompletableFuture<?>> unflushedSends = new ArrayList<>();
  private long unflushedBytes;
  private @Nullable ProducerTarget<T> target;
  private @Nullable Producer<T> producer;
  private boolean chunking;
  private boolean chunkingAllowed = true;
  private @Nullable CompletableFuture<MessageId> lastSend;
  private MonotonicTime lastLargeMessageTime = MonotonicTime.ORIGIN;

  private record ProducerTarget<T>(String topic, ProducerBuilder<T> builder) {}

  /**
   * Creates a producer. {@code confirmOwnership} throws if another instance owns the topic
   * partition {@code partitionIndex}.
   */
  public OrderedProducer(
      int partitionIndex,
      Executor connectionCheckExecutor,
      MonotonicClock monotonicClock,
      InFlightSends inFlightSends,
      Runnable confirmOwnership) {
    this.inFlightSends = inFlightSends;
    this.connectionCheckExecutor = connectionCheckExecutor;
    this.monotonicClock = monotonicClock;
    this.orderingKey = Integer.toString(partitionIndex).getBytes(UTF_8);
    this.confirmOwnership = confirmOwnership;
  }

  /**
   * Opens {@code topic}, or reopens it with another schema.
   *
   * @param builder a builder with the schema and the access mode set
   * @throws RetriableException if Pulsar rejects the producer
   */
  public void openTopic(String topic, ProducerBuilder<T> builder) {
    target = new ProducerTarget<>(topic, builder);
    reopenProducer(false);
  }

  public boolean isOpen() {
    return producer != null;
  }

  /**
   * Sends large messages whole, as a compacted topic requires: compaction keeps only a last chunk.
   */
  public void disableChunking() {
    chunkingAllowed = false;
  }

  /** Returns whether the open producer has lost its connection at any time. */
  public boolean hasDisconnected() {
    return producer != null && producer.getLastDisconnectedTimestamp() != 0;
  }

  /** Waits until the last sent message is stored, and returns its id; null if none was sent. */
  public @Nullable MessageId awaitLastMessageId() {
    return lastSend == null ? null : PulsarCalls.awaitResult(lastSend);
  }

  /** Sends a message of about {@code sizeBytes} bytes asynchronously. */
  public void sendMessage(int sizeBytes, Consumer<TypedMessageBuilder<T>> messageInitializer) {
    boolean isLarge = chunkingAllowed && sizeBytes > CHUNKING_THRESHOLD_BYTES;
    if (isLarge) {
      lastLargeMessageTime = monotonicClock.now();
    }
    Producer<T> current = producer;
    if (current == null
        || (isLarge != chunking
            && (isLarge
                || monotonicClock.now().isAfter(lastLargeMessageTime.plus(MIN_CHUNKING_PERIOD))))) {
      try {
        current = reopenProducer(isLarge);
      } catch (RetriableException e) {
        // The caller's work is partly done, so this failure cannot be retried within the session.
        throw new IllegalStateException("The producer cannot be reopened", e);
      }
    }
    // A single ordering key keeps Key_Shared consumers in order and keeps batches large.
    TypedMessageBuilder<T> message = current.newMessage().orderingKey(orderingKey);
    messageInitializer.accept(message);
    lastSend = message.sendAsync();
    unflushedSends.add(lastSend);
    unflushedBytes += sizeBytes + MESSAGE_OVERHEAD_BYTES;
    // Only flushed messages count toward backpressure.
    if (unflushedSends.size() == MAX_BATCH_MESSAGE_COUNT) {
      flush();
    }
  }

  public void flush() {
    if (producer != null && !unflushedSends.isEmpty()) {
      PulsarCalls.ignoreResult(producer.flushAsync());
      CompletableFuture<Void> stored =
          CompletableFuture.allOf(unflushedSends.toArray(CompletableFuture<?>[]::new));
      inFlightSends.add(stored, unflushedBytes);
      failOnDisconnect(producer, stored);
      unflushedSends.clear();
      unflushedBytes = 0;
    }
  }

  public CompletableFuture<Void> close() {
    Producer<T> closing = producer;
    producer = null;
    return closing == null ? CompletableFuture.completedFuture(null) : closing.closeAsync();
  }

  /**
   * Closes {@code sender} if it disconnects before {@code stored} completes. After a reconnect the
   * client resends unconfirmed messages. The broker may have stored them already, and a key would
   * then revert to an older state. Failing the sends ends the session, and the next session reads
   * the rows again.
   */
  private void failOnDisconnect(Producer<T> sender, CompletableFuture<Void> stored) {
    Runnable connectionCheck =
        () -> {
          if (stored.isDone()) {
            return;
          }
          if (sender.isConnected()) {
            failOnDisconnect(sender, stored);
          } else {
            PulsarCalls.ignoreResult(sender.closeAsync());
          }
        };
    CompletableFuture.delayedExecutor(
            CONNECTION_CHECK_INTERVAL.toMillis(), TimeUnit.MILLISECONDS, connectionCheckExecutor)
        .execute(connectionCheck);
  }

  private Producer<T> reopenProducer(boolean chunked) {
    ProducerTarget<T> currentTarget =
        Objects.requireNonNull(target, "the topic has not been opened");
    flush();
    PulsarCalls.awaitResult(inFlightSends.whenStored());
    PulsarCalls.awaitResult(close());
    // Ownership is confirmed before opening, so that a stalled former owner does not fence the
    // current one, and again afterwards for safety.
    confirmOwnership.run();
    Producer<T> opened;
    try {
      opened =
          currentTarget
              .builder
              .clone()
              .topic(currentTarget.topic)
              .sendTimeout(0, TimeUnit.SECONDS)
              .blockIfQueueFull(true)
              .maxPendingMessages(0)
              .enableBatching(!chunked)
              .enableChunking(chunked)
              .chunkMaxMessageSize(TopicNames.CHUNK_BYTES)
              // Each query batch is flushed, so the delay only has to let a message batch fill.
              .batchingMaxPublishDelay(50, TimeUnit.MILLISECONDS)
              .batchingMaxMessages(MAX_BATCH_MESSAGE_COUNT)
              .batchingMaxBytes(CHUNKING_THRESHOLD_BYTES)
              .create();
    } catch (PulsarClientException.IncompatibleSchemaException e) {
      throw new RetriableException(
          "Pulsar refuses the table's new schema on "
              + currentTarget.topic
              + ". Run ./cdc setup, or: pulsar-admin namespaces set-schema-compatibility-strategy"
              + " --compatibility ALWAYS_COMPATIBLE <namespace>",
          e);
    } catch (PulsarClientException e) {
      throw new RetriableException(
          "The topic " + currentTarget.topic + " cannot be opened: " + e.getMessage(), e);
    }
    producer = opened;
    chunking = chunked;
    confirmOwnership.run();
    return opened;
  }
}
