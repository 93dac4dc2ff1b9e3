package io.wakeline.admin.inspect;

import io.wakeline.admin.client.CassandraGateway;
import io.wakeline.admin.client.CassandraTableName;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.client.TableRowReaderFactory;
import io.wakeline.admin.config.DeclaredTables;
import io.wakeline.admin.definition.DefinitionAdmin;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.cql.CqlColumn;
import io.wakeline.cql.CqlTable;
import io.wakeline.runtime.definition.IndexGeneration;
import io.wakeline.runtime.definition.StoredDefinition;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds the hidden columns of a table. A column is hidden if it is not published, or if the stored
 * definition, either index generation or the config file excludes, hashes or drops it.
 */
public final class ColumnVisibilityResolver {
  private final DeclaredTables declaredTables;
  private final CassandraGateway cassandra;
  private final TableRowReaderFactory rowReaders;
  private final DefinitionAdmin definitionAdmin;

  public ColumnVisibilityResolver(
      DeclaredTables declaredTables,
      CassandraGateway cassandra,
      TableRowReaderFactory rowReaders,
      DefinitionAdmin definitionAdmin) {
    this.declaredTables = declaredTables;
    this.cassandra = cassandra;
    this.rowReaders = rowReaders;
    this.definitionAdmin = definitionAdmin;
  }

  /** Throws if a definition is lost or invalid, since what it hides is then unknown. */
  ColumnVisibility resolveVisibility(TablePipeline pipeline) {
    definitionAdmin.requireKnownDefinition(pipeline);
    if (!declaredTables.errors().isEmpty()) {
      throw new AdminException(
          ErrorKind.FAILED,
          "The config file has an invalid table definition, so its hidden columns are unknown: "
              + declaredTables.errors().get(0));
    }
    CqlTable table = cassandra.loadTableSchema(pipeline.table()).table();
    Set<String> visibleColumns =
        Stream.of(
                table.partitionKeyColumns(),
                table.clusteringColumns(),
                rowReaders.describePublishedColumns(pipeline).getValueColumns())
            .flatMap(List::stream)
            .map(CqlColumn::name)
            .collect(Collectors.toSet());
    Set<String> valueColumns =
        Stream.concat(table.regularColumns().stream(), table.staticColumns().stream())
            .map(CqlColumn::name)
            .collect(Collectors.toSet());
    Set<String> hiddenColumns = new HashSet<>(valueColumns);
    hiddenColumns.removeAll(visibleColumns);
    List<StoredDefinition> definitions = new ArrayList<>(List.of(pipeline.definition()));
    findDeclaredDefinition(pipeline.table()).ifPresent(definitions::add);
    for (StoredDefinition stored : definitions) {
      hiddenColumns.addAll(listHiddenColumns(stored, valueColumns));
      // An excluded column may have been dropped from the table, and still be in documents.
      hiddenColumns.addAll(stored.definition().excludeColumns());
    }
    return new ColumnVisibility(visibleColumns, Set.of()).hideColumns(hiddenColumns);
  }

  Optional<StoredDefinition> findDeclaredDefinition(CassandraTableName table) {
    return declaredTables.definitions().find(table.keyspace(), table.table());
  }

  private static Set<String> listHiddenColumns(StoredDefinition stored, Set<String> valueColumns) {
    Set<String> hiddenColumns = new HashSet<>(valueColumns);
    hiddenColumns.removeIf(
        Pattern.compile(stored.definition().getColumnPattern()).asMatchPredicate());
    Stream.concat(
            Stream.ofNullable(stored.definition().index()),
            Stream.concat(Stream.ofNullable(stored.live()), Stream.ofNullable(stored.standby()))
                .map(IndexGeneration::index))
        .forEach(index -> hiddenColumns.addAll(ColumnVisibility.listHiddenColumns(index)));
    return hiddenColumns;
  }
}
