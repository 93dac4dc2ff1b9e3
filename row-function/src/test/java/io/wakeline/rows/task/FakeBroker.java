package io.wakeline.rows.task;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.row.RowSchema;
import io.wakeline.rows.spi.DataEvent;
import io.wakeline.rows.spi.DataEventSource;
import io.wakeline.rows.spi.DiffMessage;
import io.wakeline.rows.spi.OutputTopic;
import io.wakeline.rows.spi.OwnedPartition;
import io.wakeline.rows.spi.RowBroker;
import io.wakeline.rows.spi.RowMessage;
import io.wakeline.rows.spi.TablePartition;
import io.wakeline.runtime.checkpoint.EngineCheckpoint;
import io.wakeline.runtime.checkpoint.RowCheckpoint;
import io.wakeline.runtime.definition.StoredDefinition;
import io.wakeline.runtime.pulsar.MessagePosition;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;

/** Pulsar for one topic partition, with fencing, redelivery and injected failures. */
final class FakeBroker implements RowBroker {
  final FakeTopicLog<RowMessage> rowLog;
  final FakeTopicLog<DiffMessage> diffLog;
  RowCheckpoint checkpoint;
  StoredDefinition definition;
  EngineCheckpoint engineCheckpoint;
  String permanentFailure;
  boolean subscribed;

  /** The number of events that the consumers may still poll. */
  int deliveryBudget;

  private final FakeEngine engine;
  private final FailureInjector failures;
  private final Set<Integer> lostIndexes = new HashSet<>();
  private int acknowledgedCount;
  private int ownerEpoch;

  FakeBroker(FakeEngine engine, FailureInjector failures, Random random) {
    this.engine = engine;
    this.failures = failures;
    rowLog = new FakeTopicLog<>(failures, random);
    diffLog = new FakeTopicLog<>(failures, random);
  }

  /** Discards the oldest {@code eventCount} events of the subscription's backlog. */
  void discardBacklog(int eventCount) {
    for (int i = 0; i < eventCount && acknowledgedCount < engine.getEvents().size(); i++) {
      lostIndexes.add(acknowledgedCount++);
    }
  }

  @Override
  public List<String> listDataTopics(String topic) {
    return List.of(FakeEngine.DATA_TOPIC);
  }

  @Override
  public Optional<EngineCheckpoint> readCheckpoint(String topicPartition) {
    return Optional.ofNullable(engineCheckpoint);
  }

  @Override
  public MessagePosition requestSnapshot(EngineCheckpoint target, String reason)
      throws IOException {
    failures.checkOperation();
    return engine.receiveSignal();
  }

  @Override
  public Optional<StoredDefinition> getDefinition(String dataTopic, long minRevision) {
    return Optional.ofNullable(definition);
  }

  @Override
  public Optional<DataEventSource> subscribe(TablePartition partition, Runnable wakeUp) {
    subscribed = true;
    return Optional.of(new FakeSource());
  }

  @Override
  public OwnedPartition acquireOwnership(TablePartition partition, Runnable wakeUp) {
    return new FakeOwnership();
  }

  /**
   * A consumer that never learns that it has lost the partition, like that of a stalled instance.
   */
  private final class FakeSource implements DataEventSource {
    private int nextIndex = acknowledgedCount;

    @Override
    public DataEvent pollEvent() {
      while (lostIndexes.contains(nextIndex)) {
        nextIndex++;
      }
      if (deliveryBudget == 0 || nextIndex == engine.getEvents().size()) {
        return null;
      }
      deliveryBudget--;
      return engine.getEvents().get(nextIndex++);
    }

    @Override
    public void acknowledgeEvents() {
      if (!failures.shouldFail()) {
        acknowledgedCount = Math.max(acknowledgedCount, nextIndex);
      }
    }

    @Override
    public boolean hasBacklog() {
      return Math.max(nextIndex, acknowledgedCount) < engine.getEvents().size()
          || nextIndex < acknowledgedCount;
    }

    @Override
    public boolean isOwner() {
      return true;
    }

    @Override
    public void unsubscribe() {
      subscribed = false;
    }

    @Override
    public void close() {}
  }

  private final class FakeOwnership implements OwnedPartition {
    private final int epoch = ++ownerEpoch;
    private final Optional<RowCheckpoint> restored = Optional.ofNullable(checkpoint);
    private final FakeTopicLog<RowMessage>.FakeProducer rowProducer = rowLog.new FakeProducer();

    @Override
    public Optional<RowCheckpoint> getRestoredCheckpoint() {
      return restored;
    }

    @Override
    public void writeCheckpoint(RowCheckpoint newCheckpoint) throws IOException {
      confirmOwnership();
      checkpoint = RowCheckpoint.fromBytes(newCheckpoint.toBytes());
      failures.checkOperation();
    }

    @Override
    public OutputTopic<RowMessage> openRowTopic() throws IOException {
      if (permanentFailure != null) {
        throw new IOException(permanentFailure);
      }
      return rowProducer;
    }

    @Override
    public void setRowSchema(RowSchema schema) throws IOException {
      confirmOwnership();
      rowProducer.fenceOthers();
      rowProducer.messageValidator =
          message -> {
            if (message.row() != null) {
              assertThat(message.row().schema()).as("the producer's schema").isEqualTo(schema);
            }
          };
    }

    @Override
    public OutputTopic<DiffMessage> openDiffTopic() throws IOException {
      confirmOwnership();
      FakeTopicLog<DiffMessage>.FakeProducer producer = diffLog.new FakeProducer();
      producer.fenceOthers();
      return producer;
    }

    @Override
    public void close() {}

    private void confirmOwnership() throws IOException {
      failures.checkOperation();
      if (epoch != ownerEpoch) {
        throw new IOException("fenced");
      }
    }
  }
}
