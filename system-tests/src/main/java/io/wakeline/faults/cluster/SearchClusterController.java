package io.wakeline.faults.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.wakeline.local.JsonRestClient;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Inspects and moves the shards of one index. A node's name is also that of its server. */
public record SearchClusterController(JsonRestClient searchClient, String indexName) {
  /** A primary or a replica that is assigned to {@code node}. */
  public record ShardCopy(int shard, boolean isPrimary, String node) {}

  public List<String> listNodes() {
    return searchClient
        .get("/_cat/nodes?format=json&h=name&s=name")
        .parseJson()
        .valueStream()
        .map(row -> row.path("name").asText())
        .toList();
  }

  /** Returns the copies that are started and are not relocating, in the order of their shards. */
  public List<ShardCopy> listStartedCopies() {
    return searchClient
        .get("/_cat/shards/" + indexName + "?format=json&s=shard,prirep")
        .parseJson()
        .valueStream()
        .filter(row -> row.path("state").asText().equals("STARTED"))
        .map(
            row ->
                new ShardCopy(
                    row.path("shard").asInt(),
                    row.path("prirep").asText().equals("p"),
                    row.path("node").asText()))
        .toList();
  }

  /** Returns whether {@code nodeCount} nodes have joined, and every copy is started and at rest. */
  public boolean isStable(int nodeCount) {
    JsonRestClient.RestResponse response = searchClient.get("/_cluster/health");
    if (!response.isOk()) {
      return false;
    }
    JsonNode health = response.parseJson();
    return health.path("status").asText().equals("green")
        && health.path("number_of_nodes").asInt() == nodeCount
        && health.path("relocating_shards").asInt() == 0;
  }

  /**
   * Starts to move {@code copy} to a node without its shard, and returns the copy's future state.
   */
  public ShardCopy startRelocation(ShardCopy copy) {
    List<String> occupiedNodes =
        listStartedCopies().stream()
            .filter(other -> other.shard() == copy.shard())
            .map(ShardCopy::node)
            .toList();
    String targetNode =
        listNodes().stream()
            .filter(node -> !occupiedNodes.contains(node))
            .findFirst()
            .orElseThrow();
    ObjectNode body = JsonNodeFactory.instance.objectNode();
    body.putArray("commands")
        .addObject()
        .putObject("move")
        .put("index", indexName)
        .put("shard", copy.shard())
        .put("from_node", copy.node())
        .put("to_node", targetNode);
    searchClient.sendRequest("POST", "/_cluster/reroute", body.toString()).requireOk();
    return new ShardCopy(copy.shard(), copy.isPrimary(), targetNode);
  }

  /** Sets a cluster setting, or restores its default if {@code value} is null. */
  public void updateClusterSetting(String name, @Nullable String value) {
    ObjectNode body = JsonNodeFactory.instance.objectNode();
    body.putObject("persistent").put(name, value);
    searchClient.sendRequest("PUT", "/_cluster/settings", body.toString()).requireOk();
  }

  /** Returns how many more documents a search finds on OpenSearch's primaries than on replicas. */
  public long countUnreplicatedDocuments() {
    return countDocuments("_primary") - countDocuments("_replica");
  }

  private long countDocuments(String preference) {
    return searchClient
        .get("/" + indexName + "/_count?preference=" + preference)
        .parseJson()
        .required("count")
        .asLong();
  }
}
