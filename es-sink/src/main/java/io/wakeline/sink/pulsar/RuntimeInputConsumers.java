package io.wakeline.sink.pulsar;

import io.wakeline.config.Configuration;
import io.wakeline.runtime.pulsar.PulsarInternals;
import io.wakeline.topic.TopicNames;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.SubscriptionType;
import org.apache.pulsar.common.functions.FunctionConfig.ProcessingGuarantees;
import org.apache.pulsar.common.io.SinkConfig;
import org.apache.pulsar.io.core.SinkContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes over the input topics from Pulsar's connector runtime.
 *
 * <p>The runtime's consumer decodes each message twice, terminates the instance on a message that
 * it cannot decode, buffers a thousand messages of any size per topic, and cannot apply
 * backpressure to a single table. It is therefore used only to discover the topics and create their
 * subscriptions. Its consumer of each topic is then closed, and a sink task reads the same
 * subscription.
 *
 * <p>No public API exposes those consumers. A Pulsar release that lacks the internals that this
 * package uses is rejected.
 */
public final class RuntimeInputConsumers {
  private static final Logger LOG = LoggerFactory.getLogger(RuntimeInputConsumers.class);

  /**
   * Matches the names that the Pulsar client gives to the dead-letter and retry topics of a
   * subscription.
   */
  private static final Pattern CLIENT_TOPIC_PATTERN =
      Pattern.compile("-(DLQ|RETRY)(-partition-\\d+)?$");

  private final SinkContext context;
  private final Supplier<List<Consumer<?>>> inputConsumerSupplier;
  private final Set<Consumer<?>> closedConsumers = Collections.newSetFromMap(new WeakHashMap<>());
  private volatile String subscriptionName = "";
  private volatile String consumerName = "";

  public RuntimeInputConsumers(SinkContext context) {
    this.context = context;
    this.inputConsumerSupplier = PulsarInternals.createInputConsumerSupplier(context);
  }

  /**
   * Adds an error to {@code configuration} for each runtime option of the sink that could make an
   * index incorrect.
   */
  public static void validateSinkConfig(SinkContext context, Configuration configuration) {
    if (context.getSubscriptionType() != SubscriptionType.Failover) {
      configuration.addError(
          "The subscription is "
              + context.getSubscriptionType()
              + ", which does not give one instance all of a partition's events in order. Create the sink with --retain-ordering (retainOrdering: true).");
    }
    SinkConfig config = context.getSinkConfig();
    if (config.getProcessingGuarantees() == ProcessingGuarantees.ATMOST_ONCE) {
      configuration.addError(
          "processingGuarantees is ATMOST_ONCE, which loses changes. Leave it out.");
    }
    if (config.getTransformFunction() != null
        || (config.getTransformFunctionClassName() != null
            && !config.getTransformFunctionClassName().endsWith(".IdentityFunction"))) {
      configuration.addError(
          "A transformFunction cannot be used, since the sink reads the events' own bytes.");
    }
    if (config.getInputSpecs().values().stream()
        .anyMatch(input -> input.getCryptoConfig() != null)) {
      configuration.addError(
          "An input has a cryptoConfig, but the sink cannot read encrypted messages.");
    }
  }

  /**
   * Returns the topic partitions that the runtime has discovered, and closes the runtime's consumer
   * of each where that is safe.
   */
  public synchronized Set<String> takeOverPartitions() {
    Set<String> topicPartitions = new HashSet<>();
    List<Consumer<?>> inputs = inputConsumerSupplier.get();
    for (Consumer<?> input : inputs) {
      subscriptionName = input.getSubscription();
      consumerName = input.getConsumerName();
      Optional<List<Consumer<?>>> children = PulsarInternals.findChildConsumers(input);
      if (children.isEmpty() && inputs.size() == 1) {
        // Closing the only consumer would terminate the instance, which is waiting for its first
        // message.
        topicPartitions.add(input.getTopic());
        continue;
      }
      for (Consumer<?> child : children.orElse(List.of(input))) {
        // Closing a consumer that is still subscribing would fail the runtime's whole subscribe
        // operation.
        if (!child.isConnected() && !closedConsumers.contains(child)) {
          continue;
        }
        if (isClientTopic(child.getTopic(), context.getInputTopics())) {
          unsubscribeOnce(child);
        } else {
          topicPartitions.add(child.getTopic());
          closeOnce(child);
        }
      }
    }
    return topicPartitions;
  }

  /**
   * Closes the runtime's single-topic consumers, even if there is only one. The caller must never
   * let the runtime read again.
   */
  public synchronized void closeSingleTopicConsumers() {
    inputConsumerSupplier.get().stream()
        .filter(input -> PulsarInternals.findChildConsumers(input).isEmpty())
        .forEach(this::closeOnce);
  }

  String getSubscriptionName() {
    return subscriptionName;
  }

  /**
   * Returns the runtime's consumer name. Tasks use that name, because the broker prefers the later
   * of two consumers with the same name.
   */
  String getConsumerName() {
    return consumerName;
  }

  /**
   * Returns whether {@code topic} is a client's dead-letter or retry topic that matched only a
   * pattern in {@code configuredInputs}.
   */
  static boolean isClientTopic(String topic, Collection<String> configuredInputs) {
    return CLIENT_TOPIC_PATTERN.matcher(topic).find()
        && configuredInputs.stream()
            .map(TopicNames::getBaseTopic)
            .noneMatch(TopicNames.getBaseTopic(topic)::equals);
  }

  /**
   * Deletes the subscription of {@code consumer}, which would otherwise retain the topic's messages
   * without limit.
   */
  private void unsubscribeOnce(Consumer<?> consumer) {
    if (closedConsumers.add(consumer)) {
      LOG.info("Ignoring {}, a client's dead-letter or retry topic.", consumer.getTopic());
      var unused =
          forceUnsubscribe(consumer)
              .exceptionallyCompose(
                  failure -> {
                    LOG.warn("Cannot unsubscribe from {}.", consumer.getTopic(), failure);
                    return consumer.closeAsync();
                  });
    }
  }

  /**
   * Without force, which Pulsar 3.0 and 3.1 lack, the broker rejects the request while another
   * instance of the sink is subscribed. Only the last instance then succeeds.
   */
  private static CompletableFuture<Void> forceUnsubscribe(Consumer<?> consumer) {
    try {
      return consumer.unsubscribeAsync(true);
    } catch (NoSuchMethodError e) {
      return consumer.unsubscribeAsync();
    }
  }

  private void closeOnce(Consumer<?> consumer) {
    if (closedConsumers.add(consumer)) {
      var unused = consumer.closeAsync();
    }
  }
}
