package io.wakeline.rows.spi;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The Failover consumer of one partition of a data topic. */
public interface DataEventSource extends AutoCloseable {
  /** Returns the next event, or null if none is available. Skips messages that are not events. */
  @Nullable DataEvent pollEvent() throws IOException;

  /** Acknowledges every message that has been polled. */
  void acknowledgeEvents();

  /** Returns whether the broker has unacknowledged messages. Blocks for one request. */
  boolean hasBacklog();

  boolean isOwner();

  /** Deletes the subscription. This fails while another instance is subscribed. */
  void unsubscribe() throws IOException;

  @Override
  void close();
}
