package io.wakeline.engine.pulsar;

import io.wakeline.engine.expiry.DeliveredExpiryBatch;
import io.wakeline.engine.expiry.ExpiryGuard;
import io.wakeline.engine.expiry.ExpiryTimingWheel.ExpiryBucket;
import io.wakeline.protocol.MutationEntry;
import io.wakeline.runtime.pulsar.MessagePosition;
import io.wakeline.runtime.pulsar.PulsarCalls;
import io.wakeline.runtime.signal.SignalProducer;
import io.wakeline.runtime.task.RetryBackoff;
import io.wakeline.runtime.task.SerialTaskRunner;
import io.wakeline.time.MonotonicTime;
import io.wakeline.topic.TopicNames;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.SubscriptionInitialPosition;
import org.apache.pulsar.client.api.SubscriptionType;
import org.jspecify.annotations.Nullable;

/**
 * Stores the pending expiries of a topic partition in Pulsar as delayed messages, and forwards each
 * to the log topic when it is due. Forwarding runs on its own {@link SerialTaskRunner}, and
 * acknowledges a message only after its entries are stored.
 */
final class ExpiryForwarder implements AutoCloseable {
  private static final String TABLE_ID_PROPERTY = "tableId";
  private static final int ENTRIES_PER_STEP = 20_000;
  private static final Duration FIRST_CHECK_DELAY = Duration.ofSeconds(1);
  private static final Duration CHECK_INTERVAL = Duration.ofSeconds(10);

  /** The broker may deliver a delayed message one tick early. */
  private static final Duration BROKER_TICK = Duration.ofSeconds(1);

  private final PulsarTopicPartition topicPartition;
  private final Consumer<byte[]> consumer;
  private final ExpiryProducer producer;
  private final ExpiryGuard guard;
  private final SnapshotSignaler snapshotSignaler;
  private final SerialTaskRunner runner;
  private final MessagePoller poller;
  private final RetryBackoff backoff;
  private volatile @Nullable UUID capturedTableId;
  private volatile boolean closed;
  private volatile @Nullable RuntimeException producerFailure;
  private @Nullable SignalProducer signalProducer;
  private MonotonicTime retryAt = MonotonicTime.ORIGIN;
  private MonotonicTime nextCheckTime = MonotonicTime.ORIGIN;

  interface SnapshotSignaler {
    /** Requests a resync snapshot, and returns once the log topic has stored the signal. */
    void requestSnapshot(String reason);
  }

  /** Starts the forwarder. {@code restoredProperties} are passed to the {@link ExpiryGuard}. */
  ExpiryForwarder(
      PulsarTopicPartition topicPartition,
      @Nullable UUID tableId,
      Map<String, String> restoredProperties,
      SnapshotSignaler snapshotSignaler) {
    this.snapshotSignaler = snapshotSignaler;
    this.topicPartition = topicPartition;
    PulsarContext context = topicPartition.context();
    String topic =
        TopicNames.getExpiryTopic(topicPartition.route().dataTopic(), topicPartition.index());
    capturedTableId = tableId;
    producer = new ExpiryProducer(context, topic);
    try {
      producer.probeMaxDelay();
      guard =
          new ExpiryGuard(
              producer,
              restoredProperties,
              producer.hasDiscardedBacklog(),
              () -> snapshotSignaler.requestSnapshot("Pulsar discarded pending expiries"));
      consumer =
          PulsarCalls.callUnchecked(
              context
                      .client()
                      .newConsumer()
                      .topic(topic)
                      .subscriptionName(TopicNames.RETENTION_SUBSCRIPTION)
                      .subscriptionType(SubscriptionType.Shared)
                      .subscriptionInitialPosition(SubscriptionInitialPosition.Earliest)
                      .receiverQueueSize(16)
                  ::subscribe);
    } catch (RuntimeException e) {
      producer.close();
      throw e;
    }
    nextCheckTime = getCurrentTime().plus(FIRST_CHECK_DELAY);
    backoff =
        new RetryBackoff(
            "Expiry of " + topicPartition.route().getQualifiedName(), context.getBackoffPolicy());
    runner = new SerialTaskRunner(context.scheduler(), this::runStep);
    poller = new MessagePoller(consumer, runner::wakeUp);
    runner.wakeUp();
  }

  /**
   * Throws if the producer cannot reconnect. Only a new session can clear a blocking backlog quota.
   */
  void checkProducer() {
    RuntimeException failure = producerFailure;
    if (failure != null) {
      throw new IllegalStateException("The expiry topic's producer is disconnected", failure);
    }
  }

  /** Returns whether a loss may be unsignalled. It does not wait for a reconnect. */
  boolean hasUnsignalledLoss() {
    return !producer.isConnected() || guard.hasUnsignalledLoss();
  }

  ExpiryGuard getGuard() {
    return guard;
  }

  /**
   * Sets the captured table's id. Expiries of an earlier table with the same name are dropped from
   * now on.
   */
  void setTableId(@Nullable UUID tableId) {
    capturedTableId = tableId;
  }

  /**
   * Sends {@code buckets} as delayed messages. The future completes when Pulsar has stored them.
   */
  CompletableFuture<Void> scheduleBuckets(List<ExpiryBucket> buckets) {
    return scheduleBuckets(buckets, String.valueOf(capturedTableId), 0);
  }

  @Override
  public void close() {
    closed = true;
    PulsarCalls.ignoreResult(consumer.closeAsync());
    producer.close();
    runner.wakeUp();
  }

  private MonotonicTime runStep() {
    try {
      if (closed) {
        closeSignalProducer();
        return SerialTaskRunner.IDLE;
      }
      if (getCurrentTime().isBefore(retryAt)) {
        return retryAt;
      }
      boolean hasMoreMessages = forwardDueExpiries();
      if (getCurrentTime().hasReached(nextCheckTime)) {
        // This is set first, so that a check that keeps failing does not cause a redelivery at
        // every step.
        nextCheckTime = getCurrentTime().plus(CHECK_INTERVAL);
        guard.checkAndRotateMarker(topicPartition.context().wallClock().millis());
        checkNodeClocks();
      }
      backoff.recordSuccess();
      return hasMoreMessages ? MonotonicTime.ORIGIN : nextCheckTime;
    } catch (RuntimeException e) {
      if (closed) {
        return MonotonicTime.ORIGIN;
      }
      if (!producer.isConnected()) {
        producerFailure = e;
      }
      consumer.redeliverUnacknowledgedMessages();
      retryAt = backoff.recordFailure(e, getCurrentTime());
      return retryAt;
    }
  }

  /**
   * When a node's clock is set back, cells that it had expired are live again, and expiries may
   * have been read too early. A snapshot reads those cells, and schedules their expiries again.
   */
  private void checkNodeClocks() {
    long stepCount = topicPartition.context().database().countBackwardClockSteps();
    Map<String, Long> handledCounts = topicPartition.context().handledClockStepCounts();
    if (stepCount > handledCounts.computeIfAbsent(topicPartition.logTopic(), unused -> stepCount)) {
      snapshotSignaler.requestSnapshot("the clock of a Cassandra node was set back");
      handledCounts.put(topicPartition.logTopic(), stepCount);
    }
  }

  private boolean forwardDueExpiries() {
    List<MessageId> processedIds = new ArrayList<>();
    List<MessageId> markerIds = new ArrayList<>();

    List<CompletableFuture<?>> sends = new ArrayList<>();
    String tableId = String.valueOf(capturedTableId);
    PulsarContext context = topicPartition.context();
    DeliveredExpiryBatch batch =
        new DeliveredExpiryBatch(
            context.database(), topicPartition.route(), context.wallClock(), tableId);
    int entryCount = 0;
    for (Message<byte[]> message;
        entryCount < ENTRIES_PER_STEP && (message = poller.poll()) != null; ) {
      entryCount++;
      if (ExpiryProducer.isMarker(message)) {
        markerIds.add(message.getMessageId());
        continue;
      }
      processedIds.add(message.getMessageId());
      if (!ExpiryProducer.isProbe(message)) {
        entryCount +=
            batch.addFrame(
                message.getProperty(TABLE_ID_PROPERTY),
                message.getData(),
                ExpiryProducer.getDeliverAtEpochMillis(message) - BROKER_TICK.toMillis());
      }
    }
    List<MutationEntry> dueEntries = batch.getDueEntries();
    if (!dueEntries.isEmpty()) {
      sends.add(
          PulsarCalls.callUnchecked(
              () -> getOrCreateSignalProducer().sendEntries(topicPartition.index(), dueEntries)));
    }
    sends.add(scheduleBuckets(batch.takeEarlyBuckets(), tableId, batch.getClockSkewMillis()));
    PulsarCalls.awaitResult(CompletableFuture.allOf(sends.toArray(CompletableFuture<?>[]::new)));
    processedIds.forEach(id -> PulsarCalls.ignoreResult(consumer.acknowledgeAsync(id)));
    for (MessageId id : markerIds) {
      guard.addDeliveredMarker(
          MessagePosition.of(id), () -> PulsarCalls.ignoreResult(consumer.acknowledgeAsync(id)));
    }
    return entryCount >= ENTRIES_PER_STEP;
  }

  /**
   * Sends {@code buckets}. {@code clockSkewMillis} is how far the broker's clock is ahead of
   * Cassandra's.
   */
  private CompletableFuture<Void> scheduleBuckets(
      List<ExpiryBucket> buckets, String tableId, long clockSkewMillis) {
    List<CompletableFuture<?>> sends = new ArrayList<>();
    for (ExpiryBucket bucket : buckets) {
      long lastExpiryEpochSecond =
          bucket.entries().stream()
              .mapToLong(entry -> entry.getExpiryEpochSeconds()[0])
              .max()
              .orElse(0);
      long deliverAtEpochMillis =
          bucket.dueEpochSecond() * 1000 + clockSkewMillis + BROKER_TICK.toMillis();
      for (byte[] frame : SignalProducer.encodeFrames(1, bucket.entries())) {
        guard.sendExpiries(
            lastExpiryEpochSecond * 1000 + clockSkewMillis,
            () ->
                sends.add(
                    producer
                        .createMessage(deliverAtEpochMillis)
                        .property(TABLE_ID_PROPERTY, tableId)
                        .value(frame)
                        .sendAsync()));
      }
    }
    return CompletableFuture.allOf(sends.toArray(CompletableFuture<?>[]::new));
  }

  private SignalProducer getOrCreateSignalProducer() {
    if (signalProducer == null) {
      signalProducer =
          new SignalProducer(topicPartition.context().client(), topicPartition.route().logTopic());
    }
    return signalProducer;
  }

  private void closeSignalProducer() {
    SignalProducer openProducer = signalProducer;
    signalProducer = null;
    if (openProducer != null) {
      PulsarCalls.callUnchecked(
          () -> {
            openProducer.close();
            return openProducer;
          });
    }
  }

  private MonotonicTime getCurrentTime() {
    return topicPartition.context().scheduler().getClock().now();
  }
}
