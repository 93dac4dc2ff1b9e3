package io.wakeline.cli.command;

import io.wakeline.admin.AdminServices;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.rewind.RewindRequest;
import io.wakeline.admin.status.PipelineStage;
import io.wakeline.cli.output.ConsolePrinter;
import io.wakeline.cli.output.ExitCode;
import io.wakeline.runtime.pulsar.MessagePosition;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "rewind",
    description = {
      "Restart a stage from a time or a checkpoint.",
      "The engine reads again every row that changed since then, and publishes it with a new"
          + " version. The sink replays old events, which fills an index restored from a snapshot,"
          + " but changes nothing in one that has seen them. The stage's connector pauses meanwhile."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  ./cdc rewind shop.orders --time 2025-03-01T14:00+02:00",
      "  ./cdc rewind shop.orders --position sink@12:340",
      "  ./cdc rewind shop.orders --position earliest --stage sink"
    })
final class RewindCommand extends TableCommand {

  @Option(
      names = "--time",
      paramLabel = "TIME",
      description = "A time with a zone, or a span ago such as 15m.")
  @Nullable Instant time;

  @Option(
      names = "--position",
      paramLabel = "P",
      description = "A checkpoint as status prints it, or earliest.")
  @Nullable String position;

  @Option(
      names = "--stage",
      paramLabel = "STAGE",
      description = "engine or sink. Default: the checkpoint's own, or else engine.")
  @Nullable PipelineStage stage;

  @Override
  ExitCode run(AdminServices services, ConsolePrinter terminal) {
    RewindRequest request = RewindRequest.parse(time, position, stage);
    PipelineStage selectedStage = request.stage();
    TablePipeline pipeline = services.loadPipelines().resolvePipeline(table);
    Map<String, MessagePosition> newPositions =
        services.createRewinder(pipeline, selectedStage, terminal).rewindTo(request.target());
    List<String> restartPositions =
        newPositions.values().stream().map(MessagePosition::toString).toList();
    terminal.printResult(
        Map.of(
            "table",
            pipeline.table().toString(),
            "stage",
            selectedStage.toString(),
            "restartsAt",
            restartPositions),
        () -> request.describeResult(pipeline.table(), newPositions.values()));
    if (selectedStage == PipelineStage.SINK) {
      terminal.printNotice(
          "The index ignores events that it has seen. To repair documents: ./cdc verify --repair "
              + pipeline.table());
    }
    return ExitCode.OK;
  }
}
