package io.wakeline.rows.spi;

/**
 * What all kinds of data event have.
 *
 * @param previousVersion the version of the preceding event, or 0 for the first
 * @param fromSnapshot whether a snapshot read the row
 * @param eventTimeMillis the epoch time of the write, or else of the event's publication; positive
 */
public record EventHeader(
    long version, long previousVersion, boolean fromSnapshot, long eventTimeMillis) {
  /** Returns the header of a change that the row function makes itself, as of {@code version}. */
  public static EventHeader forRepair(long version, long nowEpochMillis) {
    return new EventHeader(version, version - 1, false, nowEpochMillis);
  }
}
