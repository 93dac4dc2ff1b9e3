package io.wakeline.runtime.pulsar;

import io.wakeline.topic.TopicNames;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;

/**
 * Looks up topics, on every supported release of Pulsar. A lookup without automatic creation exists
 * in 3.0 from 3.0.6 on, and from 3.3.1 on. With a client or a broker of another release, the
 * namespace's topics are listed instead.
 */
public final class TopicLookup {
  private TopicLookup() {}

  /**
   * Returns the first partition of {@code topic}, or {@code topic} if it is not partitioned. With
   * {@code autoCreate}, the broker may create it.
   */
  public static String resolveFirstPartition(PulsarClient client, String topic, boolean autoCreate)
      throws PulsarClientException {
    try {
      return fetchPartitions(client, topic, autoCreate).join().get(0);
    } catch (CompletionException e) {
      throw PulsarClientException.unwrap(e.getCause());
    }
  }

  /** Returns whether {@code topic} exists. Blocks for one request to the broker. */
  public static boolean isExistingTopic(PulsarClient client, String topic) {
    try {
      fetchPartitions(client, topic, /* autoCreate= */ false).join();
      return true;
    } catch (CompletionException e) {
      if (e.getCause() instanceof PulsarClientException.NotFoundException
          || e.getCause() instanceof PulsarClientException.TopicDoesNotExistException) {
        return false;
      }
      throw e;
    }
  }

  /**
   * Fetches the names of the partitions of {@code topic}, or its own name if it is not partitioned.
   * Unless {@code autoCreate} is true, the future fails if the topic does not exist.
   */
  @SuppressWarnings("deprecation") // Some supported releases have only the deprecated overload.
  public static CompletableFuture<List<String>> fetchPartitions(
      PulsarClient client, String topic, boolean autoCreate) {
    if (autoCreate) {
      return client.getPartitionsForTopic(topic);
    }
    try {
      return client
          .getPartitionsForTopic(topic, false)
          .exceptionallyCompose(
              failure ->
                  isUnsupportedByBroker(failure)
                      ? fetchPartitionsIfListed(client, topic)
                      : CompletableFuture.failedFuture(failure));
    } catch (NoSuchMethodError e) {
      return fetchPartitionsIfListed(client, topic);
    }
  }

  /** The exception is matched by name, because older clients do not have its class. */
  private static boolean isUnsupportedByBroker(Throwable failure) {
    return failure.getClass().getSimpleName().equals("FeatureNotSupportedException")
        || (failure.getCause() != null && isUnsupportedByBroker(failure.getCause()));
  }

  private static CompletableFuture<List<String>> fetchPartitionsIfListed(
      PulsarClient client, String topic) {
    String baseTopic = TopicNames.getBaseTopic(TopicNames.toQualifiedName(topic));
    String namespace =
        baseTopic.substring(baseTopic.indexOf("://") + "://".length(), baseTopic.lastIndexOf('/'));
    return PulsarInternals.fetchTopicNames(client, namespace)
        .thenCompose(
            topics ->
                topics.stream().map(TopicNames::getBaseTopic).anyMatch(baseTopic::equals)
                    ? fetchPartitions(client, topic, /* autoCreate= */ true)
                    : CompletableFuture.failedFuture(
                        new PulsarClientException.TopicDoesNotExistException(
                            "The topic " + topic + " does not exist.")));
  }
}
