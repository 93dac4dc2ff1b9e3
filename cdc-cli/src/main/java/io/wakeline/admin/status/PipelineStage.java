package io.wakeline.admin.status;

import io.wakeline.admin.client.DeployedConnector;
import io.wakeline.admin.client.TablePipeline;
import java.util.List;
import java.util.Locale;

/** The stages that consume a topic, and therefore have a message position. */
public enum PipelineStage {
  ENGINE("engine"),
  SINK("sink"),
  ROW_FUNCTION("row-function");

  private final String wireName;

  PipelineStage(String wireName) {
    this.wireName = wireName;
  }

  /**
   * Parses a stage name. {@code source} and {@code function}, the engine's two hosts, are aliases
   * of {@code engine}.
   */
  public static PipelineStage parse(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "engine", "source", "function" -> ENGINE;
      case "sink" -> SINK;
      case "row-function", "rows" -> ROW_FUNCTION;
      case "agent" ->
          throw new IllegalArgumentException(
              "The agent cannot go back: it deletes a commit log segment once Pulsar has stored it."
                  + " Rewind the engine, or run backfill.");
      default ->
          throw new IllegalArgumentException(
              "'" + text + "' is not a stage. Use engine, sink or row-function.");
    };
  }

  public String getInputTopic(TablePipeline pipeline) {
    return this == ENGINE ? pipeline.logTopic() : pipeline.dataTopic();
  }

  public List<DeployedConnector> getConnectors(TablePipeline pipeline) {
    return switch (this) {
      case ENGINE -> pipeline.engines();
      case SINK -> pipeline.sinks();
      case ROW_FUNCTION -> pipeline.rowFunctions();
    };
  }

  @Override
  public String toString() {
    return wireName;
  }
}
