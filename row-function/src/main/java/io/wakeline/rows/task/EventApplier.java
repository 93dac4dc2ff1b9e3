package io.wakeline.rows.task;

import io.wakeline.event.EventProperties;
import io.wakeline.position.PositionRange;
import io.wakeline.position.Sweep;
import io.wakeline.row.RowSchema;
import io.wakeline.rows.spi.DataEvent;
import io.wakeline.rows.spi.EventHeader;
import io.wakeline.rows.spi.TableRow;
import io.wakeline.rows.store.RowStore;
import io.wakeline.rows.store.RowStore.RowPage;
import io.wakeline.runtime.checkpoint.RowCheckpoint.OutputState;
import io.wakeline.runtime.checkpoint.RowCheckpoint.RecoveryState;
import io.wakeline.runtime.follower.EventWatermarkTracker;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Applies data events to the rows of one topic partition.
 *
 * <p>A sweep spares the rows that have a newer version. An event that changes nothing gives its row
 * that version in the store alone, so a rebuilt store lacks it, as it does after a gap. A sweep
 * that depends on such versions could delete live rows. It is skipped, and a snapshot replaces it.
 */
final class EventApplier {
  /** Positions consist of printable ASCII characters. */
  static final PositionRange ALL_POSITIONS = new PositionRange("", "\u007f");

  private final RowStore store;
  private final RowWriter writer;
  private final ColumnProjection projection;
  private final EventWatermarkTracker watermarkTracker;
  private final OversizedRowTracker oversizedRows;
  private final SchemaSwitch schemaSwitch;
  private final long replayVersion;
  private long lastUnchangedVersion;
  private long unknownVersion;

  /** Where the sweep of the current event continues, or null at its start. */
  private @Nullable String sweepPosition;

  /** The schema with which rows are published. */
  interface SchemaSwitch {
    @Nullable RowSchema getSchema();

    /** Commits all earlier changes, and publishes with {@code schema} from now on. */
    void switchSchema(RowSchema schema) throws IOException;
  }

  EventApplier(
      RowStore store,
      RowWriter writer,
      ColumnProjection projection,
      EventWatermarkTracker watermarkTracker,
      OversizedRowTracker oversizedRows,
      SchemaSwitch schemaSwitch,
      RecoveryState state) {
    this.store = store;
    this.writer = writer;
    this.projection = projection;
    this.watermarkTracker = watermarkTracker;
    this.oversizedRows = oversizedRows;
    this.schemaSwitch = schemaSwitch;
    this.replayVersion = state.replayVersion();
    this.lastUnchangedVersion = state.lastUnchangedVersion();
    this.unknownVersion = state.unknownVersion();
  }

  /** Applies a bounded part of {@code event}. Returns false if it must be passed again. */
  boolean applyEvent(DataEvent event) throws IOException {
    EventHeader header = event.header();
    if (header.version() <= watermarkTracker.getLastSeenVersion()) {
      return true;
    }
    if (header.previousVersion() > watermarkTracker.getLastSeenVersion()) {
      recordLostEvents(header.previousVersion());
    }
    boolean isReplay = header.version() < replayVersion;
    boolean isComplete = true;
    if (event instanceof DataEvent.Upsert upsert) {
      isComplete = applyUpsert(upsert, isReplay);
    } else if (event instanceof DataEvent.Delete delete) {
      oversizedRows.recordDelete(delete.position());
      if (!isReplay) {
        writer.deletePosition(delete.position(), header);
      }
    } else if (event instanceof DataEvent.RangeDelete rangeDelete) {
      isComplete = applySweep(rangeDelete.sweep(), header, isReplay);
    }
    if (isComplete) {
      watermarkTracker.recordEvent(header.version(), header.previousVersion());
    }
    return isComplete;
  }

  /** Records that some events up to {@code version} were never received. */
  void recordLostEvents(long version) {
    unknownVersion = Math.max(unknownVersion, version);
  }

  /** Deletes a page of rows. Returns whether no row is left. */
  boolean deleteAllRows(EventHeader header) throws IOException {
    Sweep sweep = new Sweep(ALL_POSITIONS, Long.MAX_VALUE);
    oversizedRows.recordSweep(sweep);
    return sweepPage(sweep, header);
  }

  RecoveryState buildState(long commitId, OutputState output, List<String> columnPatterns) {
    return new RecoveryState(
        commitId,
        output,
        replayVersion,
        lastUnchangedVersion,
        unknownVersion,
        oversizedRows.getState(),
        columnPatterns);
  }

  private boolean applyUpsert(DataEvent.Upsert upsert, boolean isReplay) throws IOException {
    EventHeader header = upsert.header();
    TableRow row =
        projection.projectRow(
            new TableRow(
                upsert.position(),
                header.version(),
                upsert.schema(),
                upsert.key(),
                upsert.value()));
    if (isReplay) {
      oversizedRows.recordUpsert(row);
      restoreVersion(row);
      return true;
    }
    RowSchema schema = schemaSwitch.getSchema();
    if (!row.schema().equals(schema)) {
      // Other key types mean another table. Its rows are deleted while their schema is in use.
      if (schema != null && !schema.hasSameKeyTypes(row.schema()) && !deleteAllRows(header)) {
        return false;
      }
      schemaSwitch.switchSchema(row.schema());
    }
    if (store.mayHaveStaticRows() && !row.position().endsWith(".")) {
      writer.deletePosition(EventProperties.staticRowPosition(row.position()), header);
    }
    if (oversizedRows.recordUpsert(row)) {
      writer.deletePosition(row.position(), header);
    } else if (!writer.upsertRow(row, header)) {
      lastUnchangedVersion = header.version();
    }
    return true;
  }

  /** Replays an upsert whose messages are published, and which may have changed only a version. */
  private void restoreVersion(TableRow replayedRow) throws IOException {
    TableRow row = store.findByPosition(replayedRow.position());
    if (row != null && row.version() < replayedRow.version()) {
      store.updateRow(row.withVersion(replayedRow.version()));
    }
    // A store that is ahead of the checkpoint has the version already, whether or not it was
    // published.
    lastUnchangedVersion = replayedRow.version();
  }

  private boolean applySweep(Sweep sweep, EventHeader header, boolean isReplay) throws IOException {
    oversizedRows.recordSweep(sweep);
    if (sweep.belowVersion() <= unknownVersion) {
      watermarkTracker.requireSnapshot(
          "the sweep at version " + header.version() + " depends on versions that are lost");
      return true;
    }
    return isReplay || sweepPage(sweep, header);
  }

  private boolean sweepPage(Sweep sweep, EventHeader header) throws IOException {
    RowPage page =
        store.scanRows(
            new PositionRange(
                Objects.requireNonNullElse(sweepPosition, sweep.range().from()),
                sweep.range().to()));
    for (TableRow row : page.rows()) {
      if (row.version() < sweep.belowVersion()) {
        writer.deleteRow(row, header);
      }
    }
    sweepPosition = page.nextPosition();
    return sweepPosition == null;
  }
}
