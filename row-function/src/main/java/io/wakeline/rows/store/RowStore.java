package io.wakeline.rows.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.wakeline.event.EventProperties;
import io.wakeline.position.PositionRange;
import io.wakeline.row.RowSchema;
import io.wakeline.rows.spi.RowSummary;
import io.wakeline.rows.spi.TableRow;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The live rows of one topic partition, by position and by key. Not thread-safe.
 *
 * <p>Changes stay in memory until Pulsar has stored their messages, so the durable state is never
 * ahead of the row topic. The key index exists because two positions can have one key, as when a
 * table is re-created with {@code bigint} for {@code int}, and consumers know only keys.
 */
public final class RowStore implements AutoCloseable {
  private static final byte ROW = 'r';
  private static final byte KEY = 'k';
  private static final byte SCHEMA = 's';
  private static final byte[] COMMIT_IDS = {'c'};
  private static final byte[] SUMMARY = {'d'};
  private static final byte[] STATIC_ROW_FLAG = {'f'};
  private static final byte[] DELETED = {};

  /** The format version. A store of another version has no valid commit ids, and is rebuilt. */
  private static final long FORMAT_VERSION = 2;

  private static final int ENTRY_OVERHEAD_BYTES = 80;
  private static final long MAX_PARTITION_BUFFER_BYTES = 8 << 20;
  private static final long MAX_TOTAL_BUFFER_BYTES = 32 << 20;
  private static final int MAX_PAGE_BYTES = 256 << 10;

  private final OrderedStore store;
  private final AtomicLong totalBufferBytes;
  private final NavigableMap<byte[], byte[]> buffer = new TreeMap<>(Arrays::compareUnsigned);
  private final Map<Long, RowSchema> schemasByFingerprint = new HashMap<>();
  private long bufferBytes;
  private boolean hasStaticRows;

  /**
   * A part of a scan.
   *
   * @param nextPosition where the scan continues, or null at its end
   */
  public record RowPage(List<TableRow> rows, @Nullable String nextPosition) {}

  /** Opens a store. {@code totalBufferBytes} counts the uncommitted changes of all partitions. */
  public RowStore(OrderedStore store, AtomicLong totalBufferBytes) throws IOException {
    this.store = store;
    this.totalBufferBytes = totalBufferBytes;
    this.hasStaticRows = store.getValue(STATIC_ROW_FLAG) != null;
  }

  public @Nullable TableRow findByPosition(String position) throws IOException {
    byte[] value = getValue(createRowKey(position));
    return value == null ? null : decodeRow(position, value);
  }

  public @Nullable TableRow findByKey(byte[] key) throws IOException {
    byte[] position = getValue(createKey(KEY, key));
    return position == null ? null : findByPosition(new String(position, UTF_8));
  }

  /** Returns whether any row has had the position of a static-only row. */
  public boolean mayHaveStaticRows() {
    return hasStaticRows;
  }

  /** Adds a row whose position and key no row has. */
  public void insertRow(TableRow row) {
    if (!hasStaticRows
        && row.position().equals(EventProperties.staticRowPosition(row.position()))) {
      hasStaticRows = true;
      putValue(STATIC_ROW_FLAG, STATIC_ROW_FLAG);
    }
    putValue(createKey(KEY, row.key()), row.position().getBytes(UTF_8));
    updateRow(row);
  }

  /** Replaces the row that has the position and the key of {@code row}. */
  public void updateRow(TableRow row) {
    RowSchema schema = row.schema();
    if (schemasByFingerprint.putIfAbsent(schema.getFingerprint(), schema) == null) {
      // JSON text has no line feed.
      putValue(
          createSchemaKey(schema.getFingerprint()),
          (schema.getKeyDefinition() + "\n" + schema.getValueDefinition()).getBytes(UTF_8));
    }
    ByteBuffer value =
        ByteBuffer.allocate(2 * Long.BYTES + Integer.BYTES + row.key().length + row.value().length);
    value.putLong(row.version()).putLong(schema.getFingerprint()).putInt(row.key().length);
    putValue(createRowKey(row.position()), value.put(row.key()).put(row.value()).array());
  }

  public void deleteRow(TableRow row) {
    putValue(createRowKey(row.position()), DELETED);
    putValue(createKey(KEY, row.key()), DELETED);
    // The diff of the delete holds the row until the commit.
    addBufferBytes(row.value().length);
  }

  /** Returns the first rows in {@code range}, in order. A page may be empty before the last. */
  public RowPage scanRows(PositionRange range) throws IOException {
    if (range.from().compareTo(range.to()) >= 0) {
      return new RowPage(List.of(), null);
    }
    byte[] from = createRowKey(range.from());
    byte[] to = createRowKey(range.to());
    NavigableMap<byte[], byte[]> entries = new TreeMap<>(Arrays::compareUnsigned);
    AtomicLong pageBytes = new AtomicLong();
    store.scanEntries(
        from,
        to,
        (key, value) -> {
          entries.put(key, value);
          return pageBytes.addAndGet((long) key.length + value.length) < MAX_PAGE_BYTES;
        });
    boolean isLastPage = pageBytes.get() < MAX_PAGE_BYTES;
    entries.putAll(
        isLastPage ? buffer.subMap(from, to) : buffer.subMap(from, true, entries.lastKey(), true));
    List<TableRow> rows = new ArrayList<>();
    for (Map.Entry<byte[], byte[]> entry : entries.entrySet()) {
      if (entry.getValue().length > 0) {
        rows.add(decodeRow(decodePosition(entry.getKey()), entry.getValue()));
      }
    }
    return new RowPage(
        rows, isLastPage ? null : getNextPosition(decodePosition(entries.lastKey())));
  }

  /** Returns the least text that is greater than {@code position}. */
  public static String getNextPosition(String position) {
    return position + '\0';
  }

  public boolean hasChanges() {
    return !buffer.isEmpty();
  }

  /** Returns whether the changes must be written now, to bound the heap. */
  public boolean isBufferFull() {
    return bufferBytes > MAX_PARTITION_BUFFER_BYTES
        || (bufferBytes > 0 && totalBufferBytes.get() > MAX_TOTAL_BUFFER_BYTES);
  }

  /**
   * Returns whether the durable state includes the commit {@code commitId}, and at most one more.
   */
  public boolean includesCommit(long commitId) throws IOException {
    return hasCommitId(1, commitId) || isAtCommit(commitId);
  }

  /** Returns whether {@code commitId} is the last commit of the durable state. */
  public boolean isAtCommit(long commitId) throws IOException {
    return hasCommitId(2, commitId);
  }

  /** Returns the summary of the last commit. */
  public RowSummary readSummary() throws IOException {
    ByteBuffer value =
        ByteBuffer.wrap(Objects.requireNonNull(store.getValue(SUMMARY), "the store has no commit"));
    return new RowSummary(value.getLong(), value.getLong());
  }

  /**
   * Writes the changes as the commit {@code commitId}. The checkpoint may still name {@code
   * previousCommitId} after a crash, so the store remains valid for both.
   */
  public void commitChanges(long previousCommitId, long commitId, RowSummary summary)
      throws IOException {
    putValue(
        SUMMARY,
        ByteBuffer.allocate(2 * Long.BYTES)
            .putLong(summary.rowCount())
            .putLong(summary.digest())
            .array());
    putValue(
        COMMIT_IDS,
        ByteBuffer.allocate(3 * Long.BYTES)
            .putLong(FORMAT_VERSION)
            .putLong(previousCommitId)
            .putLong(commitId)
            .array());
    writeChanges();
  }

  /** Writes the changes of a rebuild, after which the store is still valid for no commit. */
  public void writeChanges() throws IOException {
    store.writeEntries(buffer);
    discardChanges();
  }

  public void deleteAll() throws IOException {
    discardChanges();
    schemasByFingerprint.clear();
    hasStaticRows = false;
    store.deleteAll();
  }

  /** Discards the uncommitted changes. */
  @Override
  public void close() {
    discardChanges();
  }

  private boolean hasCommitId(int fieldIndex, long commitId) throws IOException {
    byte[] value = store.getValue(COMMIT_IDS);
    if (value == null) {
      return false;
    }
    ByteBuffer ids = ByteBuffer.wrap(value);
    return ids.getLong() == FORMAT_VERSION && ids.getLong(fieldIndex * Long.BYTES) == commitId;
  }

  private void discardChanges() {
    buffer.clear();
    addBufferBytes(-bufferBytes);
  }

  private byte @Nullable [] getValue(byte[] key) throws IOException {
    byte[] value = buffer.get(key);
    if (value == null) {
      return store.getValue(key);
    }
    return value.length == 0 ? null : value;
  }

  /**
   * A replaced value still counts, so that the buffer's size also bounds the messages in flight.
   */
  private void putValue(byte[] key, byte[] value) {
    buffer.put(key, value);
    addBufferBytes((long) key.length + value.length + ENTRY_OVERHEAD_BYTES);
  }

  private void addBufferBytes(long byteCount) {
    bufferBytes += byteCount;
    totalBufferBytes.addAndGet(byteCount);
  }

  private TableRow decodeRow(String position, byte[] bytes) throws IOException {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    long version = in.getLong();
    RowSchema schema = loadSchema(in.getLong());
    byte[] key = new byte[in.getInt()];
    byte[] value = new byte[in.get(key).remaining()];
    in.get(value);
    return new TableRow(position, version, schema, key, value);
  }

  private RowSchema loadSchema(long fingerprint) throws IOException {
    RowSchema schema = schemasByFingerprint.get(fingerprint);
    if (schema == null) {
      byte[] value =
          Objects.requireNonNull(
              getValue(createSchemaKey(fingerprint)), "the store lacks a row's schema");
      String[] definitions = new String(value, UTF_8).split("\n", 2);
      schema = RowSchema.parse(definitions[0], definitions[1]);
      schemasByFingerprint.put(fingerprint, schema);
    }
    return schema;
  }

  private static String decodePosition(byte[] rowKey) {
    return new String(rowKey, 1, rowKey.length - 1, UTF_8);
  }

  private static byte[] createRowKey(String position) {
    return createKey(ROW, position.getBytes(UTF_8));
  }

  private static byte[] createSchemaKey(long fingerprint) {
    return createKey(SCHEMA, ByteBuffer.allocate(Long.BYTES).putLong(fingerprint).array());
  }

  private static byte[] createKey(byte kind, byte[] suffix) {
    return ByteBuffer.allocate(1 + suffix.length).put(kind).put(suffix).array();
  }
}
