package io.wakeline.sink.elasticsearch.admin;

import com.fasterxml.jackson.databind.JsonNode;
import io.wakeline.position.PositionRange;
import io.wakeline.runtime.definition.IndexGeneration;
import io.wakeline.sink.elasticsearch.config.DocumentOptions;
import io.wakeline.sink.elasticsearch.document.MissingFeatureFinder;
import io.wakeline.sink.elasticsearch.index.DocumentScanner;
import io.wakeline.sink.elasticsearch.index.IndexChunk;
import io.wakeline.sink.elasticsearch.index.IndexInspector;
import io.wakeline.sink.elasticsearch.index.IndexMetadata;
import io.wakeline.sink.elasticsearch.index.IngestPipelineSimulator;
import io.wakeline.sink.elasticsearch.index.SearchClient;
import io.wakeline.sink.elasticsearch.index.SourceFilter;
import io.wakeline.sink.elasticsearch.shaping.ShapingCompiler;
import io.wakeline.sink.spi.DataTopicSchema;
import io.wakeline.sink.spi.IndexedDocument;
import io.wakeline.sink.spi.RowTransform;
import io.wakeline.sink.spi.SinkTableName;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The index of one table, with the mappings and settings that it had when it was looked up. If the
 * index name contains key columns, it stands for all of the table's indices, of which there may be
 * none.
 */
public final class TableIndex {
  /** The maximum number of ids in one request for unmanaged documents, and in its result. */
  public static final int MAX_IDS = IndexInspector.MAX_IDS;

  private final Context context;
  private final SearchClient searchClient;
  private final IndexInspector inspector;
  private final String name;
  private final String id;
  private final Map<String, IndexMetadata> indicesByName;
  private final List<IndexMetadata> indices;
  private @Nullable SourceFilter sourceFilter;

  /** What all indices of one generation of a table share. */
  record Context(
      SearchClient searchClient,
      DocumentOptions options,
      SinkTableName table,
      IndexGeneration generation) {}

  /**
   * Creates an instance for {@code indicesByName}, whose keys are the names that key values give.
   */
  TableIndex(Context context, String name, String id, Map<String, IndexMetadata> indicesByName) {
    this.context = context;
    this.searchClient = context.searchClient();
    this.inspector = new IndexInspector(searchClient);
    this.name = name;
    this.id = id;
    this.indicesByName = indicesByName;
    this.indices = List.copyOf(indicesByName.values());
  }

  static TableIndex of(Context context, IndexMetadata metadata) {
    return new TableIndex(
        context, metadata.index(), metadata.getId(), Map.of(metadata.index(), metadata));
  }

  /** Returns the name of the concrete index, or else the name template. */
  public String getName() {
    return name;
  }

  /** Returns an instance for each concrete index. */
  public List<TableIndex> listConcreteIndices() {
    return indices.stream().map(metadata -> of(context, metadata)).toList();
  }

  /** Returns the instance for the concrete index {@code indexName}, which need not exist. */
  public TableIndex selectConcreteIndex(String indexName) {
    return indices.stream()
        .filter(metadata -> metadata.index().equals(indexName))
        .findAny()
        .map(metadata -> of(context, metadata))
        .orElseGet(() -> new TableIndex(context, indexName, "", Map.of()));
  }

  /** Returns the {@link SinkCheckpoint#indexId} of checkpoints that describe this index. */
  public String getId() {
    return id;
  }

  /** Returns the {@code index} object of the settings of a concrete index. */
  public JsonNode getSettings() {
    return requireConcreteIndex().getSettings();
  }

  public boolean isCreatedBySink() {
    return indices.stream().allMatch(IndexMetadata::createdBySink);
  }

  /** Returns whether the table was the first to use the index. */
  public boolean isOwner() {
    return indices.stream().allMatch(IndexMetadata::isOwner);
  }

  /** Refreshes the index, and returns whether it has documents of another table. */
  public boolean containsOtherTables() throws IOException {
    for (IndexMetadata metadata : indices) {
      if (inspector.containsOtherTables(metadata)) {
        return true;
      }
    }
    return false;
  }

  /** Makes all completed writes searchable. */
  public void refreshIndex() throws IOException {
    IndexChunk.refreshIndices(searchClient, indices, IndexMetadata::index);
  }

  public void deleteIndex() throws IOException {
    for (IndexMetadata metadata : indices) {
      searchClient.deleteIndex(metadata.index());
    }
  }

  /** Returns the ids of up to {@link #MAX_IDS} documents without a row position. */
  public List<String> findUnmanagedDocumentIds() throws IOException {
    return inspector.findUnmanagedDocumentIds(indices);
  }

  /** Returns those of at most {@link #MAX_IDS} {@code ids} whose documents have no row position. */
  public List<String> filterUnmanagedDocumentIds(List<String> ids) throws IOException {
    return inspector.filterUnmanagedDocumentIds(indices, ids);
  }

  /** See {@link DocumentScanner#scanRange}. */
  public void scanRange(PositionRange range, int expectedCount, Consumer<IndexedDocument> consumer)
      throws IOException, InterruptedException {
    new DocumentScanner(searchClient, context.table(), indices)
        .scanRange(range, expectedCount, consumer);
  }

  /** Returns the documents with {@code documentId}: several if some are misrouted. */
  public List<IndexedDocument> findDocumentsById(String documentId)
      throws IOException, InterruptedException {
    return new DocumentScanner(searchClient, context.table(), indices)
        .findDocumentsById(documentId);
  }

  /** Returns the transform whose output is the input of {@link #createRenderer}. */
  public RowTransform compileTransform(DataTopicSchema schema) {
    return ShapingCompiler.compileTransform(schema, context.generation());
  }

  /** Returns a renderer of the documents that the sink sends for events of {@code schema}. */
  public DocumentRenderer createRenderer(DataTopicSchema schema) {
    return new DocumentRenderer(schema, context.options(), context.generation(), indicesByName);
  }

  /**
   * Returns one sentence for each search on the columns of {@code schema} that this index does not
   * support and a new one would. It is empty if a reindex would gain nothing.
   */
  public List<String> findMissingFeatures(DataTopicSchema schema) {
    return indices.stream()
        .flatMap(
            metadata ->
                MissingFeatureFinder.findMissingFeatures(
                    metadata.description(), schema, context.options())
                    .stream())
        .distinct()
        .toList();
  }

  /** Returns the fields of {@code source} that a concrete index retains in {@code _source}. */
  public JsonNode filterSource(JsonNode source) {
    if (sourceFilter == null) {
      sourceFilter = requireConcreteIndex().getSourceFilter();
    }
    return sourceFilter.filterDocument(source);
  }

  public boolean hasIngestPipelines() {
    return indices.stream().anyMatch(metadata -> !new IngestPipelineSimulator(metadata).isEmpty());
  }

  /**
   * Returns the output of a concrete index's ingest pipelines for {@code sources}, by document id.
   * A dropped document is omitted, and a document on which a pipeline fails is a missing node.
   */
  public Map<String, JsonNode> simulatePipelines(Map<String, JsonNode> sources) throws IOException {
    return sources.isEmpty()
        ? sources
        : new IngestPipelineSimulator(requireConcreteIndex())
            .simulatePipelines(searchClient, sources);
  }

  List<IndexMetadata> getIndices() {
    return indices;
  }

  private IndexMetadata requireConcreteIndex() {
    if (indices.size() != 1) {
      throw new IllegalStateException(
          "%s has %d concrete indices; expected 1.".formatted(name, indices.size()));
    }
    return indices.get(0);
  }
}
