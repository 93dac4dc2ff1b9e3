package io.wakeline.sink.elasticsearch.index;

import co.elastic.clients.elasticsearch._types.query_dsl.Query;
import co.elastic.clients.elasticsearch.core.search.Hit;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Index queries for operator tools. The sink itself does not use them. */
public final class IndexInspector {
  /** The maximum number of ids in one result. */
  public static final int MAX_IDS = 10_000;

  private final SearchClient searchClient;

  public IndexInspector(SearchClient searchClient) {
    this.searchClient = searchClient;
  }

  /**
   * Returns the ids of documents without a row position, which were written or changed manually or
   * by another sink.
   */
  public List<String> findUnmanagedDocumentIds(List<IndexMetadata> indices) throws IOException {
    return findUnmanagedDocumentIds(indices, Query.of(q -> q.matchAll(all -> all)));
  }

  /**
   * Returns those of {@code ids} whose documents have no row position. Pass at most {@link
   * #MAX_IDS} ids.
   */
  public List<String> filterUnmanagedDocumentIds(List<IndexMetadata> indices, List<String> ids)
      throws IOException {
    return findUnmanagedDocumentIds(indices, Query.of(q -> q.ids(query -> query.values(ids))));
  }

  public boolean containsOtherTables(IndexMetadata target) throws IOException {
    searchClient.refreshIndex(target.index());
    Query otherTablesQuery =
        Query.of(
            q ->
                q.bool(
                    b ->
                        b.filter(RowPositionField.buildExistsQuery())
                            .mustNot(target.getPositionField().buildTableQuery())));
    return searchClient
            .getApiClient()
            .count(
                count ->
                    count
                        .index(target.index())
                        .preference(target.getSearchPreference())
                        .query(otherTablesQuery))
            .count()
        > 0;
  }

  private List<String> findUnmanagedDocumentIds(List<IndexMetadata> indices, Query filter)
      throws IOException {
    List<String> ids = new ArrayList<>();
    for (IndexChunk chunk : IndexChunk.split(indices)) {
      ids.addAll(searchUnmanagedDocumentIds(chunk, filter, MAX_IDS - ids.size()));
    }
    return ids;
  }

  private List<String> searchUnmanagedDocumentIds(IndexChunk chunk, Query filter, int limit)
      throws IOException {
    return searchClient
        .getApiClient()
        .search(
            search ->
                search
                    .index(chunk.getNames())
                    .preference(chunk.getSearchPreference())
                    .size(limit)
                    .source(source -> source.fetch(false))
                    .allowPartialSearchResults(false)
                    .query(
                        q ->
                            q.bool(
                                b ->
                                    b.filter(filter).mustNot(RowPositionField.buildExistsQuery()))),
            Void.class)
        .hits()
        .hits()
        .stream()
        .map(Hit::id)
        .toList();
  }
}
