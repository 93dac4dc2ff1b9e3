package io.wakeline.cli.command;

import io.wakeline.admin.AdminServices;
import io.wakeline.admin.plan.PlanStep;
import io.wakeline.cli.output.ConsolePrinter;
import io.wakeline.cli.output.ExitCode;
import io.wakeline.cli.output.PlanRunner;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "setup",
    description = {
      "Check the servers' versions, and create the Pulsar namespace.",
      "Safe to repeat. The enable command does this too."
    },
    footerHeading = "%nExamples:%n",
    footer = {"  ./cdc setup --dry-run", "  ./cdc setup --retention 7d --retention-size 51200"})
final class SetupCommand extends ClusterCommand {
  @Option(
      names = "--retention",
      paramLabel = "SPAN",
      description = "How long read messages are kept for rewinds. Default: as it is, or else 1d.")
  @Nullable Duration retention;

  @Option(
      names = "--retention-size",
      paramLabel = "MIB",
      description = "How much of them is kept on each topic. Default: as it is, or else 1024.")
  @Nullable Integer retentionMib;

  @Option(names = "--dry-run", description = "Print the pulsar-admin commands, and change nothing.")
  boolean dryRun;

  @Override
  ExitCode run(AdminServices services, ConsolePrinter terminal) {
    services.getServerVersionGuard().requireSupportedServers(terminal);
    List<PlanStep> steps = services.getSetupPlanner().planSteps(retention, retentionMib);
    PlanRunner.executeSteps(steps, dryRun, terminal);
    if (steps.isEmpty()) {
      terminal.printNotice(
          String.join(", ", services.getConfiguration().getNamespaces()) + " is already set up.");
    }
    return ExitCode.OK;
  }
}
