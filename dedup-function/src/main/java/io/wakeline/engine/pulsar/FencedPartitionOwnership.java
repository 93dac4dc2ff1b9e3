package io.wakeline.engine.pulsar;

import io.wakeline.engine.expiry.ExpiryGuard;
import io.wakeline.engine.spi.CheckpointStore;
import io.wakeline.engine.spi.DeadLetterPublisher;
import io.wakeline.engine.spi.EventPublisher;
import io.wakeline.engine.spi.ExpiryScheduler;
import io.wakeline.engine.spi.PartitionOwnership;
import io.wakeline.protocol.MutationEntry;
import io.wakeline.protocol.ReadScope;
import io.wakeline.runtime.checkpoint.CheckpointReader;
import io.wakeline.runtime.checkpoint.CheckpointWriter;
import io.wakeline.runtime.checkpoint.EngineCheckpoint;
import io.wakeline.runtime.pulsar.InFlightSends;
import io.wakeline.runtime.pulsar.MessagePosition;
import io.wakeline.runtime.pulsar.PulsarCalls;
import io.wakeline.runtime.signal.SignalProducer;
import io.wakeline.topic.TopicNames;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntPredicate;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.PulsarClient;
import org.jspecify.annotations.Nullable;

/**
 * The ownership of a topic partition, which exclusive, fencing producers on its checkpoint and data
 * topics enforce.
 *
 * <p>The checkpoint topic is fenced first. Each time the data producer is opened, a checkpoint is
 * written before any event. If that write succeeds, this instance had not been fenced by then, so
 * any later owner will fence this data producer before it reads.
 *
 * <p>The properties of a checkpoint message hold the state of {@link ExpiryGuard} and {@link
 * DeadLetterGuard}.
 */
final class FencedPartitionOwnership implements PartitionOwnership, CheckpointStore {
  private final PulsarTopicPartition topicPartition;
  private final PulsarClient client;
  private final CheckpointWriter checkpointWriter;
  private final Optional<EngineCheckpoint> restoredCheckpoint;
  private final Map<String, String> restoredProperties;
  private final int capturedPartitionCount;
  private final InFlightSends inFlightSends;
  private final PulsarEventPublisher eventPublisher;
  private final PulsarExpiryScheduler expiryScheduler;
  private final PulsarDeadLetterPublisher deadLetterPublisher;
  private final RepairBarrier repairBarrier;

  FencedPartitionOwnership(PulsarTopicPartition topicPartition, Runnable wakeUp) {
    this.topicPartition = topicPartition;
    this.client = topicPartition.context().client();
    this.inFlightSends = new InFlightSends(topicPartition.context().inFlightBytes(), wakeUp);
    this.checkpointWriter =
        new CheckpointWriter(
            client,
            CheckpointReader.resolveCheckpointTopic(
                client, topicPartition.route().dataTopic(), topicPartition.index()));
    boolean hasStoredExpiries;
    try {
      Optional<Message<byte[]>> lastMessage = checkpointWriter.recoverLastMessage();
      this.restoredCheckpoint =
          lastMessage.map(message -> EngineCheckpoint.fromBytes(message.getData()));
      this.restoredProperties = lastMessage.map(Message::getProperties).orElse(Map.of());
      // A newly added topic partition has no checkpoint of its own to compare with.
      this.capturedPartitionCount =
          restoredCheckpoint
              .or(() -> topicPartition.index() == 0 ? Optional.empty() : readLatestCheckpoint(0))
              .filter(
                  checkpoint ->
                      checkpoint.schemaFingerprint() != null || checkpoint.topicPartition() > 0)
              .map(EngineCheckpoint::partitionCount)
              .orElse(topicPartition.count());
      hasStoredExpiries =
          PulsarExpiryScheduler.hasStoredExpiries(
              client,
              TopicNames.getExpiryTopic(topicPartition.route().dataTopic(), topicPartition.index()),
              restoredCheckpoint);
    } catch (RuntimeException e) {
      checkpointWriter.close();
      throw e;
    }
    this.eventPublisher =
        new PulsarEventPublisher(topicPartition, inFlightSends, this::confirmOwnership);
    this.expiryScheduler =
        new PulsarExpiryScheduler(
            topicPartition.context().wallClock(),
            inFlightSends,
            hasStoredExpiries,
            this::startExpiryForwarder);
    this.deadLetterPublisher =
        new PulsarDeadLetterPublisher(topicPartition, inFlightSends, restoredProperties);
    this.repairBarrier =
        new RepairBarrier(
            () -> expiryScheduler.hasUnsignalledLoss() || deadLetterPublisher.hasUnsignalledLoss());
  }

  @Override
  public EventPublisher getEventPublisher() {
    return eventPublisher;
  }

  @Override
  public long readLastPublishedVersion() {
    return LastVersionReader.read(topicPartition);
  }

  @Override
  public CheckpointStore getCheckpointStore() {
    return this;
  }

  @Override
  public ExpiryScheduler getExpiryScheduler() {
    return expiryScheduler;
  }

  @Override
  public DeadLetterPublisher getDeadLetterPublisher() {
    return deadLetterPublisher;
  }

  @Override
  public Optional<EngineCheckpoint> getRestoredCheckpoint() {
    return restoredCheckpoint;
  }

  @Override
  public int getCapturedPartitionCount() {
    return capturedPartitionCount;
  }

  @Override
  public void checkPartitionCount() {
    topicPartition.checkPartitionCount(capturedPartitionCount);
  }

  @Override
  public void openDataTopic(@Nullable EventSchema schema, @Nullable UUID newTableId) {
    expiryScheduler.flush();
    eventPublisher.openTopic(schema);
    expiryScheduler.setTableId(newTableId);
    deadLetterPublisher.startGuard(
        () ->
            requestRepair(
                MutationEntry.forSignal(
                    ReadScope.forResyncSnapshot("Pulsar discarded open dead letters")),
                partitionIndex -> true));
  }

  @Override
  public void requestResyncOfOtherPartitions(String reason) {
    requestSnapshots(
        MutationEntry.forLostExpiries(reason),
        partitionIndex -> partitionIndex != topicPartition.index());
  }

  @Override
  public boolean hasUnrepairedLoss(@Nullable String finishedPosition) {
    return repairBarrier.isBlocking(finishedPosition);
  }

  /**
   * Confirms ownership, then requests snapshots. The guards of a former owner see stale state, so
   * it must send no signal. Thread-safe.
   */
  private void requestRepair(MutationEntry signal, IntPredicate partitionFilter) {
    confirmOwnership();
    requestSnapshots(signal, partitionFilter);
  }

  private void confirmOwnership() {
    PulsarCalls.awaitResult(checkpointWriter.confirmOwnership());
  }

  private void requestSnapshots(MutationEntry signal, IntPredicate partitionFilter) {
    PulsarCalls.callUnchecked(
        () -> {
          try (SignalProducer signalProducer =
              new SignalProducer(client, topicPartition.route().logTopic())) {
            for (int i = 0; i < signalProducer.getPartitionCount(); i++) {
              if (partitionFilter.test(i)) {
                List<MessageId> signalIds =
                    PulsarCalls.awaitResult(signalProducer.sendEntries(i, List.of(signal)));
                if (i == topicPartition.index()) {
                  repairBarrier.recordSignal(MessagePosition.of(signalIds.get(0)));
                }
              }
            }
            return signalProducer;
          }
        });
  }

  @Override
  public CompletableFuture<Void> commitCheckpoint(
      EngineCheckpoint checkpoint, CompletableFuture<?> prerequisite) {
    expiryScheduler.checkProducer();
    eventPublisher.flush();
    expiryScheduler.flush();
    Map<String, String> properties = new HashMap<>(restoredProperties);
    Optional<ExpiryGuard> expiryGuard = expiryScheduler.getGuard();
    expiryGuard.ifPresent(guard -> properties.putAll(guard.getProperties()));
    // The write runs outside Pulsar's threads, which hold a producer's lock while they complete its
    // sends.
    return CompletableFuture.allOf(inFlightSends.whenStored(), prerequisite)
        .thenComposeAsync(
            stored -> {
              properties.putAll(deadLetterPublisher.getProperties());
              return checkpointWriter.writeCheckpoint(checkpoint.toBytes(), properties);
            },
            topicPartition.context().commitExecutor())
        .thenRun(() -> expiryGuard.ifPresent(guard -> guard.markCommitted(properties)));
  }

  @Override
  public void close() {
    checkpointWriter.close();
    eventPublisher.close();
    expiryScheduler.close();
    deadLetterPublisher.close();
  }

  private ExpiryForwarder startExpiryForwarder(@Nullable UUID tableId) {
    return new ExpiryForwarder(
        topicPartition,
        tableId,
        restoredProperties,
        reason ->
            requestRepair(
                MutationEntry.forLostExpiries(reason),
                partitionIndex -> partitionIndex == topicPartition.index()));
  }

  private Optional<EngineCheckpoint> readLatestCheckpoint(int partitionIndex) {
    return PulsarCalls.callUnchecked(
        () ->
            CheckpointReader.readLatest(
                client, topicPartition.route().dataTopic(), partitionIndex));
  }
}
