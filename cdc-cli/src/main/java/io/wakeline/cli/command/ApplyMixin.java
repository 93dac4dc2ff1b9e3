package io.wakeline.cli.command;

import io.wakeline.admin.AdminServices;
import io.wakeline.admin.apply.ApplyOptions;
import io.wakeline.admin.apply.ApplyPlan;
import io.wakeline.admin.apply.ApplyRequest;
import io.wakeline.admin.client.PollingDeadline;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.status.PipelineStage;
import io.wakeline.cli.output.ConsolePrinter;
import io.wakeline.cli.output.ExitCode;
import io.wakeline.cli.output.PlanPrinter;
import io.wakeline.cli.output.PlanRunner;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options and the procedure that {@code apply} and {@code enable} share. */
final class ApplyMixin {
  @Option(names = "--dry-run", description = "Print the CQL and commands, and change nothing.")
  boolean dryRun;

  @Option(names = "--wait", description = "Return only when the existing rows are searchable.")
  boolean waitForCompletion;

  @Option(
      names = "--timeout",
      paramLabel = "SPAN",
      description =
          "How long to wait, in all; then exit with 4. Default: 2m for the start, and no limit for a reindex or --wait.")
  @Nullable Duration timeout;

  @Option(
      names = "--delete-old-index",
      description = "After a reindex, delete the replaced index. Default: keep it for a rollback.")
  boolean deleteOldIndex;

  /**
   * Plans and applies {@code request}. {@code unchangedText} is printed if there is nothing to
   * change.
   */
  ExitCode applyRequest(
      ApplyRequest request, String unchangedText, AdminServices services, ConsolePrinter terminal) {
    ApplyPlan plan = services.getApplyPlanner().createPlan(request);
    PlanPrinter.printTableNotices(plan, terminal);
    PlanRunner.executeSteps(plan.steps(), dryRun, terminal);
    if (!plan.hasChanges()) {
      terminal.printNotice(unchangedText);
    }
    if (dryRun) {
      return ExitCode.OK;
    }
    PollingDeadline deadline =
        timeout == null ? PollingDeadline.unlimited() : new PollingDeadline(timeout);
    List<TablePipeline> runningPipelines =
        services
            .getApplyService()
            .completePlan(plan, new ApplyOptions(timeout, deleteOldIndex), terminal)
            .stream()
            .filter(pipeline -> waitForCompletion || !pipeline.definition().paused())
            .toList();
    if (waitForCompletion) {
      Set<PipelineStage> lastStages =
          request.withSink()
              ? EnumSet.allOf(PipelineStage.class)
              : Set.of(PipelineStage.ROW_FUNCTION);
      runningPipelines.forEach(
          pipeline ->
              WaitCommand.awaitWatermark(services, pipeline, lastStages, deadline, terminal));
    } else if (!runningPipelines.isEmpty()) {
      terminal.printNotice(
          "Changes are flowing. Follow them with: ./cdc status"
              + (request.table() == null ? "" : " " + request.table()));
    }
    return ExitCode.OK;
  }
}
