package io.wakeline.admin.inspect;

import com.fasterxml.jackson.databind.JsonNode;
import io.wakeline.admin.client.CassandraGateway;
import io.wakeline.admin.client.CqlValueFormatter;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.cassandra.spi.StoredRow;
import io.wakeline.cql.CqlColumn;
import io.wakeline.runtime.definition.IndexDefinition;
import io.wakeline.sink.elasticsearch.admin.DocumentRenderer;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Pairs the columns of a row with the fields of its document, and withholds the hidden ones. */
final class FieldAligner {
  private final List<ColumnDescription> columns;
  private final CqlValueFormatter formatter;
  private final ColumnVisibility visibility;
  private final IndexDefinition index;

  FieldAligner(CassandraGateway cassandra, TablePipeline pipeline, ColumnVisibility visibility) {
    this.columns =
        ColumnDescription.listColumns(cassandra.loadTableSchema(pipeline.table()).table());
    this.formatter = cassandra.createValueFormatter(pipeline.table());
    this.visibility = visibility;
    this.index = pipeline.generation().index();
  }

  /** Returns the literals of the visible columns of {@code row}, which has {@code valueColumns}. */
  Map<String, String> formatRow(StoredRow row, List<CqlColumn> valueColumns) {
    Map<String, @Nullable ByteBuffer> values = new HashMap<>();
    List<byte[]> keyValues =
        Stream.concat(Stream.of(row.key().partitionKeyParts()), Stream.of(row.key().clustering()))
            .toList();
    for (int i = 0; i < keyValues.size(); i++) {
      values.put(columns.get(i).name(), ByteBuffer.wrap(keyValues.get(i)));
    }
    for (int i = 0; i < valueColumns.size(); i++) {
      values.put(valueColumns.get(i).name(), row.values()[i]);
    }
    return visibility.visibleColumns().stream()
        .collect(
            Collectors.toMap(
                Function.identity(),
                name ->
                    ValueTruncator.truncateValue(formatter.formatValue(name, values.get(name)))));
  }

  /**
   * Returns the columns, followed by the fields that have no column. An absent document is a
   * missing node.
   */
  List<FieldComparison> alignFields(
      Map<String, String> row,
      JsonNode expected,
      JsonNode stored,
      Collection<String> differentFields) {
    Map<String, @Nullable ColumnDescription> columnsByField = new LinkedHashMap<>();
    columns.forEach(
        column -> columnsByField.put(DocumentRenderer.toFieldName(column.name()), column));
    Stream.concat(expected.propertyStream(), stored.propertyStream())
        .forEach(field -> columnsByField.putIfAbsent(field.getKey(), null));
    List<FieldComparison> fields = new ArrayList<>();
    columnsByField.forEach(
        (name, column) -> {
          boolean isVisible = visibility.isFieldVisible(name, index);
          fields.add(
              new FieldComparison(
                  column == null ? name : column.name(),
                  column == null ? null : column.type(),
                  column != null && column.isKey(),
                  column == null ? null : row.get(column.name()),
                  isVisible ? formatField(expected, name) : null,
                  isVisible ? formatField(stored, name) : null,
                  column != null && !visibility.visibleColumns().contains(column.name()),
                  !isVisible && (expected.has(name) || stored.has(name)),
                  differentFields.contains(name)));
        });
    return fields;
  }

  private static @Nullable String formatField(JsonNode document, String name) {
    return document.has(name) ? ValueTruncator.truncateValue(document.get(name).toString()) : null;
  }
}
