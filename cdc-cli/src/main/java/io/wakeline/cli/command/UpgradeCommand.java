package io.wakeline.cli.command;

import io.wakeline.admin.AdminServices;
import io.wakeline.admin.client.AgentRelease;
import io.wakeline.admin.plan.PlanStep;
import io.wakeline.cli.output.ConsolePrinter;
import io.wakeline.cli.output.ExitCode;
import io.wakeline.cli.output.PlanRunner;
import java.time.Duration;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "upgrade",
    description = {
      "Update the connectors to this release, and show which agents are still old.",
      "One connector at a time, sinks first. Each keeps its settings and secrets, and resumes from"
          + " its checkpoint. Safe to repeat."
    },
    footerHeading = "%nExamples:%n",
    footer = {"  ./cdc upgrade --dry-run", "  ./cdc upgrade"})
final class UpgradeCommand extends ClusterCommand {
  @Option(
      names = "--timeout",
      paramLabel = "SPAN",
      description = "How long each connector may take to run again. Default: 5m.")
  Duration timeout = Duration.ofMinutes(5);

  @Option(
      names = "--dry-run",
      description = "Print the pulsar-admin commands and the agents, and change nothing.")
  boolean dryRun;

  @Override
  ExitCode run(AdminServices services, ConsolePrinter terminal) {
    services.getServerVersionGuard().requireSupportedServers(terminal);
    List<PlanStep> steps = services.getUpgradePlanner().planSteps(timeout);
    if (steps.isEmpty()) {
      terminal.printNotice(
          "No connector was found. Check pulsar.connectorNamespaces, and that the login may list"
              + " their sources, sinks and functions. Upgrade the connectors before the agents.");
    }
    PlanRunner.executeSteps(steps, dryRun, terminal);
    printAgents(services, terminal);
    return steps.isEmpty() ? ExitCode.FAILED : ExitCode.OK;
  }

  private static void printAgents(AdminServices services, ConsolePrinter terminal) {
    List<AgentRelease> agents = AgentRelease.readAll(services.getCassandra());
    for (AgentRelease agent : agents) {
      terminal.printResult(
          agent,
          () ->
              "agent on %s: %s (%s)"
                  .formatted(agent.address(), agent.state().getWireName(), agent.detail()));
    }
    if (agents.stream().anyMatch(agent -> agent.state() == AgentRelease.State.OLD)) {
      terminal.printNotice(
          "After the connectors, on one old node at a time: run nodetool drain, stop Cassandra,"
              + " replace cdc-agent.jar and start it. Check with: ./cdc upgrade --dry-run");
    }
  }
}
