package io.wakeline.sink.task;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.wakeline.sink.elasticsearch.document.FakeIndexMapping;
import io.wakeline.sink.elasticsearch.document.JsonBuffer;
import io.wakeline.sink.elasticsearch.index.ElasticsearchCheckpointStore;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import java.util.regex.Pattern;

/**
 * A loopback server that implements the part of the search API that the sink uses, with failure
 * injection.
 */
final class StubSearchServer implements AutoCloseable {
  /** A pseudo status with which the server sends no response. */
  static final int NO_RESPONSE = -1;

  private static final List<String> UNSTORED_FIELDS = List.of("_wakeline", "_wakeline_fields");

  /**
   * Joins the id and routing value of a routed document in {@link #getDocuments}. Each routing
   * value acts as a shard of its own.
   */
  static final String ROUTING_SEPARATOR = " routing=";

  static {
    // Otherwise each response is delayed by 40 ms while it waits for a TCP acknowledgement.
    System.setProperty("sun.net.httpserver.nodelay", "true");
  }

  /** The method and path of each received request. */
  final List<String> requests = new ArrayList<>();

  /**
   * Maps the method, path and body of a request to the status to fail it with, or to 0 to process
   * it.
   */
  volatile ToIntFunction<String> requestFailureStatus = request -> 0;

  /** The reason in each error response. */
  volatile String requestFailureReason = "injected failure";

  /** Maps the document id of a bulk action to the status to fail it with, or to 0 to apply it. */
  volatile ToIntFunction<String> itemFailureStatus = id -> 0;

  /** The error object of each failed action, or null for a generic one. */
  volatile String itemError;

  /**
   * Maps a document id to the response fields with which an ingest pipeline ends its write; null
   * for no pipeline.
   */
  volatile Function<String, String> pipeline;

  /** The settings and mappings of the index template that matches every index. */
  final ObjectNode template = createObjectNode();

  /** The query string of each bulk. */
  final List<String> bulkParameters = new ArrayList<>();

  /** The query string of each search. */
  final List<String> searchParameters = new ArrayList<>();

  /** Returns the response of {@code _segments}, with single quotes. */
  volatile Supplier<String> segmentsResponse =
      () -> "{'indices':{'ks.t':{'shards':{'0':[{'routing':{'primary':true}}]}}}}";

  private final HttpServer server =
      HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
  private final Map<String, StubIndex> indices = new HashMap<>();
  private final Map<String, ObjectNode> checkpoints = new HashMap<>();
  private Iterator<JsonNode> scrollHits = List.<JsonNode>of().iterator();
  private int pageSize;
  private int sequenceNumber;

  /** A document version. {@code source} is null for a deleted document. */
  private record StoredDocument(long version, JsonNode source) {}

  private static final class StubIndex {
    String name;
    final ObjectNode description = createObjectNode();
    final Map<String, StoredDocument> documents = new TreeMap<>();
    Map<String, StoredDocument> searchable = Map.of();
  }

  private record StubResponse(int status, JsonNode body) {}

  StubSearchServer() throws IOException {
    server.createContext("/", this::handleRequest);
    server.start();
  }

  String getUrl() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  /** Returns the source of each live document as text, without its row position. */
  synchronized Map<String, String> getDocuments(String index) {
    Map<String, String> sources = new TreeMap<>();
    indices
        .getOrDefault(index, new StubIndex())
        .documents
        .forEach(
            (id, stored) -> {
              if (stored.source() != null) {
                sources.put(
                    id, stored.source().<ObjectNode>deepCopy().without(UNSTORED_FIELDS).toString());
              }
            });
    return sources;
  }

  /** Returns the names of the indices that {@code name} resolves to. */
  synchronized List<String> resolveName(String name) {
    return indices.keySet().stream()
        .filter(index -> index.equals(name) || getDescription(index).path("aliases").has(name))
        .toList();
  }

  /** Returns the ids that a search of {@code index} finds, as of its last refresh. */
  synchronized List<String> getSearchableIds(String index) {
    return indices.get(index).searchable.entrySet().stream()
        .filter(entry -> entry.getValue().source() != null)
        .map(Map.Entry::getKey)
        .toList();
  }

  synchronized Set<String> getIndexNames() {
    return Set.copyOf(indices.keySet());
  }

  synchronized void mapField(String index, String field, String type) {
    indices
        .get(index)
        .description
        .withObject("/mappings/properties")
        .putObject(field)
        .put("type", type);
  }

  synchronized void restoreIndex(String index) {
    indices
        .get(index)
        .description
        .withObject("/settings/index")
        .put("uuid", "u" + ++sequenceNumber);
  }

  /** Returns the aliases, mappings and settings of {@code index}, which a test may modify. */
  synchronized ObjectNode getDescription(String index) {
    return indices.get(index).description;
  }

  synchronized void createIndex(String index, String definition) throws IOException {
    handleCreateIndex(index, parseJson(definition.replace('\'', '"')));
  }

  /** Writes a document without a position, as {@code _update} or another application does. */
  synchronized void writeWithoutPosition(String index, String id) {
    StoredDocument existing =
        indices.get(index).documents.getOrDefault(id, new StoredDocument(0, createObjectNode()));
    indices
        .get(index)
        .documents
        .put(
            id,
            new StoredDocument(
                existing.version() + 1,
                existing.source().<ObjectNode>deepCopy().without(UNSTORED_FIELDS)));
    indices.get(index).searchable = new TreeMap<>(indices.get(index).documents);
  }

  /** Discards the versions of deleted documents, as a restart of a shard does. */
  synchronized void restartShard(String index) {
    indices.get(index).documents.values().removeIf(stored -> stored.source() == null);
  }

  /** Processes a request that {@link #requestFailureStatus} received earlier. */
  synchronized void applyDelayedRequest(String request) throws IOException {
    List<String> parts = List.of(request.split(" ", 3));
    routeRequest(parts.get(0), parts.get(1), "", parts.get(2));
  }

  synchronized void deleteDocument(String index, String id) {
    indices.get(index).documents.remove(id);
  }

  /** Returns the source of each sink checkpoint, which a test may modify. */
  synchronized List<ObjectNode> getCheckpointSources() {
    return checkpoints.values().stream()
        .map(checkpoint -> (ObjectNode) checkpoint.get("_source"))
        .toList();
  }

  synchronized void deleteIndex(String index) {
    indices.remove(index);
    if (index.equals(ElasticsearchCheckpointStore.INDEX_NAME)) {
      checkpoints.clear();
    }
  }

  synchronized long countRequests(String suffix) {
    return requests.stream().filter(request -> request.endsWith(suffix)).count();
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private synchronized void handleRequest(HttpExchange exchange) throws IOException {
    String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
    String method = exchange.getRequestMethod();
    String path = exchange.getRequestURI().getPath();
    requests.add(method + " " + path);
    int failureStatus = requestFailureStatus.applyAsInt(method + " " + path + " " + body);
    if (failureStatus == NO_RESPONSE) {
      return;
    }
    StubResponse response =
        failureStatus > 0
            ? createErrorResponse(failureStatus)
            : routeRequest(method, path, String.valueOf(exchange.getRequestURI().getQuery()), body);
    byte[] bytes = method.equals("HEAD") ? new byte[0] : response.body().toString().getBytes(UTF_8);
    exchange.getResponseHeaders().set("Content-Type", "application/json");
    exchange.sendResponseHeaders(response.status(), bytes.length == 0 ? -1 : bytes.length);
    exchange.getResponseBody().write(bytes);
    exchange.close();
  }

  private StubResponse routeRequest(String method, String path, String query, String body)
      throws IOException {
    String[] parts = path.substring(1).split("/", 3);
    String name = parts[0];
    Map<String, StubIndex> matches = resolveIndices(name);
    StubIndex index = matches.values().stream().findFirst().orElse(null);
    String endpoint = parts.length > 1 ? parts[1] : "";
    if (name.equals("_aliases")) {
      parseJson(body).path("actions").forEach(this::updateAlias);
      return createSuccessResponse();
    } else if (endpoint.equals("_simulate_index")) {
      return new StubResponse(200, createObjectNode().set("template", template));
    } else if (endpoint.equals("scroll")) {
      return readNextPage();
    } else if (method.equals("PUT") && endpoint.isEmpty()) {
      return handleCreateIndex(name, parseJson(body));
    } else if (method.equals("DELETE") && endpoint.isEmpty()) {
      indices.remove(name);
      return createSuccessResponse();
    } else if (name.contains("*") || (name.contains(",") && endpoint.isEmpty())) {
      return describeIndices(matches);
    } else if (index == null || matches.size() < name.split(",", -1).length) {
      return createErrorResponse(404);
    }
    switch (endpoint) {
      case "" -> {
        return describeIndices(matches);
      }
      case "_settings" -> putSettings(index, parseJson(body));
      case "_block" -> putSettings(index, createObjectNode().put("blocks.write", true));
      case "_clone" -> cloneIndex(index, parts[2], parseJson(body));
      case "_doc" -> {
        return handleCheckpointRequest(method, parts[2], query, body);
      }
      case "_bulk" -> {
        if (name.equals(ElasticsearchCheckpointStore.INDEX_NAME)) {
          return handleCheckpointBulk(body);
        }
        bulkParameters.add(query);
        return handleBulk(name, body, query);
      }
      case "_search" -> {
        searchParameters.add(query);
        return handleSearch(matches.values(), parseJson(body));
      }
      case "_mapping" -> {
        index
            .description
            .withObjectProperty("mappings")
            .setAll(((ObjectNode) parseJson(body)).retain("_meta"));
        if (!FakeIndexMapping.applyUpdate(
            index.description.withObject("/mappings/properties"),
            parseJson(body).withObjectProperty("properties"))) {
          return createErrorResponse(400);
        }
      }
      case "_alias" -> {
        if (method.equals("PUT")) {
          index.description.withObjectProperty("aliases").putObject(parts[2]);
        } else {
          index.description.withObjectProperty("aliases").remove(parts[2]);
        }
      }
      case "_segments" -> {
        return new StubResponse(200, parseJson(segmentsResponse.get().replace('\'', '"')));
      }
      case "_close", "_open" -> {}
      case "_refresh" ->
          matches.values().forEach(match -> match.searchable = new TreeMap<>(match.documents));
      default -> throw new AssertionError(path);
    }
    return createSuccessResponse();
  }

  /** Resolves a list of index names, aliases and wildcard patterns. */
  private Map<String, StubIndex> resolveIndices(String expression) {
    Map<String, StubIndex> matches = new TreeMap<>();
    for (String name : expression.split(",", -1)) {
      Predicate<String> matchesName =
          name.contains("*")
              ? Pattern.compile(Pattern.quote(name).replace("*", "\\E.*\\Q")).asMatchPredicate()
              : name::equals;
      indices.forEach(
          (indexName, index) -> {
            if (matchesName.test(indexName) || index.description.path("aliases").has(name)) {
              matches.put(indexName, index);
            }
          });
    }
    return matches;
  }

  private static StubResponse describeIndices(Map<String, StubIndex> matches) {
    ObjectNode descriptions = createObjectNode();
    matches.forEach((name, match) -> descriptions.set(name, match.description));
    return new StubResponse(200, descriptions);
  }

  private StubResponse handleCreateIndex(String name, JsonNode definition) {
    if (definition.at("/settings/index").has("uuid")) {
      return createErrorResponse(400);
    }
    StubIndex created = new StubIndex();
    created.description.set("aliases", definition.withObjectProperty("aliases"));
    for (JsonNode source : List.of(template.deepCopy(), definition)) {
      created
          .description
          .withObjectProperty("mappings")
          .setAll(source.withObjectProperty("mappings"));
      putSettings(
          created,
          source.path("settings").has("index")
              ? source.at("/settings/index")
              : source.path("settings"));
    }
    created.description.withObject("/settings/index").put("uuid", "u" + ++sequenceNumber);
    created.name = name;
    indices.put(name, created);
    return createSuccessResponse();
  }

  private void cloneIndex(StubIndex source, String name, JsonNode request) {
    StubIndex clone = new StubIndex();
    clone.description.setAll(source.description.deepCopy());
    clone.description.putObject("aliases");
    clone
        .description
        .withObject("/settings/index")
        .put("uuid", "u" + ++sequenceNumber)
        .set("hidden", request.at("/settings/index.hidden"));
    clone.documents.putAll(source.documents);
    indices.put(name, clone);
  }

  private static void putSettings(StubIndex index, JsonNode settings) {
    settings.forEachEntry(
        (name, value) -> {
          JsonPointer path =
              JsonPointer.compile(
                  "/settings/index/" + name.replaceFirst("^index\\.", "").replace('.', '/'));
          index.description.withObject(path.head()).set(path.last().getMatchingProperty(), value);
        });
  }

  private void updateAlias(JsonNode action) {
    JsonNode parameters = action.elements().next();
    if (action.has("remove_index")) {
      indices.remove(parameters.path("index").asText());
      return;
    }
    ObjectNode aliases =
        getDescription(parameters.path("index").asText()).withObjectProperty("aliases");
    if (action.has("add")) {
      aliases.set(
          parameters.path("alias").asText(),
          parameters.<ObjectNode>deepCopy().without(List.of("index", "alias")));
    } else {
      aliases.remove(parameters.path("alias").asText());
    }
  }

  private StubResponse handleCheckpointRequest(String method, String id, String query, String body)
      throws IOException {
    ObjectNode existing = checkpoints.get(id);
    if (method.equals("GET")) {
      return existing == null
          ? new StubResponse(
              404, createObjectNode().put("_index", "i").put("_id", id).put("found", false))
          : new StubResponse(200, existing);
    }
    if (existing == null
        ? query.contains("if_seq_no")
        : !(query + "&").contains("if_seq_no=" + existing.path("_seq_no") + "&")) {
      return createErrorResponse(409);
    }
    ObjectNode next =
        ((ObjectNode) createSuccessResponse().body())
            .put("_index", "i")
            .put("_id", id)
            .put("found", true)
            .put("result", "updated");
    next.put("_version", 1)
        .put("_seq_no", ++sequenceNumber)
        .put("_primary_term", 1)
        .set("_source", parseJson(body));
    checkpoints.put(id, next);
    return new StubResponse(200, next);
  }

  private StubResponse handleCheckpointBulk(String body) throws IOException {
    ObjectNode response = createObjectNode().put("errors", false).put("took", 1);
    ArrayNode items = response.putArray("items");
    for (Iterator<String> lines = body.lines().iterator(); lines.hasNext(); ) {
      JsonNode action = parseJson(lines.next()).path("index");
      StubResponse result =
          handleCheckpointRequest(
              "PUT",
              action.path("_id").asText(),
              "if_seq_no=" + action.path("if_seq_no"),
              lines.next());
      items
          .addObject()
          .set(
              "index",
              result
                  .body()
                  .<ObjectNode>deepCopy()
                  .put("_index", "i")
                  .put("status", result.status()));
    }
    return new StubResponse(200, response);
  }

  private StubResponse handleBulk(String defaultIndex, String body, String query)
      throws IOException {
    ObjectNode response = createObjectNode().put("errors", false);
    if (pipeline != null && query.contains("ingest_took")) {
      response.put("ingest_took", 1);
    }
    ArrayNode items = response.putArray("items");
    for (Iterator<String> lines = body.lines().iterator(); lines.hasNext(); ) {
      Map.Entry<String, JsonNode> action = parseJson(lines.next()).properties().iterator().next();
      JsonNode source = action.getKey().equals("index") ? parseJson(lines.next()) : null;
      String id = action.getValue().path("_id").asText();
      String routing = action.getValue().path("routing").textValue();
      String key = routing == null ? id : id + ROUTING_SEPARATOR + routing;
      Collection<StubIndex> matches =
          resolveIndices(action.getValue().path("_index").asText(defaultIndex)).values();
      int indexCount = matches.size();
      StubIndex index = matches.stream().findFirst().orElseGet(StubIndex::new);
      long storedVersion =
          index.documents.containsKey(key) ? index.documents.get(key).version() : 0;
      long version = action.getValue().path("version").asLong(storedVersion + 1);
      boolean acceptsEqualVersion =
          action.getValue().path("version_type").asText().equals("external_gte");
      String pipelineResult = pipeline == null || source == null ? null : pipeline.apply(id);
      int failureStatus =
          indexCount == 0 ? 404 : indexCount > 1 ? 400 : itemFailureStatus.applyAsInt(id);
      int status =
          failureStatus > 0
              ? failureStatus
              : version > storedVersion || (acceptsEqualVersion && version == storedVersion)
                  ? 200
                  : 409;
      if (status == 200 && pipelineResult == null) {
        index.documents.put(key, new StoredDocument(version, source));
      }
      response.put("errors", response.path("errors").asBoolean() || status != 200);
      ObjectNode item =
          status == 200
              ? createObjectNode().put("status", status)
              : (ObjectNode) createErrorResponse(status).body();
      if (indexCount > 1) {
        item.withObjectProperty("error").put("reason", "no write index is defined for alias");
      } else if (failureStatus > 0 && itemError != null) {
        item.set("error", parseJson(itemError.replace('\'', '"')));
      }
      if (query.contains("items.*._index")) {
        item.put("_index", "ks.t")
            .setAll(
                (ObjectNode)
                    parseJson(pipelineResult == null ? "{}" : pipelineResult.replace('\'', '"')));
      }
      items.addObject().set(action.getKey(), item);
    }
    return new StubResponse(200, response);
  }

  private StubResponse handleSearch(Collection<StubIndex> matches, JsonNode search) {
    scrollHits =
        matches.stream().flatMap(index -> findHits(index, search).stream()).toList().iterator();
    pageSize = search.path("size").asInt();
    return readNextPage();
  }

  private static List<JsonNode> findHits(StubIndex index, JsonNode search) {
    List<JsonNode> ranges = search.findValues("range");
    boolean negated = search.findValue("must_not") != null;
    List<JsonNode> hits = new ArrayList<>();
    index.searchable.forEach(
        (key, stored) -> {
          String[] idAndRouting = key.split(ROUTING_SEPARATOR, 2);
          String term = stored.source() == null ? null : stored.source().path("_wakeline").asText();
          if (term != null
              && negated != (ranges.isEmpty() ? !term.isEmpty() : isInAnyRange(term, ranges))) {
            ObjectNode hit =
                createObjectNode()
                    .put("_index", index.name)
                    .put("_id", idAndRouting[0])
                    .put("_version", stored.version());
            if (idAndRouting.length > 1) {
              hit.put("_routing", idAndRouting[1]);
            }
            hit.putObject("fields").putArray("_wakeline").add(term);
            hits.add(hit);
          }
        });
    return hits;
  }

  private static boolean isInAnyRange(String term, List<JsonNode> ranges) {
    return ranges.stream()
        .anyMatch(
            range ->
                range.at("/_wakeline/gte").asText().compareTo(term) <= 0
                    && term.compareTo(range.at("/_wakeline/lt").asText()) < 0);
  }

  private StubResponse readNextPage() {
    ObjectNode response =
        ((ObjectNode) createSuccessResponse().body())
            .put("_scroll_id", "s")
            .put("took", 1)
            .put("timed_out", false);
    ArrayNode hits = response.putObject("hits").putArray("hits");
    while (hits.size() < pageSize && scrollHits.hasNext()) {
      hits.add(scrollHits.next());
    }
    return new StubResponse(200, response);
  }

  private static StubResponse createSuccessResponse() {
    ObjectNode body = createObjectNode().put("acknowledged", true).put("shards_acknowledged", true);
    body.putObject("_shards").put("total", 1).put("successful", 1).put("failed", 0);
    return new StubResponse(200, body);
  }

  private StubResponse createErrorResponse(int status) {
    ObjectNode body = createObjectNode().put("status", status);
    body.putObject("error").put("type", "stub_" + status).put("reason", requestFailureReason);
    return new StubResponse(status, body);
  }

  private static JsonNode parseJson(String json) throws IOException {
    return JsonBuffer.MAPPER.readTree(json);
  }

  private static ObjectNode createObjectNode() {
    return JsonBuffer.MAPPER.createObjectNode();
  }
}
