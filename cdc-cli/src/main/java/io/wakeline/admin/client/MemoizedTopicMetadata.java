package io.wakeline.admin.client;

import io.wakeline.admin.config.AdminConfiguration;
import io.wakeline.topic.TopicNames;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.pulsar.common.naming.TopicDomain;
import org.apache.pulsar.common.policies.data.PersistentTopicInternalStats;
import org.apache.pulsar.common.policies.data.TopicStats;

/** Sends each query at most once, and so describes one point in time. Thread-safe. */
final class MemoizedTopicMetadata extends TopicMetadataSource {
  /** The persistent topics of one namespace. {@code partitions} includes non-partitioned topics. */
  private record NamespaceListing(Set<String> partitions, Set<String> partitionedTopics) {}

  private final PulsarGateway pulsar;
  private final boolean listsNamespaces;
  private final Map<String, Optional<NamespaceListing>> listings = new ConcurrentHashMap<>();
  private final Map<String, Integer> partitionCounts = new ConcurrentHashMap<>();
  private final Map<String, Optional<TopicStats>> stats = new ConcurrentHashMap<>();
  private final Map<String, Optional<PersistentTopicInternalStats>> internalStats =
      new ConcurrentHashMap<>();

  /**
   * Creates an empty instance. If {@code listsNamespaces} is true, two queries for each namespace
   * replace the queries for the existence and the partitioning of each topic.
   */
  MemoizedTopicMetadata(PulsarGateway pulsar, boolean listsNamespaces) {
    super(pulsar);
    this.pulsar = pulsar;
    this.listsNamespaces = listsNamespaces;
  }

  @Override
  int getPartitionCount(String topic) {
    String qualifiedName = TopicNames.toQualifiedName(topic);
    return findListing(qualifiedName)
            .map(listing -> listing.partitionedTopics().contains(qualifiedName))
            .orElse(true)
        ? partitionCounts.computeIfAbsent(qualifiedName, super::getPartitionCount)
        : 0;
  }

  @Override
  boolean isExistingPartition(String topicPartition) {
    String qualifiedName = TopicNames.toQualifiedName(topicPartition);
    return findListing(qualifiedName)
        .map(listing -> listing.partitions().contains(qualifiedName))
        .orElseGet(() -> super.isExistingPartition(topicPartition));
  }

  @Override
  Optional<TopicStats> getStats(String topicPartition) {
    return stats.computeIfAbsent(topicPartition, super::getStats);
  }

  @Override
  Optional<PersistentTopicInternalStats> getInternalStats(String topicPartition) {
    return internalStats.computeIfAbsent(topicPartition, super::getInternalStats);
  }

  private Optional<NamespaceListing> findListing(String qualifiedName) {
    return listsNamespaces && qualifiedName.startsWith("persistent://")
        ? listings.computeIfAbsent(
            AdminConfiguration.getNamespace(qualifiedName), this::listNamespace)
        : Optional.empty();
  }

  /** Returns empty for a role that has permissions only on the topics of {@code namespace}. */
  private Optional<NamespaceListing> listNamespace(String namespace) {
    return pulsar.queryAdminIfPermitted(
        admin ->
            new NamespaceListing(
                Set.copyOf(admin.topics().getList(namespace, TopicDomain.persistent)),
                Set.copyOf(admin.topics().getPartitionedTopicList(namespace))));
  }
}
