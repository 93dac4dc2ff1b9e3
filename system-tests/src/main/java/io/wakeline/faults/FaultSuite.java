package io.wakeline.faults;

import io.wakeline.environment.ServerVersions;
import io.wakeline.faults.cluster.ClusterTopology;
import io.wakeline.faults.cluster.FaultTestCluster;
import io.wakeline.faults.cluster.PrivateNamespaces;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

/** Runs scenarios sequentially on a shared cluster, and prints a report row for each. */
@Command(
    name = "scripts/faults",
    description =
        "Injects faults into local clusters under load, and counts anomalies on the data"
            + " topic and in the index. Exits with 1 if any scenario fails.",
    showDefaultValues = true)
public final class FaultSuite implements Callable<Integer> {
  @Parameters(
      paramLabel = "SCENARIO",
      showDefaultValue = CommandLine.Help.Visibility.NEVER,
      description =
          "Names from docs/fault-suite.md; a+b runs two concurrently. All but the soak if none is given.")
  private List<String> scenarioArguments = new ArrayList<>();

  @CommandLine.Mixin private SuiteOptions options = new SuiteOptions();

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Prints this.")
  @SuppressWarnings("UnusedVariable") // picocli reads it.
  private boolean help;

  public static void main(String[] arguments) {
    Locale.setDefault(Locale.ROOT);
    // After Ctrl-C the servers stop first, and every remaining scenario would report a failure.
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(() -> System.setErr(new PrintStream(OutputStream.nullOutputStream()))));
    System.exit(new CommandLine(new FaultSuite()).execute(arguments));
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    Deque<List<FaultScenario>> pendingGroups = new ArrayDeque<>(selectScenarioGroups());
    List<String> reportRows = new ArrayList<>();
    boolean hasPassed = true;
    while (!pendingGroups.isEmpty()) {
      List<List<FaultScenario>> groups = new ArrayList<>(List.of(pendingGroups.remove()));
      while (!pendingGroups.isEmpty()
          && FaultScenario.canReuseCluster(
              groups.get(groups.size() - 1), pendingGroups.element())) {
        groups.add(pendingGroups.remove());
      }
      ClusterTopology topology = groups.get(0).get(0).getTopology();
      hasPassed &=
          (topology.needsPrivateNamespaces() && !PrivateNamespaces.isEntered())
              ? runInPrivateNamespaces(topology, groups, reportRows)
              : runOnNewCluster(topology, groups, reportRows);
    }
    System.out.println(ScenarioResult.HEADER);
    reportRows.forEach(System.out::println);
    return hasPassed ? 0 : 1;
  }

  /** Appends to {@code reportRows}, and returns whether all scenarios have passed. */
  private boolean runOnNewCluster(
      ClusterTopology topology, List<List<FaultScenario>> groups, List<String> reportRows)
      throws IOException {
    boolean hasPassed = true;
    try (FaultTestCluster cluster =
        new FaultTestCluster(ServerVersions.fromSystemProperties(), topology)) {
      for (List<FaultScenario> group : groups) {
        for (ScenarioResult result : new ScenarioRunner(cluster, options).runScenarios(group)) {
          hasPassed &= result.hasPassed();
          reportRows.add(result.toMarkdownRow());
          System.err.println(result.toMarkdownRow());
        }
      }
    }
    return hasPassed;
  }

  /** Does what {@link #runOnNewCluster} does, in a child JVM. */
  private boolean runInPrivateNamespaces(
      ClusterTopology topology, List<List<FaultScenario>> groups, List<String> reportRows)
      throws IOException, InterruptedException {
    if (!PrivateNamespaces.isSupported()) {
      List<String> failures = List.of("Not run, because it needs root on Linux");
      groups.stream()
          .flatMap(List::stream)
          .forEach(
              scenario ->
                  reportRows.add(
                      new ScenarioResult(scenario, null, List.of(), failures, 0).toMarkdownRow()));
      return false;
    }
    FaultTestCluster.downloadServers(ServerVersions.fromSystemProperties(), topology);
    List<String> arguments = new ArrayList<>(options.toArguments());
    groups.forEach(
        group ->
            arguments.add(
                group.stream().map(FaultScenario::toString).collect(Collectors.joining("+"))));
    Process child =
        new ProcessBuilder(PrivateNamespaces.buildJavaCommand(FaultSuite.class, arguments))
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    child
        .inputReader()
        .lines()
        .filter(line -> !ScenarioResult.HEADER.contains(line))
        .forEach(reportRows::add);
    return child.waitFor() == 0;
  }

  private List<List<FaultScenario>> selectScenarioGroups() {
    if (scenarioArguments.isEmpty()) {
      return (options.isShort()
              ? FaultScenario.SHORT_RUN.stream()
              : Stream.of(FaultScenario.values()))
          .filter(scenario -> scenario != FaultScenario.SOAK)
          .map(List::of)
          .toList();
    }
    Map<String, FaultScenario> availableScenarios = new LinkedHashMap<>();
    Stream.of(FaultScenario.values())
        .forEach(scenario -> availableScenarios.put(scenario.toString(), scenario));
    List<List<FaultScenario>> groups = new ArrayList<>();
    for (String argument : scenarioArguments) {
      List<FaultScenario> group = new ArrayList<>();
      for (String name : argument.split("\\+", -1)) {
        FaultScenario scenario = availableScenarios.remove(name);
        if (scenario == null) {
          throw new ParameterException(
              new CommandLine(this),
              "'%s' is not a scenario, or is given twice. Expected one of: %s"
                  .formatted(name, List.of(FaultScenario.values())));
        }
        group.add(scenario);
      }
      if (group.stream().map(FaultScenario::getTopology).distinct().count() > 1) {
        throw new ParameterException(
            new CommandLine(this),
            "The scenarios of '%s' need different servers. Give them as separate arguments."
                .formatted(argument));
      }
      groups.add(group);
    }
    return groups;
  }
}
