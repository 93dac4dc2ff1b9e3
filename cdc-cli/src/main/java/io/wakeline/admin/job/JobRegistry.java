package io.wakeline.admin.job;

import io.wakeline.admin.client.CassandraTableName;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Starts background jobs, and retains the running and the most recent ones in memory. This class is
 * thread-safe.
 */
public final class JobRegistry implements AutoCloseable {
  static final int MAX_RUNNING_COUNT = 8;
  static final int MAX_RETAINED_COUNT = 50;

  private final Clock clock;
  private final Consumer<CassandraTableName> endListener;

  /** Oldest first. */
  private final List<BackgroundJob> jobs = new ArrayList<>();

  /** Creates a registry that passes the table of each job that ends to {@code endListener}. */
  public JobRegistry(Clock clock, Consumer<CassandraTableName> endListener) {
    this.clock = clock;
    this.endListener = endListener;
  }

  /**
   * Starts a job, unless the table has a running job with the same action, or too many jobs run.
   */
  public synchronized JobStatus startJob(JobDefinition definition) {
    List<JobStatus> runningJobs =
        jobs.stream().filter(JobRegistry::isRunning).map(BackgroundJob::getStatus).toList();
    if (runningJobs.stream()
        .anyMatch(
            job ->
                job.table().equals(definition.table().toString())
                    && job.action().equals(definition.action()))) {
      throw new AdminException(
          ErrorKind.FAILED,
          "%s already has a running %s job. Wait for its end."
              .formatted(definition.table(), definition.action()));
    } else if (runningJobs.size() >= MAX_RUNNING_COUNT) {
      throw new AdminException(
          ErrorKind.FAILED,
          "At most %d jobs can run at once. Wait for one, or cancel one."
              .formatted(MAX_RUNNING_COUNT));
    }
    if (jobs.size() >= MAX_RETAINED_COUNT) {
      jobs.remove(jobs.stream().filter(job -> !isRunning(job)).findFirst().orElseThrow());
    }
    BackgroundJob job = new BackgroundJob(definition, clock);
    jobs.add(job);
    job.start(() -> endListener.accept(definition.table()));
    return job.getStatus();
  }

  /** Returns the jobs, newest first. */
  public synchronized List<JobStatus> listJobs() {
    List<JobStatus> statuses =
        new ArrayList<>(jobs.stream().map(BackgroundJob::getStatus).toList());
    Collections.reverse(statuses);
    return statuses;
  }

  public Optional<JobStatus> findJob(String id) {
    return listJobs().stream().filter(job -> job.id().equals(id)).findAny();
  }

  /** Interrupts the job with {@code id}, if it runs. */
  public synchronized void cancelJob(String id) {
    jobs.stream().filter(job -> job.getStatus().id().equals(id)).forEach(BackgroundJob::cancel);
  }

  @Override
  public synchronized void close() {
    jobs.stream().filter(job -> job.getStatus().isCancellable()).forEach(BackgroundJob::cancel);
  }

  private static boolean isRunning(BackgroundJob job) {
    return job.getStatus().state() == JobStatus.JobState.RUNNING;
  }
}
