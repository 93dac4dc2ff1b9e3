package io.wakeline.admin.reindex;

import io.wakeline.admin.client.SearchGatewayPool;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.runtime.definition.IndexDefinition;
import io.wakeline.runtime.definition.IndexGeneration;
import io.wakeline.runtime.definition.SourceLines;
import io.wakeline.sink.elasticsearch.admin.TableIndex;
import io.wakeline.sink.spi.AssignedGeneration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Looks up the indices of a table's generations. */
public final class GenerationCatalog {
  private final SearchGatewayPool searchGateways;

  public GenerationCatalog(SearchGatewayPool searchGateways) {
    this.searchGateways = searchGateways;
  }

  /**
   * Returns whether the definition of {@code pipeline} names a live generation that readers do not
   * search yet.
   */
  boolean isSwitchPending(TablePipeline pipeline) {
    return pipeline.definition().standby() != null
        && pipeline.listSinkPipelines().stream()
            .anyMatch(
                sinkPipeline ->
                    !searchGateways
                        .getGateway(sinkPipeline)
                        .callWithClient(
                            client -> client.isPublished(pipeline.table().toSinkName())));
  }

  /**
   * Returns a generation for {@code index} whose number nothing in the search cluster refers to.
   */
  IndexGeneration createNextGeneration(
      TablePipeline pipeline, IndexDefinition index, SourceLines sourceLines) {
    IndexGeneration standby = pipeline.definition().standby();
    int number = Math.max(pipeline.generation().number(), standby == null ? 0 : standby.number());
    while (true) {
      IndexGeneration candidate = new IndexGeneration(++number, index, sourceLines);
      if (pipeline.listSinkPipelines().stream()
          .allMatch(sinkPipeline -> isUnused(sinkPipeline, candidate))) {
        return candidate;
      }
    }
  }

  private boolean isUnused(TablePipeline pipeline, IndexGeneration candidate) {
    IndexGeneration live = pipeline.generation().generation();
    // A generation that once had this number may have left an alias on its own predecessor.
    return findIndexName(pipeline.withGeneration(new AssignedGeneration(candidate, false, live)))
            .isEmpty()
        && findIndexName(pipeline.withGeneration(new AssignedGeneration(live, true, candidate)))
            .equals(findIndexName(pipeline));
  }

  /** Returns the name of the index of the generation of {@code pipeline}, if it exists. */
  public Optional<String> findIndexName(TablePipeline pipeline) {
    return searchGateways.getGateway(pipeline).findIndex(pipeline.table()).map(TableIndex::getName);
  }

  /**
   * Returns the indices of the standby generation and of earlier ones that are no longer written.
   */
  public List<TableIndex> findInactiveIndices(TablePipeline pipeline) {
    Map<String, TableIndex> indicesByName = new TreeMap<>();
    for (TablePipeline sinkPipeline : pipeline.listSinkPipelines()) {
      searchGateways
          .getGateway(sinkPipeline)
          .callWithClient(client -> client.findRetiredIndices(pipeline.table().toSinkName()))
          .forEach(index -> indicesByName.put(index.getName(), index));
      pipeline
          .generation()
          .findOther()
          .flatMap(
              standby ->
                  searchGateways
                      .getGateway(sinkPipeline.withGeneration(standby))
                      .findIndex(pipeline.table()))
          .stream()
          .flatMap(index -> index.listConcreteIndices().stream())
          .forEach(index -> indicesByName.put(index.getName(), index));
      findIndexName(sinkPipeline).ifPresent(indicesByName::remove);
    }
    return List.copyOf(indicesByName.values());
  }

  /**
   * Deletes {@code index}, unless the user created it or it holds other tables. Returns whether it
   * did.
   */
  boolean deleteOwnedIndex(TablePipeline pipeline, TableIndex index) {
    return searchGateways
        .getGateway(pipeline)
        .callWithClient(
            client -> {
              if (!index.isCreatedBySink() || index.containsOtherTables()) {
                return false;
              }
              index.deleteIndex();
              return true;
            });
  }
}
