package io.wakeline.rows.task;

import io.wakeline.position.Sweep;
import io.wakeline.rows.spi.TableRow;
import io.wakeline.runtime.checkpoint.RowCheckpoint.OversizedRows;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Remembers the rows that exceed {@code maxRowBytes}, until later events replace or delete them.
 */
final class OversizedRowTracker {
  private static final int MAX_LISTED_CHARACTERS = 10_000;

  private final int maxRowBytes;
  private final Map<String, Long> versionsByPosition;
  private boolean truncated;

  OversizedRowTracker(OversizedRows state, int maxRowBytes) {
    this.maxRowBytes = maxRowBytes;
    this.versionsByPosition = new TreeMap<>(state.versionsByPosition());
    this.truncated = state.truncated();
  }

  /** Records the new state of a row, and returns whether it is too large. */
  boolean recordUpsert(TableRow row) {
    recordDelete(row.position());
    if (row.getSizeBytes() <= maxRowBytes) {
      return false;
    }
    if (versionsByPosition.keySet().stream().mapToInt(String::length).sum()
        < MAX_LISTED_CHARACTERS) {
      versionsByPosition.put(row.position(), row.version());
    } else {
      truncated = true;
    }
    return true;
  }

  void recordDelete(String position) {
    versionsByPosition.remove(position);
  }

  void recordSweep(Sweep sweep) {
    versionsByPosition
        .entrySet()
        .removeIf(
            row -> sweep.range().contains(row.getKey()) && row.getValue() < sweep.belowVersion());
  }

  /** Returns true, once, if only unlisted rows remain. A snapshot must then find them again. */
  boolean takeSnapshotRequirement() {
    boolean isRequired = truncated && versionsByPosition.isEmpty();
    truncated &= !isRequired;
    return isRequired;
  }

  boolean hasRows() {
    return truncated || !versionsByPosition.isEmpty();
  }

  /** Returns the description of the missing rows, or null if there are none. */
  @Nullable String describeProblem() {
    return versionsByPosition.isEmpty()
        ? null
        : "The row topic lacks %s%d rows that exceed maxRowBytes (%d). The first has the position %s. Shrink them or exclude a column; or raise maxRowBytes and the broker's maxMessageSize, and run ./cdc backfill."
            .formatted(
                truncated ? "more than " : "",
                versionsByPosition.size(),
                maxRowBytes,
                versionsByPosition.keySet().iterator().next());
  }

  OversizedRows getState() {
    return new OversizedRows(Map.copyOf(versionsByPosition), truncated);
  }
}
