package io.wakeline.runtime.pulsar;

import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.ProducerBuilder;
import org.apache.pulsar.client.api.PulsarClientException.ProducerBlockedQuotaExceededError;
import org.apache.pulsar.client.api.PulsarClientException.ProducerBlockedQuotaExceededException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Creates producers on the topics whose backlog is a connector's own state. No other consumer
 * drains such a backlog, so a quota that blocks the producer would block the table permanently.
 */
public final class StateTopicProducerFactory {
  private static final Logger LOG = LoggerFactory.getLogger(StateTopicProducerFactory.class);

  private StateTopicProducerFactory() {}

  /**
   * Creates the producer. If a backlog quota rejects it, runs {@code beforeDiscard}, discards the
   * backlog of the subscription of {@code retentionConsumer}, and retries once.
   */
  public static Producer<byte[]> createProducer(
      ProducerBuilder<byte[]> builder, Consumer<byte[]> retentionConsumer, Runnable beforeDiscard) {
    return PulsarCalls.callUnchecked(
        () -> {
          try {
            return builder.create();
          } catch (ProducerBlockedQuotaExceededError | ProducerBlockedQuotaExceededException e) {
            LOG.warn(
                "A backlog quota blocks {}. Discarding its backlog and rebuilding the state.",
                retentionConsumer.getTopic());
            beforeDiscard.run();
            retentionConsumer.seek(MessageId.latest);
            return builder.create();
          }
        });
  }
}
