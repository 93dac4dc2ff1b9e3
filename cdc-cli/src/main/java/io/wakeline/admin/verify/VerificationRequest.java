package io.wakeline.admin.verify;

import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.progress.ProgressListener;
import io.wakeline.token.TokenRange;
import java.time.Duration;
import java.util.function.IntConsumer;

/**
 * The parameters of one verification.
 *
 * @param timeout the limit of each wait for the pipeline to catch up
 * @param requiresRecheck whether to wait for a pipeline that is not running, and fail after {@code
 *     timeout}. Otherwise writes that have yet to arrive are then reported as differences.
 * @param tokenRange the tokens to compare. A document without a row position belongs to the token
 *     of the key that its ID encodes, or else to the first token of the ring.
 * @param pageThrottle receives the row count of each page that is read, and may block to limit the
 *     read rate
 */
public record VerificationRequest(
    TablePipeline pipeline,
    Duration timeout,
    boolean requiresRecheck,
    ProgressListener progressListener,
    TokenRange tokenRange,
    IntConsumer pageThrottle) {

  /** Creates a request for the whole table, without a rate limit. */
  public VerificationRequest(
      TablePipeline pipeline,
      Duration timeout,
      boolean requiresRecheck,
      ProgressListener progressListener) {
    this(
        pipeline, timeout, requiresRecheck, progressListener, TokenRange.FULL_RING, rowCount -> {});
  }
}
