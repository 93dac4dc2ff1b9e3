package io.wakeline.admin.client;

import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.runtime.definition.StoredDefinition;
import io.wakeline.sink.spi.AssignedGeneration;
import io.wakeline.topic.TopicNames;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The topics and connectors of one table.
 *
 * @param definition the stored definition or else, with revision 0, the one in the connectors'
 *     settings
 * @param generation the index generation that the command acts on
 */
public record TablePipeline(
    CassandraTableName table,
    String logTopic,
    String dataTopic,
    TableConnectors connectors,
    StoredDefinition definition,
    AssignedGeneration generation) {

  public List<DeployedConnector> engines() {
    return connectors.engines();
  }

  public List<DeployedConnector> sinks() {
    return connectors.sinks();
  }

  public List<DeployedConnector> rowFunctions() {
    return connectors.rowFunctions();
  }

  public String getRowTopic() {
    return TopicNames.getRowTopic(dataTopic);
  }

  public String getDiffTopic() {
    return TopicNames.getDiffTopic(dataTopic);
  }

  /** Returns whether the definition, or a row function's input, gives the table a row topic. */
  public boolean hasRowTopic() {
    return definition.definition().usesRowFunction()
        || rowFunctions().stream().anyMatch(function -> function.consumesTopic(dataTopic));
  }

  public void requireRowTopic() {
    if (!hasRowTopic()) {
      throw new AdminException(
          ErrorKind.INVALID_INPUT,
          table + " has no row topic. Set rowTopic: true in its definition, and run: ./cdc apply");
    }
  }

  public boolean hasDiffTopic() {
    return definition.definition().diffTopic()
        || rowFunctions().stream()
            .anyMatch(
                function ->
                    function.consumesTopic(dataTopic)
                        && Boolean.parseBoolean(function.settings().get("diffTopic")));
  }

  public Map<DeployedConnector, String> dataTopicsByEngine() {
    return connectors.dataTopicsByEngine();
  }

  /** Returns this pipeline with {@code newDefinition} and its live generation. */
  public TablePipeline withDefinition(StoredDefinition newDefinition) {
    return copyWith(
        connectors,
        newDefinition,
        AssignedGeneration.findLive(newDefinition).orElse(AssignedGeneration.DEFAULT));
  }

  public TablePipeline withGeneration(AssignedGeneration newGeneration) {
    return copyWith(connectors, definition, newGeneration);
  }

  /** Returns false if the definition has {@code index: false}. */
  public boolean hasIndex() {
    return definition.live() != null;
  }

  /** Returns the name of the index, or of its alias, to which {@code sink} writes this table. */
  public String getIndexName(DeployedConnector sink) {
    return Objects.requireNonNullElse(generation.index().name(), sink.getIndexName(table));
  }

  /**
   * Returns this pipeline once for each subscription of a sink, starting with that of {@code
   * sinks}.
   */
  public List<TablePipeline> splitBySink() {
    return connectors.splitBySink().stream()
        .map(group -> copyWith(group, definition, generation))
        .toList();
  }

  /** Returns this pipeline once for each sink whose search cluster this command can access. */
  public List<TablePipeline> listSinkPipelines() {
    return sinks().isEmpty()
        ? List.of(this)
        : splitBySink().stream()
            .filter(other -> other.sinks().get(0).sharesSearchCluster(sinks().get(0)))
            .toList();
  }

  /**
   * Returns the deployed engine's settings, which determine event contents, or null if there is no
   * engine.
   */
  public @Nullable Map<String, String> getEngineSettings() {
    return engines().isEmpty() ? null : engines().get(0).settings();
  }

  /**
   * Returns the deployed sink's settings, which determine the index and document contents, or null
   * if there is no sink.
   */
  public @Nullable Map<String, String> getSinkSettings() {
    return sinks().isEmpty() ? null : sinks().get(0).settings();
  }

  private TablePipeline copyWith(
      TableConnectors newConnectors,
      StoredDefinition newDefinition,
      AssignedGeneration newGeneration) {
    return new TablePipeline(
        table, logTopic, dataTopic, newConnectors, newDefinition, newGeneration);
  }
}
