package io.wakeline.admin.client;

import java.util.Optional;
import org.apache.pulsar.common.policies.data.PersistentTopicInternalStats;
import org.apache.pulsar.common.policies.data.TopicStats;

/** The admin queries from which {@link TopicAdmin} derives its results. */
class TopicMetadataSource {
  private final PulsarGateway pulsar;

  TopicMetadataSource(PulsarGateway pulsar) {
    this.pulsar = pulsar;
  }

  int getPartitionCount(String topic) {
    return pulsar
        .queryAdmin(admin -> admin.topics().getPartitionedTopicMetadata(topic).partitions)
        .orElse(0);
  }

  boolean isExistingPartition(String topicPartition) {
    return getStats(topicPartition).isPresent();
  }

  Optional<TopicStats> getStats(String topicPartition) {
    return pulsar.queryAdmin(admin -> admin.topics().getStats(topicPartition, true));
  }

  Optional<PersistentTopicInternalStats> getInternalStats(String topicPartition) {
    return pulsar.queryAdmin(admin -> admin.topics().getInternalStats(topicPartition));
  }
}
