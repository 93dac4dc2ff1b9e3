package io.wakeline.agent.publish;

import io.wakeline.agent.commitlog.LogPosition;
import io.wakeline.agent.commitlog.ResumePosition;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Tracks how far one table's writes and table events have been sent, and how far Pulsar has stored
 * them.
 *
 * <p>Only the confirmed offset is persisted, and a table event leaves its queue only when it is
 * confirmed. After any failure, sending restarts from the confirmed offset, as after a restart.
 */
final class PublisherOffsetTracker {
  private final TableEventQueue eventQueue;
  private final Deque<PendingOffset> pendingOffsets = new ArrayDeque<>();
  private PublisherOffset confirmedOffset;
  private PublisherOffset sentOffset;
  private long confirmedWatermarkMillis;

  /** The number of queued events that were sent. */
  private int sentEventCount;

  /** The number of sent events that are counted in {@code pendingOffsets}. */
  private int recordedEventCount;

  PublisherOffsetTracker(PublisherOffset confirmedOffset, TableEventQueue eventQueue) {
    this.confirmedOffset = confirmedOffset;
    this.sentOffset = confirmedOffset;
    this.eventQueue = eventQueue;
  }

  PublisherOffset getConfirmedOffset() {
    return confirmedOffset;
  }

  long getConfirmedWatermarkMillis() {
    return confirmedWatermarkMillis;
  }

  void lowerWatermark(long stepMillis) {
    confirmedWatermarkMillis = Math.max(0, confirmedWatermarkMillis - stepMillis);
    pendingOffsets.forEach(offset -> offset.watermarkMillis -= stepMillis);
  }

  LogPosition getSentReadHorizon() {
    return sentOffset.readHorizon;
  }

  /** Returns the position from which the commit log must be retained, or null. */
  @Nullable ResumePosition getRetentionPosition() {
    return confirmedOffset.getRequiredPosition(eventQueue.getEvents());
  }

  /** Returns the position from which the commit log must be read next, or null. */
  @Nullable ResumePosition getReadPosition() {
    List<TableEvent> events = eventQueue.getEvents();
    return sentOffset.getRequiredPosition(events.subList(sentEventCount, events.size()));
  }

  /**
   * Returns the first unsent event and counts it as sent, or returns null if there is none at or
   * before {@code position}.
   */
  @Nullable TableEvent pollUnsentEvent(LogPosition position) {
    List<TableEvent> events = eventQueue.getEvents();
    return sentEventCount < events.size() && !events.get(sentEventCount).position.isAfter(position)
        ? events.get(sentEventCount++)
        : null;
  }

  /**
   * Records that {@code offset} and {@code watermarkMillis} are confirmed once the connection has
   * stored {@code sentFrameCount} frames.
   */
  void recordSentOffset(PublisherOffset offset, long sentFrameCount, long watermarkMillis) {
    sentOffset = offset;
    int eventCount = sentEventCount - recordedEventCount;
    recordedEventCount = sentEventCount;
    if (!pendingOffsets.isEmpty() && pendingOffsets.getLast().frameCount == sentFrameCount) {
      eventCount += pendingOffsets.removeLast().eventCount;
    }
    pendingOffsets.add(new PendingOffset(offset, sentFrameCount, eventCount, watermarkMillis));
  }

  /** Confirms the offsets that the connection's first {@code storedFrameCount} frames cover. */
  void confirmOffsets(long storedFrameCount) {
    while (!pendingOffsets.isEmpty() && pendingOffsets.getFirst().frameCount <= storedFrameCount) {
      PendingOffset pendingOffset = pendingOffsets.removeFirst();
      confirmedOffset = pendingOffset.offset;
      confirmedWatermarkMillis = Math.max(confirmedWatermarkMillis, pendingOffset.watermarkMillis);
      eventQueue.removeFirstEvents(pendingOffset.eventCount);
      sentEventCount -= pendingOffset.eventCount;
      recordedEventCount -= pendingOffset.eventCount;
    }
  }

  /** Discards all progress that Pulsar has not confirmed. */
  void resetToConfirmedOffset() {
    sentOffset = confirmedOffset;
    pendingOffsets.clear();
    sentEventCount = 0;
    recordedEventCount = 0;
  }

  /** Moves the confirmed offset to {@code resumePosition}, skipping the writes before it. */
  void skipTo(ResumePosition resumePosition) {
    confirmedOffset =
        new PublisherOffset(
            resumePosition,
            resumePosition.getLogPosition(),
            confirmedOffset.tableId,
            confirmedOffset.nextSequences);
    resetToConfirmedOffset();
  }

  /** An offset that is confirmed once the connection has stored {@code frameCount} frames. */
  private static final class PendingOffset {
    final PublisherOffset offset;
    final long frameCount;
    final int eventCount;
    long watermarkMillis;

    PendingOffset(PublisherOffset offset, long frameCount, int eventCount, long watermarkMillis) {
      this.offset = offset;
      this.frameCount = frameCount;
      this.eventCount = eventCount;
      this.watermarkMillis = watermarkMillis;
    }
  }
}
