package io.wakeline.faults;

import io.wakeline.faults.workload.RecoveryTimeout;
import io.wakeline.faults.workload.Workload;
import io.wakeline.local.ConnectorSpec;
import io.wakeline.local.RunningProcess;
import java.io.IOException;
import java.time.Duration;

/**
 * Scenarios in which one of two instances is suspended while it is busy, is replaced by the other,
 * and is resumed. At first no write follows the resumption, so a stale row from the resumed
 * instance would remain for the checker to detect.
 */
final class SuspensionScenarios {
  private static final int TOPIC_PARTITION_COUNT = 4;
  private static final int WRITES_WHILE_SUSPENDED = 500;
  private static final Duration OBSERVATION_PERIOD = Duration.ofSeconds(4);

  private SuspensionScenarios() {}

  static void suspendEngine(ScenarioContext context) throws IOException {
    ConnectorSpec source = context.getConnectors().getSource().withField("parallelism", 2);
    context.getConnectors().deployOnly(source, context.getConnectors().getSink());
    Workload workload = context.startWorkload(TOPIC_PARTITION_COUNT);
    suspendInstances(
        context,
        workload,
        source,
        () -> ScalingScenarios.waitForActiveEngines(context, workload, 2));
  }

  static void suspendSink(ScenarioContext context) throws IOException {
    ConnectorSpec sink = context.getConnectors().getSink().withField("parallelism", 2);
    context.getConnectors().deployOnly(context.getConnectors().getSource(), sink);
    Workload workload = context.startWorkload(TOPIC_PARTITION_COUNT);
    suspendInstances(
        context, workload, sink, () -> ScalingScenarios.waitForActiveSinks(context, workload, 2));
  }

  /** Checks that both views stay correct for some seconds after a process has resumed. */
  static void checkNoStaleRow(Workload workload) {
    RecoveryTimeout.assertHoldsFor(
        OBSERVATION_PERIOD,
        "no stale row after the process resumed",
        () -> workload.pauseAndCheck().isClean());
  }

  private static void suspendInstances(
      ScenarioContext context,
      Workload workload,
      ConnectorSpec connector,
      Runnable waitForBothInstances) {
    int survivalCount = 0;
    for (int iteration = 0; iteration < context.getIterationCount(); iteration++) {
      waitForBothInstances.run();
      context.waitForRandomWriteCount(workload);
      RunningProcess suspendedProcess = context.getProcess(connector, iteration % 2);
      context.logProgress("SIGSTOP of instance " + iteration % 2);
      suspendedProcess.suspend();
      try {
        workload.generateWrites(WRITES_WHILE_SUSPENDED);
        workload.pauseAndWaitForConvergence();
      } finally {
        context.logProgress("SIGCONT");
        suspendedProcess.resume();
      }
      checkNoStaleRow(workload);
      // Pulsar's runtime terminates an instance that has missed three of the worker's health
      // checks.
      survivalCount += suspendedProcess.isAlive() ? 1 : 0;
    }
    waitForBothInstances.run();
    workload.generateWrites(WRITES_WHILE_SUSPENDED);
    context.addNote(
        "suspended %d times, and survived %d"
            .formatted(context.getIterationCount(), survivalCount));
  }
}
