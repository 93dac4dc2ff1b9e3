package io.wakeline.rows.spi;

/**
 * An order-independent summary of a set of rows.
 *
 * @param digest the sum of the rows' hashes, modulo 2^64
 */
public record RowSummary(long rowCount, long digest) {
  public static final RowSummary EMPTY = new RowSummary(0, 0);

  /** Returns the summary after one key has changed. The hash of an absent row is 0. */
  public RowSummary replaceRow(long previousHash, long newHash) {
    return new RowSummary(
        rowCount + (newHash == 0 ? 0 : 1) - (previousHash == 0 ? 0 : 1),
        digest + newHash - previousHash);
  }
}
