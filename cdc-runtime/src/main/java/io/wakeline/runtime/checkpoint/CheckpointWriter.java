package io.wakeline.runtime.checkpoint;

import io.wakeline.runtime.pulsar.LastMessageReader;
import io.wakeline.runtime.pulsar.PulsarCalls;
import io.wakeline.runtime.pulsar.RetentionSubscription;
import io.wakeline.runtime.pulsar.StateTopicProducerFactory;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.ProducerAccessMode;
import org.apache.pulsar.client.api.PulsarClient;
import org.jspecify.annotations.Nullable;

/**
 * Writes the checkpoints of a topic partition. The producer is exclusive with fencing, so a
 * successful write also proves that no other instance has taken ownership. A subscription that
 * trails the newest checkpoint retains it and releases older ones, without a retention or
 * compaction policy.
 *
 * <p>Writes time out, because the client otherwise waits indefinitely on a blocking backlog quota.
 */
public final class CheckpointWriter implements AutoCloseable {
  private static final int WRITES_PER_TRIM = 50;

  private final Consumer<byte[]> retentionConsumer;
  private final Producer<byte[]> producer;
  private final PulsarClient client;
  private final String topic;
  private Optional<Message<byte[]>> discardedMessage = Optional.empty();
  private byte @Nullable [] lastCheckpointBytes;
  private Map<String, String> lastProperties = Map.of();
  private @Nullable MessageId previousMessageId;
  private int writeCount;

  /** Fences {@code topic}, which is non-partitioned or one partition. */
  public CheckpointWriter(PulsarClient client, String topic) {
    this.client = client;
    this.topic = topic;
    retentionConsumer =
        PulsarCalls.callUnchecked(
            () -> RetentionSubscription.createTrailingConsumer(client, topic));
    try {
      producer =
          StateTopicProducerFactory.createProducer(
              client
                  .newProducer()
                  .topic(topic)
                  .accessMode(ProducerAccessMode.ExclusiveWithFencing)
                  .enableBatching(false),
              retentionConsumer,
              () -> discardedMessage = readLastMessage());
    } catch (RuntimeException e) {
      PulsarCalls.ignoreResult(retentionConsumer.closeAsync());
      throw e;
    }
  }

  /**
   * Returns the previous owner's checkpoint, and stores it again if it was discarded because of a
   * backlog quota.
   */
  public Optional<Message<byte[]>> recoverLastMessage() {
    Optional<Message<byte[]>> message = readLastMessage().or(() -> discardedMessage);
    if (discardedMessage.isPresent()) {
      PulsarCalls.awaitResult(
          sendCheckpoint(message.orElseThrow().getData(), message.orElseThrow().getProperties()));
    }
    return message;
  }

  public synchronized CompletableFuture<Void> writeCheckpoint(
      byte[] checkpoint, Map<String, String> properties) {
    lastCheckpointBytes = checkpoint;
    lastProperties = properties;
    return sendCheckpoint(lastCheckpointBytes, properties).thenAccept(this::trimBefore);
  }

  /**
   * Returns a future that succeeds if this instance is still the owner. Before the first checkpoint
   * it succeeds immediately, and that write confirms ownership.
   */
  public synchronized CompletableFuture<?> confirmOwnership() {
    return lastCheckpointBytes == null
        ? CompletableFuture.completedFuture(null)
        : sendCheckpoint(lastCheckpointBytes, lastProperties);
  }

  @Override
  public void close() {
    PulsarCalls.ignoreResult(producer.closeAsync());
    PulsarCalls.ignoreResult(retentionConsumer.closeAsync());
  }

  private CompletableFuture<MessageId> sendCheckpoint(
      byte[] checkpoint, Map<String, String> properties) {
    return producer.newMessage().properties(properties).value(checkpoint).sendAsync();
  }

  private Optional<Message<byte[]>> readLastMessage() {
    return PulsarCalls.callUnchecked(() -> LastMessageReader.read(client, topic));
  }

  /**
   * Periodically acknowledges older checkpoints. Commits do not overlap, so calls of this method do
   * not either.
   */
  private void trimBefore(MessageId newestMessageId) {
    if (previousMessageId != null && writeCount++ % WRITES_PER_TRIM == 0) {
      PulsarCalls.ignoreResult(retentionConsumer.acknowledgeCumulativeAsync(previousMessageId));
    }
    previousMessageId = newestMessageId;
  }
}
