package io.wakeline.admin.client;

import io.wakeline.runtime.checkpoint.EngineCheckpoint;
import io.wakeline.topic.TopicNames;
import java.util.Map;
import java.util.Optional;

/** Reads the engine's checkpoints without creating their topics. */
public final class EngineCheckpointReader {
  private final TopicAdmin topicAdmin;

  public EngineCheckpointReader(TopicAdmin topicAdmin) {
    this.topicAdmin = topicAdmin;
  }

  public Optional<EngineCheckpoint> readCheckpoint(TablePipeline pipeline, int topicPartition) {
    return topicAdmin.readLastState(
        TopicNames.getCheckpointTopic(pipeline.dataTopic(), topicPartition),
        EngineCheckpoint::fromBytes);
  }

  /** Returns the {@code columns} setting of each connector, keyed by connector name. */
  public Map<String, String> readColumnFilters(TablePipeline pipeline) {
    return readCheckpoint(pipeline, 0).map(EngineCheckpoint::columnFilters).orElse(Map.of());
  }
}
