package io.wakeline.admin.status;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.admin.client.CassandraTableName;
import io.wakeline.admin.client.ConnectorId;
import io.wakeline.admin.client.ConnectorState;
import io.wakeline.admin.client.DeployedConnector;
import io.wakeline.admin.client.TableConnectors;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.runtime.definition.SourceLines;
import io.wakeline.runtime.definition.StoredDefinition;
import io.wakeline.runtime.definition.TableDefinition;
import io.wakeline.sink.spi.AssignedGeneration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TableDiagnosisTest {
  private static final Instant NOW = Instant.parse("2025-03-01T12:00:00Z");
  private static final Instant RECENT_WATERMARK = NOW.minusSeconds(2);
  private static final Instant STALE = NOW.minusSeconds(600);

  private Instant agentWatermark = RECENT_WATERMARK;
  private long cdcRawPercent = 1;
  private boolean isNodeDown;
  private boolean bypassesCommitLog;
  private long obeyedRevision;
  private List<String> silentNodes = List.of();
  private TableStatus.StageStatus engineStatus = createStageStatus(true, RECENT_WATERMARK);
  private TableStatus.StageStatus sinkStatus = createStageStatus(true, RECENT_WATERMARK);
  private List<TableStatus.SnapshotStatus> snapshots = List.of();
  private List<DeployedConnector> sinks = List.of();
  private RowFunctionStatus rowFunction;
  private long deadLetterCount;
  private boolean isDefinitionLost;
  private StoredDefinition definition =
      StoredDefinition.of(TableDefinition.DEFAULT, SourceLines.NONE);
  private List<String> connectionErrors = List.of();

  @Test
  void aPipelineWithoutLagHasNoFindings() {
    assertThat(diagnoseTable().findings()).isEmpty();
    assertThat(diagnoseTable().healthy()).isTrue();
  }

  @Test
  void reportsOnlyTheFirstLaggingStage() {
    sinkStatus = createStageStatus(true, STALE);
    assertOnlyProblemIsAt("sink");
    engineStatus = createStageStatus(true, STALE);
    assertOnlyProblemIsAt("engine");
    agentWatermark = STALE;
    assertOnlyProblemIsAt("agent");
  }

  @Test
  void namesASilentNode() {
    silentNodes = List.of("10.0.0.2");

    assertOnlyProblemIsAt("agent");
    assertThat(diagnoseTable().findings().get(0).text()).contains("10.0.0.2");
  }

  @Test
  void aStoppedStageIsAProblemBeforeItLags() {
    sinkStatus = createStageStatus(false, RECENT_WATERMARK);

    assertOnlyProblemIsAt("sink");
  }

  @Test
  void showsTheProblemOfASinkBetweenRetriesButNotOfAStoppedOne() {
    List<String> problems = List.of("The index is read-only.");
    sinkStatus = createStageStatus(false, STALE, NOW, problems);
    assertThat(diagnoseTable().findings()).extracting(DiagnosticResult::text).isEqualTo(problems);

    sinkStatus = createStageStatus(false, STALE, STALE, problems);
    assertThat(diagnoseTable().findings()).singleElement().asString().contains("No connector");
  }

  @Test
  void runningSinkWithoutAConsumerShowsTheCauseInItsCheckpoint() {
    sinks =
        List.of(
            new DeployedConnector(
                new ConnectorId(DeployedConnector.Kind.SINK, "a", "b", "c"),
                "io.wakeline.Connector",
                Map.of(),
                List.of(),
                "sub",
                null,
                true));
    sinkStatus =
        createStageStatus(false, RECENT_WATERMARK, NOW, List.of("The index is read-only."));

    assertThat(diagnoseTable().findings())
        .extracting(DiagnosticResult::text)
        .containsExactly("The index is read-only.");
  }

  @Test
  void aMissingWatermarkIsHealthyOnlyDuringTheInitialSnapshot() {
    engineStatus = createStageStatus(true, null);
    sinkStatus = createStageStatus(true, null);
    assertOnlyProblemIsAt("engine");

    snapshots = List.of(new TableStatus.SnapshotStatus("first", STALE, 0.5, 10));
    assertThat(diagnoseTable().healthy()).isTrue();
  }

  @Test
  void warnsOfCdcRawBeforeItIsAProblem() {
    cdcRawPercent = 60;
    assertThat(diagnoseTable().findings()).hasSize(1);
    assertThat(diagnoseTable().healthy()).isTrue();

    cdcRawPercent = 90;
    assertOnlyProblemIsAt("agent");
  }

  @Test
  void reportsADownNodeButIgnoresItsLastFrame() {
    isNodeDown = true;
    agentWatermark = STALE;
    cdcRawPercent = 100;

    assertThat(diagnoseTable().healthy()).isTrue();
    assertThat(diagnoseTable().findings()).singleElement().asString().contains("10.0.0.1 is down");
  }

  @Test
  void aKeyspaceThatBypassesTheCommitLogIsHealthyWithAWarning() {
    bypassesCommitLog = true;

    assertThat(diagnoseTable().healthy()).isTrue();
    assertThat(diagnoseTable().findings().get(0).fix()).contains("durable_writes = true");
  }

  @Test
  void attributesLagToARunningResyncSnapshot() {
    engineStatus = createStageStatus(true, STALE);
    snapshots = List.of(new TableStatus.SnapshotStatus("the table was truncated", STALE, 0.5, 10));

    assertOnlyProblemIsAt("engine");
    assertThat(diagnoseTable().findings().get(0).text()).contains("the table was truncated");
  }

  @Test
  void deadLettersAreUnhealthy() {
    deadLetterCount = 1;

    assertThat(diagnoseTable().healthy()).isFalse();
  }

  @Test
  void aPausedTableReportsThePauseAndNoLag() {
    definition = definition.withPaused(true);
    engineStatus = createStageStatus(true, STALE);
    sinkStatus = createStageStatus(false, STALE);

    assertThat(diagnoseTable().findings())
        .extracting(DiagnosticResult::fix)
        .containsExactly("./cdc resume ks.t");
    assertThat(
            StatusFormatter.formatStatus(
                new ClusterStatus(false, List.of(diagnoseTable()), List.of())))
        .startsWith("ks.t: PAUSED");
  }

  @Test
  void aTableWithoutAnIndexNeedsNoSink() {
    definition = definition.withGenerations(null, null);
    sinkStatus = createStageStatus(false, null);

    assertThat(diagnoseTable().findings()).isEmpty();
  }

  @Test
  void aLostDefinitionIsTheOnlyProblem() {
    isDefinitionLost = true;
    engineStatus = createStageStatus(true, STALE);

    assertThat(diagnoseTable().findings())
        .extracting(DiagnosticResult::text)
        .containsExactly(DefinitionRules.LOST_TEXT);
    assertThat(diagnoseTable().healthy()).isFalse();
  }

  @Test
  void aStageThatIgnoresTheDefinitionIsAProblemAfterTheAdoptionTimeout() {
    definition = definition.withRevision(NOW.minusSeconds(5).toEpochMilli());
    assertThat(diagnoseTable().healthy()).isTrue();

    obeyedRevision = NOW.minusSeconds(60).toEpochMilli();
    definition = definition.withRevision(obeyedRevision);
    engineStatus = createStageStatus(true, RECENT_WATERMARK);
    assertOnlyProblemIsAt("sink");
    assertThat(diagnoseTable().findings().get(0).text()).contains("too old");
  }

  @Test
  void anUnreachableServerIsUnhealthy() {
    connectionErrors = List.of("Cassandra cannot be reached");

    assertThat(diagnoseTable().healthy()).isFalse();
  }

  @Test
  void aLaggingRowFunctionIsReportedBesideTheSinkButNotBehindTheEngine() {
    setRowFunction(createStageStatus(true, STALE), 1);
    assertOnlyProblemIsAt("row-function");

    sinkStatus = createStageStatus(true, STALE);
    assertThat(diagnoseTable().findings())
        .extracting(DiagnosticResult::subject)
        .containsExactly("sink", "row-function");

    engineStatus = createStageStatus(true, STALE);
    assertOnlyProblemIsAt("engine");
  }

  @Test
  void aRowFunctionThatIsMissingOrFailingIsAProblemWithoutAnIndexToo() {
    definition = definition.withGenerations(null, null);
    setRowFunction(createStageStatus(false, null, null, List.of()), 1);
    assertOnlyProblemIsAt("row-function");
    assertThat(diagnoseTable().findings().get(0).fix()).isEqualTo("./cdc enable ks.t");

    setRowFunction(createStageStatus(false, STALE, NOW, List.of("The disk is full.")), 1);
    assertThat(diagnoseTable().findings())
        .extracting(DiagnosticResult::text)
        .containsExactly("The disk is full.");
  }

  @Test
  void aDeletedRowTopicIsAProblem() {
    setRowFunction(createStageStatus(true, RECENT_WATERMARK), 1);
    assertThat(diagnoseTable().findings()).isEmpty();

    setRowFunction(createStageStatus(true, RECENT_WATERMARK), 0);
    assertOnlyProblemIsAt("row-function");
  }

  private void setRowFunction(TableStatus.StageStatus stageStatus, int rowPartitionCount) {
    rowFunction =
        new RowFunctionStatus(
            stageStatus,
            1,
            new TableStatus.TopicHistory("rows", rowPartitionCount, STALE, 1, 1),
            null,
            true,
            false);
  }

  private void assertOnlyProblemIsAt(String stage) {
    TableDiagnosis diagnosis = diagnoseTable();
    assertThat(diagnosis.healthy()).isFalse();
    assertThat(diagnosis.firstProblemStage()).isEqualTo(stage);
    assertThat(diagnosis.findings()).extracting(DiagnosticResult::subject).containsExactly(stage);
  }

  private TableDiagnosis diagnoseTable() {
    TableStatus.AgentStatus agent =
        new TableStatus.AgentStatus(
            new TableStatus.AgentNode("10.0.0.1", "id", "dc", isNodeDown),
            "1:0",
            NOW,
            new TableStatus.Watermark(agentWatermark, 0L),
            new TableStatus.CdcRawUsage(cdcRawPercent, 100, STALE));
    TableStatus.TopicHistory history = new TableStatus.TopicHistory("topic", 1, STALE, 1, 0);
    TableStatus report =
        new TableStatus(
            "ks.t",
            NOW,
            new TableStatus.CaptureOptions(true, bypassesCommitLog),
            TableStatus.DefinitionStatus.of(definition, isDefinitionLost),
            new TableStatus.AgentGroup(List.of(agent), silentNodes, null),
            new TableStatus.EngineStatus(engineStatus, snapshots),
            new TableStatus.IndexStatus(sinkStatus.watermark().time(), sinkStatus, List.of()),
            rowFunction,
            new TableStatus.TopicsStatus(deadLetterCount, history, history),
            connectionErrors);
    TablePipeline pipeline =
        new TablePipeline(
            new CassandraTableName("ks", "t"),
            "log",
            "data",
            new TableConnectors(List.of(), Map.of(), sinks, sinks),
            definition,
            AssignedGeneration.DEFAULT);
    return TableDiagnosis.of(
        report,
        pipeline,
        connector -> new ConnectorState(true, 0, "", null),
        TableDiagnosis.DEFAULT_MAX_LAG);
  }

  private TableStatus.StageStatus createStageStatus(boolean attached, Instant watermark) {
    return createStageStatus(attached, watermark, NOW, List.of());
  }

  private TableStatus.StageStatus createStageStatus(
      boolean attached, Instant watermark, Instant checkpointTime, List<String> problems) {
    return new TableStatus.StageStatus(
        List.of(),
        new TableStatus.SubscriptionStatus(attached, "1:1", 5),
        new TableStatus.Watermark(watermark, 0L),
        new TableStatus.CheckpointStatus(
            STALE, checkpointTime, problems, List.of(), obeyedRevision));
  }
}
