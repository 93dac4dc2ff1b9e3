package io.wakeline.runtime.pulsar;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.ProducerAccessMode;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.PulsarClientException.ProducerBlockedQuotaExceededError;
import org.apache.pulsar.client.api.PulsarClientException.ProducerBlockedQuotaExceededException;
import org.apache.pulsar.client.api.PulsarClientException.ProducerBusyException;
import org.apache.pulsar.client.api.PulsarClientException.ProducerFencedException;

/**
 * The only writer of a topic whose last message is its state. The retention subscription retains
 * that message.
 *
 * <p>A writer is an exclusive producer. If its connection drops and another writer takes over, the
 * broker rejects its epoch when it reconnects, so a write based on a stale read fails.
 */
public final class StateTopicWriter implements AutoCloseable {
  /** Thrown if another writer holds the topic until the timeout. */
  public static final class TopicBusyException extends IOException {
    private static final long serialVersionUID = 1;

    TopicBusyException(String partition, Duration timeout, Throwable cause) {
      super(
          "Another producer has held %s for %d s.".formatted(partition, timeout.toSeconds()),
          cause);
    }
  }

  private static final int MAX_LOOKUP_ATTEMPTS = 5;

  private final PulsarClient client;
  private final Producer<byte[]> producer;
  private final Consumer<byte[]> retentionConsumer;
  private Optional<MessageId> previousMessageId = Optional.empty();

  private StateTopicWriter(
      PulsarClient client, Producer<byte[]> producer, Consumer<byte[]> retentionConsumer) {
    this.client = client;
    this.producer = producer;
    this.retentionConsumer = retentionConsumer;
  }

  /**
   * Waits at most {@code timeout} until {@code topic} has no other writer, and becomes its writer.
   * If the broker has partitioned {@code topic}, only its first partition is used.
   */
  public static StateTopicWriter open(PulsarClient client, String topic, Duration timeout)
      throws IOException {
    Consumer<byte[]> retentionConsumer = createRetentionConsumer(client, topic);
    try {
      return new StateTopicWriter(
          client, createProducer(client, retentionConsumer, timeout), retentionConsumer);
    } catch (IOException | RuntimeException e) {
      var unused = retentionConsumer.closeAsync();
      throw e;
    }
  }

  public Optional<Message<byte[]>> readLastMessage() throws IOException {
    Optional<Message<byte[]>> message = LastMessageReader.read(client, producer.getTopic());
    previousMessageId = message.map(Message::getMessageId);
    return message;
  }

  /** Appends {@code state}, and releases the message that was last read or written. */
  public void writeState(byte[] state) throws IOException {
    MessageId messageId = producer.send(state);
    if (previousMessageId.isPresent()) {
      retentionConsumer.acknowledge(previousMessageId.get());
    }
    previousMessageId = Optional.of(messageId);
  }

  @Override
  public void close() throws IOException {
    var unused = retentionConsumer.closeAsync();
    producer.close();
  }

  /**
   * Creates the producer. If a backlog quota blocks it, replaces the backlog by its last message.
   */
  private static Producer<byte[]> createProducer(
      PulsarClient client, Consumer<byte[]> retentionConsumer, Duration timeout)
      throws IOException {
    String partition = retentionConsumer.getTopic();
    try {
      return waitForExclusiveProducer(client, partition, timeout);
    } catch (ProducerBlockedQuotaExceededError | ProducerBlockedQuotaExceededException e) {
      Optional<Message<byte[]>> discardedMessage = LastMessageReader.read(client, partition);
      retentionConsumer.seek(MessageId.latest);
      Producer<byte[]> producer = waitForExclusiveProducer(client, partition, timeout);
      try {
        Optional<Message<byte[]>> lastMessage =
            LastMessageReader.read(client, partition).or(() -> discardedMessage);
        if (lastMessage.isPresent()) {
          producer.send(lastMessage.get().getData());
        }
        return producer;
      } catch (IOException | RuntimeException failure) {
        var unused = producer.closeAsync();
        throw failure;
      }
    }
  }

  /** Polls, because a producer with {@code WaitForExclusive} has no timeout. */
  private static Producer<byte[]> waitForExclusiveProducer(
      PulsarClient client, String partition, Duration timeout) throws IOException {
    long startNanos = System.nanoTime();
    while (true) {
      try {
        return client
            .newProducer()
            .topic(partition)
            .accessMode(ProducerAccessMode.Exclusive)
            .enableBatching(false)
            .create();
      } catch (ProducerFencedException | ProducerBusyException e) {
        if (System.nanoTime() - startNanos > timeout.toNanos()) {
          throw new TopicBusyException(partition, timeout, e);
        }
      }
      waitBeforeRetry(partition);
    }
  }

  /**
   * Creates {@code topic} if it is missing. Pulsar's client merges concurrent lookups of one topic,
   * so this lookup can receive the failure of another that does not create it, and is then
   * repeated.
   */
  private static Consumer<byte[]> createRetentionConsumer(PulsarClient client, String topic)
      throws IOException {
    for (int attempt = 1; ; attempt++) {
      try {
        return RetentionSubscription.createPausedConsumer(
            client, TopicLookup.resolveFirstPartition(client, topic, /* autoCreate= */ true));
      } catch (PulsarClientException.TopicDoesNotExistException e) {
        if (attempt == MAX_LOOKUP_ATTEMPTS) {
          throw e;
        }
      }
      waitBeforeRetry(topic);
    }
  }

  private static void waitBeforeRetry(String topic) throws InterruptedIOException {
    try {
      Thread.sleep(ThreadLocalRandom.current().nextInt(50, 250));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted while waiting to write " + topic);
    }
  }
}
