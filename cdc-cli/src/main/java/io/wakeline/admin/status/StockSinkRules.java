package io.wakeline.admin.status;

import io.wakeline.admin.client.ConnectorState;
import io.wakeline.admin.client.DeployedConnector;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.topic.TopicNames;
import java.util.List;
import java.util.function.Function;

/** Reports Pulsar's stock sinks on a data topic that has sweeps, which they cannot apply. */
final class StockSinkRules {
  private static final String SUBJECT = "stock sink";

  private StockSinkRules() {}

  static List<DiagnosticResult> evaluateRules(
      TablePipeline pipeline, Function<DeployedConnector, ConnectorState> getState) {
    // Without a listed engine the topic's producer is unknown, and may send no sweeps.
    if (pipeline.engines().stream().noneMatch(DeployedConnector::publishesSweeps)) {
      return List.of();
    }
    return pipeline.connectors().stockSinks().stream()
        .map(sink -> createFinding(pipeline, sink, getState.apply(sink).isStopped()))
        .toList();
  }

  private static DiagnosticResult createFinding(
      TablePipeline pipeline, DeployedConnector sink, boolean isStopped) {
    String prerequisite =
        pipeline.definition().definition().usesRowFunction()
            ? "Create"
            : "Set rowTopic: true in the table's definition, and run ./cdc apply. Then create";
    return new DiagnosticResult(
        isStopped ? DiagnosticResult.Severity.WARNING : DiagnosticResult.Severity.PROBLEM,
        SUBJECT,
        "The %s reads the data topic, but cannot apply its sweeps: it writes them as rows or never acknowledges them, and keeps deleted rows.%s"
            .formatted(sink, isStopped ? " It is stopped for now." : ""),
        "%s the sink on the row topic %s, with an empty target, and delete this one: %s"
            .formatted(
                prerequisite,
                TopicNames.getRowTopic(pipeline.dataTopic()),
                sink.formatAdminCommand("delete")));
  }
}
