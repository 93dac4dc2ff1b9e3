package io.wakeline.faults;

import static io.wakeline.faults.ScenarioContext.checkExpectation;

import io.wakeline.faults.cluster.FaultTestCluster;
import io.wakeline.faults.cluster.ResourceUsage;
import io.wakeline.faults.workload.Workload;
import io.wakeline.local.RunningProcess;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToLongFunction;

/**
 * Injects random faults for a long time, and checks that the source, the sink and the first node do
 * not accumulate heap, threads or file descriptors.
 *
 * <p>After each of {@link #PERIOD_COUNT} periods, the index is checked and the idle processes are
 * measured. A fault can raise one sample, while a leak raises all later ones. So the minimum of the
 * last third is compared with the maximum of the first.
 */
final class SoakScenario {
  private static final int PERIOD_COUNT = 9;

  private record Resource(String name, ToLongFunction<ResourceUsage> amount, long maxGrowth) {}

  private static final List<Resource> RESOURCES =
      List.of(
          new Resource("MiB of heap", usage -> usage.liveHeapBytes() >> 20, 16),
          new Resource("threads", ResourceUsage::threadCount, 8),
          new Resource("file descriptors", ResourceUsage::fileDescriptorCount, 16));

  private SoakScenario() {}

  static void runSoak(ScenarioContext context) throws IOException {
    Workload workload = context.startWorkload(BrokerScenarios.TOPIC_PARTITION_COUNT);
    SoakFaults faults = new SoakFaults(context, workload);
    Map<String, RunningProcess> processes = findMeasuredProcesses(context);
    Map<String, List<ResourceUsage>> samplesByProcess = new LinkedHashMap<>();
    Map<String, Integer> faultCounts = new TreeMap<>();
    long periodNanos = context.getSoakDuration().toNanos() / PERIOD_COUNT;
    long startNanos = System.nanoTime();
    for (int period = 1; period <= PERIOD_COUNT; period++) {
      do {
        context.waitForRandomWriteCount(workload);
        faultCounts.merge(faults.injectRandomFault(), 1, Integer::sum);
      } while (System.nanoTime() - startNanos < period * periodNanos);
      workload.pauseAndWaitForWatermark();
      // Memtables are heap that grows with the writes.
      context.getCluster().getNodes().get(0).flushKeyspace(FaultTestCluster.KEYSPACE);
      for (Map.Entry<String, RunningProcess> process : processes.entrySet()) {
        checkExpectation(
            process.getValue().isAlive(), "the " + process.getKey() + " not to restart");
        ResourceUsage usage = ResourceUsage.from(process.getValue());
        context.logProgress(process.getKey() + ": " + usage);
        samplesByProcess.computeIfAbsent(process.getKey(), unused -> new ArrayList<>()).add(usage);
      }
    }
    context.addNote("faults: " + faultCounts);
    List<String> leaks = new ArrayList<>();
    samplesByProcess.forEach((name, samples) -> leaks.addAll(findLeaks(context, name, samples)));
    checkExpectation(leaks.isEmpty(), "flat resource usage, but these grew: " + leaks);
  }

  static Map<String, RunningProcess> findMeasuredProcesses(ScenarioContext context) {
    Map<String, RunningProcess> processes = new LinkedHashMap<>();
    processes.put("source", context.getProcess(context.getConnectors().getSource(), 0));
    processes.put("sink", context.getProcess(context.getConnectors().getSink(), 0));
    processes.put("first node", context.getCluster().getNodes().get(0).server().getProcess());
    return processes;
  }

  /** Also adds the usage of {@code processName} to the report. */
  private static List<String> findLeaks(
      ScenarioContext context, String processName, List<ResourceUsage> samples) {
    List<String> changes = new ArrayList<>();
    List<String> leaks = new ArrayList<>();
    for (Resource resource : RESOURCES) {
      long initialAmount =
          samples.stream().limit(PERIOD_COUNT / 3).mapToLong(resource.amount()).max().orElseThrow();
      long finalAmount =
          samples.stream()
              .skip(2 * PERIOD_COUNT / 3)
              .mapToLong(resource.amount())
              .min()
              .orElseThrow();
      changes.add("%d to %d %s".formatted(initialAmount, finalAmount, resource.name()));
      if (finalAmount > initialAmount + resource.maxGrowth()) {
        leaks.add(processName + ", " + resource.name());
      }
    }
    context.addNote(processName + ": " + String.join(", ", changes));
    return leaks;
  }
}
