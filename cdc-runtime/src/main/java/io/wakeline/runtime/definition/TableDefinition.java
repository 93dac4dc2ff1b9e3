package io.wakeline.runtime.definition;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.wakeline.runtime.signal.ColumnFilter;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One entry of the {@code tables} map. Two definitions with the same meaning are equal, whatever
 * their source lines.
 *
 * @param columns a regular expression for the published columns, or null for the connector's
 * @param excludeColumns the names of columns that reach no topic, sorted
 * @param partitions the number of topic partitions, or null for the default
 * @param index the table's index, or null for {@code index: false}
 * @param rowTopic whether the user asks for the row topic; see {@link #usesRowFunction}
 * @param diffTopic whether the row function also writes the diff topic
 * @param validation the table's continuous validation, or null for none
 */
public record TableDefinition(
    @JsonProperty("columns") @Nullable String columns,
    @JsonProperty("excludeColumns") List<String> excludeColumns,
    @JsonProperty("partitions") @Nullable Integer partitions,
    @JsonProperty("index") @Nullable IndexDefinition index,
    // Defaults are not stored, so a connector that predates these keys can read the other tables.
    @JsonProperty("rowTopic") @JsonInclude(Include.NON_DEFAULT) boolean rowTopic,
    @JsonProperty("diffTopic") @JsonInclude(Include.NON_DEFAULT) boolean diffTopic,
    @JsonProperty("validation") @JsonInclude(Include.NON_NULL)
        @Nullable ValidationDefinition validation) {

  /** The definition {@code {}}, which takes everything from the connectors' settings. */
  public static final TableDefinition DEFAULT =
      new TableDefinition(null, List.of(), null, IndexDefinition.DEFAULT);

  public TableDefinition {
    excludeColumns = excludeColumns.stream().distinct().sorted().toList();
  }

  /** Creates a definition without a row topic, a diff topic or validation. */
  public TableDefinition(
      @Nullable String columns,
      List<String> excludeColumns,
      @Nullable Integer partitions,
      @Nullable IndexDefinition index) {
    this(columns, excludeColumns, partitions, index, false, false, null);
  }

  public TableDefinition withIndex(@Nullable IndexDefinition newIndex) {
    return new TableDefinition(
        columns, excludeColumns, partitions, newIndex, rowTopic, diffTopic, validation);
  }

  /**
   * Returns whether the row function serves the table. A diff topic implies the row topic, from
   * which the function rebuilds its state.
   */
  public boolean usesRowFunction() {
    return rowTopic || diffTopic;
  }

  /**
   * Returns the pattern of a {@link ColumnFilter} for {@code columns} without {@code
   * excludeColumns}. As in CQL, the name {@code Email} also excludes the column {@code email}.
   */
  @JsonIgnore
  public String getColumnPattern() {
    if (excludeColumns.isEmpty()) {
      return columns == null ? ColumnFilter.ALL_COLUMNS : columns;
    }
    String excludedNames =
        streamExcludedSpellings().map(Pattern::quote).collect(Collectors.joining("|"));
    return "(?!(?:%s)\\z)(?:%s)"
        .formatted(excludedNames, columns == null ? ColumnFilter.ALL_COLUMNS : columns);
  }

  /** Returns those of {@code columnNames} that {@code excludeColumns} names. */
  public List<String> findExcludedColumns(Set<String> columnNames) {
    return streamExcludedSpellings().filter(columnNames::contains).toList();
  }

  private Stream<String> streamExcludedSpellings() {
    return excludeColumns.stream()
        .flatMap(name -> Stream.of(name, name.toLowerCase(Locale.ROOT)))
        .distinct();
  }
}
