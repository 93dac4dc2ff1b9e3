package io.wakeline.cli.command;

import io.wakeline.admin.AdminServices;
import io.wakeline.admin.client.ResyncSignal;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.text.UnitFormat;
import io.wakeline.admin.verify.DocumentDifference;
import io.wakeline.admin.verify.TargetVerifier;
import io.wakeline.admin.verify.VerificationRequest;
import io.wakeline.admin.verify.VerificationResult;
import io.wakeline.cli.output.ConsolePrinter;
import io.wakeline.cli.output.ExitCode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "verify",
    description = {
      "Compare a table with its index and its row topic, and list what differs.",
      "Lists missing, different and extra rows, and exits with 1 if there are any. It is safe"
          + " under live writes: each difference is checked again once the pipeline has caught up."
    },
    footerHeading = "%nExamples:%n",
    footer = {"  ./cdc verify shop.orders", "  ./cdc verify shop.orders --repair"})
final class VerifyCommand extends TableCommand {
  /**
   * The texts that differ between the copies of a table.
   *
   * @param wireName the value of {@code target} in JSON output
   * @param suffix follows the table's name and each difference in text output
   * @param advice how to remove a difference that a repair leaves
   */
  private record Target(String wireName, String name, String suffix, String advice) {
    static final Target INDEX =
        new Target(
            "index",
            "index",
            "",
            "An extra document whose id is no key of the table has to be deleted manually.");
    static final Target ROW_TOPIC =
        new Target(
            "rowTopic",
            "row topic",
            " (row topic)",
            "To write the topic anew, apply the table's definition without rowTopic and diffTopic, and then with them.");
  }

  @Option(
      names = "--repair",
      description =
          "Have the engine send those rows again. Exits with 0 once all are verified as repaired.")
  boolean repair;

  @Option(
      names = "--timeout",
      paramLabel = "SPAN",
      description = "How long to wait, each time, for the pipeline to catch up. Default: 5m.")
  Duration timeout = Duration.ofMinutes(5);

  @Option(names = "--index", description = "Compare the index. Default: all that the table has.")
  boolean index;

  @Option(names = "--rows", description = "Compare the row topic, applied by key.")
  boolean rows;

  @Override
  ExitCode run(AdminServices services, ConsolePrinter terminal) {
    TablePipeline pipeline = services.loadPipelines().resolvePipeline(table);
    services.getDefinitionAdmin().requireKnownDefinition(pipeline);
    if (rows) {
      pipeline.requireRowTopic();
    }
    boolean comparesRowTopic = rows || (!index && pipeline.hasRowTopic());
    List<ExitCode> exitCodes = new ArrayList<>();
    if (index || !comparesRowTopic || (!rows && pipeline.hasIndex())) {
      exitCodes.add(
          verifyTarget(services.getVerificationService(), Target.INDEX, pipeline, terminal));
    }
    if (comparesRowTopic) {
      exitCodes.add(
          verifyTarget(services.getRowTopicVerifier(), Target.ROW_TOPIC, pipeline, terminal));
    }
    return exitCodes.contains(ExitCode.FAILED) ? ExitCode.FAILED : ExitCode.OK;
  }

  private ExitCode verifyTarget(
      TargetVerifier verification, Target target, TablePipeline pipeline, ConsolePrinter terminal) {
    VerificationRequest request =
        new VerificationRequest(pipeline, timeout, /* requiresRecheck= */ false, terminal);
    ResyncSignal repairSignal = new ResyncSignal("repair by ./cdc verify");
    Consumer<DocumentDifference> printer =
        difference -> printDifference(difference, target, "", terminal);
    VerificationResult result =
        repair
            ? verification.planRepair(request, repairSignal, printer)
            : verification.verifyTable(request, printer);

    Map<String, Object> summary = new LinkedHashMap<>();
    summary.put("table", pipeline.table().toString());
    summary.put("target", target.wireName());
    summary.put("rows", result.rowCount());
    for (DocumentDifference.Kind kind : DocumentDifference.Kind.values()) {
      summary.put(kind.toString(), result.getCount(kind));
    }
    String summaryText =
        "%s: %s compared; %s missing, %s different, %s extra."
            .formatted(
                pipeline.table() + target.suffix(),
                UnitFormat.formatCount(result.rowCount(), "row"),
                summary.get("missing"),
                summary.get("different"),
                summary.get("extra"));
    if (result.getDifferenceCount() == 0) {
      terminal.printResult(summary, () -> summaryText);
      return ExitCode.OK;
    }
    if (!repair) {
      terminal.printResult(summary, () -> summaryText);
      terminal.printNotice("To repair them: ./cdc verify " + pipeline.table() + " --repair");
      return ExitCode.FAILED;
    }

    terminal.printNotice(summaryText + " Repairing.");
    long unrepairedCount =
        verification
            .repairTable(
                request,
                repairSignal,
                difference -> printDifference(difference, target, "still ", terminal))
            .getDifferenceCount();
    summary.put("unrepaired", unrepairedCount);
    terminal.printResult(
        summary,
        () ->
            unrepairedCount == 0
                ? "Repaired. The " + target.name() + " equals the table."
                : UnitFormat.formatCount(unrepairedCount, "difference")
                    + " left. See ./cdc dead-letters "
                    + pipeline.table()
                    + ". "
                    + target.advice());
    return unrepairedCount == 0 ? ExitCode.OK : ExitCode.FAILED;
  }

  private static void printDifference(
      DocumentDifference difference, Target target, String prefix, ConsolePrinter terminal) {
    Map<String, Object> result = new LinkedHashMap<>();
    result.put("difference", prefix + difference.kind());
    result.put("target", target.wireName());
    result.put("id", difference.documentId());
    List<String> fields = difference.fields();
    if (!fields.isEmpty()) {
      result.put("fields", fields);
    }
    String suffix = fields.isEmpty() ? target.suffix() : "  in " + String.join(", ", fields);
    terminal.printResult(
        result,
        () -> "%s%-9s  %s%s".formatted(prefix, difference.kind(), difference.documentId(), suffix));
  }
}
