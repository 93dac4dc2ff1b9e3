package io.wakeline.runtime.definition;

import io.wakeline.runtime.definition.DefinitionTopics.DefinitionMessage;
import io.wakeline.runtime.definition.DefinitionTopics.ExclusiveWriter;
import io.wakeline.runtime.pulsar.LastMessageReader;
import io.wakeline.runtime.pulsar.StateTopicWriter;
import io.wakeline.runtime.pulsar.TopicLookup;
import io.wakeline.topic.TopicNames;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.SubscriptionInitialPosition;
import org.apache.pulsar.client.api.SubscriptionMode;

/**
 * Definition topics in Pulsar. If the broker has partitioned one, only its first partition is used.
 */
final class PulsarDefinitionTopics implements DefinitionTopics {
  /** Exceeds the time in which a broker with default settings disconnects a stalled writer. */
  private static final Duration WRITER_TIMEOUT = Duration.ofSeconds(90);

  private static final int DISCOVERY_INTERVAL_SECONDS = 5;

  private final PulsarClient client;
  private final String consumerName;

  PulsarDefinitionTopics(PulsarClient client, String consumerName) {
    this.consumerName = consumerName;
    this.client = client;
  }

  @Override
  public Optional<DefinitionMessage> readLast(String topic) throws IOException {
    try {
      return decodeMessage(
          LastMessageReader.read(
              client, TopicLookup.resolveFirstPartition(client, topic, /* autoCreate= */ false)));
    } catch (PulsarClientException.NotFoundException
        | PulsarClientException.TopicDoesNotExistException e) {
      return Optional.empty();
    }
  }

  @Override
  public ExclusiveWriter openWriter(String topic) throws IOException {
    return new PulsarWriter(StateTopicWriter.open(client, topic, WRITER_TIMEOUT));
  }

  @Override
  public Runnable subscribe(Pattern topicPattern, java.util.function.Consumer<String> listener)
      throws IOException {
    Consumer<byte[]> patternConsumer =
        client
            .newConsumer()
            .topicsPattern(topicPattern)
            .patternAutoDiscoveryPeriod(DISCOVERY_INTERVAL_SECONDS, TimeUnit.SECONDS)
            .subscriptionName("wakeline-definitions-" + UUID.randomUUID())
            .consumerName(consumerName)
            .subscriptionMode(SubscriptionMode.NonDurable)
            // A topic's first message may precede its discovery.
            .subscriptionInitialPosition(SubscriptionInitialPosition.Earliest)
            .receiverQueueSize(10)
            .acknowledgmentGroupTime(0, TimeUnit.SECONDS)
            .messageListener(
                (consumer, message) -> {
                  listener.accept(TopicNames.getBaseTopic(message.getTopicName()));
                  var unused = consumer.acknowledgeCumulativeAsync(message);
                })
            .subscribe();
    return () -> {
      var unused = patternConsumer.closeAsync();
    };
  }

  private static Optional<DefinitionMessage> decodeMessage(Optional<Message<byte[]>> lastMessage)
      throws IOException {
    if (lastMessage.isEmpty()) {
      return Optional.empty();
    }
    Message<byte[]> message = lastMessage.get();
    return Optional.of(
        new DefinitionMessage(
            StoredDefinition.fromMessage(message.getTopicName(), message.getData()),
            message.getPublishTime()));
  }

  private record PulsarWriter(StateTopicWriter writer) implements ExclusiveWriter {
    @Override
    public Optional<DefinitionMessage> readLast() throws IOException {
      return decodeMessage(writer.readLastMessage());
    }

    @Override
    public void write(StoredDefinition definition) throws IOException {
      writer.writeState(definition.toBytes());
    }

    @Override
    public void close() throws IOException {
      writer.close();
    }
  }
}
