package io.wakeline.rows.spi;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A message of a row topic.
 *
 * @param change null if another program has produced the message, of which only {@code key} is
 *     known
 * @param row null unless the message is an upsert
 * @param previousHash the hash of the row that the key had before this message, masked by {@link
 *     #togglePreviousHashMask}, or 0 if it had none
 */
@SuppressWarnings("ArrayRecordComponent") // Messages are never compared.
public record RowMessage(
    @Nullable ChangeType change,
    String position,
    byte[] key,
    @Nullable TableRow row,
    EventHeader header,
    long previousHash) {
  /**
   * Masks or unmasks {@code hash}. The message outlives the previous row, whose values a reader
   * could otherwise find by brute force. Only recovery, which has the id of the last commit before
   * the message, needs the hash.
   */
  public static long togglePreviousHashMask(long hash, byte[] key, long commitId) {
    return hash == 0
        ? 0
        : hash
            ^ TableRow.computeHash(key, ByteBuffer.allocate(Long.BYTES).putLong(commitId).array());
  }
}
