package io.wakeline.rows.spi;

import io.wakeline.row.RowSchema;
import io.wakeline.runtime.checkpoint.RowCheckpoint;
import java.io.IOException;
import java.util.Optional;

/**
 * The ownership of a topic partition's checkpoint and output topics. Opening any of them fences its
 * former owner, and then confirms by a checkpoint that this owner is not fenced itself.
 */
public interface OwnedPartition extends AutoCloseable {
  /** Returns the former owner's last checkpoint. */
  Optional<RowCheckpoint> getRestoredCheckpoint();

  /** Blocks until {@code checkpoint} is stored. Throws if another instance has taken over. */
  void writeCheckpoint(RowCheckpoint checkpoint) throws IOException;

  /** Opens the row topic. It has no producer until {@link #setRowSchema} is called. */
  OutputTopic<RowMessage> openRowTopic() throws IOException;

  /** Opens or replaces the producer of the open row topic. */
  void setRowSchema(RowSchema schema) throws IOException;

  OutputTopic<DiffMessage> openDiffTopic() throws IOException;

  /** Closes the checkpoint topic, and all topics that were opened. */
  @Override
  void close();
}
