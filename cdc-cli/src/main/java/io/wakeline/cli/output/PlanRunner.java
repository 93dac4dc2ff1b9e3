package io.wakeline.cli.output;

import io.wakeline.admin.plan.PlanStep;
import io.wakeline.admin.text.CredentialRedactor;
import java.util.List;
import java.util.Map;

/** Executes the steps of a plan and prints each. */
public final class PlanRunner {
  private PlanRunner() {}

  /** Executes {@code steps} in order, or only prints them if {@code dryRun} is true. */
  public static void executeSteps(List<PlanStep> steps, boolean dryRun, ConsolePrinter terminal) {
    for (PlanStep step : steps) {
      String command = CredentialRedactor.redactUrlCredentials(step.command());
      if (!dryRun) {
        step.action().run();
      }
      terminal.printResult(
          Map.of("step", step.summary(), "command", command, "done", !dryRun),
          () -> dryRun ? "# " + step.summary() + "\n" + command : "done: " + step.summary());
    }
  }
}
