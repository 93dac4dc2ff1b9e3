package io.wakeline.admin.inspect;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.wakeline.admin.client.CassandraTableName;
import io.wakeline.admin.client.PipelineLoader;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.admin.events.DeadLetterAdmin;
import io.wakeline.admin.events.TopicTailer;
import io.wakeline.event.EventDecoder;
import io.wakeline.runtime.task.MonotonicClock;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * Serves the newest events and the dead letters of tables to any number of viewers. The viewers of
 * a table share one topic reader and one cache entry, so they load the servers as much as one does.
 * This class is thread-safe.
 */
public final class TableActivityService implements AutoCloseable {
  private static final int MAX_TAILED_TABLE_COUNT = 8;
  private static final int MAX_DEAD_LETTER_COUNT = 100;
  private static final Duration CACHE_DURATION = Duration.ofSeconds(3);

  /** Creates the reader of a table's data topic. */
  public interface TailerFactory {
    TopicTailer createTailer(TablePipeline pipeline, TopicTailer.MessageListener listener);
  }

  /**
   * The events since a table's tail was opened.
   *
   * @param following whether the reader is open, so that every later event is received
   * @param events the newest events, newest first
   */
  public record EventTail(boolean following, long receivedCount, List<TailEvent> events) {}

  private record TableContext(TablePipeline pipeline, ColumnVisibility visibility) {}

  private final TailerFactory tailerFactory;
  private final LoadingCache<CassandraTableName, TableContext> contexts;
  private final LoadingCache<CassandraTableName, List<DeadLetterAdmin.DeadLetterSummary>>
      deadLetters;
  private final Map<CassandraTableName, TailBuffer> buffers = new HashMap<>();
  private final EventDecoder decoder = new EventDecoder();
  private final ExecutorService executor =
      Executors.newCachedThreadPool(task -> new Thread(task, "wakeline-tail"));

  public TableActivityService(
      PipelineLoader pipelineLoader,
      ColumnVisibilityResolver visibilityResolver,
      DeadLetterAdmin deadLetterAdmin,
      TailerFactory tailerFactory) {
    this.tailerFactory = tailerFactory;
    this.contexts =
        Caffeine.newBuilder()
            .expireAfterWrite(CACHE_DURATION)
            .build(
                table -> {
                  TablePipeline pipeline = pipelineLoader.loadPipelines().resolvePipeline(table);
                  return new TableContext(pipeline, visibilityResolver.resolveVisibility(pipeline));
                });
    this.deadLetters =
        Caffeine.newBuilder()
            .expireAfterWrite(CACHE_DURATION)
            .build(
                table -> {
                  TableContext context = contexts.get(table);
                  return deadLetterAdmin
                      .listDeadLetters(context.pipeline(), MAX_DEAD_LETTER_COUNT)
                      .stream()
                      .map(letter -> hideReason(letter, context.visibility()))
                      .toList();
                });
  }

  /** Returns the newest events of {@code table}. The first call starts to follow its data topic. */
  public EventTail readTail(CassandraTableName table) {
    TableContext context = contexts.get(table);
    TailBuffer.Contents contents = getOrOpenBuffer(context.pipeline()).readContents();
    return new EventTail(
        contents.isFollowing(),
        contents.receivedCount(),
        contents.messages().stream()
            .map(message -> TailEvent.from(message, decoder, context.visibility()))
            .toList());
  }

  /** Returns the oldest open dead letters of {@code table}, at most 100. */
  public List<DeadLetterAdmin.DeadLetterSummary> listDeadLetters(CassandraTableName table) {
    return deadLetters.get(table);
  }

  /** Discards what is cached of {@code table}, after a change to it. */
  public void invalidateTable(CassandraTableName table) {
    contexts.invalidate(table);
    deadLetters.invalidate(table);
  }

  @Override
  public void close() {
    executor.shutdownNow();
  }

  private synchronized TailBuffer getOrOpenBuffer(TablePipeline pipeline) {
    buffers.values().removeIf(TailBuffer::isClosed);
    return buffers.computeIfAbsent(pipeline.table(), table -> openBuffer(pipeline));
  }

  private TailBuffer openBuffer(TablePipeline pipeline) {
    if (buffers.size() >= MAX_TAILED_TABLE_COUNT) {
      throw new AdminException(
          ErrorKind.FAILED,
          "At most %d tables can be tailed at once. Close the tail of another table."
              .formatted(MAX_TAILED_TABLE_COUNT));
    }
    TailBuffer buffer = new TailBuffer(MonotonicClock.createSystemClock());
    executor.execute(
        () -> {
          try {
            tailerFactory.createTailer(pipeline, buffer).readEvents(null, true, Long.MAX_VALUE);
          } catch (RuntimeException e) {
            buffer.recordFailure(e);
          }
        });
    return buffer;
  }

  /** A server quotes the value that it rejects, and the column may have been hidden since. */
  private static DeadLetterAdmin.DeadLetterSummary hideReason(
      DeadLetterAdmin.DeadLetterSummary letter, ColumnVisibility visibility) {
    String reason =
        visibility.mentionsHiddenColumn(letter.reason())
            ? "The reason names a hidden column. ./cdc dead-letters prints it."
            : ValueTruncator.truncateValue(letter.reason());
    return new DeadLetterAdmin.DeadLetterSummary(
        letter.time(),
        letter.stage(),
        letter.key(),
        reason,
        letter.position(),
        letter.subscription());
  }
}
