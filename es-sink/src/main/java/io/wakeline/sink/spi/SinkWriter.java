package io.wakeline.sink.spi;

import io.wakeline.position.Sweep;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes one topic partition to one index generation of its table, for the duration of a session.
 * Not thread-safe. The "index" is all documents of that generation, however the target divides
 * them.
 */
public interface SinkWriter {
  /** The prefix of the document settings that come from a table definition. */
  String DEFINITION_PREFIX = "index.";

  SchemaApplier getSchemaApplier();

  String getIndexName();

  /** Returns an id that changes whenever the documents written so far are lost. */
  String getIndexId();

  /** Queries the target for whether the index still exists with the same id. */
  boolean isIndexCurrent() throws IOException;

  /**
   * Queries the target for whether readers search this generation. Called only for a live
   * generation that has a standby.
   */
  boolean isPublished() throws IOException;

  /**
   * Moves the readers of the other generation to this one in one step, without changing the other
   * generation's documents. No task writes that generation meanwhile. Idempotent.
   */
  void publishIndex() throws IOException;

  /**
   * Returns each setting that determines which documents exist and what they contain. A change of a
   * value causes a snapshot, and so does adding or removing a name with {@link #DEFINITION_PREFIX}.
   */
  Map<String, String> describeDocumentSettings();

  /** Returns why an index that release 0.1.0 wrote needs a snapshot, or null if it needs none. */
  @Nullable String findUpgradeSnapshotReason();

  /** Returns whether a document that loses its row position also loses searchable values. */
  boolean hasUnstoredFields();

  /** Returns whether a static-only row has been written, which later rows must supersede. */
  boolean hasStaticRows();

  /**
   * Creates an empty batch.
   *
   * @param reusableBatch a completed batch of this writer whose memory may be reused, or null
   */
  WriteBatch createBatch(@Nullable WriteBatch reusableBatch);

  /**
   * Applies {@code sweeps}, and returns the number of deleted documents. All earlier batches must
   * be complete.
   */
  long applySweeps(List<Sweep> sweeps) throws IOException, InterruptedException;

  /** Makes all completed writes searchable. */
  void refreshIndex() throws IOException;

  /**
   * Returns the latest watermark up to {@code appliedMillis} that {@link #refreshIndex} makes true
   * for every reader. It is earlier while replicas lag. Call it for each commit.
   *
   * @param storedMillis the watermark in the stored checkpoint
   * @param appliedMillis a watermark whose writes are all complete
   */
  long limitWatermark(long storedMillis, long appliedMillis) throws IOException;

  /** Returns whether {@link SinkTarget#executeCommits} accepts this writer. */
  boolean supportsSharedCommit();

  /** Summarizes the most recently written documents that have no row position. */
  DocumentSample sampleUnpositionedDocuments() throws IOException;

  /**
   * Deletes the table's documents that have no row position and a version up to {@code maxVersion},
   * and returns their number.
   */
  long deleteUnpositionedDocuments(long maxVersion) throws IOException, InterruptedException;
}
