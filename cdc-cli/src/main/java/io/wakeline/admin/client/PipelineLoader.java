package io.wakeline.admin.client;

import io.wakeline.admin.config.AdminConfiguration;
import java.util.List;
import java.util.Map;

/** Lists the deployed connectors, which determine the pipeline of each table. */
public final class PipelineLoader {
  private final AdminConfiguration configuration;
  private final ConnectorAdmin connectorAdmin;
  private final TopicAdmin topicAdmin;
  private final CassandraGateway cassandra;
  private final DefinitionGateway definitions;

  public PipelineLoader(
      AdminConfiguration configuration,
      ConnectorAdmin connectorAdmin,
      TopicAdmin topicAdmin,
      CassandraGateway cassandra,
      DefinitionGateway definitions) {
    this.definitions = definitions;
    this.configuration = configuration;
    this.connectorAdmin = connectorAdmin;
    this.topicAdmin = topicAdmin;
    this.cassandra = cassandra;
  }

  /** Returns the pipelines of the tables that have CDC on. */
  public List<TablePipeline> loadCapturedPipelines() {
    Map<CassandraTableName, Boolean> cdcFlags = cassandra.readCdcFlags();
    return loadPipelines()
        .getPipelines(
            cdcFlags.entrySet().stream()
                .filter(Map.Entry::getValue)
                .map(Map.Entry::getKey)
                .toList());
  }

  /** Returns a resolver over the connectors that are deployed now. */
  public PipelineResolver loadPipelines() {
    return loadPipelines(topicAdmin);
  }

  /** Like {@link #loadPipelines()}, with a resolver that reads topics through {@code topics}. */
  public PipelineResolver loadPipelines(TopicAdmin topics) {
    return new PipelineResolver(
        configuration,
        connectorAdmin.readInventory(),
        topics,
        cassandra,
        definitions.withTopicAdmin(topics));
  }
}
