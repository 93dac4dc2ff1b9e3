package io.wakeline.sink.elasticsearch.index;

import io.wakeline.position.Sweep;
import io.wakeline.sink.spi.IndexedDocument;
import io.wakeline.sink.spi.SinkTableName;
import java.io.IOException;
import java.util.List;

/**
 * Applies sweeps, with many sweeps in each search.
 *
 * <p>A sweep deletes only documents below a version, and its delete actions carry that version. It
 * can therefore be applied late, twice, or concurrently with later writes, once the earlier writes
 * are stored.
 */
public final class SweepExecutor {
  /** Every server allows at least 1,024 clauses in a query. */
  private static final int RANGES_PER_SEARCH = 500;

  private final SearchClient searchClient;
  private final BulkSender bulkSender;

  public SweepExecutor(SearchClient searchClient, BulkSender bulkSender) {
    this.searchClient = searchClient;
    this.bulkSender = bulkSender;
  }

  /** Applies {@code sweeps} to {@code indices}, and returns the number of deleted documents. */
  public long applySweeps(SinkTableName table, List<IndexMetadata> indices, List<Sweep> sweeps)
      throws IOException, InterruptedException {
    long deletedCount = 0;
    SearchableSegments before;
    SearchableSegments after = SearchableSegments.read(searchClient, indices);
    // With segment replication, a primary that took over after the refresh may have missed rows.
    do {
      before = after;
      deletedCount += searchAndDelete(table, indices, sweeps);
      after = SearchableSegments.read(searchClient, indices);
    } while (!after.hasSamePrimaries(before));
    return deletedCount;
  }

  private long searchAndDelete(SinkTableName table, List<IndexMetadata> indices, List<Sweep> sweeps)
      throws IOException, InterruptedException {
    IndexChunk.refreshIndices(searchClient, indices, IndexMetadata::alias);
    DocumentScanner scanner = new DocumentScanner(searchClient, table, indices);
    long[] deletedCount = {0};
    for (int startIndex = 0; startIndex < sweeps.size(); startIndex += RANGES_PER_SEARCH) {
      List<Sweep> sweepBatch =
          sweeps.subList(startIndex, Math.min(sweeps.size(), startIndex + RANGES_PER_SEARCH));
      scanner.findDocuments(
          sweepBatch.stream().map(Sweep::range).distinct().toList(),
          page -> deletedCount[0] += deleteSweptDocuments(table, scanner, page, sweepBatch));
    }
    return deletedCount[0];
  }

  private int deleteSweptDocuments(
      SinkTableName table, DocumentScanner scanner, List<IndexedDocument> page, List<Sweep> sweeps)
      throws IOException, InterruptedException {
    BulkRequestBody bulk = BulkRequestBody.forVersionedDeletes(table);
    for (IndexedDocument document : page) {
      long belowVersion = 0;
      for (Sweep sweep : sweeps) {
        if (sweep.belowVersion() > document.version()
            && sweep.range().contains(document.rowPosition())) {
          belowVersion = Math.max(belowVersion, sweep.belowVersion());
        }
      }
      if (belowVersion > 0) {
        bulk.addDeleteAction(
            scanner.getLocation(document), document.id(), belowVersion - 1, document.rowPosition());
      }
    }
    return bulkSender.sendDeletes(bulk);
  }
}
