package io.wakeline.cli.command;

import io.wakeline.admin.AdminServices;
import io.wakeline.admin.client.PollingDeadline;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.status.PipelineStage;
import io.wakeline.cli.output.ConsolePrinter;
import io.wakeline.cli.output.ExitCode;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "wait",
    description = {
      "Return once all that was written before now is searchable.",
      "That includes any backfill, and the row and diff topics. Exits with 4 when the time runs out, and says which stage is"
          + " behind; and with 1 if there are dead letters, or the table is paused."
    },
    footerHeading = "%nExamples:%n",
    footer = {"  ./load-data && ./cdc wait shop.orders --timeout 5m && ./run-report"})
final class WaitCommand extends TableCommand {
  @Option(names = "--timeout", paramLabel = "SPAN", description = "Default: 60s.")
  Duration timeout = Duration.ofSeconds(60);

  @Option(
      names = "--stage",
      paramLabel = "STAGE",
      description = "Wait only for this stage: engine, sink or row-function. Default: all.")
  @Nullable PipelineStage stage;

  @Override
  ExitCode run(AdminServices services, ConsolePrinter terminal) {
    TablePipeline pipeline = services.loadPipelines().resolvePipeline(table);
    if (stage == PipelineStage.ROW_FUNCTION) {
      pipeline.requireRowTopic();
    }
    awaitWatermark(
        services,
        pipeline,
        stage == null ? EnumSet.allOf(PipelineStage.class) : Set.of(stage),
        new PollingDeadline(timeout),
        terminal);
    return ExitCode.OK;
  }

  static void awaitWatermark(
      AdminServices services,
      TablePipeline pipeline,
      Set<PipelineStage> stages,
      PollingDeadline deadline,
      ConsolePrinter terminal) {
    Instant watermark =
        services.getWatermarkWaiter().awaitWatermark(pipeline, stages, deadline, terminal);
    services.getDeadLetterAdmin().requireNoDeadLetters(pipeline, watermark);
    String state =
        stages.contains(PipelineStage.SINK) && pipeline.hasIndex() ? "searchable" : "published";
    terminal.printResult(
        Map.of("table", pipeline.table().toString(), state + "UpTo", watermark),
        () -> pipeline.table() + " is " + state + " up to " + watermark + ".");
  }
}
