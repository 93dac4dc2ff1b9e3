package io.wakeline.sink.pulsar;

import io.wakeline.runtime.deadletter.DeadLetter;
import io.wakeline.runtime.deadletter.DeadLetterBacklog;
import io.wakeline.runtime.deadletter.DeadLetterTracker.DeadLetterState;
import io.wakeline.runtime.definition.DefinitionFollower;
import io.wakeline.runtime.follower.DataTopicConsumer;
import io.wakeline.runtime.follower.PulsarEngineClient;
import io.wakeline.sink.spi.BrokerClient;
import io.wakeline.sink.spi.EventConsumer;
import java.io.IOException;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.PulsarClient;

/** Implements {@link BrokerClient} with the Pulsar client of the connector runtime. */
public final class PulsarBrokerClient extends PulsarEngineClient implements BrokerClient {
  private final PulsarClient client;
  private final RuntimeInputConsumers inputs;

  public PulsarBrokerClient(
      PulsarClient client, RuntimeInputConsumers inputs, DefinitionFollower definitionFollower) {
    super(client, definitionFollower);
    this.client = client;
    this.inputs = inputs;
  }

  @Override
  public String getSubscriptionName() {
    return inputs.getSubscriptionName();
  }

  @Override
  public EventConsumer subscribe(String topicPartition, Runnable onReadable) throws IOException {
    return new PulsarEventConsumer(
        DataTopicConsumer.subscribe(
            client,
            topicPartition,
            inputs.getSubscriptionName(),
            inputs.getConsumerName(),
            onReadable));
  }

  @Override
  public DeadLetterState readDeadLetterState(String dataTopic, String messageId)
      throws IOException {
    try (DeadLetterBacklog backlog = new DeadLetterBacklog(client, dataTopic)) {
      return backlog.readState(messageId);
    }
  }

  @Override
  public DeadLetterSender openDeadLetterSender(String dataTopic) throws IOException {
    Producer<byte[]> producer = DeadLetter.openProducer(client, dataTopic);
    return new DeadLetterSender() {
      @Override
      public String send(DeadLetter letter, byte[] payload) throws IOException {
        return DeadLetterBacklog.encodeMessageId(
            producer
                .newMessage()
                .properties(letter.toProperties())
                .property(DeadLetter.SUBSCRIPTION_PROPERTY, inputs.getSubscriptionName())
                .value(payload)
                .send());
      }

      @Override
      public void close() {
        var unused = producer.closeAsync();
      }
    };
  }
}
