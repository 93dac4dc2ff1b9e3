package io.wakeline.cli.command;

import io.wakeline.admin.AdminServices;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.admin.events.TailedTopic;
import io.wakeline.admin.events.TopicTailer;
import io.wakeline.cli.output.ConsolePrinter;
import io.wakeline.cli.output.EventPrinter;
import io.wakeline.cli.output.ExitCode;
import java.time.Instant;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "tail",
    description = {
      "Print a table's events as they come.",
      "It leaves no subscription behind, and takes nothing from other consumers."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  ./cdc tail shop.orders",
      "  ./cdc tail shop.orders --from-start --no-follow --json",
      "  ./cdc tail shop.orders --changes --since 10m",
      "  ./cdc tail shop.orders --rows --no-follow"
    })
final class TailCommand extends TableCommand {
  @Option(
      names = "--changes",
      description = "Print the change stream: each mutation as it was written.")
  boolean changes;

  @Option(
      names = "--rows",
      description =
          "Print the row topic. With --from-start, that is the whole table and then its changes.")
  boolean rows;

  @Option(
      names = "--diff",
      description = "Print the diff topic: each row before and after a change.")
  boolean diff;

  @Option(names = "--from-start", description = "Begin with the oldest event that remains.")
  boolean fromStart;

  @Option(
      names = "--since",
      paramLabel = "TIME",
      description = "Begin at a time with a zone, or a span ago such as 10m.")
  @Nullable Instant since;

  @Option(
      names = "--no-follow",
      description = "Stop at the newest event. Implies --from-start, unless --since is given.")
  boolean noFollow;

  @Option(
      names = {"-n", "--limit"},
      paramLabel = "N",
      description = "Stop after so many events.")
  long maxEventCount = Long.MAX_VALUE;

  @Override
  ExitCode run(AdminServices services, ConsolePrinter terminal) {
    if (fromStart && since != null) {
      throw new AdminException(
          ErrorKind.INVALID_INPUT, "Give either --from-start or --since, not both.");
    }
    TailedTopic topic = selectTopic();
    Instant startTime = since == null && (fromStart || noFollow) ? TopicTailer.EARLIEST : since;
    services
        .createTailer(
            services.loadPipelines().resolvePipeline(table),
            topic,
            new EventPrinter(topic, terminal))
        .readEvents(startTime, !noFollow, maxEventCount);
    return ExitCode.OK;
  }

  private TailedTopic selectTopic() {
    if (Stream.of(changes, rows, diff).filter(isSet -> isSet).count() > 1) {
      throw new AdminException(
          ErrorKind.INVALID_INPUT, "Give only one of --changes, --rows and --diff.");
    }
    if (changes) {
      return TailedTopic.CHANGES;
    }
    return rows ? TailedTopic.ROWS : diff ? TailedTopic.DIFF : TailedTopic.DATA;
  }
}
