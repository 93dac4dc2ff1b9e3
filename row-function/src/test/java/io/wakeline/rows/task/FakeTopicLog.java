package io.wakeline.rows.task;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.rows.spi.OutputReader;
import io.wakeline.rows.spi.OutputReader.StoredMessage;
import io.wakeline.rows.spi.OutputTopic;
import io.wakeline.runtime.pulsar.MessagePosition;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The stored messages of an output topic, with compaction, trimming and fenced producers. */
final class FakeTopicLog<M> {
  private final FailureInjector failures;
  private final Random random;
  private final List<StoredMessage<M>> history = new ArrayList<>();
  private List<StoredMessage<M>> compacted = List.of();
  private int compactionHorizon;
  private int firstRetainedIndex;
  private int releasedCount;
  private int skippedCount;
  private boolean isCompactedLedgerReferenced = true;
  private int producerEpoch;

  FakeTopicLog(FailureInjector failures, Random random) {
    this.failures = failures;
    this.random = random;
  }

  /** Returns every message that was ever stored, as a subscription receives them. */
  List<M> getHistory() {
    return history.stream().map(StoredMessage::message).toList();
  }

  List<M> readCompacted() {
    return listCompacted().stream().map(StoredMessage::message).toList();
  }

  void appendMessage(M message) {
    history.add(new StoredMessage<>(new MessagePosition(1, history.size()), message));
  }

  /** Keeps the last message of each key unless it is a delete, and trims the released messages. */
  void compact(Function<M, Object> getKey, Predicate<M> isDelete) {
    trimSkippedMessages();
    isCompactedLedgerReferenced = true;
    Map<Object, StoredMessage<M>> lastByKey = new LinkedHashMap<>();
    for (StoredMessage<M> stored : listCompacted()) {
      lastByKey.remove(getKey.apply(stored.message()));
      lastByKey.put(getKey.apply(stored.message()), stored);
    }
    compacted =
        lastByKey.values().stream().filter(stored -> !isDelete.test(stored.message())).toList();
    compactionHorizon = history.size();
    trimReleasedMessages();
  }

  void trimReleasedMessages() {
    firstRetainedIndex = Math.max(firstRetainedIndex, releasedCount);
  }

  /** Discards all messages, as the deletion of the topic does. */
  void discardMessages() {
    compacted = List.of();
    compactionHorizon = history.size();
    firstRetainedIndex = history.size();
  }

  /** Moves every cursor to the end, as a truncation does. The messages remain until a trim. */
  void clearAllBacklogs() {
    releasedCount = history.size();
    clearCompactionBacklog();
  }

  /**
   * Moves the compactor's cursor to the end, which erases its reference to the compacted ledger.
   */
  void clearCompactionBacklog() {
    skippedCount = history.size();
    isCompactedLedgerReferenced = false;
  }

  /** Deletes the messages that the compactor's cursor has skipped. */
  void trimSkippedMessages() {
    compactionHorizon = Math.max(compactionHorizon, skippedCount);
    firstRetainedIndex = Math.max(firstRetainedIndex, Math.min(skippedCount, releasedCount));
  }

  /** Loses the compacted ledger if no cursor refers to it. */
  void reloadTopic() {
    if (!isCompactedLedgerReferenced) {
      compacted = List.of();
    }
  }

  private List<StoredMessage<M>> listCompacted() {
    return Stream.concat(compacted.stream(), history.stream().skip(compactionHorizon)).toList();
  }

  /** A producer whose sends complete late. A failure stores only some of them, and some twice. */
  final class FakeProducer implements OutputTopic<M> {
    private final List<M> unstored = new ArrayList<>();
    private CompletableFuture<Void> stored = new CompletableFuture<>();
    private MessagePosition lastPosition;
    private int epoch = -1;

    /** Checks each message when it is sent. */
    Consumer<M> messageValidator = message -> {};

    void fenceOthers() {
      epoch = ++producerEpoch;
    }

    @Override
    public void sendMessage(M message) {
      assertThat(epoch).as("the epoch of an opened producer").isPositive();
      messageValidator.accept(message);
      unstored.add(message);
    }

    @Override
    public CompletableFuture<Void> flush() {
      CompletableFuture<Void> future = stored;
      if (random.nextBoolean()) {
        storeMessages();
      }
      return future;
    }

    @Override
    public MessagePosition awaitStored() throws IOException {
      storeMessages();
      if (stored.isCompletedExceptionally()) {
        throw new IOException("a send has failed");
      }
      return lastPosition;
    }

    @Override
    public OutputReader<M> openReader(MessagePosition position) {
      return createReader(
          () -> history.subList(firstRetainedIndex, history.size()),
          position == null ? -1 : position.entryId());
    }

    @Override
    public OutputReader<M> openCompactedReader() {
      return createReader(FakeTopicLog.this::listCompacted, -1);
    }

    @Override
    public MessagePosition fetchRetentionCursor() {
      return new MessagePosition(1, releasedCount - 1);
    }

    @Override
    public void releaseMessages(MessagePosition position) {
      releasedCount = Math.max(releasedCount, (int) position.entryId() + 1);
    }

    @Override
    public void close() {
      unstored.clear();
    }

    private void storeMessages() {
      if (stored.isCompletedExceptionally()) {
        return;
      }
      if (!unstored.isEmpty() && (epoch != producerEpoch || failures.shouldFail())) {
        if (epoch == producerEpoch) {
          List<M> prefix = unstored.subList(0, random.nextInt(unstored.size() + 1));
          prefix.forEach(FakeTopicLog.this::appendMessage);
          prefix.stream().limit(random.nextInt(3)).forEach(FakeTopicLog.this::appendMessage);
        }
        stored.completeExceptionally(new IOException("a send has failed"));
        return;
      }
      for (M message : unstored) {
        lastPosition = new MessagePosition(1, history.size());
        appendMessage(message);
      }
      unstored.clear();
      stored.complete(null);
      stored = new CompletableFuture<>();
    }

    /** Returns a reader that sees later messages and compactions. */
    private OutputReader<M> createReader(
        Supplier<List<StoredMessage<M>>> listMessages, long startEntryId) {
      return new OutputReader<>() {
        private long lastEntryId = startEntryId;

        @Override
        public StoredMessage<M> readNext() {
          for (StoredMessage<M> message : listMessages.get()) {
            if (message.messagePosition().entryId() > lastEntryId) {
              lastEntryId = message.messagePosition().entryId();
              return message;
            }
          }
          return null;
        }

        @Override
        public void close() {}
      };
    }
  }
}
