package io.wakeline.runtime.pulsar;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Tracks the messages that a task has sent and Pulsar has not yet stored. After one send fails,
 * every later {@link #whenStored} future fails.
 */
public final class InFlightSends {
  private static final long MAX_TASK_BYTES = 12 << 20;
  private static final long MAX_CONNECTOR_BYTES = 40 << 20;

  private final AtomicLong taskBytes = new AtomicLong();
  private final AtomicLong connectorBytes;
  private final Runnable wakeUp;
  private CompletableFuture<Void> storedFuture = CompletableFuture.completedFuture(null);

  public InFlightSends(AtomicLong connectorBytes, Runnable wakeUp) {
    this.connectorBytes = connectorBytes;
    this.wakeUp = wakeUp;
  }

  public void add(CompletableFuture<?> send, long byteCount) {
    taskBytes.addAndGet(byteCount);
    connectorBytes.addAndGet(byteCount);
    storedFuture =
        CompletableFuture.allOf(
            storedFuture,
            send.whenComplete(
                (result, failure) -> {
                  taskBytes.addAndGet(-byteCount);
                  connectorBytes.addAndGet(-byteCount);
                  wakeUp.run();
                }));
  }

  /**
   * Returns whether the task must pause. A task with nothing in flight never pauses, so other tasks
   * cannot starve it.
   */
  public boolean isBackpressured() {
    long currentTaskBytes = taskBytes.get();
    return currentTaskBytes > MAX_TASK_BYTES
        || (currentTaskBytes > 0 && connectorBytes.get() > MAX_CONNECTOR_BYTES);
  }

  /** Returns a future that completes when all sends added so far are stored. */
  public CompletableFuture<Void> whenStored() {
    return storedFuture;
  }
}
