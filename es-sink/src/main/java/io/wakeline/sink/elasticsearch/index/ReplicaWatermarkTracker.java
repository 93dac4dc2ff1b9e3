package io.wakeline.sink.elasticsearch.index;

import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Holds a session's watermark until replicas that use segment replication have its writes. It never
 * blocks: one call records the primaries' segments, and a later one finds them on the replicas.
 */
public final class ReplicaWatermarkTracker {
  private final SearchClient searchClient;
  private @Nullable PendingWatermark pending;

  /** A watermark whose writes are in the primaries' {@code segments}. */
  private record PendingWatermark(long epochMillis, SearchableSegments segments) {}

  public ReplicaWatermarkTracker(SearchClient searchClient) {
    this.searchClient = searchClient;
  }

  /**
   * Returns the latest watermark up to {@code appliedMillis} that a refresh makes true for every
   * copy of {@code indices}.
   *
   * @param storedMillis the watermark in the stored checkpoint
   */
  public long limitWatermark(List<IndexMetadata> indices, long storedMillis, long appliedMillis)
      throws IOException {
    if (appliedMillis <= storedMillis
        || indices.stream().noneMatch(IndexMetadata::usesSegmentReplication)) {
      pending = null;
      return appliedMillis;
    }
    long replicatedMillis = storedMillis;
    SearchableSegments current = SearchableSegments.read(searchClient, indices);
    if (pending != null && current.hasSamePrimaries(pending.segments())) {
      if (!current.hasReplicated(pending.segments())) {
        return storedMillis;
      }
      replicatedMillis = Math.min(pending.epochMillis(), appliedMillis);
    }
    pending = null;
    if (replicatedMillis < appliedMillis) {
      IndexChunk.refreshIndices(searchClient, indices, IndexMetadata::alias);
      SearchableSegments refreshed = SearchableSegments.read(searchClient, indices);
      if (refreshed.hasSamePrimaries(current)) {
        if (refreshed.hasReplicated(refreshed)) {
          return appliedMillis;
        }
        pending = new PendingWatermark(appliedMillis, refreshed);
      }
    }
    return replicatedMillis;
  }
}
