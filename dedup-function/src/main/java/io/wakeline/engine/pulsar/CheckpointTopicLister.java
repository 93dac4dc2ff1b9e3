package io.wakeline.engine.pulsar;

import io.wakeline.engine.config.TableRoute;
import io.wakeline.runtime.checkpoint.CheckpointReader;
import io.wakeline.runtime.checkpoint.EngineCheckpoint;
import io.wakeline.runtime.pulsar.PulsarCalls;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.pulsar.client.api.PulsarClient;

/**
 * Finds tables by their checkpoints, so that the rows of a table that was dropped while no engine
 * ran are still swept.
 */
public final class CheckpointTopicLister {
  private CheckpointTopicLister() {}

  /** Returns whether consumers may still hold rows of the table of {@code route}. */
  public static boolean mayHaveRows(PulsarClient client, TableRoute route) {
    return readCheckpoints(client, route).stream().anyMatch(CheckpointTopicLister::mayHaveRows);
  }

  /**
   * Returns whether consumers may still hold rows of the topic partition that {@code
   * lastCheckpoint} describes.
   */
  public static boolean mayHaveRows(EngineCheckpoint lastCheckpoint) {
    return !lastCheckpoint.snapshots().isEmpty()
        || (lastCheckpoint.schemaFingerprint() != null
            && lastCheckpoint.schemaFingerprint().state() != EngineCheckpoint.CaptureState.DROPPED);
  }

  /** Returns the latest checkpoint of each of a table's topic partitions that has one. */
  public static List<EngineCheckpoint> readCheckpoints(PulsarClient client, TableRoute route) {
    Optional<EngineCheckpoint> first = readCheckpoint(client, route, 0);
    Stream<EngineCheckpoint> others =
        IntStream.range(1, first.map(EngineCheckpoint::partitionCount).orElse(1))
            .boxed()
            .flatMap(partitionIndex -> readCheckpoint(client, route, partitionIndex).stream());
    return Stream.concat(first.stream(), others).toList();
  }

  private static Optional<EngineCheckpoint> readCheckpoint(
      PulsarClient client, TableRoute route, int partitionIndex) {
    return PulsarCalls.callUnchecked(
        () -> CheckpointReader.readLatest(client, route.dataTopic(), partitionIndex));
  }
}
