package io.wakeline.admin.events;

import io.wakeline.admin.client.TablePipeline;
import io.wakeline.topic.TopicNames;

/** The topics of a table that a {@link TopicTailer} can read. */
public enum TailedTopic {
  DATA,
  CHANGES,
  ROWS,
  DIFF;

  String getTopicName(TablePipeline pipeline) {
    return switch (this) {
      case DATA -> pipeline.dataTopic();
      case CHANGES -> TopicNames.getChangeTopic(pipeline.dataTopic());
      case ROWS -> pipeline.getRowTopic();
      case DIFF -> pipeline.getDiffTopic();
    };
  }

  /** Returns how the topic comes to exist, for an error message. */
  String describeCreation(TablePipeline pipeline) {
    return switch (this) {
      case DATA -> "Run: ./cdc enable " + pipeline.table();
      case CHANGES ->
          "It is made at the first write to a table that the agent's changeTables matches.";
      case ROWS -> "Set rowTopic: true in the table's definition, and run: ./cdc apply";
      case DIFF -> "Set diffTopic: true in the table's definition, and run: ./cdc apply";
    };
  }
}
