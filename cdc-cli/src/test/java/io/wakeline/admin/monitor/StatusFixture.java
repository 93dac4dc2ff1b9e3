package io.wakeline.admin.monitor;

import io.wakeline.admin.client.CassandraTableName;
import io.wakeline.admin.client.ConnectorState;
import io.wakeline.admin.client.TableConnectors;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.status.ClusterInventory;
import io.wakeline.admin.status.ClusterStatus;
import io.wakeline.admin.status.TableDiagnosis;
import io.wakeline.admin.status.TableStatus;
import io.wakeline.admin.validation.ValidationStatus;
import io.wakeline.runtime.definition.SourceLines;
import io.wakeline.runtime.definition.StoredDefinition;
import io.wakeline.runtime.definition.TableDefinition;
import io.wakeline.runtime.definition.TableDefinitions;
import io.wakeline.sink.spi.AssignedGeneration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Builds the status of the table {@code ks.t}, which is healthy unless a field is changed. */
final class StatusFixture {
  static final String TABLE = "ks.t";

  Instant now = Instant.parse("2025-03-01T12:00:00Z");
  long publishedCount;
  boolean isSinkAttached = true;
  List<String> connectionErrors = List.of();
  StoredDefinition definition = StoredDefinition.of(TableDefinition.DEFAULT, SourceLines.NONE);
  ValidationStatus validation;

  /** Returns a clock that follows {@link #now}. */
  InstantSource getClock() {
    return () -> now;
  }

  void defineValidation(String interval) {
    definition =
        TableDefinitions.fromConfig(
                Map.of(TABLE, Map.of("validation", Map.of("interval", interval))))
            .find("ks", "t")
            .orElseThrow();
    validation = ValidationStatus.of(definition.definition().validation(), true, null);
  }

  TablePipeline createPipeline() {
    return new TablePipeline(
        CassandraTableName.parse(TABLE),
        "log",
        "data",
        new TableConnectors(List.of(), Map.of(), List.of(), List.of()),
        definition,
        AssignedGeneration.DEFAULT);
  }

  TableDiagnosis createDiagnosis() {
    TableStatus.AgentStatus agent =
        new TableStatus.AgentStatus(
            new TableStatus.AgentNode("10.0.0.1", "id", "dc", false),
            "1:0",
            now.minusMillis(900),
            createWatermark(1000),
            new TableStatus.CdcRawUsage(30, 100, null));
    TableStatus.TopicHistory history =
        new TableStatus.TopicHistory("topic", 1, now, 1, publishedCount);
    TableStatus.StageStatus sink = createStage(isSinkAttached, 2500, 7);
    TableStatus report =
        new TableStatus(
            TABLE,
            now,
            new TableStatus.CaptureOptions(true, false),
            new TableStatus.DefinitionStatus(0, false, definition.paused(), true),
            new TableStatus.AgentGroup(List.of(agent), List.of(), null),
            new TableStatus.EngineStatus(createStage(true, 2000, 5), List.of()),
            new TableStatus.IndexStatus(sink.watermark().time(), sink, List.of()),
            null,
            new TableStatus.TopicsStatus(0, history, history),
            connectionErrors);
    TableDiagnosis diagnosis =
        TableDiagnosis.of(
            report,
            createPipeline(),
            connector -> new ConnectorState(true, 0, "", null),
            TableDiagnosis.DEFAULT_MAX_LAG);
    return validation == null ? diagnosis : diagnosis.withValidation(validation);
  }

  /** Returns {@code ks.t}, the table {@code ks.off} without CDC, and a system table. */
  ClusterInventory createInventory() {
    TableDiagnosis diagnosis = createDiagnosis();
    return new ClusterInventory(
        new ClusterStatus(diagnosis.healthy(), List.of(diagnosis), connectionErrors),
        Optional.of(
            Map.of(
                CassandraTableName.parse(TABLE), true,
                CassandraTableName.parse("ks.off"), false,
                CassandraTableName.parse("system.local"), false)),
        Map.of(TABLE, createPipeline()),
        Map.of());
  }

  private TableStatus.Watermark createWatermark(long lagMillis) {
    return new TableStatus.Watermark(now.minusMillis(lagMillis), lagMillis);
  }

  private TableStatus.StageStatus createStage(boolean isAttached, long lagMillis, long backlog) {
    return new TableStatus.StageStatus(
        List.of(),
        new TableStatus.SubscriptionStatus(isAttached, "1:1", backlog),
        createWatermark(lagMillis),
        new TableStatus.CheckpointStatus(now, now, List.of(), List.of(), 0));
  }
}
