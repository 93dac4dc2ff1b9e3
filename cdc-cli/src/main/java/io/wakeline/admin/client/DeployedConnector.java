package io.wakeline.admin.client;

import io.wakeline.engine.config.EngineSettings;
import io.wakeline.runtime.definition.InvalidDefinitionException;
import io.wakeline.runtime.definition.StoredDefinition;
import io.wakeline.runtime.definition.TableDefinitions;
import io.wakeline.sink.elasticsearch.config.SinkOptions;
import io.wakeline.topic.TopicNames;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A source, function or sink, as registered on the functions worker.
 *
 * @param className the connector's main class
 * @param settings the settings by dotted name; they may contain secrets, so they are never printed
 * @param inputs the input topics and topic patterns of a function or sink
 * @param subscription the subscription that stores the connector's message position
 * @param output the destination topic of a source or function
 * @param keepsSubscription whether {@code subscription} remains after the connector is deleted
 */
public record DeployedConnector(
    ConnectorId id,
    String className,
    Map<String, String> settings,
    List<String> inputs,
    String subscription,
    @Nullable String output,
    boolean keepsSubscription) {

  public static final String ROW_FUNCTION_CLASS = "io.wakeline.rows.function.RowFunction";

  /**
   * The connector type. A source hosts the engine, and a function the engine or the row function.
   */
  public enum Kind {
    SOURCE("source"),
    FUNCTION("function"),
    SINK("sink");

    private final String wireName;

    Kind(String wireName) {
      this.wireName = wireName;
    }

    @Override
    public String toString() {
      return wireName;
    }
  }

  public Kind kind() {
    return id.kind();
  }

  public String name() {
    return id.name();
  }

  public boolean isRowFunction() {
    return className.equals(ROW_FUNCTION_CLASS);
  }

  /** Returns the {@code sweeps} setting of this engine. */
  public boolean publishesSweeps() {
    return !"false".equalsIgnoreCase(settings.get(EngineSettings.SWEEPS.getName()));
  }

  /** Returns the index name of {@code table} that follows from the plain settings of this sink. */
  String getIndexName(CassandraTableName table) {
    return settings.getOrDefault(
        PipelineResolver.INDEX_NAME, table.toString().toLowerCase(Locale.ROOT));
  }

  /** Returns whether this sink and {@code other} are configured with the same search cluster. */
  public boolean sharesSearchCluster(DeployedConnector other) {
    return Objects.equals(
        settings.get(SinkOptions.URLS.getName()), other.settings.get(SinkOptions.URLS.getName()));
  }

  /** Returns the definition of {@code table} in this connector's config. */
  public Optional<StoredDefinition> findDefinition(CassandraTableName table) {
    try {
      return TableDefinitions.fromConfig(settings.get(TableDefinitions.CONFIG_KEY))
          .find(table.keyspace(), table.table());
    } catch (InvalidDefinitionException e) {
      // Such a connector refuses to start, and the status reports that error.
      return Optional.empty();
    }
  }

  public String getQualifiedName() {
    return id.getQualifiedName();
  }

  boolean consumesTopic(String topic) {
    return inputs.stream().map(TopicNames::toQualifiedName).anyMatch(topic::matches);
  }

  /** Returns the pulsar-admin command that applies {@code verb} to this connector. */
  public String formatAdminCommand(String verb) {
    return id.formatAdminCommand(verb);
  }

  @Override
  public String toString() {
    return id.toString();
  }
}
