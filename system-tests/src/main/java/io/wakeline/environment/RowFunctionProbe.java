package io.wakeline.environment;

import io.wakeline.runtime.checkpoint.RowCheckpoint;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.pulsar.client.api.PulsarClient;

/** Reads the checkpoints of the row function for one table. */
public record RowFunctionProbe(PulsarClient client, String dataTopic, int partitionCount) {
  /** Returns the checkpoint of each topic partition that has one. */
  public List<RowCheckpoint> readCheckpoints() throws IOException {
    List<RowCheckpoint> checkpoints = new ArrayList<>();
    for (int partition = 0; partition < partitionCount; partition++) {
      RowCheckpoint.readLatest(client, dataTopic, partition).ifPresent(checkpoints::add);
    }
    return checkpoints;
  }

  /** Returns whether the watermark of every topic partition is after {@code epochMillis}. */
  public boolean hasPassed(long epochMillis) throws IOException {
    return readCheckpoints().stream()
            .filter(checkpoint -> checkpoint.watermarkMillis() > epochMillis)
            .count()
        == partitionCount;
  }
}
