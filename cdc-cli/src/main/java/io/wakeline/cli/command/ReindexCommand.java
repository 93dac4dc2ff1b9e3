package io.wakeline.cli.command;

import io.wakeline.admin.AdminServices;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.admin.reindex.ReindexOptions;
import io.wakeline.admin.reindex.ReindexService;
import io.wakeline.cli.output.ConsolePrinter;
import io.wakeline.cli.output.ExitCode;
import io.wakeline.runtime.definition.IndexGeneration;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "reindex",
    description = {
      "Replace a table's index with a new one, with no downtime.",
      "Builds the next generation beside the live index, verifies it, and moves the name and its aliases. The previous generation is kept up to date for --rollback. Repeat the command to continue after an interruption."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  ./cdc reindex shop.products",
      "  ./cdc reindex shop.products --rollback",
      "  ./cdc reindex shop.products --delete-standby"
    })
final class ReindexCommand extends TableCommand {
  @Option(names = "--rollback", description = "Switch back to the previous generation.")
  boolean rollback;

  @Option(
      names = "--delete-standby",
      description =
          "Only delete the generations that are not live: previous ones, or an unfinished one.")
  boolean deleteStandby;

  @Option(names = "--delete-old", description = "Delete the previous generation after the switch.")
  boolean deleteOld;

  @Option(
      names = "--force",
      description = "Switch even if the new index fails a check, or if the live one is stopped.")
  boolean force;

  @Option(
      names = "--timeout",
      paramLabel = "SPAN",
      description = "How long to wait, each time, for the pipeline. Default: 24h.")
  Duration timeout = Duration.ofHours(24);

  @Override
  ExitCode run(AdminServices services, ConsolePrinter terminal) {
    if (Stream.of(rollback, deleteStandby, deleteOld || force).filter(isSet -> isSet).count() > 1) {
      throw new AdminException(
          ErrorKind.INVALID_INPUT,
          "--rollback and --delete-standby cannot be combined with each other, --delete-old or --force.");
    }
    TablePipeline pipeline =
        changeGenerations(
            services.getReindexService(),
            services.loadPipelines().resolvePipeline(table),
            terminal);
    IndexGeneration standby = pipeline.definition().standby();
    String indexName = services.getGenerationCatalog().findIndexName(pipeline).orElse("");
    Map<String, Object> result = new LinkedHashMap<>();
    result.put("table", pipeline.table().toString());
    result.put("generation", pipeline.generation().number());
    result.put("index", indexName);
    if (standby != null) {
      result.put("standbyGeneration", standby.number());
    }
    terminal.printResult(
        result,
        () ->
            "Readers of %s search generation %d: %s."
                .formatted(pipeline.table(), pipeline.generation().number(), indexName));
    if (standby != null) {
      terminal.printNotice(
          "The sink keeps generation %d up to date until: ./cdc reindex %s --delete-standby"
              .formatted(standby.number(), pipeline.table()));
    }
    return ExitCode.OK;
  }

  private TablePipeline changeGenerations(
      ReindexService service, TablePipeline pipeline, ConsolePrinter terminal) {
    if (rollback) {
      return service.rollBack(pipeline, timeout, terminal);
    } else if (deleteStandby) {
      return service.deleteStandby(pipeline, timeout, terminal);
    }
    return service.reindexTable(pipeline, new ReindexOptions(timeout, force, deleteOld), terminal);
  }
}
