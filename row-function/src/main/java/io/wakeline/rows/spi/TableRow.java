package io.wakeline.rows.spi;

import io.wakeline.row.RowSchema;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A live row, encoded as on the row topic.
 *
 * @param version the version of the last event for the row, even if that changed nothing
 */
@SuppressWarnings("ArrayRecordComponent") // Rows are compared by hasSameColumns.
public record TableRow(String position, long version, RowSchema schema, byte[] key, byte[] value) {
  /** Returns a 64-bit hash of the key and the value of {@code row}, or 0 if it is null. */
  public static long computeHash(@Nullable TableRow row) {
    return row == null ? 0 : computeHash(row.key, row.value);
  }

  static long computeHash(byte[] key, byte[] value) {
    try {
      MessageDigest digest = MessageDigest.getInstance("SHA-256");
      digest.update(key);
      return ByteBuffer.wrap(digest.digest(value)).getLong();
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("The JVM lacks SHA-256", e);
    }
  }

  public TableRow withVersion(long newVersion) {
    return new TableRow(position, newVersion, schema, key, value);
  }

  public int getSizeBytes() {
    return position.length() + key.length + value.length;
  }

  public Map<String, @Nullable Object> decodeColumns() {
    return schema.decodeRow(key, value);
  }

  /** Returns whether {@code newRow} has the same values, and adds at most columns that are null. */
  public boolean hasSameColumns(TableRow newRow) {
    if (schema.equals(newRow.schema)) {
      return Arrays.equals(key, newRow.key) && Arrays.equals(value, newRow.value);
    }
    Map<String, @Nullable Object> columns = decodeColumns();
    Map<String, @Nullable Object> newColumns = newRow.decodeColumns();
    return newColumns.keySet().containsAll(columns.keySet())
        && RowSchema.isSameRow(columns, newColumns);
  }
}
