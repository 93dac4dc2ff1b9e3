package io.wakeline.admin.backfill;

import io.wakeline.admin.client.CassandraGateway;
import io.wakeline.admin.client.ResyncSignal;
import io.wakeline.admin.client.RowKeyParser;
import io.wakeline.admin.client.SignalSender;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import java.util.List;

/** Requests snapshots of a table or of some of its partitions. */
public final class BackfillService {
  private final CassandraGateway cassandra;
  private final SignalSender signalSender;

  public BackfillService(CassandraGateway cassandra, SignalSender signalSender) {
    this.cassandra = cassandra;
    this.signalSender = signalSender;
  }

  /**
   * Signals the engine, and returns without waiting for the snapshot.
   *
   * @param partitionKeys the keys as {@link RowKeyParser} parses them; empty for the whole table
   * @param reason the text that {@code status} shows with the snapshot
   */
  public void requestBackfill(TablePipeline pipeline, List<String> partitionKeys, String reason) {
    cassandra.requireCdc(pipeline.table());
    ResyncSignal signal = new ResyncSignal(reason);
    if (partitionKeys.isEmpty()) {
      signal.addAllTokens();
    } else {
      RowKeyParser keyParser = cassandra.createKeyParser(pipeline.table());
      try {
        partitionKeys.forEach(text -> signal.addToken(keyParser.parsePartitionKey(text).token()));
      } catch (IllegalArgumentException e) {
        throw new AdminException(ErrorKind.INVALID_INPUT, "The partition key " + e.getMessage(), e);
      }
    }
    signalSender.sendResync(pipeline, signal);
  }
}
