package io.wakeline.faults;

import io.wakeline.environment.RowFunctionProbe;
import io.wakeline.environment.TestEnvironment;
import io.wakeline.event.Event;
import io.wakeline.faults.cluster.ClusterTopology;
import io.wakeline.faults.cluster.ConnectorController;
import io.wakeline.faults.cluster.FaultTestCluster;
import io.wakeline.faults.cluster.NetworkPartition;
import io.wakeline.faults.cluster.NetworkPartition.Endpoint;
import io.wakeline.faults.history.AnomalyReport;
import io.wakeline.faults.history.AnomalyType;
import io.wakeline.faults.history.DataTopicView;
import io.wakeline.faults.history.DiffTopicView;
import io.wakeline.faults.history.HistoryChecker;
import io.wakeline.faults.history.Observation;
import io.wakeline.faults.history.RowTopicView;
import io.wakeline.faults.workload.RecoveryTimeout;
import io.wakeline.faults.workload.TopicRecorder;
import io.wakeline.faults.workload.Workload;
import io.wakeline.local.ConnectorSpec;
import io.wakeline.local.RunningProcess;
import io.wakeline.topic.TopicNames;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.commons.io.FileUtils;

/**
 * Scenarios that kill the row function, delete its store, suspend one of its instances, or drop its
 * packets. The row topic is checked like the data topic, and the diff topic for its chain of
 * images.
 */
final class RowFunctionScenarios implements AutoCloseable {
  private static final int TOPIC_PARTITION_COUNT = 4;
  private static final int WRITES_DURING_FAULT = 500;
  private static final Duration OBSERVATION_PERIOD = Duration.ofSeconds(4);

  private final ScenarioContext context;
  private final Path stateDirectory;
  private final ConnectorSpec function;
  private final Workload workload;
  private final RowTopicView rowView = new RowTopicView();
  private final DiffTopicView diffView = new DiffTopicView();
  private final List<TopicRecorder> recorders;

  /** The row function reads no Cassandra node, so one is enough. */
  enum Topology implements ClusterTopology {
    ONE_NODE;

    @Override
    public int getNodeCount() {
      return 1;
    }
  }

  private RowFunctionScenarios(ScenarioContext context, int parallelism) throws IOException {
    this.context = context;
    TestEnvironment environment = context.getCluster().getEnvironment();
    String table = FaultTestCluster.KEYSPACE + "." + context.getTableName();
    String dataTopic = TopicNames.DATA_PREFIX + table;
    String rowTopic = TopicNames.getRowTopic(dataTopic);
    String diffTopic = TopicNames.getDiffTopic(dataTopic);
    environment.getTopicAdmin().createPartitioned(rowTopic, TOPIC_PARTITION_COUNT);
    environment.getTopicAdmin().createPartitioned(diffTopic, TOPIC_PARTITION_COUNT);
    recorders =
        List.of(
            new TopicRecorder(environment.getPulsarClient(), rowTopic, rowView::applyMessage),
            new TopicRecorder(environment.getPulsarClient(), diffTopic, diffView::applyMessage));
    stateDirectory =
        context.getCluster().getPulsarServer().getDirectory().resolve("row-store-" + table);
    function =
        environment
            .getDeployer()
            .buildRowFunctionSpec(Map.of(table, Map.of("diffTopic", true)))
            .withSettings(Map.of("stateDirectory", stateDirectory.toString()))
            .withField("parallelism", parallelism);
    ConnectorController connectors = context.getConnectors();
    connectors.deployOnly(connectors.getSource(), connectors.getSink(), function);
    workload = context.startWorkload(TOPIC_PARTITION_COUNT);
  }

  static void killFunction(ScenarioContext context) throws IOException {
    killRepeatedly(context, false);
  }

  static void deleteStore(ScenarioContext context) throws IOException {
    killRepeatedly(context, true);
  }

  static void suspendFunction(ScenarioContext context) throws IOException {
    try (RowFunctionScenarios scenario = new RowFunctionScenarios(context, 2)) {
      for (int iteration = 0; iteration < context.getIterationCount(); iteration++) {
        scenario.suspendInstance(iteration % 2);
      }
      scenario.finishScenario();
    }
  }

  static void partitionFunction(ScenarioContext context) throws IOException {
    try (RowFunctionScenarios scenario = new RowFunctionScenarios(context, 1)) {
      PartitionScenarios.planPartitions(context).forEach(scenario::partitionFromPulsar);
      scenario.finishScenario();
    }
  }

  @Override
  public void close() {
    recorders.forEach(TopicRecorder::close);
  }

  private static void killRepeatedly(ScenarioContext context, boolean deletesStore)
      throws IOException {
    try (RowFunctionScenarios scenario = new RowFunctionScenarios(context, 1)) {
      for (int iteration = 0; iteration < context.getIterationCount(); iteration++) {
        scenario.killInstance(deletesStore);
      }
      scenario.finishScenario();
    }
  }

  private void killInstance(boolean deletesStore) throws IOException {
    waitForNewRows();
    context.logProgress("kill -9 of the row function");
    context.getProcess(function, 0).kill();
    if (deletesStore) {
      FileUtils.deleteDirectory(stateDirectory.toFile());
      for (int partition = 0; partition < TOPIC_PARTITION_COUNT; partition++) {
        context
            .getCluster()
            .getTopicAdmin()
            .compactTopic(
                TopicNames.getRowTopic(workload.getDataTopic()) + "-partition-" + partition);
      }
    }
    context.getCluster().getEnvironment().getWorkerClient().restartInstance(function, 0);
    waitForNewRows();
    if (deletesStore) {
      context.waitUntil(
          "a rebuild of each store",
          () -> context.getConnectors().sumMetric("store_rebuilds") >= TOPIC_PARTITION_COUNT);
    }
  }

  /** No write follows the resumption, so a stale row from the resumed instance would remain. */
  private void suspendInstance(int instanceId) {
    context.waitUntil(
        "two active instances",
        () ->
            context
                    .getCluster()
                    .getTopicAdmin()
                    .getActiveConsumerNames(workload.getDataTopic(), TopicNames.ROW_SUBSCRIPTION)
                    .size()
                == 2);
    waitForNewRows();
    RunningProcess process = context.getProcess(function, instanceId);
    context.logProgress("SIGSTOP of instance " + instanceId);
    process.suspend();
    try {
      workload.generateWrites(WRITES_DURING_FAULT);
      pauseAndWaitForWatermark();
    } finally {
      context.logProgress("SIGCONT");
      process.resume();
    }
    RecoveryTimeout.assertHoldsFor(
        OBSERVATION_PERIOD,
        "no stale row after the instance resumed",
        () -> findAnomalies().isClean());
  }

  /** No write follows the partition, so a stale row from a delayed packet would remain. */
  private void partitionFromPulsar(PartitionScenarios.PlannedPartition planned) {
    waitForNewRows();
    try (NetworkPartition partition =
        new NetworkPartition(
            Endpoint.of(function),
            planned.direction(),
            List.of(Endpoint.of(context.getCluster().getPulsarServer())))) {
      context.waitFor(planned.duration());
      workload.getLoadGenerator().pause();
      context.logProgress(PartitionScenarios.formatDroppedPackets(partition, planned.direction()));
      ScenarioContext.checkExpectation(!findAnomalies().isClean(), "the partition to delay writes");
    }
    pauseAndWaitForWatermark();
  }

  private void waitForNewRows() {
    int initialEventCount = rowView.getEvents().size();
    workload.generateWrites(WRITES_DURING_FAULT);
    context.waitUntil(
        "a change to reach the row topic", () -> rowView.getEvents().size() > initialEventCount);
    context.waitForRandomWriteCount(workload);
  }

  private void finishScenario() {
    waitForNewRows();
    pauseAndWaitForWatermark();
    recorders.forEach(TopicRecorder::requireHealthy);
    ScenarioContext.checkExpectation(
        diffView.getViolations().isEmpty(),
        "an unbroken chain of diffs, but found "
            + diffView.getViolations().stream().limit(3).toList());
    Map<Integer, Long> diffRows = new HashMap<>();
    diffView
        .getRows()
        .forEach(row -> diffRows.put(row.required("k").asInt(), row.required("v").asLong()));
    ScenarioContext.checkExpectation(
        diffRows.equals(getRows()), "the same rows on the diff topic and the row topic");
    context.addNote(
        "%,d row messages, %d of them repeated; %,d diffs, %d repeated"
            .formatted(
                rowView.getEvents().size(),
                findAnomalies().getCount(AnomalyType.DUPLICATE),
                diffView.getEvents().size(),
                diffView.getRepeatCount()));
  }

  /** Checks the topics as of the moment at which the watermark has passed the last write. */
  private void pauseAndWaitForWatermark() {
    workload.getLoadGenerator().pause();
    long pausedEpochMillis = System.currentTimeMillis();
    RowFunctionProbe probe =
        new RowFunctionProbe(
            context.getCluster().getEnvironment().getPulsarClient(),
            workload.getDataTopic(),
            TOPIC_PARTITION_COUNT);
    context.waitUntil(
        "the row function's watermark to pass the last write",
        () -> probe.hasPassed(pausedEpochMillis));
    recorders.forEach(
        recorder ->
            context.waitUntil("a recorder to reach the end of its topic", recorder::hasReadAll));
    AnomalyReport anomalies = findAnomalies();
    ScenarioContext.checkExpectation(
        anomalies.isClean(), "no anomaly, but the row topic has " + anomalies);
  }

  private AnomalyReport findAnomalies() {
    List<Observation> observations = new ArrayList<>();
    for (Event event : rowView.getEvents()) {
      if (event instanceof Event.Upsert upsert) {
        observations.add(
            new Observation(
                DataTopicView.extractKey(upsert.key()), DataTopicView.extractValue(upsert)));
      } else if (event instanceof Event.Delete delete) {
        observations.add(
            new Observation(DataTopicView.extractKey(delete.key()), Observation.ABSENT));
      }
    }
    return new HistoryChecker(workload.getLoadGenerator().getHistory())
        .findAnomalies(observations, getRows());
  }

  private Map<Integer, Long> getRows() {
    return rowView.getRows().stream()
        .collect(
            Collectors.toMap(
                row -> DataTopicView.extractKey(row.key()), DataTopicView::extractValue));
  }
}
