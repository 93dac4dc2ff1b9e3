package io.wakeline.console.api;

import io.wakeline.admin.AdminServices;
import io.wakeline.admin.apply.ApplyOptions;
import io.wakeline.admin.apply.ApplyPlan;
import io.wakeline.admin.client.CassandraTableName;
import io.wakeline.admin.client.PollingDeadline;
import io.wakeline.admin.client.ResyncSignal;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.admin.plan.PlanStep;
import io.wakeline.admin.progress.ProgressIndicator;
import io.wakeline.admin.progress.ProgressListener;
import io.wakeline.admin.reindex.ReindexOptions;
import io.wakeline.admin.rewind.RewindRequest;
import io.wakeline.admin.status.PipelineStage;
import io.wakeline.admin.text.UnitFormat;
import io.wakeline.admin.verify.DocumentDifference;
import io.wakeline.admin.verify.TargetVerifier;
import io.wakeline.admin.verify.VerificationRequest;
import io.wakeline.admin.verify.VerificationResult;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Binds each action to the admin services that its command calls. A factory method resolves the
 * table, so that a wrong request fails before a job starts; the operation returns its summary.
 */
public final class TableOperationFactory {
  private static final Duration PAUSE_TIMEOUT = Duration.ofMinutes(2);
  private static final Duration VERIFY_TIMEOUT = Duration.ofMinutes(5);
  private static final Duration REINDEX_TIMEOUT = Duration.ofHours(24);

  private final AdminServices services;

  public TableOperationFactory(AdminServices services) {
    this.services = services;
  }

  Function<ProgressListener, String> createApply(CassandraTableName table, DraftBody body) {
    ApplyPlan plan = body.createPlan(services, table);
    Long revision = body.revision();
    if (revision != null && revision != plan.tables().get(0).current().definition().revision()) {
      throw new AdminException(
          ErrorKind.FAILED,
          "The definition of "
              + table
              + " has changed since it was loaded. Reload it, and repeat the edit.");
    }
    return listener -> {
      executeSteps(plan.steps(), listener);
      TablePipeline pipeline =
          services
              .getApplyService()
              .completePlan(plan, new ApplyOptions(null, false), listener)
              .get(0);
      return pipeline.definition().paused()
          ? "Applied. The table stays paused."
          : "Applied. " + awaitPipeline(pipeline, listener);
    };
  }

  Function<ProgressListener, String> createDisable(CassandraTableName table) {
    List<PlanStep> steps =
        services.createDisablePlanner(resolvePipeline(table)).planSteps(false, false);
    return listener -> {
      executeSteps(steps, listener);
      return "CDC is off. The index and the topics remain.";
    };
  }

  Function<ProgressListener, String> createPause(CassandraTableName table, boolean isPaused) {
    TablePipeline pipeline = resolvePipeline(table);
    return listener -> {
      services
          .getPauseService()
          .setPaused(pipeline, isPaused, new PollingDeadline(PAUSE_TIMEOUT), listener);
      return isPaused ? "Paused. Changes wait in Pulsar." : "Resumed.";
    };
  }

  Function<ProgressListener, String> createBackfill(
      CassandraTableName table, List<String> partitionKeys) {
    TablePipeline pipeline = resolvePipeline(table);
    return listener -> {
      services
          .getBackfillService()
          .requestBackfill(pipeline, partitionKeys, "asked for in the console");
      return awaitPipeline(pipeline, listener);
    };
  }

  Function<ProgressListener, String> createVerify(CassandraTableName table, boolean repair) {
    TablePipeline pipeline = resolvePipeline(table);
    services.getDefinitionAdmin().requireKnownDefinition(pipeline);
    return listener -> {
      VerificationRequest request =
          new VerificationRequest(pipeline, VERIFY_TIMEOUT, /* requiresRecheck= */ false, listener);
      List<String> summaries = new ArrayList<>();
      if (pipeline.hasIndex() || !pipeline.hasRowTopic()) {
        summaries.add(verifyTarget(services.getVerificationService(), "index", request, repair));
      }
      if (pipeline.hasRowTopic()) {
        summaries.add(verifyTarget(services.getRowTopicVerifier(), "row topic", request, repair));
      }
      return String.join("\n", summaries);
    };
  }

  Function<ProgressListener, String> createReindex(CassandraTableName table, boolean deleteOld) {
    TablePipeline pipeline = resolvePipeline(table);
    return listener ->
        describeLiveIndex(
            services
                .getReindexService()
                .reindexTable(
                    pipeline, new ReindexOptions(REINDEX_TIMEOUT, false, deleteOld), listener));
  }

  Function<ProgressListener, String> createRollback(CassandraTableName table) {
    TablePipeline pipeline = resolvePipeline(table);
    return listener ->
        describeLiveIndex(
            services.getReindexService().rollBack(pipeline, REINDEX_TIMEOUT, listener));
  }

  Function<ProgressListener, String> createStandbyDeletion(CassandraTableName table) {
    TablePipeline pipeline = resolvePipeline(table);
    return listener ->
        describeLiveIndex(
            services.getReindexService().deleteStandby(pipeline, REINDEX_TIMEOUT, listener));
  }

  Function<ProgressListener, String> createRewind(CassandraTableName table, RewindRequest request) {
    TablePipeline pipeline = resolvePipeline(table);
    return listener ->
        request.describeResult(
            table,
            services
                .createRewinder(pipeline, request.stage(), listener)
                .rewindTo(request.target())
                .values());
  }

  Function<ProgressListener, String> createRetry(CassandraTableName table) {
    TablePipeline pipeline = resolvePipeline(table);
    return listener -> {
      LongAdder retriedCount = new LongAdder();
      services
          .getDeadLetterAdmin()
          .retryDeadLetters(pipeline, deadLetter -> retriedCount.increment());
      return "Retried "
          + UnitFormat.formatCount(retriedCount.sum(), "dead letter")
          + ". "
          + awaitPipeline(pipeline, listener);
    };
  }

  private static String verifyTarget(
      TargetVerifier verification, String targetName, VerificationRequest request, boolean repair) {
    ProgressListener listener = request.progressListener();
    ResyncSignal signal = new ResyncSignal("repair from the console");
    Consumer<DocumentDifference> logger =
        difference -> listener.onNotice(formatDifference(difference));
    VerificationResult result =
        repair
            ? verification.planRepair(request, signal, logger)
            : verification.verifyTable(request, logger);
    String summary =
        "%s compared with the %s: %s."
            .formatted(
                UnitFormat.formatCount(result.rowCount(), "row"),
                targetName,
                UnitFormat.formatCount(result.getDifferenceCount(), "difference"));
    if (result.getDifferenceCount() == 0) {
      return summary;
    } else if (!repair) {
      throw new AdminException(ErrorKind.FAILED, summary + " Verify with repair to fix them.");
    }
    long unrepairedCount =
        verification
            .repairTable(
                request,
                signal,
                difference -> listener.onNotice("still " + formatDifference(difference)))
            .getDifferenceCount();
    if (unrepairedCount > 0) {
      throw new AdminException(
          ErrorKind.FAILED,
          "%s %,d left after the repair. See the dead letters."
              .formatted(summary, unrepairedCount));
    }
    return summary + " All are repaired.";
  }

  /** Waits as {@code cdc wait} does, which fails if rows were dead-lettered. */
  private String awaitPipeline(TablePipeline pipeline, ProgressListener listener) {
    Instant watermark =
        services
            .getWatermarkWaiter()
            .awaitWatermark(
                pipeline,
                EnumSet.allOf(PipelineStage.class),
                PollingDeadline.unlimited(),
                listener);
    services.getDeadLetterAdmin().requireNoDeadLetters(pipeline, watermark);
    return "Every write up to %s is %s."
        .formatted(watermark, pipeline.hasIndex() ? "searchable" : "published");
  }

  private String describeLiveIndex(TablePipeline pipeline) {
    return "Readers search generation %d: %s."
        .formatted(
            pipeline.generation().number(),
            services.getGenerationCatalog().findIndexName(pipeline).orElse(""));
  }

  private TablePipeline resolvePipeline(CassandraTableName table) {
    return services.loadPipelines().resolvePipeline(table);
  }

  private static void executeSteps(List<PlanStep> steps, ProgressListener listener) {
    try (ProgressIndicator progress = listener.startPhase("Applying")) {
      for (PlanStep step : steps) {
        progress.showWaiting(step.summary());
        step.action().run();
        listener.onNotice(step.summary());
      }
    }
  }

  private static String formatDifference(DocumentDifference difference) {
    return difference.kind()
        + " "
        + difference.documentId()
        + (difference.fields().isEmpty() ? "" : " in " + String.join(", ", difference.fields()));
  }
}
