package io.wakeline.admin.inspect;

import io.wakeline.admin.events.TopicTailer;
import io.wakeline.runtime.task.MonotonicClock;
import io.wakeline.time.MonotonicTime;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.apache.pulsar.client.api.Message;
import org.jspecify.annotations.Nullable;

/**
 * Retains the newest messages of one data topic. One thread appends, and any thread reads. The
 * buffer closes once nobody has read it for {@link #IDLE_TIMEOUT}, which ends its tailer.
 */
final class TailBuffer implements TopicTailer.MessageListener {
  static final Duration IDLE_TIMEOUT = Duration.ofSeconds(15);
  static final int MAX_MESSAGE_COUNT = 100;
  static final long MAX_BYTES = 4 << 20;

  private final MonotonicClock clock;
  private final Deque<Message<?>> messages = new ArrayDeque<>();
  private long byteCount;
  private long receivedCount;
  private MonotonicTime lastReadTime;
  private boolean isFollowing;
  private boolean isClosed;
  private @Nullable RuntimeException failure;

  /** The retained messages, newest first, and the number of all that were received. */
  record Contents(boolean isFollowing, long receivedCount, List<Message<?>> messages) {}

  TailBuffer(MonotonicClock clock) {
    this.clock = clock;
    this.lastReadTime = clock.now();
  }

  /** Returns the contents, or closes the buffer and throws the failure that ended its tailer. */
  synchronized Contents readContents() {
    if (failure != null) {
      isClosed = true;
      throw failure;
    }
    lastReadTime = clock.now();
    return new Contents(isFollowing, receivedCount, List.copyOf(messages));
  }

  synchronized void recordFailure(RuntimeException e) {
    failure = e;
  }

  @Override
  public synchronized void onFollowStarted(String topic) {
    isFollowing = true;
  }

  @Override
  public synchronized void onMessage(Message<?> message) {
    messages.addFirst(message);
    byteCount += message.size();
    receivedCount++;
    while (messages.size() > MAX_MESSAGE_COUNT || (byteCount > MAX_BYTES && messages.size() > 1)) {
      byteCount -= messages.removeLast().size();
    }
  }

  @Override
  public synchronized boolean isClosed() {
    if (clock.now().durationSince(lastReadTime).compareTo(IDLE_TIMEOUT) > 0) {
      isClosed = true;
      messages.clear();
    }
    return isClosed;
  }
}
