package io.wakeline.rows.task;

import java.io.IOException;

/** Makes a chosen later operation fail, as a crash at that point does. */
final class FailureInjector {
  private int remainingOperations = -1;
  private int failureCount;

  void failAfter(int operationCount) {
    remainingOperations = operationCount;
  }

  void disarm() {
    remainingOperations = -1;
  }

  int getFailureCount() {
    return failureCount;
  }

  /** Counts one operation, and returns whether it must fail. */
  boolean shouldFail() {
    if (remainingOperations < 0 || remainingOperations-- > 0) {
      return false;
    }
    failureCount++;
    return true;
  }

  void checkOperation() throws IOException {
    if (shouldFail()) {
      throw new IOException("injected failure");
    }
  }
}
