package io.wakeline.faults.workload;

import com.fasterxml.jackson.databind.JsonNode;
import io.wakeline.environment.IndexProbe;
import io.wakeline.faults.history.Observation;
import io.wakeline.local.JsonRestClient;
import io.wakeline.local.LocalClusterException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Polls a table's first keys in the index ten times a second, and records each change. These are
 * the hot keys and the first rows of the two other kinds. An index has no change log, so a state
 * that lasts less than one poll interval can be missed.
 *
 * <p>Elasticsearch makes a write visible before it has persisted the bulk request, and loses the
 * write if it is killed in between, whichever client sent it. So a poll result is recorded only
 * after every copy of each shard has persisted the writes that the poll could have seen. The next
 * poll starts only then, so it may read any copy.
 *
 * <p>With segment replication, a promoted replica serves its last copied segments until it has
 * replayed its translog, and accepts no write meanwhile. So polls resume after its first write.
 */
final class IndexPoller implements AutoCloseable {
  private static final int POLLED_KEY_COUNT = 200;
  private static final Duration POLL_INTERVAL = Duration.ofMillis(100);
  private static final String MULTI_GET_BODY =
      IntStream.range(0, POLLED_KEY_COUNT)
          .mapToObj(key -> "\"[" + key + ",0]\"")
          .collect(Collectors.joining(",", "{\"ids\":[", "]}"));

  private static final String SHARD_STATS_PATH =
      "/_stats/docs?level=shards&filter_path=**.seq_no,**.routing";

  private final JsonRestClient searchClient;
  private final String indexName;
  private final boolean usesSegmentReplication;

  /** For each shard, the state of its primary when it was first seen on its present node. */
  private final Map<String, PrimaryState> initialPrimaries = new HashMap<>();

  private final Map<Integer, Long> currentValues = new HashMap<>();
  private final List<Observation> observations = new ArrayList<>();
  private @Nullable PollResult unpersistedResult;
  private final ScheduledExecutorService executor =
      Executors.newSingleThreadScheduledExecutor(task -> new Thread(task, "faults-index"));
  private final PeriodicTask pollTask = new PeriodicTask("The index poller", executor);

  private record PrimaryState(String node, long maxSequenceNumber, long globalCheckpoint) {}

  private record PollResult(JsonNode documents, Map<String, PrimaryState> primaries) {}

  IndexPoller(JsonRestClient searchClient, String indexName, boolean usesSegmentReplication) {
    this.usesSegmentReplication = usesSegmentReplication;
    this.searchClient = searchClient;
    this.indexName = indexName;
    pollTask.scheduleWithFixedDelay(this::pollIndex, Duration.ZERO, POLL_INTERVAL);
  }

  synchronized List<Observation> getObservations() {
    return List.copyOf(observations);
  }

  /** Returns all rows that a search finds. */
  Map<Integer, Long> fetchRows() {
    Map<Integer, Long> rows = new HashMap<>();
    new IndexProbe(searchClient, indexName)
        .fetchDocuments()
        .forEach((id, source) -> rows.put(parseKey(id), extractValue(source)));
    return rows;
  }

  /** Deletes the index between two polls. */
  synchronized void deleteIndex() {
    currentValues.clear();
    unpersistedResult = null;
    observations.add(Observation.VIEW_RESET);
    for (String concreteIndex :
        (Iterable<String>) searchClient.get("/" + indexName).parseJson()::fieldNames) {
      new IndexProbe(searchClient, concreteIndex).deleteIndex();
    }
  }

  void requireHealthy() {
    pollTask.requireHealthy();
  }

  @Override
  public void close() {
    executor.shutdownNow();
  }

  private synchronized void pollIndex() {
    try {
      Map<String, PrimaryState> primaries = fetchPrimaries();
      if (unpersistedResult != null && hasSameNodes(unpersistedResult.primaries(), primaries)) {
        if (!isPersisted(unpersistedResult, primaries)) {
          return;
        }
        recordDocuments(unpersistedResult.documents());
      }
      if (usesSegmentReplication && !hasEachPrimaryWritten(primaries)) {
        unpersistedResult = null;
        return;
      }
      JsonNode documents =
          searchClient
              .sendRequest("POST", "/" + indexName + "/_mget", MULTI_GET_BODY)
              .parseJson()
              .path("docs");
      Map<String, PrimaryState> laterPrimaries = fetchPrimaries();
      unpersistedResult =
          hasSameNodes(primaries, laterPrimaries)
              ? new PollResult(documents, laterPrimaries)
              : null;
    } catch (LocalClusterException e) {
      unpersistedResult = null;
    }
  }

  /** Returns the state of each shard's primary, or an empty map if a shard has no primary. */
  private Map<String, PrimaryState> fetchPrimaries() {
    JsonNode shards =
        searchClient.get("/" + indexName + SHARD_STATS_PATH).parseJson().findPath("shards");
    Map<String, PrimaryState> primaries = new HashMap<>();
    shards.forEachEntry(
        (shard, copies) ->
            copies
                .valueStream()
                .filter(copy -> copy.at("/routing/primary").asBoolean() && copy.has("seq_no"))
                .filter(copy -> !copy.at("/routing/state").asText().equals("INITIALIZING"))
                .forEach(
                    copy ->
                        primaries.put(
                            shard,
                            new PrimaryState(
                                copy.requiredAt("/routing/node").asText(),
                                copy.requiredAt("/seq_no/max_seq_no").asLong(),
                                copy.requiredAt("/seq_no/global_checkpoint").asLong()))));
    return primaries.size() == shards.size() ? primaries : Map.of();
  }

  private boolean hasEachPrimaryWritten(Map<String, PrimaryState> primaries) {
    primaries.forEach(
        (shard, primary) ->
            initialPrimaries.merge(
                shard,
                primary,
                (initial, current) -> initial.node().equals(current.node()) ? initial : current));
    return matchesAllShards(
        primaries,
        initialPrimaries,
        (current, initial) -> current.maxSequenceNumber() > initial.maxSequenceNumber());
  }

  /** A new primary may reuse the sequence numbers of writes that were lost with the old one. */
  private static boolean hasSameNodes(
      Map<String, PrimaryState> earlier, Map<String, PrimaryState> later) {
    return !earlier.isEmpty()
        && earlier.keySet().equals(later.keySet())
        && matchesAllShards(earlier, later, (before, after) -> before.node().equals(after.node()));
  }

  private static boolean isPersisted(PollResult result, Map<String, PrimaryState> primaries) {
    return matchesAllShards(
        result.primaries(),
        primaries,
        (before, after) -> before.maxSequenceNumber() <= after.globalCheckpoint());
  }

  private static boolean matchesAllShards(
      Map<String, PrimaryState> earlier,
      Map<String, PrimaryState> later,
      BiPredicate<PrimaryState, PrimaryState> condition) {
    return earlier.entrySet().stream()
        .allMatch(entry -> condition.test(entry.getValue(), later.get(entry.getKey())));
  }

  private void recordDocuments(JsonNode documents) {
    for (JsonNode document : documents) {
      // A document whose shard is unavailable has an error instead of this field.
      JsonNode found = document.path("found");
      if (found.asBoolean()) {
        recordIfChanged(
            parseKey(document.path("_id").asText()), extractValue(document.path("_source")));
      } else if (found.isBoolean()) {
        recordIfChanged(parseKey(document.path("_id").asText()), Observation.ABSENT);
      }
    }
  }

  private void recordIfChanged(int key, long value) {
    if (currentValues.getOrDefault(key, Observation.ABSENT) != value) {
      currentValues.put(key, value);
      observations.add(new Observation(key, value));
    }
  }

  private static int parseKey(String id) {
    return JsonRestClient.parse(id).path(0).asInt();
  }

  /** Returns the column {@code v}, or a value that is never written if {@code source} lacks it. */
  private static long extractValue(JsonNode source) {
    return source.path("v").asLong(Long.MAX_VALUE);
  }
}
