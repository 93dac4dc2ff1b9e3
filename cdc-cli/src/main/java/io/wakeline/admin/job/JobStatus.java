package io.wakeline.admin.job;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The state of a background job.
 *
 * @param phase the label of the current phase, or null between phases
 * @param completedFraction of the phase, from 0 to 1; null if its size is unknown
 * @param log the job's first notices
 * @param message the summary of a job that succeeded, or the error of one that failed
 */
public record JobStatus(
    @JsonProperty("id") String id,
    @JsonProperty("table") String table,
    @JsonProperty("action") String action,
    @JsonProperty("state") JobState state,
    @JsonProperty("cancellable") boolean isCancellable,
    @JsonProperty("started") Instant startTime,
    @JsonProperty("ended") @Nullable Instant endTime,
    @JsonProperty("phase") @Nullable String phase,
    @JsonProperty("done") @Nullable Double completedFraction,
    @JsonProperty("detail") String detail,
    @JsonProperty("log") List<String> log,
    @JsonProperty("message") String message) {

  /** A job starts as {@code RUNNING}, and ends in one of the other states. */
  public enum JobState {
    @JsonProperty("running")
    RUNNING,
    @JsonProperty("succeeded")
    SUCCEEDED,
    @JsonProperty("failed")
    FAILED,
    @JsonProperty("cancelled")
    CANCELLED
  }
}
