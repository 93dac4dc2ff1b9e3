package io.wakeline.console.api;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.wakeline.admin.client.PollingDeadline;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.admin.job.JobRegistry;
import io.wakeline.admin.job.JobStatus;
import io.wakeline.admin.monitor.ClusterMonitor;
import io.wakeline.admin.monitor.StatusSnapshot;
import io.wakeline.admin.monitor.TableOverview;
import io.wakeline.admin.monitor.TableSample;
import io.wakeline.admin.status.DiagnosticResult;
import io.wakeline.admin.status.TableDiagnosis;
import io.wakeline.admin.status.TableStatus;
import io.wakeline.admin.text.CredentialRedactor;
import io.wakeline.admin.validation.ValidationStatus;
import io.wakeline.console.http.ApiResponse;
import io.wakeline.console.http.ApiRoute;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import org.eclipse.jetty.http.HttpStatus;
import org.jspecify.annotations.Nullable;

/** The routes that serve the monitor's latest poll. None of them queries a server. */
public final class StatusRoutes {
  private static final Duration FIRST_POLL_TIMEOUT = Duration.ofSeconds(20);
  private static final int TREND_SAMPLE_COUNT = 24;

  private final ClusterMonitor monitor;
  private final JobRegistry jobs;
  private final boolean isReadOnly;

  /**
   * What every page shows.
   *
   * @param time when the latest poll started, or null before the first has finished
   * @param now the console's clock, against which a page computes ages
   */
  record ConsoleState(
      @Nullable Instant time,
      Instant now,
      List<String> errors,
      boolean readOnly,
      List<JobStatus> jobs) {}

  record Overview(@JsonUnwrapped ConsoleState state, List<OverviewRow> tables) {}

  /**
   * One table of the overview.
   *
   * @param cause the text of the table's most severe finding
   * @param snapshotDone the completed fraction of a running snapshot
   * @param rates the latest values of {@code eventsPerSecond}, oldest first
   */
  record OverviewRow(
      @JsonUnwrapped TableOverview table,
      @Nullable String behind,
      @Nullable String cause,
      @Nullable Double snapshotDone,
      @Nullable ValidationSummary validation,
      List<@Nullable Double> rates) {}

  record ValidationSummary(@Nullable Instant equalSince, long differences) {}

  /** A table's page. {@code overview} is null if the latest poll has no such table. */
  record TableDetail(
      @JsonUnwrapped ConsoleState state,
      @Nullable TableOverview overview,
      @Nullable TableDiagnosis status,
      List<TableSample> history) {}

  public StatusRoutes(ClusterMonitor monitor, JobRegistry jobs, boolean isReadOnly) {
    this.monitor = monitor;
    this.jobs = jobs;
    this.isReadOnly = isReadOnly;
  }

  public List<ApiRoute> listRoutes() {
    return List.of(
        ApiRoute.ofGet("/metrics", request -> getMetrics()),
        ApiRoute.ofGet("/api/v1/tables", request -> listStatuses()),
        ApiRoute.ofGet("/api/v1/overview", request -> getOverview()),
        ApiRoute.ofGet(
            "/api/v1/tables/{table}", request -> getTableDetail(request.getTable().toString())));
  }

  private ApiResponse getMetrics() {
    return new ApiResponse(
        HttpStatus.OK_200, ClusterMonitor.METRICS_CONTENT_TYPE, monitor.formatMetrics());
  }

  /** An empty array would read as "nothing is unhealthy", so an unknown state is a 503. */
  private ApiResponse listStatuses() {
    if (!new PollingDeadline(FIRST_POLL_TIMEOUT)
        .waitUntil(() -> monitor.getSnapshot().time() != null)) {
      throw new AdminException(
          ErrorKind.UNREACHABLE, "The first poll of the servers has not finished. Try again.");
    }
    StatusSnapshot snapshot = monitor.getSnapshot();
    List<TableDiagnosis> diagnoses = snapshot.listDiagnoses();
    if (diagnoses.isEmpty() && !snapshot.errors().isEmpty()) {
      throw new AdminException(ErrorKind.UNREACHABLE, String.join("\n", snapshot.errors()));
    }
    return ApiResponse.ofJson(diagnoses);
  }

  private ApiResponse getOverview() {
    StatusSnapshot snapshot = monitor.getSnapshot();
    return ApiResponse.ofJson(
        new Overview(
            createState(snapshot), snapshot.tables().stream().map(this::createRow).toList()));
  }

  private ApiResponse getTableDetail(String table) {
    StatusSnapshot snapshot = monitor.getSnapshot();
    TableOverview overview = snapshot.findTable(table).orElse(null);
    return ApiResponse.ofJson(
        new TableDetail(
            createState(snapshot),
            overview,
            overview == null ? null : overview.diagnosis(),
            monitor.getHistory(table)));
  }

  private ConsoleState createState(StatusSnapshot snapshot) {
    return new ConsoleState(
        snapshot.time(),
        Instant.now(),
        snapshot.errors().stream().map(CredentialRedactor::redactUrlCredentials).toList(),
        isReadOnly,
        jobs.listJobs());
  }

  private OverviewRow createRow(TableOverview table) {
    TableDiagnosis diagnosis = table.diagnosis();
    if (diagnosis == null) {
      return new OverviewRow(table, null, table.error(), null, null, List.of());
    }
    List<TableSample> history = monitor.getHistory(table.table());
    ValidationStatus validation = diagnosis.validation();
    return new OverviewRow(
        table,
        diagnosis.firstProblemStage(),
        diagnosis.findings().stream()
            .max(Comparator.comparing(DiagnosticResult::severity))
            .map(DiagnosticResult::text)
            .orElse(null),
        diagnosis.report().engine().snapshots().stream()
            .findFirst()
            .map(TableStatus.SnapshotStatus::completedFraction)
            .orElse(null),
        validation == null
            ? null
            : new ValidationSummary(validation.equalSince(), validation.differenceCount()),
        history.stream()
            .skip(Math.max(0, history.size() - TREND_SAMPLE_COUNT))
            .map(TableSample::eventsPerSecond)
            .toList());
  }
}
