package io.wakeline.admin.validation;

import java.util.Optional;

/**
 * The exclusive right to update one table's {@link ValidationState}. It ends when it is closed, or
 * when its process loses the connection to Pulsar.
 */
public interface ValidationLease extends AutoCloseable {
  /** Returns the stored state, unless it describes another index generation than the live one. */
  Optional<ValidationState> readState();

  /** Stores {@code state}. Fails if another process has acquired the lease in the meantime. */
  void writeState(ValidationState state);

  @Override
  void close();
}
