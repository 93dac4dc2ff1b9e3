package io.wakeline.runtime.pulsar;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Waits for calls to Pulsar, with a timeout. A failure ends the task's ownership session. */
public final class PulsarCalls {
  private static final Duration TIMEOUT = Duration.ofSeconds(45);

  private PulsarCalls() {}

  /** A blocking call of the Pulsar client. */
  public interface BlockingCall<T> {
    T call() throws IOException;
  }

  public static <T> T callUnchecked(BlockingCall<T> call) {
    try {
      return call.call();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static <T> T awaitResult(CompletableFuture<T> future) {
    return future.copy().orTimeout(TIMEOUT.toMillis(), TimeUnit.MILLISECONDS).join();
  }

  /**
   * Ignores the result of a close or an acknowledgement, whose failure only leaves the cleanup to
   * the broker.
   */
  public static void ignoreResult(CompletableFuture<?> unused) {}
}
