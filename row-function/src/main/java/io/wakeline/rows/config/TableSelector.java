package io.wakeline.rows.config;

import io.wakeline.config.Configuration;
import io.wakeline.runtime.checkpoint.EngineCheckpoint;
import io.wakeline.runtime.definition.StoredDefinition;
import io.wakeline.runtime.definition.TableDefinition;
import io.wakeline.runtime.definition.TableDefinitions;
import io.wakeline.runtime.signal.ColumnFilter;
import io.wakeline.topic.TopicNames;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Decides which topics a table gets.
 *
 * @param inputPatterns the function's inputs; a data topic that matches one gets a row topic
 * @param diffTopicForInputs whether such a data topic also gets a diff topic
 * @param configuredDefinitions the definitions that apply to tables without a stored one
 */
public record TableSelector(
    List<Pattern> inputPatterns,
    boolean diffTopicForInputs,
    TableDefinitions configuredDefinitions) {

  /**
   * What the row function writes for a table.
   *
   * @param columnPatterns the patterns that every published value column matches, sorted
   */
  public record TableOutputs(boolean diffTopic, List<String> columnPatterns) {}

  /** Creates a selector. Each of {@code inputs} is a topic name or a pattern. */
  public static TableSelector of(Collection<String> inputs, Configuration settings) {
    return new TableSelector(
        inputs.stream().map(input -> Pattern.compile(TopicNames.getBaseTopic(input))).toList(),
        settings.get(RowSettings.DIFF_TOPIC),
        settings.getOptional(RowSettings.TABLES).orElse(TableDefinitions.EMPTY));
  }

  /**
   * Returns the outputs of the table of {@code engineCheckpoint}, or empty if it has no row topic.
   * Exclusions add up, and include the engine's, since a data topic may retain events from before
   * them.
   */
  public Optional<TableOutputs> selectOutputs(
      EngineCheckpoint engineCheckpoint, Optional<StoredDefinition> storedDefinition) {
    Optional<StoredDefinition> configured =
        configuredDefinitions.find(engineCheckpoint.keyspace(), engineCheckpoint.table());
    TableDefinition definition =
        storedDefinition
            .or(() -> configured)
            .map(StoredDefinition::definition)
            .orElse(TableDefinition.DEFAULT);
    boolean isInput =
        inputPatterns.stream()
            .anyMatch(pattern -> pattern.matcher(engineCheckpoint.dataTopic()).matches());
    if (!isInput && !definition.usesRowFunction()) {
      return Optional.empty();
    }
    Stream<String> definitionPatterns =
        Stream.concat(storedDefinition.stream(), configured.stream())
            .map(stored -> stored.definition().getColumnPattern());
    List<String> columnPatterns =
        Stream.concat(definitionPatterns, engineCheckpoint.columnFilters().values().stream())
            .filter(pattern -> !pattern.equals(ColumnFilter.ALL_COLUMNS))
            .distinct()
            .sorted()
            .toList();
    return Optional.of(
        new TableOutputs(
            definition.diffTopic() || (isInput && diffTopicForInputs), columnPatterns));
  }
}
