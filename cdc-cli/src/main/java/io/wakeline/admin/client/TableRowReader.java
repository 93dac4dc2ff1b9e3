package io.wakeline.admin.client;

import io.wakeline.cassandra.spi.ReadException;
import io.wakeline.cassandra.spi.ReadRange;
import io.wakeline.cassandra.spi.RowKey;
import io.wakeline.cassandra.spi.RowSource;
import io.wakeline.cassandra.spi.StoredRow;
import io.wakeline.encode.EventEncoder;
import io.wakeline.encode.OutputFormat;
import io.wakeline.position.RowPositionEncoder;
import io.wakeline.sink.spi.DataTopicSchema;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads a table the same way as its engine, in row position order, in pages of a few megabytes. */
public final class TableRowReader {
  private static final int INITIAL_PAGE_ROW_COUNT = 100;
  private static final int MAX_PAGE_ROW_COUNT = 5000;
  private static final int TARGET_PAGE_BYTES = 4 << 20;

  /**
   * Receives the pages of a token range. A page without values is a single row that is too large to
   * read.
   */
  public interface PageConsumer {
    void accept(List<StoredRow> rows, boolean hasValues, boolean isLast);
  }

  private final OutputFormat format;
  private final EventEncoder encoder;
  private final RowPositionEncoder positionEncoder;
  private final RowSource rowSource;
  private int pageRowCount = INITIAL_PAGE_ROW_COUNT;

  TableRowReader(
      OutputFormat format,
      EventEncoder encoder,
      RowPositionEncoder positionEncoder,
      RowSource rowSource) {
    this.format = format;
    this.encoder = encoder;
    this.positionEncoder = positionEncoder;
    this.rowSource = rowSource;
  }

  /** Throws unless the role can read the published columns, unmasked, at LOCAL_QUORUM. */
  public void checkReadable() {
    readTokenRange(0, 0, (rows, hasValues, isLast) -> {});
  }

  public OutputFormat getFormat() {
    return format;
  }

  public EventEncoder getEncoder() {
    return encoder;
  }

  public String encodeRowPosition(RowKey key) {
    return positionEncoder.encodeRow(key.token(), key.partitionKey(), key.clustering());
  }

  /**
   * Reads the rows from {@code firstToken} to {@code lastToken}, both inclusive. Each page is
   * fetched while {@code pageConsumer} processes the previous one.
   */
  public void readTokenRange(long firstToken, long lastToken, PageConsumer pageConsumer) {
    CassandraGateway.callTranslatingErrors(
        () -> {
          rowSource.checkUnmasked();
          readPages(new ReadRange.TokenRange(firstToken, lastToken), pageConsumer);
          return true;
        });
  }

  /**
   * Returns the schema that the sink derives from the first event, whose key is {@code encodedKey}.
   */
  public DataTopicSchema createTopicSchema(byte[] encodedKey) {
    return format == OutputFormat.JSON
        ? DataTopicSchema.fromSingleRecord(encoder.createValueSchema(), true, encodedKey)
        : DataTopicSchema.fromKeyValue(
            encoder.createKeySchema(),
            encoder.createValueSchema(),
            format == OutputFormat.KEY_VALUE_JSON);
  }

  /** Reads the row with {@code key}, or the first row of its partition if it has no clustering. */
  public Optional<StoredRow> readRow(RowKey key) {
    return awaitRead(
            () ->
                key.clustering().length == 0
                    ? rowSource.readFirstRows(List.of(key), 1)
                    : rowSource.readRows(List.of(key)))
        .stream()
        .findFirst();
  }

  /** Reads the table's first row in token order. */
  public Optional<StoredRow> readFirstRow() {
    ReadRange ring = new ReadRange.TokenRange(Long.MIN_VALUE, Long.MAX_VALUE);
    RowSource.ResultPage page = awaitRead(() -> rowSource.readPage(ring, null, 1, false));
    while (page.rows().isEmpty() && page.cursor() != null) {
      RowSource.PagingPosition cursor = page.cursor();
      page = awaitRead(() -> rowSource.readPage(ring, cursor, 1, false));
    }
    return page.rows().stream().findFirst();
  }

  private <T> T awaitRead(Supplier<CompletableFuture<T>> read) {
    return CassandraGateway.callTranslatingErrors(
        () -> {
          rowSource.checkUnmasked();
          try {
            return read.get().join();
          } catch (CompletionException e) {
            throw e.getCause() instanceof ReadException failure ? failure : e;
          }
        });
  }

  private void readPages(ReadRange range, PageConsumer pageConsumer) {
    RowSource.@Nullable PagingPosition cursor = null;
    boolean keysOnly = false;
    CompletableFuture<RowSource.ResultPage> nextPage =
        rowSource.readPage(range, null, pageRowCount, false);
    while (true) {
      RowSource.ResultPage page;
      try {
        page = nextPage.join();
      } catch (CompletionException e) {
        keysOnly = reducePageSize(e, keysOnly);
        nextPage = rowSource.readPage(range, cursor, pageRowCount, keysOnly);
        continue;
      }
      cursor = page.cursor();
      if (!page.rows().isEmpty()) {
        long pageBytes = Math.max(1, page.rows().stream().mapToLong(StoredRow::sizeBytes).sum());
        long targetRowCount = page.rows().size() * (long) TARGET_PAGE_BYTES / pageBytes;
        pageRowCount =
            (int)
                Math.max(
                    1, Math.min(targetRowCount, Math.min(MAX_PAGE_ROW_COUNT, 4L * pageRowCount)));
      }
      if (cursor != null) {
        nextPage = rowSource.readPage(range, cursor, pageRowCount, false);
      }
      pageConsumer.accept(page.rows(), !keysOnly, cursor == null);
      if (cursor == null) {
        return;
      }
      keysOnly = false;
    }
  }

  /**
   * Reduces {@code pageRowCount} after a failed read, and returns whether the next row must be read
   * without its values.
   */
  private boolean reducePageSize(CompletionException e, boolean keysOnly) {
    if (!(e.getCause() instanceof ReadException failure)) {
      throw e;
    }
    boolean tooLarge = failure.getKind() == ReadException.FailureKind.TOO_LARGE;
    if (pageRowCount > 1
        && (tooLarge
            || failure.getKind() == ReadException.FailureKind.TIMEOUT
            || failure.getKind() == ReadException.FailureKind.REPLICA_FAILURE)) {
      pageRowCount = Math.max(1, pageRowCount / 8);
      return false;
    } else if (tooLarge && !keysOnly) {
      return true;
    }
    throw failure;
  }
}
