package io.wakeline.faults;

import static io.wakeline.faults.ScenarioContext.checkExpectation;

import io.wakeline.faults.cluster.FaultTestCluster;
import io.wakeline.faults.cluster.FullDisk;
import io.wakeline.faults.cluster.NodeController;
import io.wakeline.faults.workload.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Scenarios in which the files of an agent cannot be written or read. */
final class DiskScenarios {
  private static final int WRITE_COUNT = 600;
  private static final String WORKING_DIRECTORY = "cdc";

  private DiskScenarios() {}

  /** The agent must keep publishing, and retain the segments that its last saved state needs. */
  @SuppressWarnings("try") // The disk is full for the duration of the block.
  static void fillStateDisk(ScenarioContext context) throws IOException {
    FaultTestCluster cluster = context.getCluster();
    NodeController node = cluster.getNodes().get(0);
    Workload workload = context.startWorkload();
    workload.pauseAndWaitForWatermark();
    int logOffset = node.server().readLog().length();
    try (FullDisk disk =
        new FullDisk(node.server(), node.server().getDirectory().resolve(WORKING_DIRECTORY))) {
      workload.generateWrites(WRITE_COUNT);
      context.waitUntil(
          "the agent to log that the disk is full",
          () -> node.server().readLog().indexOf("No space left on device", logOffset) >= 0);
      workload.getLoadGenerator().pause();
      GapScenarios.closeSegments(context);
      workload.generateWrites(WRITE_COUNT);
      workload.pauseAndWaitForWatermark();

      context.logProgress("kill -9 of the node");
      node.server().restart();
      cluster.waitUntilAllNodesUp();
      workload.generateWrites(WRITE_COUNT);
      workload.pauseAndWaitForWatermark();
      checkExpectation(node.hasClosedCdcSegment(), "cdc_raw to retain the published segments");
    }
    workload.generateWrites(WRITE_COUNT);
    context.waitUntil("the agent to free cdc_raw", () -> !node.hasClosedCdcSegment());
    checkExpectation(node.getAgentMetric("Gaps") == 0, "no gap");
    context.addNote("published through a restart with a full disk");
  }

  static void corruptSegments(ScenarioContext context) throws IOException {
    NodeController node = context.getCluster().getNodes().get(0);
    Workload workload = context.startWorkload();
    GapScenarios.loseWrites(
        context,
        workload,
        () -> {
          GapScenarios.closeSegments(context);
          node.corruptCdcSegments();
        });
    try (Stream<Path> copies =
        Files.list(node.server().getDirectory().resolve(WORKING_DIRECTORY).resolve("damaged"))) {
      checkExpectation(copies.findAny().isPresent(), "a copy of the damaged segment");
    }
  }
}
