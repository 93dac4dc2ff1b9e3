package io.wakeline.admin.monitor;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.status.ClusterInventory;
import io.wakeline.admin.status.TableDiagnosis;
import io.wakeline.admin.status.TableStatus;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The result of the latest status poll.
 *
 * @param time the start of that poll; null until the first one has finished
 * @param tables every table outside the system keyspaces, sorted by name
 * @param errors a message for each unreachable server, and for a poll that failed or is overdue
 */
public record StatusSnapshot(
    @JsonProperty("time") @Nullable Instant time,
    @JsonProperty("tables") List<TableOverview> tables,
    @JsonProperty("errors") List<String> errors) {

  static final StatusSnapshot INITIAL = new StatusSnapshot(null, List.of(), List.of());

  /** Returns the diagnosis of each table that has one, as in {@code status --json}. */
  public List<TableDiagnosis> listDiagnoses() {
    return tables.stream().flatMap(table -> Stream.ofNullable(table.diagnosis())).toList();
  }

  public Optional<TableOverview> findTable(String table) {
    return tables.stream().filter(overview -> overview.table().equals(table)).findFirst();
  }

  /** Returns the snapshot that follows this one. No figure of this one is carried over. */
  StatusSnapshot createNext(Instant pollTime, ClusterInventory inventory) {
    Map<String, TableOverview> nextTables = new TreeMap<>();
    Map<String, TableStatus> previousReports = new HashMap<>();
    listDiagnoses().forEach(old -> previousReports.put(old.report().table(), old.report()));
    if (inventory.cdcFlags().isEmpty()) {
      tables.forEach(old -> nextTables.put(old.table(), old.withoutFigures()));
    }
    inventory
        .cdcFlags()
        .orElse(Map.of())
        .forEach(
            (name, isCdcEnabled) -> {
              if (isCdcEnabled || !name.isSystemTable()) {
                TableHealth health = isCdcEnabled ? TableHealth.UNKNOWN : TableHealth.CDC_OFF;
                nextTables.put(
                    name.toString(), TableOverview.createUnread(name.toString(), health, null));
              }
            });
    inventory
        .failures()
        .forEach(
            (name, failure) ->
                nextTables.put(
                    name,
                    TableOverview.createUnread(
                        name, TableHealth.UNKNOWN, AdminException.describeFailure(failure))));
    for (TableDiagnosis diagnosis : inventory.status().tables()) {
      TableStatus report = diagnosis.report();
      TablePipeline pipeline = inventory.getPipeline(diagnosis);
      nextTables.put(
          report.table(),
          new TableOverview(
              report.table(),
              TableHealth.of(diagnosis),
              TableSample.of(report, previousReports.get(report.table())),
              ReindexProgress.of(pipeline.definition(), report.engine().snapshots()),
              null,
              diagnosis));
    }
    return new StatusSnapshot(
        pollTime, List.copyOf(nextTables.values()), inventory.status().connectionErrors());
  }

  /** Returns these tables with unknown health, because of {@code error}. */
  StatusSnapshot withFailure(Instant pollTime, String error) {
    return new StatusSnapshot(
        pollTime, tables.stream().map(TableOverview::withoutFigures).toList(), List.of(error));
  }

  StatusSnapshot withAdditionalErrors(List<String> additionalErrors) {
    return new StatusSnapshot(
        time,
        tables,
        Stream.concat(errors.stream(), additionalErrors.stream()).distinct().toList());
  }
}
