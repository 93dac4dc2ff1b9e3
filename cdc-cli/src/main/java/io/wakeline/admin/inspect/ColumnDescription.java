package io.wakeline.admin.inspect;

import io.wakeline.cql.CqlColumn;
import io.wakeline.cql.CqlTable;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** A column of a table. {@code role} is partition, clustering, static or regular. */
public record ColumnDescription(String name, String type, String role) {

  /** Returns the key columns in key order, and then the others by name. */
  static List<ColumnDescription> listColumns(CqlTable table) {
    return Stream.of(
            describeColumns(table.partitionKeyColumns(), "partition"),
            describeColumns(table.clusteringColumns(), "clustering"),
            Stream.concat(
                    describeColumns(table.staticColumns(), "static"),
                    describeColumns(table.regularColumns(), "regular"))
                .sorted(Comparator.comparing(ColumnDescription::name)))
        .flatMap(Function.identity())
        .toList();
  }

  boolean isKey() {
    return role.equals("partition") || role.equals("clustering");
  }

  private static Stream<ColumnDescription> describeColumns(List<CqlColumn> columns, String role) {
    return columns.stream()
        .map(column -> new ColumnDescription(column.name(), column.type().toCql(), role));
  }
}
