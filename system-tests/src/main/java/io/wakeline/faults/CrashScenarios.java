package io.wakeline.faults;

import io.wakeline.faults.workload.Workload;
import io.wakeline.local.ConnectorSpec;
import io.wakeline.local.ServerInstance;
import java.io.IOException;

/** Scenarios that send SIGKILL to each kind of process, at random times under load. */
final class CrashScenarios {
  private static final int WRITE_COUNT_AFTER_FAULT = 300;

  private CrashScenarios() {}

  static void killSource(ScenarioContext context) throws IOException {
    killConnector(context, context.getConnectors().getSource());
  }

  static void killSink(ScenarioContext context) throws IOException {
    killConnector(context, context.getConnectors().getSink());
  }

  static void killFunction(ScenarioContext context) throws IOException {
    context
        .getConnectors()
        .deployOnly(context.getConnectors().getFunction(), context.getConnectors().getSink());
    killConnector(context, context.getConnectors().getFunction());
  }

  static void killCassandra(ScenarioContext context) throws IOException {
    repeatCrash(
        context,
        () -> {
          restartServer(context, context.chooseRandom(context.getCluster().getNodes()).server());
          context.getCluster().waitUntilAllNodesUp();
        });
  }

  /**
   * Kills the broker's process, which also contains the bookie and the worker. The connectors are
   * killed with it.
   */
  static void killBroker(ScenarioContext context) throws IOException {
    repeatCrash(context, () -> restartServer(context, context.getCluster().getPulsarServer()));
  }

  static void killSearchServer(ScenarioContext context) throws IOException {
    repeatCrash(context, () -> restartServer(context, context.getCluster().getSearchServer()));
  }

  private static void killConnector(ScenarioContext context, ConnectorSpec connector)
      throws IOException {
    repeatCrash(context, () -> context.killAndWaitForRestart(connector));
  }

  static void restartServer(ScenarioContext context, ServerInstance server) {
    context.logProgress("kill -9 of " + server.getDirectory().getFileName());
    server.restart();
    context.logProgress("the server has restarted");
  }

  private static void repeatCrash(ScenarioContext context, Runnable crash) throws IOException {
    Workload workload = context.startWorkload();
    for (int iteration = 0; iteration < context.getIterationCount(); iteration++) {
      context.waitForRandomWriteCount(workload);
      crash.run();
    }
    workload.writeUntilIndexChanges();
    workload.generateWrites(WRITE_COUNT_AFTER_FAULT);
    context.addNote("killed %d times".formatted(context.getIterationCount()));
  }
}
