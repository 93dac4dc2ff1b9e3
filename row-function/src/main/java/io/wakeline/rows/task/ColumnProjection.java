package io.wakeline.rows.task;

import io.wakeline.row.RowSchema;
import io.wakeline.rows.spi.TableRow;
import io.wakeline.runtime.signal.ColumnFilter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Removes excluded columns from rows. Not thread-safe. */
final class ColumnProjection {
  private final @Nullable Predicate<String> isPublished;
  private final Map<RowSchema, RowSchema> projectedSchemas = new HashMap<>();

  ColumnProjection(List<String> columnPatterns) {
    isPublished =
        columnPatterns.isEmpty()
            ? null
            : ColumnFilter.intersectPatterns(columnPatterns).asMatchPredicate();
  }

  TableRow projectRow(TableRow row) {
    Predicate<String> filter = isPublished;
    if (filter == null) {
      return row;
    }
    RowSchema schema =
        projectedSchemas.computeIfAbsent(row.schema(), source -> source.retainColumns(filter));
    return schema.equals(row.schema())
        ? row
        : new TableRow(
            row.position(),
            row.version(),
            schema,
            row.key(),
            schema.encodeValue(row.decodeColumns()));
  }
}
