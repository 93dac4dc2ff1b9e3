package io.wakeline.runtime.follower;

import io.wakeline.runtime.checkpoint.EngineCheckpoint;
import io.wakeline.topic.TopicNames;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.SubscriptionMode;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Receives every new engine checkpoint in the namespaces of a connector's inputs. Its subscriptions
 * are not durable.
 */
public final class EngineCheckpointFollower implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(EngineCheckpointFollower.class);
  private static final int DISCOVERY_INTERVAL_SECONDS = 5;
  private static final int RECEIVER_QUEUE_SIZE = 20;

  /** Each topic has a timer with this interval. An acknowledgement only releases storage. */
  private static final Duration ACKNOWLEDGEMENT_INTERVAL = Duration.ofSeconds(10);

  private final List<Consumer<byte[]>> consumers = new ArrayList<>();

  /** Receives checkpoints on Pulsar's listener thread. */
  public interface CheckpointListener {
    void onCheckpoint(EngineCheckpoint checkpoint);
  }

  /**
   * Subscribes to the checkpoint topics in the namespaces of {@code inputs}, which are topic names
   * or patterns.
   */
  public void subscribeToCheckpoints(
      PulsarClient client, Collection<String> inputs, CheckpointListener listener)
      throws IOException {
    for (String pattern :
        inputs.stream()
            .map(input -> TopicNames.getCheckpointTopicPattern(input).pattern())
            .distinct()
            .toList()) {
      consumers.add(
          client
              .newConsumer()
              .topicsPattern(pattern)
              .patternAutoDiscoveryPeriod(DISCOVERY_INTERVAL_SECONDS, TimeUnit.SECONDS)
              .subscriptionName("wakeline-follower-" + UUID.randomUUID())
              .subscriptionMode(SubscriptionMode.NonDurable)
              .receiverQueueSize(RECEIVER_QUEUE_SIZE)
              .acknowledgmentGroupTime(ACKNOWLEDGEMENT_INTERVAL.toSeconds(), TimeUnit.SECONDS)
              .messageListener(
                  (consumer, message) -> dispatchCheckpoint(consumer, message, listener))
              .subscribe());
    }
  }

  private static void dispatchCheckpoint(
      Consumer<byte[]> consumer, Message<byte[]> message, CheckpointListener listener) {
    try {
      listener.onCheckpoint(EngineCheckpoint.fromBytes(message.getData()));
    } catch (UncheckedIOException e) {
      LOG.warn("Skipped a message of {}. {}", message.getTopicName(), e.getMessage());
    }
    // Even a non-durable cursor retains unacknowledged messages.
    var unused = consumer.acknowledgeCumulativeAsync(message);
  }

  @Override
  public void close() {
    for (Consumer<byte[]> consumer : consumers) {
      var unused = consumer.closeAsync();
    }
  }
}
