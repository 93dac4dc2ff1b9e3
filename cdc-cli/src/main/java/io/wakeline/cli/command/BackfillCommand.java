package io.wakeline.cli.command;

import io.wakeline.admin.AdminServices;
import io.wakeline.admin.client.PollingDeadline;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.status.PipelineStage;
import io.wakeline.admin.text.UnitFormat;
import io.wakeline.cli.output.ConsolePrinter;
import io.wakeline.cli.output.ExitCode;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "backfill",
    description = {
      "Send a table's rows again, and remove documents that have no row.",
      "It runs in the engine, beside live writes, and resumes after a crash. The index stays"
          + " searchable."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  ./cdc backfill shop.orders --wait",
      "  ./cdc backfill shop.orders --partition 32a --partition 32b",
      "  ./cdc backfill shop.stock --partition '[\"berlin\", 7]'"
    })
final class BackfillCommand extends TableCommand {
  @Option(
      names = {"-p", "--partition"},
      paramLabel = "KEY",
      description = "Only this partition; repeatable. A key of several columns is a JSON array.")
  List<String> partitionKeys = new ArrayList<>();

  @Option(names = "--wait", description = "Show progress, and return when it is all searchable.")
  boolean waitForCompletion;

  @Override
  ExitCode run(AdminServices services, ConsolePrinter terminal) {
    TablePipeline pipeline = services.loadPipelines().resolvePipeline(table);
    services
        .getBackfillService()
        .requestBackfill(pipeline, partitionKeys, "asked for with ./cdc backfill");
    String requestedRows =
        partitionKeys.isEmpty()
            ? "all rows"
            : UnitFormat.formatCount(partitionKeys.size(), "partition");
    terminal.printResult(
        Map.of("table", pipeline.table().toString(), "requested", requestedRows),
        () -> "Asked the engine to send " + requestedRows + " of " + pipeline.table() + " again.");
    if (waitForCompletion) {
      WaitCommand.awaitWatermark(
          services,
          pipeline,
          EnumSet.allOf(PipelineStage.class),
          PollingDeadline.unlimited(),
          terminal);
    } else {
      terminal.printNotice("Follow it with: ./cdc status " + pipeline.table());
    }
    return ExitCode.OK;
  }
}
