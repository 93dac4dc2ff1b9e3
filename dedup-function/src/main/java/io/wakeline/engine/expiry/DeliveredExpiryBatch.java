package io.wakeline.engine.expiry;

import io.wakeline.cassandra.spi.SourceDatabase;
import io.wakeline.engine.config.TableRoute;
import io.wakeline.protocol.FrameCodec;
import io.wakeline.protocol.MalformedFrameException;
import io.wakeline.protocol.MutationEntry;
import io.wakeline.protocol.ReadScope;
import java.time.Clock;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;

/**
 * Classifies delivered expiries as due, early or obsolete. Cassandra's clock decides what is due,
 * because a read before a cell has expired there would publish the cell again.
 */
public final class DeliveredExpiryBatch {
  private final SourceDatabase database;
  private final TableRoute route;
  private final Clock wallClock;
  private final String capturedTableId;
  private final Set<String> checkedTableIds = new HashSet<>();
  private final List<MutationEntry> dueEntries = new ArrayList<>();
  private final ExpiryTimingWheel earlyEntries = new ExpiryTimingWheel(new Random());
  private long clockSkewMillis;

  public DeliveredExpiryBatch(
      SourceDatabase database, TableRoute route, Clock wallClock, String capturedTableId) {
    this.database = database;
    this.route = route;
    this.wallClock = wallClock;
    this.capturedTableId = capturedTableId;
  }

  /**
   * Adds the entries of {@code frame}, unless {@code tableId} is an earlier table of the same name.
   * May query Cassandra.
   *
   * @param minBrokerEpochMillis a time that the broker's clock has passed, since it delivered
   *     {@code frame}
   * @return the number of entries added
   * @throws IllegalStateException if {@code tableId} is newer than the captured table
   */
  public int addFrame(String tableId, byte[] frame, long minBrokerEpochMillis) {
    if (!capturedTableId.equals(tableId)) {
      if (checkedTableIds.add(tableId) && isCurrentTable(tableId)) {
        // A newer owner is capturing the re-created table, so this session is about to end.
        throw new IllegalStateException(
            "Another instance has taken ownership of the topic partition");
      }
      return 0;
    }
    long cassandraEpochMillis = database.getMinNodeEpochMillis();
    long minSkewMillis = minBrokerEpochMillis - cassandraEpochMillis;
    clockSkewMillis =
        Math.max(
            clockSkewMillis,
            Math.min(wallClock.millis() - cassandraEpochMillis, minSkewMillis + minSkewMillis / 4));
    List<MutationEntry> entries = decodeEntries(frame);
    for (MutationEntry entry : entries) {
      if (entry.getExpiryEpochSeconds().length == 0
          || entry.getExpiryEpochSeconds()[0] * 1000 <= cassandraEpochMillis) {
        dueEntries.add(entry);
      } else {
        earlyEntries.add(entry, cassandraEpochMillis / 1000);
      }
    }
    return entries.size();
  }

  public List<MutationEntry> getDueEntries() {
    return dueEntries;
  }

  /** Removes and returns the entries that must be scheduled again. */
  public List<ExpiryTimingWheel.ExpiryBucket> takeEarlyBuckets() {
    return earlyEntries.takeAllBuckets();
  }

  /**
   * Estimates how far the broker's clock is ahead of Cassandra's. An overestimate delays expiries,
   * so the local clock and an early delivery must both show the skew. A delivery gives only a lower
   * bound, which is raised by a quarter so that a few deliveries reach any skew.
   */
  public long getClockSkewMillis() {
    return clockSkewMillis;
  }

  /**
   * Returns whether {@code tableId} is the current table and has CDC enabled. If CDC is enabled
   * again later, a snapshot finds the table's expiries.
   */
  private boolean isCurrentTable(String tableId) {
    return database
        .loadTableSchema(route.keyspace(), route.table(), null)
        .filter(tableSchema -> tableSchema.cdc() && tableSchema.id().toString().equals(tableId))
        .isPresent();
  }

  private static List<MutationEntry> decodeEntries(byte[] frame) {
    try {
      return FrameCodec.decode(frame).getEntries();
    } catch (MalformedFrameException e) {
      // A snapshot finds the expiries again.
      return List.of(
          MutationEntry.forSignal(
              ReadScope.forResyncSnapshot("pending expiries cannot be decoded")));
    }
  }
}
