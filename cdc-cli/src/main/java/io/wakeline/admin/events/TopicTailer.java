package io.wakeline.admin.events;

import io.wakeline.admin.client.PulsarGateway;
import io.wakeline.admin.client.ReaderDrainer;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.client.TopicAdmin;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.runtime.pulsar.MessagePosition;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.Reader;
import org.apache.pulsar.client.api.Schema;
import org.jspecify.annotations.Nullable;

/** Reads one of a table's topics. The events of each topic partition are delivered in order. */
public final class TopicTailer {
  /** The start time that selects the oldest retained event. */
  public static final Instant EARLIEST = Instant.EPOCH;

  private static final Duration IDLE_TIMEOUT = Duration.ofMillis(200);

  /** Receives the messages that a {@link TopicTailer} reads. */
  public interface MessageListener {
    /** Is called once the readers of {@code topic} are open, if they follow it. */
    void onFollowStarted(String topic);

    void onMessage(Message<?> message);

    /** Returns whether the listener accepts no more messages. */
    boolean isClosed();
  }

  private final PulsarGateway pulsar;
  private final TopicAdmin topicAdmin;
  private final TablePipeline pipeline;
  private final TailedTopic tailedTopic;
  private final MessageListener listener;
  private long messageCount;

  public TopicTailer(
      PulsarGateway pulsar,
      TopicAdmin topicAdmin,
      TablePipeline pipeline,
      TailedTopic tailedTopic,
      MessageListener listener) {
    this.pulsar = pulsar;
    this.topicAdmin = topicAdmin;
    this.pipeline = pipeline;
    this.tailedTopic = tailedTopic;
    this.listener = listener;
  }

  /**
   * Reads up to {@code maxEventCount} events from {@code startTime}, or from the next published
   * event if it is null.
   */
  public void readEvents(@Nullable Instant startTime, boolean follow, long maxEventCount) {
    String topic = tailedTopic.getTopicName(pipeline);
    List<String> partitions = topicAdmin.listPartitions(topic);
    if (partitions.isEmpty()) {
      throw new AdminException(
          ErrorKind.FAILED,
          topic + " does not exist yet. " + tailedTopic.describeCreation(pipeline));
    }
    pulsar.callWithClient(
        client -> {
          List<Reader<?>> readers = new ArrayList<>();
          try {
            for (String topicPartition : partitions) {
              readers.add(openReader(client, topicPartition, startTime));
            }
            if (follow) {
              listener.onFollowStarted(topic);
              followReaders(readers, maxEventCount);
            } else {
              drainReaders(readers, maxEventCount);
            }
          } finally {
            for (Reader<?> reader : readers) {
              reader.close();
            }
          }
          return true;
        });
  }

  private Reader<?> openReader(
      PulsarClient client, String topicPartition, @Nullable Instant startTime) throws IOException {
    var builder =
        client
            .newReader(Schema.AUTO_CONSUME())
            .topic(topicPartition)
            .receiverQueueSize(200)
            .readCompacted(tailedTopic == TailedTopic.ROWS && EARLIEST.equals(startTime));
    if (startTime == null) {
      return builder.startMessageId(MessageId.latest).create();
    }
    Optional<MessagePosition> firstPosition =
        startTime.equals(EARLIEST)
            ? Optional.empty()
            : topicAdmin.findFirstPositionSince(topicPartition, startTime);
    return firstPosition.isEmpty()
        ? builder.startMessageId(MessageId.earliest).create()
        : builder
            .startMessageId(firstPosition.get().toMessageId())
            .startMessageIdInclusive()
            .create();
  }

  private void followReaders(List<Reader<?>> readers, long maxEventCount) throws IOException {
    int timeoutMillis = 0;
    while (shouldContinue(maxEventCount)) {
      long previousCount = messageCount;
      for (Reader<?> reader : readers) {
        if (shouldContinue(maxEventCount)) {
          deliverMessage(reader.readNext(timeoutMillis, TimeUnit.MILLISECONDS));
        }
      }
      timeoutMillis =
          messageCount > previousCount
              ? 0
              : Math.max(1, (int) IDLE_TIMEOUT.toMillis() / readers.size());
    }
  }

  private void drainReaders(List<Reader<?>> readers, long maxEventCount) throws IOException {
    for (Reader<?> reader : readers) {
      ReaderDrainer.drainReader(reader, () -> shouldContinue(maxEventCount), this::deliverMessage);
    }
  }

  private boolean shouldContinue(long maxEventCount) {
    return messageCount < maxEventCount && !listener.isClosed();
  }

  private void deliverMessage(@Nullable Message<?> message) {
    if (message != null) {
      listener.onMessage(message);
      messageCount++;
    }
  }
}
