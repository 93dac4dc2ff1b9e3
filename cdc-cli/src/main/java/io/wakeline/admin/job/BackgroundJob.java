package io.wakeline.admin.job;

import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.admin.progress.ProgressIndicator;
import io.wakeline.admin.progress.ProgressListener;
import io.wakeline.admin.text.CredentialRedactor;
import io.wakeline.admin.text.UnitFormat;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One execution of a {@link JobDefinition}, and its progress. The instance's lock guards all its
 * state.
 */
final class BackgroundJob implements ProgressListener {
  static final int MAX_LOG_LINE_COUNT = 100;
  private static final Logger LOG = LoggerFactory.getLogger(BackgroundJob.class);
  private static final int MAX_LINE_LENGTH = 2000;

  private final String id = UUID.randomUUID().toString();
  private final JobDefinition definition;
  private final Clock clock;
  private final Instant startTime;
  private final List<String> log = new ArrayList<>();

  /** The open phases, innermost first. */
  private final Deque<Phase> phases = new ArrayDeque<>();

  private long omittedLineCount;
  private JobStatus.JobState state = JobStatus.JobState.RUNNING;
  private boolean isCancelRequested;
  private @Nullable Thread thread;
  private @Nullable Instant endTime;
  private String message = "";

  BackgroundJob(JobDefinition definition, Clock clock) {
    this.definition = definition;
    this.clock = clock;
    this.startTime = clock.instant();
  }

  /**
   * Starts the job's thread, which calls {@code onEnded} once the operation has returned or thrown.
   */
  synchronized void start(Runnable onEnded) {
    thread = new Thread(() -> runOperation(onEnded), "wakeline-job-" + definition.action());
    thread.setDaemon(true);
    thread.setUncaughtExceptionHandler(
        (unused, error) -> {
          // The message of an unexpected exception may contain row data or a secret.
          LOG.error("The {} job of {} failed.", definition.action(), definition.table(), error);
          recordEnd(
              JobStatus.JobState.FAILED,
              "Unexpected "
                  + error.getClass().getSimpleName()
                  + ". The console's log has its stack trace.");
        });
    thread.start();
  }

  synchronized void cancel() {
    if (!definition.isCancellable()) {
      throw new AdminException(
          ErrorKind.FAILED,
          "A " + definition.action() + " job cannot be cancelled. Wait for its end.");
    }
    if (state == JobStatus.JobState.RUNNING && thread != null) {
      isCancelRequested = true;
      thread.interrupt();
    }
  }

  synchronized JobStatus getStatus() {
    List<String> lines = new ArrayList<>(log);
    if (omittedLineCount > 0) {
      lines.add("… and " + UnitFormat.formatCount(omittedLineCount, "more line"));
    }
    Phase phase = phases.peekFirst();
    return new JobStatus(
        id,
        definition.table().toString(),
        definition.action(),
        state,
        definition.isCancellable(),
        startTime,
        endTime,
        phase == null ? null : phase.label,
        phase == null ? null : phase.completedFraction,
        phase == null ? "" : phase.detail,
        lines,
        message);
  }

  @Override
  public synchronized void onNotice(String text) {
    if (log.size() < MAX_LOG_LINE_COUNT) {
      String line = CredentialRedactor.redactUrlCredentials(text);
      log.add(line.substring(0, Math.min(line.length(), MAX_LINE_LENGTH)));
    } else {
      omittedLineCount++;
    }
  }

  @Override
  public synchronized ProgressIndicator startPhase(String label) {
    Phase phase = new Phase(label);
    phases.addFirst(phase);
    return phase;
  }

  private void runOperation(Runnable onEnded) {
    try {
      String summary;
      try {
        summary = definition.operation().apply(this);
      } finally {
        onEnded.run();
      }
      recordEnd(JobStatus.JobState.SUCCEEDED, summary);
    } catch (AdminException e) {
      recordEnd(JobStatus.JobState.FAILED, String.valueOf(e.getMessage()));
    }
  }

  private synchronized void recordEnd(JobStatus.JobState endState, String endMessage) {
    boolean isCancelled = isCancelRequested && endState == JobStatus.JobState.FAILED;
    state = isCancelled ? JobStatus.JobState.CANCELLED : endState;
    message =
        isCancelled
            ? "Cancelled. What the connectors have begun continues."
            : CredentialRedactor.redactUrlCredentials(endMessage);
    endTime = clock.instant();
    phases.clear();
  }

  private final class Phase implements ProgressIndicator {
    private final String label;
    private @Nullable Double completedFraction;
    private String detail = "";

    Phase(String label) {
      this.label = label;
    }

    @Override
    public void showProgress(double fraction, String text) {
      recordProgress(fraction, text);
    }

    @Override
    public void showWaiting(String text) {
      recordProgress(null, text);
    }

    /** Does nothing, because a job's results do not share a line with its progress. */
    @Override
    public void hide() {}

    @Override
    public void close() {
      synchronized (BackgroundJob.this) {
        phases.remove(this);
      }
    }

    private void recordProgress(@Nullable Double fraction, String text) {
      synchronized (BackgroundJob.this) {
        completedFraction = fraction;
        detail = CredentialRedactor.redactUrlCredentials(text);
        // An operation that never blocks interruptibly still ends at its next report.
        if (isCancelRequested) {
          throw new AdminException(ErrorKind.FAILED, "Interrupted.");
        }
      }
    }
  }
}
