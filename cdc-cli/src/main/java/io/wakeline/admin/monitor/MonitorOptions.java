package io.wakeline.admin.monitor;

import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;

/**
 * The settings of a {@link ClusterMonitor}.
 *
 * @param isReadOnly whether validation must not repair, whatever a table's definition says
 * @param validationRowsPerSecond the limit on the rows that validation reads, over all tables
 */
public record MonitorOptions(boolean isReadOnly, int validationRowsPerSecond) {
  public static final int DEFAULT_VALIDATION_ROWS_PER_SECOND = 2000;

  public MonitorOptions {
    if (validationRowsPerSecond < 1) {
      throw new AdminException(
          ErrorKind.INVALID_INPUT,
          "The validation rate is %d rows a second; expected at least 1."
              .formatted(validationRowsPerSecond));
    }
  }

  public MonitorOptions(boolean isReadOnly) {
    this(isReadOnly, DEFAULT_VALIDATION_ROWS_PER_SECOND);
  }
}
