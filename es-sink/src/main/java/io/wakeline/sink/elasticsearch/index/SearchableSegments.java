package io.wakeline.sink.elasticsearch.index;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.elasticsearch.client.Request;

/**
 * The segments that each shard copy searches at one moment, in indices with OpenSearch's segment
 * replication. Such a replica ignores a refresh, and copies its primary's segments later.
 *
 * <p>{@code _cat/segment_replication} cannot replace this, because it omits a replica that has not
 * copied a file since it started.
 */
final class SearchableSegments {
  private static final String RESPONSE_FIELDS = "**.routing,**.generation,**.num_docs,**.search";

  /** The keys are {@code index/shard}. */
  private final Map<String, ShardCopy> primaries = new HashMap<>();

  private final Map<String, List<ShardCopy>> replicas = new HashMap<>();

  /**
   * The state of a primary or a replica. Every write adds a segment, even a delete. Document counts
   * cannot be compared, because those of a replica include deleted documents.
   *
   * @param generations the generation of each segment that a search reflects
   * @param maxGeneration the highest generation of any segment. Each new segment has a higher one.
   */
  private record ShardCopy(String node, Set<Long> generations, long maxGeneration) {
    static ShardCopy from(JsonNode copy) {
      boolean isReplica = !copy.at("/routing/primary").asBoolean();
      Set<Long> generations = new HashSet<>();
      long maxGeneration = -1;
      for (JsonNode segment : copy.path("segments")) {
        long generation = segment.path("generation").asLong();
        maxGeneration = Math.max(maxGeneration, generation);
        // A replica applies a segment that has only deletes, but does not search it.
        if (segment.path("search").asBoolean()
            || (isReplica && segment.path("num_docs").asLong() == 0)) {
          generations.add(generation);
        }
      }
      return new ShardCopy(copy.at("/routing/node").asText(), generations, maxGeneration);
    }

    /** A replica switches from one whole state of its primary to a later one. */
    boolean hasReached(ShardCopy primary) {
      return generations.containsAll(primary.generations)
          || generations.stream().anyMatch(generation -> generation > primary.maxGeneration);
    }
  }

  private SearchableSegments() {}

  /**
   * Reads the segments of those {@code indices} that use segment replication, and sends no request
   * if none does. Throws if the primary of a shard does not respond.
   */
  static SearchableSegments read(SearchClient searchClient, List<IndexMetadata> indices)
      throws IOException {
    SearchableSegments segments = new SearchableSegments();
    for (IndexChunk chunk :
        IndexChunk.split(indices.stream().filter(IndexMetadata::usesSegmentReplication).toList())) {
      Request request = SearchClient.createRequest("GET", chunk.getNames(), "/_segments");
      request.addParameter("filter_path", RESPONSE_FIELDS);
      JsonNode response = searchClient.executeRequest(request, null);
      for (IndexMetadata index : chunk.indices()) {
        segments.addShards(index, response.path("indices").path(index.index()).path("shards"));
      }
    }
    return segments;
  }

  /**
   * Returns whether each primary of {@code earlier} is still on its node. A promoted replica serves
   * searches from its old segments until it has replayed its translog.
   */
  boolean hasSamePrimaries(SearchableSegments earlier) {
    return earlier.primaries.entrySet().stream()
        .allMatch(
            entry -> {
              ShardCopy primary = primaries.get(entry.getKey());
              return primary != null && primary.node().equals(entry.getValue().node());
            });
  }

  /** Returns whether every replica searches all that its primary searched in {@code earlier}. */
  boolean hasReplicated(SearchableSegments earlier) {
    return hasSamePrimaries(earlier)
        && earlier.primaries.entrySet().stream()
            .allMatch(
                entry ->
                    replicas.getOrDefault(entry.getKey(), List.of()).stream()
                        .allMatch(
                            replica ->
                                replica.hasReached(entry.getValue())
                                    || replica.hasReached(
                                        Objects.requireNonNull(primaries.get(entry.getKey())))));
  }

  private void addShards(IndexMetadata index, JsonNode shards) throws IOException {
    for (int shard = 0; shard < index.getShardCount(); shard++) {
      String key = index.index() + "/" + shard;
      for (JsonNode copy : shards.path(String.valueOf(shard))) {
        if (copy.at("/routing/primary").asBoolean()) {
          primaries.put(key, ShardCopy.from(copy));
        } else {
          replicas.computeIfAbsent(key, unused -> new ArrayList<>()).add(ShardCopy.from(copy));
        }
      }
      if (!primaries.containsKey(key)) {
        throw new IOException(
            "The primary of shard %d of %s is not available.".formatted(shard, index.index()));
      }
    }
  }
}
