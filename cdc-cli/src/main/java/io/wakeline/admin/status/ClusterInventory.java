package io.wakeline.admin.status;

import io.wakeline.admin.client.CassandraTableName;
import io.wakeline.admin.client.TablePipeline;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * Everything that one status poll has read. The maps' string keys are qualified table names.
 *
 * @param cdcFlags the {@code cdc} flag of every table; empty if Cassandra did not respond
 * @param pipelines the pipeline of each table in {@code status}
 * @param failures why a captured table is absent from {@code status}, unless a server is
 *     unreachable
 */
public record ClusterInventory(
    ClusterStatus status,
    Optional<Map<CassandraTableName, Boolean>> cdcFlags,
    Map<String, TablePipeline> pipelines,
    Map<String, RuntimeException> failures) {

  /** Returns the pipeline of {@code diagnosis}, which is one of the tables in {@code status}. */
  public TablePipeline getPipeline(TableDiagnosis diagnosis) {
    return Objects.requireNonNull(pipelines.get(diagnosis.report().table()));
  }
}
