package io.wakeline.rows.spi;

import io.wakeline.runtime.follower.EngineClient;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** The Pulsar operations that the row function uses. Each method blocks. */
public interface RowBroker extends EngineClient {
  /** Returns the data topics that have an engine checkpoint, in the namespace of {@code topic}. */
  List<String> listDataTopics(String topic);

  /**
   * Subscribes to {@code partition}. Returns empty if the data topic no longer exists with that
   * number of partitions. {@code wakeUp} runs when an event arrives or the ownership changes.
   */
  Optional<DataEventSource> subscribe(TablePartition partition, Runnable wakeUp) throws IOException;

  /**
   * Fences the checkpoint topic of {@code partition}. {@code wakeUp} runs when a send completes.
   */
  OwnedPartition acquireOwnership(TablePartition partition, Runnable wakeUp) throws IOException;
}
