package io.wakeline.admin.apply;

import io.wakeline.admin.client.CassandraTableName;
import io.wakeline.admin.client.SearchGatewayPool;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.client.TableRowReaderFactory;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.admin.status.RowTopicRules;
import io.wakeline.encode.EventEncoder;
import io.wakeline.engine.config.EngineSettings;
import io.wakeline.runtime.definition.DefinitionError;
import io.wakeline.runtime.definition.IndexDefinition;
import io.wakeline.runtime.definition.SourceLines;
import io.wakeline.runtime.definition.TableDefinition;
import io.wakeline.runtime.definition.TableDefinitions.TableEntry;
import io.wakeline.runtime.signal.ColumnFilter;
import io.wakeline.sink.elasticsearch.admin.SearchAdmin;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Checks declared definitions against the live schema and the search cluster. */
public final class DefinitionChecker {
  private static final List<String> EXCLUDE_COLUMNS = List.of("excludeColumns");

  private final TableRowReaderFactory rowReaders;
  private final SearchGatewayPool searchGateways;

  public DefinitionChecker(TableRowReaderFactory rowReaders, SearchGatewayPool searchGateways) {
    this.rowReaders = rowReaders;
    this.searchGateways = searchGateways;
  }

  /**
   * Returns an error for each table whose index has the name of another's. A reindex of one would
   * remove the other's documents.
   */
  static List<DefinitionError> checkIndexNames(Map<CassandraTableName, TableEntry> entries) {
    Map<String, CassandraTableName> tablesByIndexName = new HashMap<>();
    List<DefinitionError> errors = new ArrayList<>();
    entries.forEach(
        (table, entry) -> {
          IndexDefinition index = entry.definition().index();
          CassandraTableName otherTable =
              index == null || index.name() == null
                  ? null
                  : tablesByIndexName.putIfAbsent(index.name(), table);
          if (otherTable != null) {
            errors.add(
                entry
                    .sourceLines()
                    .createError(
                        List.of("index", "name"),
                        "%s and %s would have the same index. Give each its own name."
                            .formatted(otherTable, table)));
          }
        });
    return errors;
  }

  /** Returns an error if {@code entry} asks for a row topic that could not equal the table. */
  Optional<DefinitionError> checkRowTopic(TablePlan plan, TableEntry entry) {
    TableDefinition definition = entry.definition();
    return definition.usesRowFunction() && !rowReaders.willPublishSweeps(plan.current())
        ? Optional.of(
            entry
                .sourceLines()
                .createError(
                    List.of(definition.rowTopic() ? "rowTopic" : "diffTopic"),
                    RowTopicRules.NO_SWEEPS_TEXT + " Set sweeps: true."))
        : Optional.empty();
  }

  /**
   * Returns the errors in {@code excludeColumns} of {@code entry}. For a wildcard, a name needs to
   * exist in only one of {@code pipelines}.
   */
  List<DefinitionError> checkExclusions(TableEntry entry, List<TablePipeline> pipelines) {
    List<DefinitionError> errors = new ArrayList<>();
    Set<String> unmatchedNames = new TreeSet<>(entry.definition().excludeColumns());
    for (TablePipeline pipeline : unmatchedNames.isEmpty() ? List.<TablePipeline>of() : pipelines) {
      try {
        EventEncoder columns = rowReaders.describeAllColumns(pipeline);
        Set<String> columnNames = rowReaders.listColumnNames(pipeline);
        List<String> checkedNames =
            entry.definition().excludeColumns().stream()
                .filter(
                    name ->
                        !entry.isWildcard()
                            || columnNames.contains(name)
                            || columnNames.contains(name.toLowerCase(Locale.ROOT)))
                .toList();
        checkedNames.forEach(unmatchedNames::remove);
        errors.addAll(
            SearchAdmin.validateDefinition(
                new TableDefinition(null, checkedNames, null, null),
                entry.sourceLines(),
                columns.createKeySchema(),
                columns.createValueSchema()));
      } catch (AdminException e) {
        return List.of(toError(e, entry));
      }
    }
    if (!pipelines.isEmpty()) {
      unmatchedNames.forEach(
          name ->
              errors.add(
                  entry
                      .sourceLines()
                      .createError(
                          EXCLUDE_COLUMNS,
                          "No table that this entry covers has a column " + name + ".")));
    }
    return errors;
  }

  /**
   * Returns whether {@code excludeColumns} of the target of {@code plan} names one of its columns.
   */
  boolean excludesColumns(TablePlan plan) {
    TableDefinition definition = plan.target().definition();
    return !definition.excludeColumns().isEmpty()
        && !definition.findExcludedColumns(rowReaders.listColumnNames(plan.current())).isEmpty();
  }

  /**
   * Throws unless the command's role can read the columns that the table of {@code plan} will
   * publish.
   */
  void requireReadable(TablePlan plan) {
    rowReaders.openReader(plan.getTargetPipeline()).checkReadable();
  }

  /**
   * Returns the errors of {@code entry} for the table of {@code plan}. The search cluster is asked
   * only if {@code canUseSearch} is true.
   */
  List<DefinitionError> checkPlan(TablePlan plan, TableEntry entry, boolean canUseSearch) {
    List<DefinitionError> errors = new ArrayList<>();
    try {
      requireReadable(plan);
      EventEncoder publishedColumns = rowReaders.describePublishedColumns(plan.getTargetPipeline());
      IndexDefinition index = entry.definition().index();
      if (index != null) {
        errors.addAll(checkIndex(index, entry.sourceLines(), publishedColumns));
        if (canUseSearch && !plan.changes().isEmpty()) {
          errors.addAll(
              searchGateways
                  .getGateway(plan.current())
                  .callWithClient(client -> client.checkIndexOptions(index, entry.sourceLines())));
        }
      }
      errors.addAll(checkRemainingGenerations(plan, entry, publishedColumns));
    } catch (AdminException e) {
      errors.add(toError(e, entry));
    }
    errors.addAll(checkOtherDataTopics(plan.current(), entry));
    if (plan.needsReindex() && plan.target().paused()) {
      errors.add(
          entry
              .sourceLines()
              .createError(
                  List.of("index"),
                  "This change needs a reindex, but the table is paused. Run: ./cdc resume "
                      + plan.getTable()));
    }
    return entry.isWildcard()
        ? errors.stream()
            .map(
                error ->
                    new DefinitionError(
                        error.source(),
                        error.line(),
                        error.path(),
                        "For " + plan.getTable() + ": " + error.message()))
            .toList()
        : errors;
  }

  /**
   * Returns {@code failure} as an error at {@code path} of {@code entry}, or throws it if a server
   * is unreachable.
   */
  static DefinitionError toError(AdminException failure, TableEntry entry, String... path) {
    if (failure.getKind() == ErrorKind.UNREACHABLE) {
      throw failure;
    }
    return entry.sourceLines().createError(List.of(path), String.valueOf(failure.getMessage()));
  }

  /**
   * The sink goes on writing the live index during a reindex, and the previous one after it.
   * Neither may lose a column that it reads.
   */
  private static List<DefinitionError> checkRemainingGenerations(
      TablePlan plan, TableEntry entry, EventEncoder publishedColumns) {
    if (plan.current()
        .definition()
        .definition()
        .getColumnPattern()
        .equals(entry.definition().getColumnPattern())) {
      return List.of();
    }
    return Stream.concat(
            Stream.ofNullable(plan.needsReindex() ? plan.target().live() : null),
            Stream.ofNullable(plan.target().standby()))
        .flatMap(
            generation ->
                checkIndex(generation.index(), generation.sourceLines(), publishedColumns).stream())
        .map(
            error ->
                entry
                    .sourceLines()
                    .createError(
                        EXCLUDE_COLUMNS,
                        "An existing index of the table still reads a column that would no longer be published (%s). Apply the new index first, with --delete-old-index, and then exclude the column."
                            .formatted(error.path())))
        .toList();
  }

  /**
   * A definition is stored for one data topic, so an engine that publishes the table to another
   * topic never reads it.
   */
  static List<DefinitionError> checkOtherDataTopics(TablePipeline pipeline, TableEntry entry) {
    List<DefinitionError> errors = new ArrayList<>();
    pipeline
        .dataTopicsByEngine()
        .forEach(
            (engine, dataTopic) -> {
              Pattern publishedColumns =
                  ColumnFilter.intersectPatterns(
                      List.of(
                          engine
                              .settings()
                              .getOrDefault(
                                  EngineSettings.COLUMNS.getName(), ColumnFilter.ALL_COLUMNS),
                          engine
                              .findDefinition(pipeline.table())
                              .map(stored -> stored.definition().getColumnPattern())
                              .orElse(ColumnFilter.ALL_COLUMNS)));
              if (!dataTopic.equals(pipeline.dataTopic())
                  && entry.definition().excludeColumns().stream()
                      .anyMatch(publishedColumns.asMatchPredicate())) {
                errors.add(
                    entry
                        .sourceLines()
                        .createError(
                            EXCLUDE_COLUMNS,
                            "The %s publishes these columns to %s, where the definition does not apply. Exclude them in its columns setting too, or delete it."
                                .formatted(engine, dataTopic)));
              }
            });
    return errors;
  }

  private static List<DefinitionError> checkIndex(
      IndexDefinition index, SourceLines sourceLines, EventEncoder columns) {
    return SearchAdmin.validateDefinition(
        new TableDefinition(null, List.of(), null, index),
        sourceLines,
        columns.createKeySchema(),
        columns.createValueSchema());
  }
}
