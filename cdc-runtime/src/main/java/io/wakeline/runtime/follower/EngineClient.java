package io.wakeline.runtime.follower;

import io.wakeline.runtime.checkpoint.EngineCheckpoint;
import io.wakeline.runtime.definition.StoredDefinition;
import io.wakeline.runtime.pulsar.MessagePosition;
import java.io.IOException;
import java.util.Optional;

/** What a consumer of data topics exchanges with the engine through Pulsar. Each method blocks. */
public interface EngineClient {
  /**
   * Reads the latest engine checkpoint of {@code topicPartition}, a partition of a data topic.
   * Returns empty if no engine has stored one.
   */
  Optional<EngineCheckpoint> readCheckpoint(String topicPartition) throws IOException;

  /**
   * Signals the engine that wrote {@code engineCheckpoint} to take a resync snapshot of its whole
   * topic partition.
   *
   * @return the message position of the signal in the log topic
   */
  MessagePosition requestSnapshot(EngineCheckpoint engineCheckpoint, String reason)
      throws IOException;

  /**
   * Returns the stored definition of the table of {@code dataTopic}, usually from a cache.
   *
   * @param minRevision the oldest acceptable revision, or 0. Throws if that revision is lost.
   */
  Optional<StoredDefinition> getDefinition(String dataTopic, long minRevision) throws IOException;
}
