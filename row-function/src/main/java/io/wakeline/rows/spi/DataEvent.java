package io.wakeline.rows.spi;

import io.wakeline.position.Sweep;
import io.wakeline.row.RowSchema;

/** An event of a data topic, with its row converted to the schema of the row topic. */
public sealed interface DataEvent {
  EventHeader header();

  /** The current state of the row at {@code position}. */
  @SuppressWarnings("ArrayRecordComponent") // Events are never compared.
  record Upsert(EventHeader header, String position, RowSchema schema, byte[] key, byte[] value)
      implements DataEvent {}

  /** There is no row at {@code position}. */
  record Delete(EventHeader header, String position) implements DataEvent {}

  /** The rows that {@code sweep} covers do not exist. */
  record RangeDelete(EventHeader header, Sweep sweep) implements DataEvent {}
}
