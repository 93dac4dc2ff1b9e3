package io.wakeline.rows.task;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.wakeline.rows.spi.OutputReader;
import io.wakeline.rows.spi.OutputReader.StoredMessage;
import io.wakeline.rows.spi.OutputTopic;
import io.wakeline.rows.spi.RowMessage;
import io.wakeline.rows.spi.RowSummary;
import io.wakeline.rows.spi.TablePartition;
import io.wakeline.rows.spi.TableRow;
import io.wakeline.rows.store.OrderedStore;
import io.wakeline.rows.store.RowStore;
import io.wakeline.time.MonotonicTime;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Periodically compares what a new compacted reader gets with the published rows, while events
 * continue.
 *
 * <p>A backlog quota or an operator can move the compactor's cursor alone, which a Pulsar client
 * cannot distinguish from a compaction. Only the topic's content shows that loss. An audit keeps
 * the hash of each key's last message in a temporary store, and compares the {@link RowSummary}.
 */
final class RowTopicAuditor implements AutoCloseable {
  static final Duration MIN_INTERVAL = Duration.ofMinutes(5);

  /** The interval is at least this multiple of the last audit's duration. */
  private static final int INTERVAL_FACTOR = 50;

  private static final int MESSAGES_PER_STEP = 2000;
  private static final byte[] FIRST_HASH_KEY = {0};
  private static final byte[] END_HASH_KEY = {1};
  private static final byte[] DELETED = {};

  private final RowTaskContext context;
  private final RowStore store;
  private final OrderedStore hashStore;
  private final OutputTopic<RowMessage> rowTopic;
  private final ChangePublisher publisher;
  private @Nullable OutputReader<RowMessage> reader;
  private RowSummary topicSummary = RowSummary.EMPTY;
  private MonotonicTime startTime = MonotonicTime.ORIGIN;
  private MonotonicTime nextAuditTime;

  /** The key in {@code hashStore} at which {@link #resolveMismatch} continues, or null. */
  private byte @Nullable [] nextHashKey;

  /**
   * The first audit is due at once, since a session also starts when the topic is reloaded, which
   * can lose the compacted ledger. A rebuild has already made the same comparison.
   */
  RowTopicAuditor(
      RowTaskContext context,
      RowSession.SessionResources resources,
      SessionRecovery.RecoveredState recovered)
      throws IOException {
    this.context = context;
    this.store = resources.store();
    this.hashStore = openHashStore(context, resources.partition());
    this.rowTopic = recovered.rowTopic();
    this.publisher = recovered.publisher();
    this.nextAuditTime =
        context.getCurrentTime().plus(recovered.isRebuilt() ? MIN_INTERVAL : Duration.ZERO);
  }

  static OrderedStore openHashStore(RowTaskContext context, TablePartition partition)
      throws IOException {
    return context.storeProvider().openStore(partition.getName() + "#audit");
  }

  /** Returns whether {@link #resolveMismatch} must be called before the store changes again. */
  boolean hasMismatch() {
    return nextHashKey != null;
  }

  /** Starts an audit that is due, or continues one. Returns whether one is in progress. */
  boolean runStep() throws IOException {
    if (hasMismatch()) {
      return true;
    }
    OutputReader<RowMessage> current = reader;
    if (current == null) {
      if (context.getCurrentTime().isBefore(nextAuditTime)
          || publisher.getRowOffset().lastPosition() == null) {
        return false;
      }
      hashStore.deleteAll();
      topicSummary = RowSummary.EMPTY;
      startTime = context.getCurrentTime();
      current = rowTopic.openCompactedReader();
      reader = current;
    }
    if (!readMessages(current)) {
      return true;
    }
    publisher.awaitStored();
    while (!readMessages(current)) {
      // Only the messages that were in flight remain.
    }
    close();
    if (topicSummary.equals(publisher.getRowSummary())) {
      finishAudit();
    } else {
      nextHashKey = FIRST_HASH_KEY;
    }
    return hasMismatch();
  }

  /**
   * Deletes a page of the audited keys that the store lacks. They do not prove a loss: a compaction
   * during the audit discards deletes that the reader has yet to reach.
   *
   * @return whether all such keys are deleted and the topic still differs, so that it needs a
   *     repair
   */
  boolean resolveMismatch(long deleteVersion) throws IOException {
    NavigableMap<byte[], byte[]> page = new TreeMap<>(Arrays::compareUnsigned);
    hashStore.scanEntries(
        Objects.requireNonNull(nextHashKey, "the audit has found no mismatch"),
        END_HASH_KEY,
        (hashKey, value) -> {
          page.put(hashKey, value);
          return page.size() < MESSAGES_PER_STEP;
        });
    for (Map.Entry<byte[], byte[]> entry : page.entrySet()) {
      byte[] key = Arrays.copyOfRange(entry.getKey(), 1, entry.getKey().length);
      if (store.findByKey(key) == null) {
        publisher.republishDelete(key, decodePosition(entry.getValue()), deleteVersion);
        topicSummary = topicSummary.replaceRow(decodeHash(entry.getValue()), 0);
      }
    }
    if (page.size() == MESSAGES_PER_STEP) {
      nextHashKey = Arrays.copyOf(page.lastKey(), page.lastKey().length + 1);
      return false;
    }
    finishAudit();
    return !topicSummary.equals(publisher.getRowSummary());
  }

  /** Cancels the audit in progress, which remains due. */
  @Override
  public void close() {
    nextHashKey = null;
    if (reader != null) {
      reader.close();
      reader = null;
    }
  }

  /** Returns whether the end of the topic is reached. */
  private boolean readMessages(OutputReader<RowMessage> source) throws IOException {
    Map<byte[], byte[]> changes = new TreeMap<>(Arrays::compareUnsigned);
    boolean isAtEnd = false;
    for (int i = 0; i < MESSAGES_PER_STEP && !isAtEnd; i++) {
      StoredMessage<RowMessage> stored = source.readNext();
      if (stored == null) {
        isAtEnd = true;
      } else {
        recordMessage(stored.message(), changes);
      }
    }
    hashStore.writeEntries(changes);
    return isAtEnd;
  }

  private void recordMessage(RowMessage message, Map<byte[], byte[]> changes) throws IOException {
    byte[] hashKey =
        ByteBuffer.allocate(1 + message.key().length)
            .put(FIRST_HASH_KEY)
            .put(message.key())
            .array();
    long hash = TableRow.computeHash(message.row());
    byte[] previous =
        changes.put(hashKey, hash == 0 ? DELETED : encodeEntry(hash, message.position()));
    topicSummary =
        topicSummary.replaceRow(
            decodeHash(previous != null ? previous : hashStore.getValue(hashKey)), hash);
  }

  private void finishAudit() throws IOException {
    nextHashKey = null;
    hashStore.deleteAll();
    MonotonicTime now = context.getCurrentTime();
    Duration interval = now.durationSince(startTime).multipliedBy(INTERVAL_FACTOR);
    nextAuditTime = now.plus(interval.compareTo(MIN_INTERVAL) > 0 ? interval : MIN_INTERVAL);
  }

  private static byte[] encodeEntry(long hash, String position) {
    byte[] positionBytes = position.getBytes(UTF_8);
    return ByteBuffer.allocate(Long.BYTES + positionBytes.length)
        .putLong(hash)
        .put(positionBytes)
        .array();
  }

  private static String decodePosition(byte[] value) {
    return new String(value, Long.BYTES, value.length - Long.BYTES, UTF_8);
  }

  private static long decodeHash(byte @Nullable [] value) {
    return value == null || value.length == 0 ? 0 : ByteBuffer.wrap(value).getLong();
  }
}
