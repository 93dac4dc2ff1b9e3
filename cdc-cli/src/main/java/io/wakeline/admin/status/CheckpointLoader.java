package io.wakeline.admin.status;

import io.wakeline.admin.client.EngineCheckpointReader;
import io.wakeline.admin.client.RowTopicGateway;
import io.wakeline.admin.client.SearchGatewayPool;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.client.TopicAdmin;
import io.wakeline.runtime.checkpoint.EngineCheckpoint;
import java.util.List;
import java.util.stream.IntStream;

/** Loads the checkpoints of the stages of a pipeline. */
public final class CheckpointLoader {
  private final TopicAdmin topicAdmin;
  private final EngineCheckpointReader engineCheckpointReader;
  private final SearchGatewayPool searchGateways;
  private final RowTopicGateway rowTopics;

  public CheckpointLoader(
      TopicAdmin topicAdmin,
      EngineCheckpointReader engineCheckpointReader,
      SearchGatewayPool searchGateways,
      RowTopicGateway rowTopics) {
    this.rowTopics = rowTopics;
    this.topicAdmin = topicAdmin;
    this.engineCheckpointReader = engineCheckpointReader;
    this.searchGateways = searchGateways;
  }

  public PipelineCheckpoints loadCheckpoints(TablePipeline pipeline) {
    int partitionCount = Math.max(1, topicAdmin.getPartitionCount(pipeline.logTopic()));
    List<EngineCheckpoint> engineCheckpoints =
        IntStream.range(0, partitionCount)
            .boxed()
            .flatMap(i -> engineCheckpointReader.readCheckpoint(pipeline, i).stream())
            .toList();
    return new PipelineCheckpoints(
        searchGateways, rowTopics, pipeline, partitionCount, engineCheckpoints);
  }
}
