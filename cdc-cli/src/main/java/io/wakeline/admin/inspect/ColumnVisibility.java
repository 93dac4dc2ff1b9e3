package io.wakeline.admin.inspect;

import io.wakeline.runtime.definition.FieldDefinition;
import io.wakeline.runtime.definition.IndexDefinition;
import io.wakeline.sink.elasticsearch.admin.DocumentRenderer;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Decides which of a table's columns and document fields may be displayed. Both are allow-lists,
 * because old events and documents can contain columns that the table no longer has.
 *
 * @param visibleColumns the published columns that no definition hides, keys included
 * @param hiddenColumns the table's other columns
 */
record ColumnVisibility(Set<String> visibleColumns, Set<String> hiddenColumns) {
  /** The suffix of a field whose column has changed its type. */
  private static final Pattern TYPE_SUFFIX = Pattern.compile("_as_\\w+\\z");

  /** Returns the columns that {@code index} hashes or drops. */
  static Set<String> listHiddenColumns(IndexDefinition index) {
    return index.fields().entrySet().stream()
        .filter(field -> field.getValue().hash() != null || field.getValue().drop())
        .map(field -> Objects.requireNonNullElse(field.getValue().from(), field.getKey()))
        .collect(Collectors.toSet());
  }

  /** Returns this visibility with {@code columns} hidden too. */
  ColumnVisibility hideColumns(Set<String> columns) {
    Set<String> visible = new HashSet<>(visibleColumns);
    visible.removeAll(columns);
    Set<String> hidden = new HashSet<>(hiddenColumns);
    hidden.addAll(columns);
    return new ColumnVisibility(visible, hidden);
  }

  /**
   * Returns whether the field {@code name} of a document that follows {@code index} may be
   * displayed.
   */
  boolean isFieldVisible(String name, IndexDefinition index) {
    if (hiddenColumns.isEmpty()) {
      return true;
    }
    FieldDefinition field = index.fields().get(name);
    if (field != null) {
      return !hiddenColumns.contains(name)
          && field.hash() == null
          && !readsHiddenColumn(field, index);
    }
    String baseName = TYPE_SUFFIX.matcher(name).replaceFirst("");
    return hiddenColumns.stream().map(DocumentRenderer::toFieldName).noneMatch(name::equals)
        && visibleColumns.stream()
            .map(DocumentRenderer::toFieldName)
            .anyMatch(column -> column.equals(name) || column.equals(baseName));
  }

  /** Returns whether {@code text} contains the name of a hidden column as a word. */
  boolean mentionsHiddenColumn(String text) {
    return hiddenColumns.stream().anyMatch(column -> containsWord(text, column));
  }

  /**
   * The sink's compiler already keeps a field from copying what {@code index} itself hides, so only
   * the columns that another definition hides count.
   */
  private boolean readsHiddenColumn(FieldDefinition field, IndexDefinition index) {
    Set<String> checkedColumns = listHiddenColumns(index);
    String inputs = field.from() + " " + field.expression() + " " + field.geoPoint();
    return hiddenColumns.stream()
        .anyMatch(column -> !checkedColumns.contains(column) && containsWord(inputs, column));
  }

  private static boolean containsWord(String text, String word) {
    return Pattern.compile("(?<!\\w)" + Pattern.quote(word) + "(?!\\w)").matcher(text).find();
  }
}
