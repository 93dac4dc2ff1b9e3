package io.wakeline.engine.pulsar;

import io.wakeline.engine.spi.ColumnFilterStore;
import io.wakeline.runtime.pulsar.LastMessageReader;
import io.wakeline.runtime.pulsar.PulsarCalls;
import io.wakeline.runtime.pulsar.RetentionSubscription;
import io.wakeline.runtime.pulsar.StateTopicProducerFactory;
import io.wakeline.runtime.pulsar.TopicLookup;
import io.wakeline.runtime.signal.ColumnFilter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;

/**
 * Stores column filters as a JSON object in the last message of {@code topic}, which a subscription
 * retains. If the broker has partitioned the topic, only its first partition is used.
 */
record PulsarColumnFilterStore(PulsarClient client, String topic) implements ColumnFilterStore {
  @Override
  public Map<String, String> readFilters() throws IOException {
    Optional<Message<byte[]>> lastMessage;
    try {
      lastMessage = LastMessageReader.read(client, resolveFirstPartition(false));
    } catch (PulsarClientException.NotFoundException
        | PulsarClientException.TopicDoesNotExistException e) {
      return Map.of();
    }
    return lastMessage.isEmpty()
        ? Map.of()
        : ColumnFilter.decodePatterns(lastMessage.get().getData());
  }

  @Override
  public void writeFilters(Map<String, String> filters) throws IOException {
    String partition = resolveFirstPartition(true);
    try (Consumer<byte[]> retentionConsumer =
            RetentionSubscription.createPausedConsumer(client, partition);
        Producer<byte[]> producer =
            StateTopicProducerFactory.createProducer(
                client.newProducer().topic(partition).enableBatching(false),
                retentionConsumer,
                () -> {})) {
      Optional<Message<byte[]>> previousMessage = LastMessageReader.read(client, partition);
      producer.send(ColumnFilter.encodePatterns(filters));
      if (previousMessage.isPresent()) {
        retentionConsumer.acknowledge(previousMessage.get().getMessageId());
      }
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  private String resolveFirstPartition(boolean autoCreate) throws PulsarClientException {
    try {
      return PulsarCalls.awaitResult(TopicLookup.fetchPartitions(client, topic, autoCreate)).get(0);
    } catch (CompletionException e) {
      throw PulsarClientException.unwrap(e.getCause());
    }
  }
}
