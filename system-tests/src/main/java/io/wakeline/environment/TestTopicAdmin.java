package io.wakeline.environment;

import com.fasterxml.jackson.databind.JsonNode;
import io.wakeline.local.JsonRestClient;
import io.wakeline.topic.TopicNames;
import java.util.HashSet;
import java.util.Set;

/** Performs the topic operations that an operator would run through {@code pulsar-admin}. */
public record TestTopicAdmin(JsonRestClient adminClient) {
  public void createPartitioned(String topic, int partitionCount) {
    adminClient
        .sendRequest("PUT", getRestPath(topic) + "/partitions", Integer.toString(partitionCount))
        .requireOk();
  }

  public void updatePartitionCount(String topic, int partitionCount) {
    adminClient
        .sendRequest("POST", getRestPath(topic) + "/partitions", Integer.toString(partitionCount))
        .requireOk();
  }

  /**
   * Creates a subscription that makes Pulsar retain every message of {@code topic}, for any number
   * of readers.
   */
  public void retainAllMessages(String topic) {
    adminClient.sendRequest("PUT", getRestPath(topic) + "/subscription/kept", "").requireOk();
  }

  /** Resets {@code subscription} so that it redelivers the whole topic. */
  public void rewindSubscription(String topic, String subscription) {
    adminClient
        .sendRequest(
            "POST", getRestPath(topic) + "/subscription/" + subscription + "/resetcursor/0", "")
        .requireOk();
  }

  public void allowAnySchema(String topic) {
    adminClient
        .sendRequest(
            "PUT", getRestPath(topic) + "/schemaCompatibilityStrategy", "\"ALWAYS_COMPATIBLE\"")
        .requireOk();
  }

  /** Deletes every message of {@code topic}, whether or not it was consumed. */
  public void truncateTopic(String topic) {
    adminClient.sendRequest("DELETE", getRestPath(topic) + "/truncate", "").requireOk();
  }

  public void clearBacklog(String topic, String subscription) {
    adminClient
        .sendRequest("POST", getRestPath(topic) + "/subscription/" + subscription + "/skip_all", "")
        .requireOk();
  }

  public void unloadTopic(String topic) {
    adminClient.sendRequest("PUT", getRestPath(topic) + "/unload", "").requireOk();
  }

  /** Compacts the non-partitioned {@code topic}, and returns when the broker has finished. */
  public void compactTopic(String topic) {
    String path = getRestPath(topic) + "/compaction";
    adminClient.sendRequest("PUT", path, "").requireOk();
    JsonNode result =
        TestEnvironment.waitAtMost(TestEnvironment.DEFAULT_TIMEOUT.multipliedBy(10))
            .alias("the compaction of " + topic)
            .until(
                () -> adminClient.get(path).parseJson(),
                status -> !status.path("status").asText().equals("RUNNING"));
    if (!result.path("status").asText().equals("SUCCESS")) {
      throw new IllegalStateException("The compaction of " + topic + " failed: " + result);
    }
  }

  public void deleteTopic(String topic) {
    adminClient.sendRequest("DELETE", getRestPath(topic) + "?force=true", "").requireOk();
  }

  /** Closes all topics and disconnects their clients, as a move to another broker does. */
  public void unloadAll() {
    adminClient
        .sendRequest("PUT", "/admin/v2/namespaces/" + TopicNames.NAMESPACE + "/unload", "")
        .requireOk();
  }

  public JsonNode getStats(String topic) {
    return adminClient.get(getRestPath(topic) + "/stats").parseJson();
  }

  /**
   * Returns the names of the active consumers of {@code subscription}, over all topic partitions.
   */
  public Set<String> getActiveConsumerNames(String topic, String subscription) {
    Set<String> consumerNames = new HashSet<>();
    for (JsonNode stats :
        adminClient.get(getRestPath(topic) + "/partitioned-stats").parseJson().path("partitions")) {
      consumerNames.add(
          stats.path("subscriptions").path(subscription).path("activeConsumerName").asText(""));
    }
    consumerNames.remove("");
    return consumerNames;
  }

  private static String getRestPath(String topic) {
    return "/admin/v2/" + topic.replace("://", "/");
  }
}
