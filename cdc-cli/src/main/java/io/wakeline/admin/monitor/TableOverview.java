package io.wakeline.admin.monitor;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.wakeline.admin.status.TableDiagnosis;
import org.jspecify.annotations.Nullable;

/**
 * One table of a {@link StatusSnapshot}.
 *
 * @param sample null if the table has CDC off, or could not be read
 * @param reindex null unless a reindex is in progress
 * @param error why this table could not be read, unless the cause affects all tables
 * @param diagnosis null whenever {@code sample} is
 */
public record TableOverview(
    @JsonProperty("table") String table,
    @JsonProperty("health") TableHealth health,
    @JsonProperty("sample") @Nullable TableSample sample,
    @JsonProperty("reindex") @Nullable ReindexProgress reindex,
    @JsonProperty("error") @Nullable String error,
    @JsonIgnore @Nullable TableDiagnosis diagnosis) {

  static TableOverview createUnread(String table, TableHealth health, @Nullable String error) {
    return new TableOverview(table, health, null, null, error, null);
  }

  /** Returns this table without the values that may have become outdated. */
  TableOverview withoutFigures() {
    return health == TableHealth.CDC_OFF ? this : createUnread(table, TableHealth.UNKNOWN, null);
  }
}
