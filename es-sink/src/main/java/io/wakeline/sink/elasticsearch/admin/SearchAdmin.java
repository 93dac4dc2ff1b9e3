package io.wakeline.sink.elasticsearch.admin;

import co.elastic.clients.elasticsearch._types.ElasticsearchException;
import co.elastic.clients.transport.TransportException;
import io.wakeline.runtime.definition.DefinitionError;
import io.wakeline.runtime.definition.IndexDefinition;
import io.wakeline.runtime.definition.IndexGeneration;
import io.wakeline.runtime.definition.SourceLines;
import io.wakeline.runtime.definition.TableDefinition;
import io.wakeline.sink.elasticsearch.config.SinkSettings;
import io.wakeline.sink.elasticsearch.index.ElasticsearchCheckpointStore;
import io.wakeline.sink.elasticsearch.index.IndexCustomizations;
import io.wakeline.sink.elasticsearch.index.IndexInspector;
import io.wakeline.sink.elasticsearch.index.IndexMetadata;
import io.wakeline.sink.elasticsearch.index.IndexOptionsChecker;
import io.wakeline.sink.elasticsearch.index.IndexProvisioner;
import io.wakeline.sink.elasticsearch.index.IndexSet;
import io.wakeline.sink.elasticsearch.index.IndexSetManifest;
import io.wakeline.sink.elasticsearch.index.ReaderSwitch;
import io.wakeline.sink.elasticsearch.index.SearchClient;
import io.wakeline.sink.elasticsearch.index.SearchVersionChecker;
import io.wakeline.sink.elasticsearch.shaping.DefinitionValidator;
import io.wakeline.sink.spi.AssignedGeneration;
import io.wakeline.sink.spi.SinkCheckpoint;
import io.wakeline.sink.spi.SinkCheckpointStore;
import io.wakeline.sink.spi.SinkTableName;
import io.wakeline.version.ServerVersion;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.elasticsearch.client.ResponseException;

/** Accesses the indices and checkpoints of one sink, with that sink's settings. Thread-safe. */
public final class SearchAdmin implements AutoCloseable {
  private final SinkSettings settings;
  private final SearchClient searchClient;
  private final AssignedGeneration generation;

  /** Creates a client for {@code settings}. No connection is opened until the first request. */
  public SearchAdmin(SinkSettings settings) {
    this(settings, SearchClient.connect(settings), AssignedGeneration.DEFAULT);
  }

  private SearchAdmin(
      SinkSettings settings, SearchClient searchClient, AssignedGeneration generation) {
    this.settings = settings;
    this.searchClient = searchClient;
    this.generation = generation;
  }

  /**
   * Returns a view whose checkpoints and indices are those of {@code newGeneration}. It shares this
   * instance's connections, and need not be closed.
   */
  public SearchAdmin forGeneration(AssignedGeneration newGeneration) {
    return new SearchAdmin(settings, searchClient, newGeneration);
  }

  /** Returns the HTTP status if {@code failure} is an error response of the server. */
  public static OptionalInt getHttpStatus(Exception failure) {
    if (failure instanceof ElasticsearchException e) {
      return OptionalInt.of(e.status());
    } else if (failure instanceof ResponseException e) {
      return OptionalInt.of(e.getResponse().getStatusLine().getStatusCode());
    } else if (failure instanceof TransportException e) {
      return OptionalInt.of(e.statusCode());
    }
    return OptionalInt.empty();
  }

  /** Returns the sink's latest checkpoint for one partition of {@code dataTopic}. */
  public Optional<SinkCheckpoint> findCheckpoint(String dataTopic, int partitionIndex)
      throws IOException {
    return Optional.ofNullable(
        new ElasticsearchCheckpointStore(searchClient, settings, generation.number())
            .openEntry(dataTopic, partitionIndex)
            .getCheckpoint());
  }

  /**
   * Returns the index of {@code table}, or all of its indices as one, if it exists.
   *
   * @throws AmbiguousIndexException if its name is an alias of several indices
   */
  public Optional<TableIndex> findIndex(SinkTableName table) throws IOException {
    TableIndex.Context context = createContext(table);
    IndexSet indexSet = IndexSet.of(searchClient, settings, table, generation).orElse(null);
    if (indexSet == null) {
      return new IndexProvisioner(searchClient, settings, generation)
          .findIndex(table)
          .map(metadata -> TableIndex.of(context, metadata));
    }
    IndexSetManifest manifest = indexSet.findManifest().orElse(null);
    return manifest == null
        ? Optional.empty()
        : Optional.of(
            new TableIndex(context, indexSet.getName(), manifest.id(), indexSet.findMembers()));
  }

  /**
   * Returns an index of {@code table} without concrete indices, to render documents with. It sends
   * no request.
   */
  public TableIndex describeAbsentIndex(SinkTableName table) {
    return new TableIndex(createContext(table), "", "", Map.of());
  }

  /**
   * Returns the concrete indices of other generations of {@code table}, under this one's name, that
   * have no readers.
   */
  public List<TableIndex> findRetiredIndices(SinkTableName table) throws IOException {
    List<IndexMetadata> indices = new ArrayList<>();
    if (generation.index().findNameTemplate().isEmpty()) {
      indices.addAll(
          new IndexProvisioner(searchClient, settings, generation).findGenerations(table));
    } else {
      int maxNumber =
          Math.max(
              generation.number(),
              generation.findOther().map(AssignedGeneration::number).orElse(0));
      for (int number = 0; number <= maxNumber; number++) {
        IndexGeneration retired = new IndexGeneration(number, generation.index(), SourceLines.NONE);
        indices.addAll(listIndices(table, new AssignedGeneration(retired, false, null)));
      }
    }
    List<String> ownNames =
        listIndices(table, generation).stream().map(IndexMetadata::index).toList();
    return indices.stream()
        .filter(metadata -> !metadata.hasReaderAliases() && !ownNames.contains(metadata.index()))
        .map(metadata -> TableIndex.of(createContext(table), metadata))
        .toList();
  }

  /** Returns whether readers search this generation of {@code table}, which must have two. */
  public boolean isPublished(SinkTableName table) throws IOException {
    return findIndex(table).isPresent()
        && ReaderSwitch.of(searchClient, settings, table, generation).isComplete();
  }

  /**
   * Describes what was added to the other generation of {@code table} outside its definition, and
   * what readers would lose in a switch to this generation.
   */
  public List<String> findLostCustomizations(SinkTableName table) throws IOException {
    List<IndexMetadata> outgoing = listIndices(table, generation.findOther().orElseThrow());
    List<String> lostOptions =
        new ArrayList<>(
            IndexCustomizations.findLostOptions(outgoing, listIndices(table, generation)));
    if (!new IndexInspector(searchClient).findUnmanagedDocumentIds(outgoing).isEmpty()) {
      lostOptions.add("documents that another writer has added or changed");
    }
    return lostOptions;
  }

  /**
   * Removes the sink's record that a table had a stored definition, so that its absence is no
   * longer a loss.
   */
  public void forgetDefinition(String dataTopic) throws IOException {
    ElasticsearchCheckpointStore store =
        new ElasticsearchCheckpointStore(searchClient, settings, 0);
    int partitionCount = 0;
    while (store.openEntry(dataTopic, partitionCount).getCheckpoint() != null) {
      partitionCount++;
    }
    // The first partition comes last, because its checkpoint shows a repeated command that work
    // remains.
    for (int i = partitionCount - 1; i >= 0; i--) {
      SinkCheckpointStore.Entry entry = store.openEntry(dataTopic, i);
      SinkCheckpoint checkpoint = entry.getCheckpoint();
      if (checkpoint != null && checkpoint.definitionState() != null) {
        entry.writeCheckpoint(
            checkpoint.toBuilder().definitionState(SinkCheckpoint.DefinitionState.NONE).build());
      }
    }
  }

  /**
   * Returns the errors of {@code index} that follow from the sink's settings, and those that the
   * server finds in its settings, mappings and pipeline.
   */
  public List<DefinitionError> checkIndexOptions(IndexDefinition index, SourceLines sourceLines)
      throws IOException {
    List<DefinitionError> errors =
        new ArrayList<>(DefinitionValidator.validateSinkSettings(index, sourceLines, settings));
    errors.addAll(new IndexOptionsChecker(searchClient).checkOptions(index, sourceLines));
    return errors;
  }

  /** See {@link DefinitionValidator#validate}. */
  public static List<DefinitionError> validateDefinition(
      TableDefinition definition, SourceLines sourceLines, String keySchema, String valueSchema) {
    return DefinitionValidator.validate(definition, sourceLines, keySchema, valueSchema);
  }

  /** Returns the version of the responding node, or empty if the cluster does not show it. */
  public Optional<ServerVersion> fetchVersion() throws IOException {
    return new SearchVersionChecker(searchClient).fetchVersion();
  }

  @Override
  public void close() throws IOException {
    searchClient.close();
  }

  private List<IndexMetadata> listIndices(SinkTableName table, AssignedGeneration listedGeneration)
      throws IOException {
    return forGeneration(listedGeneration)
        .findIndex(table)
        .map(TableIndex::getIndices)
        .orElse(List.of());
  }

  private TableIndex.Context createContext(SinkTableName table) {
    return new TableIndex.Context(
        searchClient, settings.documentOptions(), table, generation.generation());
  }
}
