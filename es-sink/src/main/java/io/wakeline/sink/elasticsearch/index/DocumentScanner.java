package io.wakeline.sink.elasticsearch.index;

import co.elastic.clients.elasticsearch._types.query_dsl.Query;
import co.elastic.clients.json.JsonpUtils;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import io.wakeline.position.PositionRange;
import io.wakeline.sink.elasticsearch.document.JsonBuffer;
import io.wakeline.sink.spi.IndexedDocument;
import io.wakeline.sink.spi.SinkTableName;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.elasticsearch.client.Request;

/**
 * Pages through the documents of a table by row position, as of the last refresh of its indices.
 */
public final class DocumentScanner {
  private static final int MAX_PAGE_SIZE = 2000;
  private static final int MIN_SOURCE_PAGE_SIZE = 500;
  private static final String SCROLL_KEEP_ALIVE = "2m";

  private final SearchClient searchClient;
  private final List<IndexChunk> chunks;
  private final Map<String, IndexMetadata> indicesByName = new HashMap<>();
  private final RowPositionField positionField;

  /** Receives documents one page at a time. */
  interface PageHandler {
    void accept(List<IndexedDocument> page) throws IOException, InterruptedException;
  }

  public DocumentScanner(
      SearchClient searchClient, SinkTableName table, List<IndexMetadata> indices) {
    this.searchClient = searchClient;
    this.chunks = IndexChunk.split(indices);
    this.positionField = new RowPositionField(table);
    indices.forEach(index -> indicesByName.put(index.index(), index));
  }

  /** Returns the location of {@code document}, which this scanner has found. */
  DocumentLocation getLocation(IndexedDocument document) {
    return new DocumentLocation(
        Objects.requireNonNull(indicesByName.get(document.index()), document.index()),
        document.routing());
  }

  /**
   * Passes each document in {@code range} to {@code consumer}, in no particular order.
   *
   * @param expectedCount the number of documents whose sources the caller can hold in memory; with
   *     0, no source is fetched
   */
  public void scanRange(PositionRange range, int expectedCount, Consumer<IndexedDocument> consumer)
      throws IOException, InterruptedException {
    boolean withSource = expectedCount > 0;
    // The server runs the query again for each page, so few pages are cheapest.
    int pageSize =
        withSource
            ? Math.max(MIN_SOURCE_PAGE_SIZE, Math.min(expectedCount + 1, MAX_PAGE_SIZE))
            : MAX_PAGE_SIZE;
    scrollDocuments(
        positionField.buildRangeQuery(range),
        withSource,
        pageSize,
        page ->
            page.stream()
                .filter(document -> range.contains(document.rowPosition()))
                .forEach(consumer));
  }

  /** Returns the documents with {@code id} and their sources, whatever their index and routing. */
  public List<IndexedDocument> findDocumentsById(String id)
      throws IOException, InterruptedException {
    List<IndexedDocument> documents = new ArrayList<>();
    scrollDocuments(
        Query.of(q -> q.ids(ids -> ids.values(id))), true, MIN_SOURCE_PAGE_SIZE, documents::addAll);
    return documents;
  }

  /**
   * Passes all documents in any of {@code ranges} to {@code pageHandler}, in no particular order. A
   * few documents outside the ranges may be included.
   */
  void findDocuments(List<PositionRange> ranges, PageHandler pageHandler)
      throws IOException, InterruptedException {
    List<Query> clauses = ranges.stream().map(positionField::buildRangeQuery).toList();
    findDocuments(Query.of(q -> q.bool(b -> b.should(clauses))), pageHandler);
  }

  void findDocuments(Query query, PageHandler pageHandler)
      throws IOException, InterruptedException {
    scrollDocuments(query, false, MAX_PAGE_SIZE, pageHandler);
  }

  /**
   * Returns the {@code limit} matches with the highest sequence numbers in each chunk of indices.
   */
  List<IndexedDocument> findNewest(Query query, int limit) throws IOException {
    ObjectNode search = buildSearch(query, false, limit).put("track_total_hits", false);
    search.putArray("sort").addObject().put("_seq_no", "desc");
    List<IndexedDocument> newest = new ArrayList<>();
    for (IndexChunk chunk : chunks) {
      newest.addAll(parseHits(executeSearch(chunk, buildRequest(chunk), search)));
    }
    return newest;
  }

  private ObjectNode buildSearch(Query query, boolean withSource, int pageSize) {
    ObjectNode search =
        JsonBuffer.MAPPER
            .createObjectNode()
            .put("size", pageSize)
            .put("version", true)
            .put("_source", withSource);
    search.putRawValue(
        "query",
        new RawValue(JsonpUtils.toJsonString(query, searchClient.getApiClient()._jsonpMapper())));
    search
        .putArray("stored_fields")
        .add(RowPositionField.NAME)
        .add(RowPositionField.FULL_POSITION_NAME);
    return search;
  }

  private static Request buildRequest(IndexChunk chunk) {
    Request request = SearchClient.createRequest("POST", chunk.getNames(), "/_search");
    request.addParameter("allow_partial_search_results", "false");
    String preference = chunk.getSearchPreference();
    if (preference != null) {
      request.addParameter("preference", preference);
    }
    return request;
  }

  /**
   * Pages through the matches of {@code query} with a scroll, the only point-in-time search API
   * that is the same in Elasticsearch and OpenSearch.
   */
  private void scrollDocuments(
      Query query, boolean withSource, int pageSize, PageHandler pageHandler)
      throws IOException, InterruptedException {
    ObjectNode search = buildSearch(query, withSource, pageSize);
    search.putArray("sort").add("_doc");
    for (IndexChunk chunk : chunks) {
      scrollChunk(chunk, search, pageSize, pageHandler);
    }
  }

  private void scrollChunk(IndexChunk chunk, JsonNode search, int pageSize, PageHandler pageHandler)
      throws IOException, InterruptedException {
    JsonNode response = fetchScrollPage(chunk, buildRequest(chunk), search);
    ObjectNode cursor = JsonBuffer.MAPPER.createObjectNode();
    while (true) {
      cursor.set("scroll_id", response.get("_scroll_id"));
      List<IndexedDocument> page = parseHits(response);
      pageHandler.accept(page);
      if (page.size() < pageSize) {
        break;
      }
      response = fetchScrollPage(chunk, new Request("POST", "/_search/scroll"), cursor);
    }
    // After a failure the scroll is not cleared, and expires on the server.
    Request clearRequest = new Request("DELETE", "/_search/scroll");
    clearRequest.addParameter("ignore", "404");
    searchClient.executeRequest(clearRequest, cursor);
  }

  private JsonNode fetchScrollPage(IndexChunk chunk, Request request, JsonNode body)
      throws IOException {
    request.addParameter("scroll", SCROLL_KEEP_ALIVE);
    return executeSearch(chunk, request, body);
  }

  private JsonNode executeSearch(IndexChunk chunk, Request request, JsonNode body)
      throws IOException {
    JsonNode response = searchClient.executeRequest(request, body);
    JsonNode shards = response.path("_shards");
    if (response.path("timed_out").asBoolean()
        || shards.path("successful").asInt(-1) < shards.path("total").asInt()) {
      throw new IOException("A search of " + chunk.getNames() + " missed some shards: " + shards);
    }
    return response;
  }

  /** Returns the index of {@code hit}. Throws if its name has just become an alias of another. */
  private String resolveIndexName(JsonNode hit) throws IOException {
    String name = hit.path("_index").asText();
    if (!indicesByName.containsKey(name)) {
      throw new IOException(
          "A search returned a document of the index "
              + name
              + "; expected one of "
              + indicesByName.keySet()
              + ".");
    }
    return name;
  }

  private List<IndexedDocument> parseHits(JsonNode response) throws IOException {
    List<IndexedDocument> page = new ArrayList<>();
    for (JsonNode hit : response.at("/hits/hits")) {
      JsonNode fields = hit.path("fields");
      String rowPosition =
          positionField.parsePosition(
              fields.path(RowPositionField.NAME).path(0).asText(),
              fields.path(RowPositionField.FULL_POSITION_NAME).path(0).textValue());
      JsonNode source = hit.get("_source");
      if (source instanceof ObjectNode object) {
        // An index that the sink did not create stores these fields in _source.
        object.remove(List.of(RowPositionField.NAME, RowPositionField.FULL_POSITION_NAME));
      }
      page.add(
          new IndexedDocument(
              hit.path("_id").asText(),
              rowPosition,
              hit.path("_version").asLong(),
              source,
              resolveIndexName(hit),
              hit.path("_routing").textValue()));
    }
    return page;
  }
}
