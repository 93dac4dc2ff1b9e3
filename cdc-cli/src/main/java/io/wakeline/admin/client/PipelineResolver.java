package io.wakeline.admin.client;

import io.wakeline.admin.config.AdminConfiguration;
import io.wakeline.admin.config.ConfigSection;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.config.Configuration;
import io.wakeline.engine.config.EngineSettings;
import io.wakeline.engine.config.TableRoute;
import io.wakeline.engine.config.TopicRouter;
import io.wakeline.runtime.definition.SourceLines;
import io.wakeline.runtime.definition.StoredDefinition;
import io.wakeline.runtime.definition.TableDefinition;
import io.wakeline.sink.spi.AssignedGeneration;
import io.wakeline.topic.TopicNames;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Resolves the pipeline of each table. Topic names come from the deployed engine's settings or, if
 * there is no engine, from the configured prefixes.
 */
public final class PipelineResolver {
  static final String INDEX_NAME = "indexName";

  private final Map<DeployedConnector, TopicRouter> routersByEngine = new LinkedHashMap<>();
  private final List<DeployedConnector> sinks;
  private final List<DeployedConnector> rowFunctions;
  private final List<DeployedConnector> stockSinks;
  private final TopicRouter configuredRouter;
  private final String logPrefix;
  private final @Nullable String indexName;
  private final TopicAdmin topicAdmin;
  private final CassandraGateway cassandra;
  private final DefinitionGateway definitions;

  PipelineResolver(
      AdminConfiguration configuration,
      ConnectorInventory inventory,
      TopicAdmin topicAdmin,
      CassandraGateway cassandra,
      DefinitionGateway definitions) {
    this.definitions = definitions;
    List<DeployedConnector> connectors = inventory.connectors();
    this.stockSinks = inventory.stockSinks();
    this.rowFunctions = connectors.stream().filter(DeployedConnector::isRowFunction).toList();
    Configuration source = configuration.getSourceSettings(null);
    this.configuredRouter = new TopicRouter(source, List.of(), null);
    this.logPrefix = source.get(EngineSettings.LOG_PREFIX);
    this.sinks = connectors.stream().filter(c -> c.kind() == DeployedConnector.Kind.SINK).toList();
    this.indexName = configuration.getRawValues(ConfigSection.SINK).get(INDEX_NAME);
    this.topicAdmin = topicAdmin;
    this.cassandra = cassandra;
    connectors.stream()
        .filter(c -> !sinks.contains(c) && !c.isRowFunction())
        .forEach(c -> routersByEngine.put(c, createRouter(c)));
  }

  /**
   * Returns the pipeline for the user-supplied {@code requestedName}. Cassandra is queried only if
   * Pulsar has no log topic for that name. A configured {@code indexName} must match the table's
   * sink; otherwise the command would act on another index.
   */
  public TablePipeline resolvePipeline(CassandraTableName requestedName) {
    TablePipeline exactMatch = getPipeline(requestedName);
    TablePipeline pipeline =
        topicAdmin.listPartitions(exactMatch.logTopic()).isEmpty()
            ? getPipeline(cassandra.resolveTableName(requestedName))
            : exactMatch;
    if (indexName != null
        && !pipeline.sinks().isEmpty()
        && !writesConfiguredIndex(pipeline.sinks().get(0))) {
      throw new AdminException(
          ErrorKind.INVALID_INPUT,
          "No sink of %s has the indexName '%s'; the %s fills another index. Check sink.indexName and pulsar.connectorNamespaces."
              .formatted(pipeline.table(), indexName, pipeline.sinks().get(0)));
    }
    return pipeline;
  }

  public TablePipeline getPipeline(CassandraTableName table) {
    TableRoute defaultRoute =
        configuredRouter.findRoute(table.keyspace(), table.table()).orElseThrow();
    List<TableRoute> deployedRoutes =
        routersByEngine.values().stream()
            .flatMap(router -> findRoute(router, table).stream())
            .toList();
    TableRoute route =
        deployedRoutes.isEmpty() || deployedRoutes.contains(defaultRoute)
            ? defaultRoute
            : deployedRoutes.get(0);
    Map<DeployedConnector, String> dataTopicsByEngine = new LinkedHashMap<>();
    routersByEngine.forEach(
        (engine, router) ->
            findRoute(router, table)
                .ifPresent(engineRoute -> dataTopicsByEngine.put(engine, engineRoute.dataTopic())));
    List<DeployedConnector> allSinks = findSinks(route.dataTopic());
    List<DeployedConnector> engines =
        routersByEngine.entrySet().stream()
            .filter(engine -> findRoute(engine.getValue(), table).equals(Optional.of(route)))
            .map(Map.Entry::getKey)
            .toList();
    List<DeployedConnector> selectedSinks =
        allSinks.stream()
            .filter(sink -> sink.subscription().equals(allSinks.get(0).subscription()))
            .toList();
    TableConnectors connectors =
        new TableConnectors(
            engines,
            dataTopicsByEngine,
            selectedSinks,
            allSinks,
            findRowFunctions(route.dataTopic()),
            stockSinks.stream().filter(sink -> sink.consumesTopic(route.dataTopic())).toList());
    StoredDefinition definition =
        definitions
            .readDefinition(route.dataTopic())
            .orElseGet(() -> combineConnectorDefinitions(table, connectors));
    return new TablePipeline(
        table,
        route.logTopic(),
        route.dataTopic(),
        connectors,
        definition,
        AssignedGeneration.findLive(definition).orElse(AssignedGeneration.DEFAULT));
  }

  /**
   * Without a stored definition, the engine's config selects the columns, the sink's defines the
   * index, and the row function's selects its topics.
   */
  private static StoredDefinition combineConnectorDefinitions(
      CassandraTableName table, TableConnectors connectors) {
    TableDefinition engineDefinition =
        findFirstDefinition(connectors.engines(), table).definition();
    StoredDefinition sinkDefinition = findFirstDefinition(connectors.sinks(), table);
    TableDefinition rowDefinition =
        findFirstDefinition(connectors.rowFunctions(), table).definition();
    return StoredDefinition.of(
        new TableDefinition(
            engineDefinition.columns(),
            engineDefinition.excludeColumns(),
            null,
            sinkDefinition.definition().index(),
            rowDefinition.rowTopic(),
            rowDefinition.diffTopic(),
            null),
        sinkDefinition.sourceLines());
  }

  private static StoredDefinition findFirstDefinition(
      List<DeployedConnector> connectors, CassandraTableName table) {
    return connectors.stream()
        .findFirst()
        .flatMap(connector -> connector.findDefinition(table))
        .orElse(StoredDefinition.of(TableDefinition.DEFAULT, SourceLines.NONE));
  }

  /**
   * Returns the sinks of {@code dataTopic}. A sink that writes the configured {@code indexName} is
   * sorted first.
   */
  private List<DeployedConnector> findSinks(String dataTopic) {
    return sinks.stream()
        .filter(sink -> sink.consumesTopic(dataTopic))
        .sorted(Comparator.comparing(sink -> !writesConfiguredIndex(sink)))
        .toList();
  }

  private List<DeployedConnector> findRowFunctions(String dataTopic) {
    String namespaceInput = TopicNames.getRowFunctionInput(dataTopic);
    return rowFunctions.stream()
        .filter(
            function -> function.consumesTopic(namespaceInput) || function.consumesTopic(dataTopic))
        .toList();
  }

  private boolean writesConfiguredIndex(DeployedConnector sink) {
    return Objects.equals(sink.settings().get(INDEX_NAME), indexName);
  }

  public List<TablePipeline> getPipelines(Collection<CassandraTableName> tables) {
    return ParallelQueries.mapInParallel(List.copyOf(new TreeSet<>(tables)), this::getPipeline);
  }

  /**
   * Returns the tables that have a log topic or a dedicated engine, regardless of the current
   * Cassandra schema.
   */
  public List<CassandraTableName> listTablesWithTopics() {
    Stream<CassandraTableName> byPrefix =
        topicAdmin.listTopics(AdminConfiguration.getNamespace(logPrefix)).stream()
            .filter(topic -> topic.startsWith(logPrefix))
            .flatMap(
                topic -> CassandraTableName.tryParse(topic.substring(logPrefix.length())).stream());
    Stream<CassandraTableName> byEngine =
        routersByEngine.values().stream()
            .flatMap(router -> router.getSingleRoute().stream())
            .map(route -> new CassandraTableName(route.keyspace(), route.table()));
    return Stream.concat(byPrefix, byEngine).distinct().toList();
  }

  public List<TablePipeline> listPipelinesWithTopics() {
    return getPipelines(listTablesWithTopics());
  }

  private static Optional<TableRoute> findRoute(TopicRouter router, CassandraTableName table) {
    return router.getSingleRoute().isPresent()
        ? router
            .getSingleRoute()
            .filter(singleRoute -> singleRoute.getQualifiedName().equals(table.toString()))
        : router.findRoute(table.keyspace(), table.table());
  }

  /**
   * Builds a router from only the routing settings of {@code engine}, because its other settings
   * may refer to secrets that only the worker can read.
   */
  private static TopicRouter createRouter(DeployedConnector engine) {
    Map<String, String> routingSettings = new HashMap<>();
    Stream.of(
            EngineSettings.KEYSPACE,
            EngineSettings.TABLE,
            EngineSettings.INCLUDE_TABLES,
            EngineSettings.EVENTS_TOPIC,
            EngineSettings.LOG_PREFIX,
            EngineSettings.DATA_PREFIX)
        .forEach(
            s -> routingSettings.put(s.getName(), engine.settings().getOrDefault(s.getName(), "")));
    return new TopicRouter(
        new Configuration(EngineSettings.CATALOG, routingSettings),
        engine.inputs(),
        engine.output());
  }
}
