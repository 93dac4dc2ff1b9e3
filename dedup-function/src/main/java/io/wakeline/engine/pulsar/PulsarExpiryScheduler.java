package io.wakeline.engine.pulsar;

import io.wakeline.engine.expiry.ExpiryGuard;
import io.wakeline.engine.expiry.ExpiryTimingWheel;
import io.wakeline.engine.spi.ExpiryScheduler;
import io.wakeline.protocol.MutationEntry;
import io.wakeline.runtime.checkpoint.EngineCheckpoint;
import io.wakeline.runtime.pulsar.InFlightSends;
import io.wakeline.runtime.pulsar.TopicLookup;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.UUID;
import java.util.function.Function;
import org.apache.pulsar.client.api.PulsarClient;
import org.jspecify.annotations.Nullable;

/**
 * Groups expiries into buckets for an {@link ExpiryForwarder}. The forwarder starts on first use,
 * so a table without TTLs has no expiry topic.
 */
final class PulsarExpiryScheduler implements ExpiryScheduler, AutoCloseable {
  private static final int BYTES_PER_ENTRY = 32;

  private final Clock wallClock;
  private final InFlightSends inFlightSends;
  private final boolean hasRestoredExpiries;
  private final Function<@Nullable UUID, ExpiryForwarder> forwarderFactory;
  private final ExpiryTimingWheel timingWheel = new ExpiryTimingWheel(new Random());
  private @Nullable UUID tableId;
  private @Nullable ExpiryForwarder forwarder;

  /** Creates a scheduler. {@code forwarderFactory} receives the id of the captured table. */
  PulsarExpiryScheduler(
      Clock wallClock,
      InFlightSends inFlightSends,
      boolean hasRestoredExpiries,
      Function<@Nullable UUID, ExpiryForwarder> forwarderFactory) {
    this.wallClock = wallClock;
    this.inFlightSends = inFlightSends;
    this.hasRestoredExpiries = hasRestoredExpiries;
    this.forwarderFactory = forwarderFactory;
  }

  /**
   * Returns whether an earlier session has used {@code expiryTopic}. Without a checkpoint, only the
   * topic shows that. The snapshot that follows cannot find the TTLs that CQL hides.
   */
  static boolean hasStoredExpiries(
      PulsarClient client, String expiryTopic, Optional<EngineCheckpoint> restoredCheckpoint) {
    return restoredCheckpoint
        .map(EngineCheckpoint::hasExpiries)
        .orElseGet(() -> TopicLookup.isExistingTopic(client, expiryTopic));
  }

  @Override
  public void scheduleExpiries(List<MutationEntry> entries) {
    getOrCreateForwarder();
    long nowEpochSecond = wallClock.instant().getEpochSecond();
    entries.forEach(entry -> timingWheel.add(entry, nowEpochSecond));
    sendBuckets(timingWheel.takeFullBuckets());
  }

  @Override
  public boolean hasExpiries() {
    return forwarder != null || hasRestoredExpiries;
  }

  /** Sets the table whose expiries are valid, and starts to forward the stored ones. */
  void setTableId(@Nullable UUID newTableId) {
    tableId = newTableId;
    if (hasExpiries()) {
      getOrCreateForwarder().setTableId(newTableId);
    }
  }

  /** Sends all buffered expiries. */
  void flush() {
    sendBuckets(timingWheel.takeAllBuckets());
  }

  /** Throws if the expiry topic's producer cannot reconnect. */
  void checkProducer() {
    if (forwarder != null) {
      forwarder.checkProducer();
    }
  }

  boolean hasUnsignalledLoss() {
    return forwarder != null && forwarder.hasUnsignalledLoss();
  }

  Optional<ExpiryGuard> getGuard() {
    return Optional.ofNullable(forwarder).map(ExpiryForwarder::getGuard);
  }

  @Override
  public void close() {
    if (forwarder != null) {
      forwarder.close();
    }
  }

  private void sendBuckets(List<ExpiryTimingWheel.ExpiryBucket> buckets) {
    if (!buckets.isEmpty()) {
      long entryCount = buckets.stream().mapToLong(bucket -> bucket.entries().size()).sum();
      inFlightSends.add(
          getOrCreateForwarder().scheduleBuckets(buckets), entryCount * BYTES_PER_ENTRY);
    }
  }

  private ExpiryForwarder getOrCreateForwarder() {
    if (forwarder == null) {
      forwarder = forwarderFactory.apply(tableId);
    }
    return forwarder;
  }
}
