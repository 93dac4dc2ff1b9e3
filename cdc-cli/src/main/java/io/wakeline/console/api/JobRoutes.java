package io.wakeline.console.api;

import io.wakeline.admin.client.CassandraTableName;
import io.wakeline.admin.job.JobDefinition;
import io.wakeline.admin.job.JobRegistry;
import io.wakeline.admin.progress.ProgressListener;
import io.wakeline.admin.rewind.RewindRequest;
import io.wakeline.admin.status.PipelineStage;
import io.wakeline.admin.text.UnitFormat;
import io.wakeline.console.http.ApiRequest;
import io.wakeline.console.http.ApiResponse;
import io.wakeline.console.http.ApiRoute;
import io.wakeline.console.http.HttpStatusException;
import java.time.Clock;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.eclipse.jetty.http.HttpStatus;
import org.jspecify.annotations.Nullable;

/** The routes that start, list and cancel jobs. A request is validated before its job starts. */
public final class JobRoutes {
  private final TableOperationFactory operations;
  private final JobRegistry jobs;

  record EmptyBody() {}

  record BackfillBody(@Nullable List<String> partitions) {}

  record VerifyBody(boolean repair) {}

  record ReindexBody(boolean deleteOld) {}

  record RewindBody(@Nullable String time, @Nullable String position, @Nullable String stage) {}

  public JobRoutes(TableOperationFactory operations, JobRegistry jobs) {
    this.operations = operations;
    this.jobs = jobs;
  }

  public List<ApiRoute> listRoutes() {
    return List.of(
        ApiRoute.ofGet("/api/v1/jobs", request -> ApiResponse.ofJson(jobs.listJobs())),
        ApiRoute.ofGet("/api/v1/jobs/{id}", this::getJob),
        ApiRoute.ofPost("/api/v1/jobs/{id}/cancel", this::cancelJob),
        createRoute("apply", true, DraftBody.class, operations::createApply),
        createRoute(
            "disable", false, EmptyBody.class, (table, body) -> operations.createDisable(table)),
        createRoute(
            "pause", false, EmptyBody.class, (table, body) -> operations.createPause(table, true)),
        createRoute(
            "resume",
            false,
            EmptyBody.class,
            (table, body) -> operations.createPause(table, false)),
        createRoute(
            "backfill",
            true,
            BackfillBody.class,
            (table, body) -> operations.createBackfill(table, parsePartitions(body))),
        createRoute(
            "verify",
            true,
            VerifyBody.class,
            (table, body) -> operations.createVerify(table, body.repair())),
        createRoute(
            "reindex",
            true,
            ReindexBody.class,
            (table, body) -> operations.createReindex(table, body.deleteOld())),
        createRoute(
            "rollback", true, EmptyBody.class, (table, body) -> operations.createRollback(table)),
        createRoute(
            "delete-standby",
            true,
            EmptyBody.class,
            (table, body) -> operations.createStandbyDeletion(table)),
        // An interrupt could leave the stage's connectors stopped.
        createRoute(
            "rewind",
            false,
            RewindBody.class,
            (table, body) -> operations.createRewind(table, parseRewind(body))),
        createRoute(
            "retry", true, EmptyBody.class, (table, body) -> operations.createRetry(table)));
  }

  private <T> ApiRoute createRoute(
      String action,
      boolean isCancellable,
      Class<T> bodyType,
      BiFunction<CassandraTableName, T, Function<ProgressListener, String>> operationFactory) {
    return ApiRoute.ofPost(
        "/api/v1/tables/{table}/" + action,
        request -> {
          CassandraTableName table = request.getTable();
          Function<ProgressListener, String> operation =
              operationFactory.apply(table, request.readBody(bodyType));
          return ApiResponse.ofJson(
              HttpStatus.ACCEPTED_202,
              jobs.startJob(new JobDefinition(table, action, isCancellable, operation)));
        });
  }

  private ApiResponse getJob(ApiRequest request) {
    return ApiResponse.ofJson(
        jobs.findJob(request.getPathParameter("id"))
            .orElseThrow(
                () ->
                    new HttpStatusException(
                        HttpStatus.NOT_FOUND_404,
                        "No job has this id. A restart of the console discards its jobs.")));
  }

  private ApiResponse cancelJob(ApiRequest request) {
    jobs.cancelJob(request.getPathParameter("id"));
    return getJob(request);
  }

  private static List<String> parsePartitions(BackfillBody body) {
    List<String> partitions = Objects.requireNonNullElse(body.partitions(), List.of());
    if (partitions.stream().anyMatch(Objects::isNull)) {
      throw new HttpStatusException(
          HttpStatus.BAD_REQUEST_400, "partitions must not contain null.");
    }
    return partitions;
  }

  private static RewindRequest parseRewind(RewindBody body) {
    return RewindRequest.parse(
        body.time() == null
            ? null
            : ApiRequest.parseInput(
                body.time(), text -> UnitFormat.parseTime(text, Clock.systemUTC())),
        body.position(),
        body.stage() == null ? null : ApiRequest.parseInput(body.stage(), PipelineStage::parse));
  }
}
