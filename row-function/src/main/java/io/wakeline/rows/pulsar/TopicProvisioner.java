package io.wakeline.rows.pulsar;

import io.wakeline.rows.spi.TablePartition;
import io.wakeline.runtime.pulsar.PulsarCalls;
import io.wakeline.runtime.pulsar.TopicLookup;
import io.wakeline.runtime.task.RetriableException;
import io.wakeline.topic.TopicNames;
import java.io.IOException;
import java.util.List;
import org.apache.pulsar.client.api.PulsarClient;
import org.jspecify.annotations.Nullable;

/** Checks that an output topic has the partitions of its data topic, and creates it if it can. */
public final class TopicProvisioner {
  private final PulsarClient client;
  private final @Nullable AdminRestClient adminClient;

  /** Creates a provisioner. Without {@code adminClient}, only the broker creates topics. */
  public TopicProvisioner(PulsarClient client, @Nullable AdminRestClient adminClient) {
    this.client = client;
    this.adminClient = adminClient;
  }

  /** Returns the partition of the output topic {@code topic} that belongs to {@code partition}. */
  String provisionTopic(String topic, TablePartition partition) throws IOException {
    int expectedCount = partition.partitionCount();
    boolean exists = TopicLookup.isExistingTopic(client, topic);
    if (!exists && adminClient != null) {
      adminClient.sendRequest(
          "PUT",
          topic,
          expectedCount > 1 ? "/partitions" : "",
          expectedCount > 1 ? Integer.toString(expectedCount) : "");
    } else if (!exists && expectedCount > 1) {
      throw new RetriableException(
          "The topic %s does not exist. Run ./cdc apply, or set the row function's adminUrl, or run: pulsar-admin topics create-partitioned-topic --partitions %d %s"
              .formatted(topic, expectedCount, topic));
    }
    List<String> partitionTopics =
        PulsarCalls.awaitResult(TopicLookup.fetchPartitions(client, topic, /* autoCreate= */ true));
    if (partitionTopics.size() != expectedCount) {
      throw new RetriableException(
          "%s has %d partitions, but %s has %d. Delete it, and create it with %d."
              .formatted(
                  topic,
                  partitionTopics.size(),
                  partition.dataTopic(),
                  expectedCount,
                  expectedCount));
    }
    return partitionTopics.get(partition.index());
  }

  /** Sets the compaction threshold of {@code topic}, unless it has one of its own. */
  void enableCompaction(String topic) throws IOException {
    if (adminClient != null
        && !adminClient.sendRequest("GET", topic, "/compactionThreshold", "").matches("\\d+")) {
      adminClient.sendRequest(
          "POST",
          topic,
          "/compactionThreshold",
          Long.toString(TopicNames.ROW_COMPACTION_THRESHOLD_BYTES));
    }
  }
}
