package io.wakeline.position;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.wakeline.cql.ByteWriter;
import io.wakeline.cql.CqlColumn;
import io.wakeline.cql.CqlTable;
import io.wakeline.encode.UnconvertibleValueException;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * Encodes the positions of one table's rows. Thread-safe.
 *
 * <p>A row position is {@code <token><partition key>.<clustering>}, with each part in a base 64
 * whose digits are in ascending order. The dot sorts below every digit, so a key sorts before the
 * keys that it is a prefix of, and the text before the clustering is the position of the
 * partition's static-only row. Consumers and indexes store positions, so this layout must not
 * change.
 *
 * <p>A {@code partitionKey} is Cassandra's serialised partition key, in composite form if it has
 * several columns.
 */
public final class RowPositionEncoder {
  /**
   * A sentinel, compared by identity, for a trailing clustering value that a row of a COMPACT
   * STORAGE table omits. Such a row sorts before all rows that have the value, also in a descending
   * column.
   */
  @SuppressWarnings("MutablePublicArray") // The array has no elements.
  public static final byte[] OMITTED_VALUE = new byte[0];

  private static final String DIGITS =
      "0123456789@ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz";
  private static final byte[] DIGIT_BYTES = DIGITS.getBytes(ISO_8859_1);
  private static final int TOKEN_DIGITS = 11;
  private static final char BELOW_ALL = '!';
  private static final char ABOVE_ALL = '~';

  /**
   * The length after which the rest of a partition key is replaced by a digest. The key only breaks
   * ties between equal tokens.
   */
  private static final int MAX_KEY_BYTES = 256;

  private static final int DIGEST_BYTES = 16;
  private static final byte[][] NO_VALUES = {};

  private final CqlTable table;

  /**
   * Creates the encoder. It rejects a {@code table} whose row order is unknown, because sweeps
   * would then delete the wrong rows.
   */
  public RowPositionEncoder(CqlTable table) {
    this.table = table;
    for (CqlColumn column : table.partitionKeyColumns()) {
      if (!column.type().isSupported()) {
        throw new IllegalArgumentException(
            "Table %s.%s is partitioned by %s, of the custom type %s, whose equality is unknown. Use a CQL type for that column."
                .formatted(table.keyspace(), table.name(), column.name(), column.type().toCql()));
      }
    }
    for (CqlColumn column : table.clusteringColumns()) {
      if (!column.type().isSupported()) {
        throw new IllegalArgumentException(
            "Table %s.%s is clustered by %s, of the custom type %s, whose order is unknown. Use a CQL type for that column."
                .formatted(table.keyspace(), table.name(), column.name(), column.type().toCql()));
      }
    }
  }

  /**
   * Returns the position of a row, or that of the static-only row if {@code clustering} is empty.
   */
  public String encodeRow(long token, byte[] partitionKey, byte[][] clustering) {
    return encodeBound(token, partitionKey, clustering, false);
  }

  /**
   * Returns the position range of all rows of a Cassandra partition, including the static-only row.
   */
  public PositionRange encodePartition(long token, byte[] partitionKey) {
    String staticRowPosition = encodeRow(token, partitionKey, NO_VALUES);
    return new PositionRange(staticRowPosition, staticRowPosition + ABOVE_ALL);
  }

  /**
   * Returns the position range of the rows between {@code start} and {@code end}, which are
   * clustering prefixes in storage order. An empty prefix is unbounded. The range never includes
   * the static-only row.
   */
  public PositionRange encodeClusteringRange(
      long token,
      byte[] partitionKey,
      byte[][] start,
      boolean startInclusive,
      byte[][] end,
      boolean endInclusive) {
    return new PositionRange(
        start.length == 0
            ? getBoundAfter(encodeRow(token, partitionKey, NO_VALUES))
            : encodeBound(token, partitionKey, start, !startInclusive),
        encodeBound(token, partitionKey, end, endInclusive || end.length == 0));
  }

  /**
   * Returns the position range of all rows from {@code firstToken} to {@code lastToken}, both
   * inclusive.
   */
  public static PositionRange encodeTokenRange(long firstToken, long lastToken) {
    return new PositionRange(
        toText(createWriterWithToken(firstToken, 0)),
        toText(createWriterWithToken(lastToken, 0)) + ABOVE_ALL);
  }

  /**
   * Returns a bound that is greater than {@code rowPosition} and less than every later row
   * position.
   */
  public static String getBoundAfter(String rowPosition) {
    return rowPosition + BELOW_ALL;
  }

  /** Returns whether {@code range} is a result of {@link #encodePartition}. */
  public static boolean isWholePartition(PositionRange range) {
    return range.from().endsWith(".") && range.to().equals(range.from() + ABOVE_ALL);
  }

  /** Returns the token of a row position or a bound. */
  public static long decodeToken(String rowPosition) {
    long unsignedToken = 0;
    for (int i = 0; i < TOKEN_DIGITS; i++) {
      int digit = i < rowPosition.length() ? DIGITS.indexOf(rowPosition.charAt(i)) : -1;
      if (digit < 0) {
        throw new IllegalArgumentException("Not a position: " + rowPosition);
      }
      unsignedToken = unsignedToken << 6 | digit;
    }
    return unsignedToken ^ Long.MIN_VALUE;
  }

  /**
   * Returns the inclusive lower bound of the rows with the clustering {@code prefix}, or an
   * exclusive upper bound of those rows if {@code above} is true.
   */
  private String encodeBound(long token, byte[] partitionKey, byte[][] prefix, boolean above) {
    byte[] shortKey = partitionKey.length > MAX_KEY_BYTES ? shortenKey(partitionKey) : partitionKey;
    ByteWriter out = createWriterWithToken(token, shortKey.length * 4 / 3 + 3 + 16 * prefix.length);
    writeDigits(shortKey, shortKey.length, 0, out);
    out.append('.');
    if (prefix.length > 0) {
      ByteWriter sortablePrefix = encodeSortablePrefix(prefix);
      writeDigits(sortablePrefix.getBackingArray(), sortablePrefix.size(), above ? 0x3F : 0, out);
    }
    if (above) {
      out.append(ABOVE_ALL);
    }
    return toText(out);
  }

  private ByteWriter encodeSortablePrefix(byte[][] prefix) {
    List<CqlColumn> columns = table.clusteringColumns();
    if (prefix.length > columns.size()) {
      throw UnconvertibleValueException.forKeyLengthMismatch(table, prefix.length, columns.size());
    }
    ByteWriter out = new ByteWriter(24 * prefix.length);
    for (int i = 0; i < prefix.length && prefix[i] != OMITTED_VALUE; i++) {
      CqlColumn column = columns.get(i);
      int startOffset = out.size();
      try {
        ByteComparableEncoder.writeValue(column.type(), prefix[i], 0, prefix[i].length, out);
      } catch (IllegalArgumentException e) {
        throw UnconvertibleValueException.of(table, column, e);
      }
      if (column.descending()) {
        out.invertFrom(startOffset);
      }
    }
    return out;
  }

  private static ByteWriter createWriterWithToken(long token, int extraCapacity) {
    ByteWriter out = new ByteWriter(TOKEN_DIGITS + extraCapacity);
    long unsignedToken = token ^ Long.MIN_VALUE;
    for (int shift = 6 * (TOKEN_DIGITS - 1); shift >= 0; shift -= 6) {
      out.append(DIGIT_BYTES[(int) (unsignedToken >>> shift) & 0x3F]);
    }
    return out;
  }

  /**
   * Writes {@code bytes} with six bits in each digit. The unused bits of the last digit come from
   * {@code paddingBits}.
   */
  private static void writeDigits(byte[] bytes, int length, int paddingBits, ByteWriter out) {
    int bitBuffer = 0;
    int bitCount = 0;
    for (int i = 0; i < length; i++) {
      bitBuffer = bitBuffer << 8 | (bytes[i] & 0xFF);
      for (bitCount += 8; bitCount >= 6; bitCount -= 6) {
        out.append(DIGIT_BYTES[bitBuffer >>> (bitCount - 6) & 0x3F]);
      }
    }
    if (bitCount > 0) {
      out.append(DIGIT_BYTES[(bitBuffer << (6 - bitCount) | paddingBits >>> bitCount) & 0x3F]);
    }
  }

  private static byte[] shortenKey(byte[] partitionKey) {
    byte[] shortKey = Arrays.copyOf(partitionKey, MAX_KEY_BYTES + DIGEST_BYTES);
    System.arraycopy(DigestUtils.sha256(partitionKey), 0, shortKey, MAX_KEY_BYTES, DIGEST_BYTES);
    return shortKey;
  }

  private static String toText(ByteWriter out) {
    return new String(out.getBackingArray(), 0, out.size(), ISO_8859_1);
  }
}
