package io.wakeline.admin.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.wakeline.admin.client.CassandraTableName;
import io.wakeline.admin.client.PollingDeadline;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.admin.progress.ProgressIndicator;
import io.wakeline.admin.progress.ProgressListener;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(30)
class JobRegistryTest {
  private static final CassandraTableName TABLE = new CassandraTableName("shop", "orders");

  private final List<CassandraTableName> endedTables = new CopyOnWriteArrayList<>();
  private final JobRegistry registry = new JobRegistry(Clock.systemUTC(), endedTables::add);
  private final CompletableFuture<String> result = new CompletableFuture<>();

  @AfterEach
  void releaseJobs() {
    result.complete("released");
    registry.close();
  }

  @Test
  void retainsProgressAndThenTheResult() {
    String id =
        startJob(
            "verify",
            listener -> {
              try (ProgressIndicator progress = listener.startPhase("Comparing")) {
                progress.showProgress(0.25, "10 rows");
                return result.join();
              }
            });
    JobStatus running = waitForJob(id, job -> job.completedFraction() != null);
    assertThat(List.of(running.phase(), running.completedFraction(), running.detail()))
        .containsExactly("Comparing", 0.25, "10 rows");
    assertThat(endedTables).isEmpty();

    result.complete("Equal.");

    assertThat(waitForEnd(id))
        .extracting(JobStatus::state, JobStatus::message)
        .containsExactly(JobStatus.JobState.SUCCEEDED, "Equal.");
    assertThat(endedTables).containsExactly(TABLE);
  }

  @Test
  void reportsFailuresWithoutCredentialsAndBoundsTheLog() {
    JobStatus job =
        waitForEnd(
            startJob(
                "verify",
                listener -> {
                  IntStream.range(0, BackgroundJob.MAX_LOG_LINE_COUNT + 5)
                      .forEach(i -> listener.onNotice("http://a:b@host"));
                  throw new AdminException(ErrorKind.UNREACHABLE, "http://a:b@host is down");
                }));
    assertThat(job.state()).isEqualTo(JobStatus.JobState.FAILED);
    assertThat(job.message()).isEqualTo("http://***@host is down");
    assertThat(job.log())
        .hasSize(BackgroundJob.MAX_LOG_LINE_COUNT + 1)
        .startsWith("http://***@host")
        .endsWith("… and 5 more lines");
  }

  @Test
  void failsAJobThatThrowsUnexpectedly() {
    JobStatus job =
        waitForEnd(
            startJob(
                "verify",
                listener -> {
                  throw new IllegalStateException("row data");
                }));
    assertThat(job.state()).isEqualTo(JobStatus.JobState.FAILED);
    assertThat(job.message()).contains("IllegalStateException").doesNotContain("row data");
  }

  @Test
  void cancelsOnlyCancellableJobs() {
    String id =
        startJob(
            "verify",
            listener -> {
              PollingDeadline.sleep(Duration.ofDays(1));
              return "unreachable";
            });
    registry.cancelJob(id);
    assertThat(waitForEnd(id).state()).isEqualTo(JobStatus.JobState.CANCELLED);

    String rewindId =
        registry
            .startJob(new JobDefinition(TABLE, "rewind", false, listener -> result.join()))
            .id();
    assertThatThrownBy(() -> registry.cancelJob(rewindId))
        .hasMessageContaining("cannot be cancelled");
  }

  @Test
  void refusesADuplicateAndTooManyJobs() {
    startJob("action0", listener -> result.join());
    assertThatThrownBy(() -> startJob("action0", listener -> ""))
        .hasMessageContaining("already has a running action0 job");
    IntStream.range(1, JobRegistry.MAX_RUNNING_COUNT)
        .forEach(i -> startJob("action" + i, listener -> result.join()));
    assertThatThrownBy(() -> startJob("other", listener -> ""))
        .hasMessageContaining("At most 8 jobs");
  }

  @Test
  void evictsTheOldestEndedJobsButNoRunningOne() {
    String runningId = startJob("reindex", listener -> result.join());
    List<String> endedIds =
        IntStream.range(0, JobRegistry.MAX_RETAINED_COUNT)
            .mapToObj(i -> waitForEnd(startJob("pause", listener -> "")).id())
            .toList();
    assertThat(registry.listJobs())
        .extracting(JobStatus::id)
        .hasSize(JobRegistry.MAX_RETAINED_COUNT)
        .endsWith(endedIds.get(1), runningId);
  }

  private String startJob(String action, Function<ProgressListener, String> operation) {
    return registry.startJob(new JobDefinition(TABLE, action, true, operation)).id();
  }

  private JobStatus waitForEnd(String id) {
    return waitForJob(id, job -> job.endTime() != null);
  }

  private JobStatus waitForJob(String id, Predicate<JobStatus> condition) {
    return Awaitility.await()
        .pollInterval(Duration.ofMillis(2))
        .until(() -> registry.findJob(id).orElseThrow(), condition);
  }
}
