package io.wakeline.admin.client;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * The connectors of one table.
 *
 * @param engines the sources and functions that capture the table to its pipeline's data topic,
 *     whether alone or with all other tables
 * @param dataTopicsByEngine every engine of the table, including those that use other topics
 * @param sinks the sinks that the command acts on, which share one subscription
 * @param allSinks every sink of the data topic, starting with {@code sinks}
 * @param rowFunctions the row functions that serve the table if it has a row topic
 * @param stockSinks Pulsar's own sinks that read the data topic
 */
public record TableConnectors(
    List<DeployedConnector> engines,
    Map<DeployedConnector, String> dataTopicsByEngine,
    List<DeployedConnector> sinks,
    List<DeployedConnector> allSinks,
    List<DeployedConnector> rowFunctions,
    List<DeployedConnector> stockSinks) {

  /** Creates the connectors of a table that has neither a row function nor a stock sink. */
  public TableConnectors(
      List<DeployedConnector> engines,
      Map<DeployedConnector, String> dataTopicsByEngine,
      List<DeployedConnector> sinks,
      List<DeployedConnector> allSinks) {
    this(engines, dataTopicsByEngine, sinks, allSinks, List.of(), List.of());
  }

  /** Returns a copy for each subscription of a sink, starting with that of {@code sinks}. */
  List<TableConnectors> splitBySink() {
    return allSinks.stream()
        .collect(
            Collectors.groupingBy(
                DeployedConnector::subscription, LinkedHashMap::new, Collectors.toList()))
        .values()
        .stream()
        .map(
            group ->
                new TableConnectors(
                    engines, dataTopicsByEngine, group, allSinks, rowFunctions, stockSinks))
        .toList();
  }
}
