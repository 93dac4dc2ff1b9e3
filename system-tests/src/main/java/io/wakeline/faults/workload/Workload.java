package io.wakeline.faults.workload;

import com.datastax.oss.driver.api.core.CqlSession;
import com.fasterxml.jackson.databind.JsonNode;
import io.wakeline.event.EventDecoder;
import io.wakeline.faults.cluster.FaultTestCluster;
import io.wakeline.faults.history.AnomalyReport;
import io.wakeline.faults.history.AnomalyType;
import io.wakeline.faults.history.DataTopicView;
import io.wakeline.faults.history.HistoryChecker;
import io.wakeline.faults.history.WriteOperation;
import io.wakeline.runtime.checkpoint.CheckpointReader;
import io.wakeline.runtime.checkpoint.EngineCheckpoint;
import io.wakeline.topic.TopicNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.Callable;

/**
 * A table {@code (k, c, v)} with its load generator, and the two views that must converge to it:
 * the data topic and the index.
 */
public final class Workload implements AutoCloseable {
  /**
   * The configuration of a workload.
   *
   * @param partitionCount the partition count of the log and data topics; 0 for non-partitioned
   *     topics
   * @param sessions the sessions through which the load generator writes
   */
  public record WorkloadConfig(
      String keyspace,
      String table,
      int partitionCount,
      boolean cdcEnabled,
      List<CqlSession> sessions) {}

  private final FaultTestCluster cluster;
  private final RecoveryTimeout recoveryTimeout;
  private final String qualifiedTableName;
  private final DataTopicView topicView = new DataTopicView();
  private final TopicRecorder recorder;
  private final IndexPoller indexPoller;
  private final LoadGenerator loadGenerator;
  private int partitionCount;

  /** Creates the table. The load generator is initially paused. */
  public Workload(
      FaultTestCluster cluster,
      WorkloadConfig config,
      Random seedSource,
      RecoveryTimeout recoveryTimeout)
      throws IOException {
    this.cluster = cluster;
    this.recoveryTimeout = recoveryTimeout;
    qualifiedTableName = config.keyspace() + "." + config.table();
    partitionCount = Math.max(1, config.partitionCount());
    if (config.partitionCount() > 0) {
      cluster.getTopicAdmin().createPartitioned(getLogTopic(), partitionCount);
      cluster.getTopicAdmin().createPartitioned(getDataTopic(), partitionCount);
    }
    EventDecoder decoder = new EventDecoder();
    recorder =
        new TopicRecorder(
            cluster.getEnvironment().getPulsarClient(),
            getDataTopic(),
            message -> topicView.applyEvent(decoder.decode(message)));
    cluster.executeDdl(
        "CREATE TABLE %s (k int, c int, v bigint, PRIMARY KEY (k, c)) WITH cdc = %s"
            .formatted(qualifiedTableName, config.cdcEnabled()));
    indexPoller =
        new IndexPoller(
            cluster.getEnvironment().getSearchClient(),
            qualifiedTableName,
            cluster.getTopology().usesSegmentReplication());
    loadGenerator = new LoadGenerator(qualifiedTableName, config.sessions(), seedSource);
  }

  /** Returns {@code keyspace.table}, which is also the name of the index. */
  public String getQualifiedTableName() {
    return qualifiedTableName;
  }

  public String getLogTopic() {
    return TopicNames.LOG_PREFIX + qualifiedTableName;
  }

  public String getDataTopic() {
    return TopicNames.DATA_PREFIX + qualifiedTableName;
  }

  public LoadGenerator getLoadGenerator() {
    return loadGenerator;
  }

  /** Returns the view of the data topic, up to the last event consumed. */
  public DataTopicView getTopicView() {
    return topicView;
  }

  /** Reads the engine's checkpoint for topic partition 0. */
  public Optional<EngineCheckpoint> readCheckpoint() throws IOException {
    return CheckpointReader.readLatest(
        cluster.getEnvironment().getPulsarClient(), getDataTopic(), 0);
  }

  public void deleteIndex() {
    indexPoller.deleteIndex();
  }

  public void updatePartitionCount(int newPartitionCount) {
    cluster.getTopicAdmin().updatePartitionCount(getLogTopic(), newPartitionCount);
    cluster.getTopicAdmin().updatePartitionCount(getDataTopic(), newPartitionCount);
    partitionCount = newPartitionCount;
  }

  /**
   * Resumes the load generator, and returns after {@code writeCount} more writes. The generator
   * keeps running.
   */
  public void generateWrites(int writeCount) {
    int targetWriteCount = loadGenerator.getWriteCount() + writeCount;
    loadGenerator.resume();
    waitUntil("more writes", () -> loadGenerator.getWriteCount() >= targetWriteCount);
  }

  /**
   * Resumes the load generator, and returns once a change has reached the index. The generator
   * keeps running.
   */
  public void writeUntilIndexChanges() {
    int initialObservationCount = indexPoller.getObservations().size();
    loadGenerator.resume();
    waitUntil(
        "a change to reach the index",
        () -> indexPoller.getObservations().size() > initialObservationCount);
  }

  /**
   * Pauses the load generator, waits until the sink's watermark has passed all writes, and asserts
   * that they are searchable at that moment. Then waits until the data topic view has them too.
   */
  public void pauseAndWaitForWatermark() {
    loadGenerator.pause();
    long pausedEpochMillis = System.currentTimeMillis();
    try {
      waitUntil(
          "the sink's watermark to pass the last write",
          () -> fetchSinkWatermarkMillis() > pausedEpochMillis);
    } catch (AssertionError timeout) {
      printCheckpoints(pausedEpochMillis);
      throw timeout;
    }
    HistoryChecker checker = new HistoryChecker(loadGenerator.getHistory());
    AnomalyReport anomalies = checker.findAnomalies(indexPoller.fetchRows());
    if (!anomalies.isClean()) {
      throw new AssertionError(
          "The sink's watermark passed the last write, but the index had " + anomalies);
    }
    waitUntil(
        "the data topic to be complete",
        () -> checker.findAnomalies(topicView.getRows()).isClean());
  }

  /**
   * Pauses the load generator, and asserts that the index has every write that was acknowledged
   * before the sink's present watermark.
   */
  public void pauseAndCheckWatermark() {
    loadGenerator.pause();
    long watermarkMillis = fetchSinkWatermarkMillis();
    List<WriteOperation> history =
        loadGenerator.getHistory().stream()
            .map(
                write ->
                    new WriteOperation(
                        write.key(),
                        write.value(),
                        write.acknowledged() && write.completedEpochMillis() < watermarkMillis,
                        write.completedEpochMillis()))
            .toList();
    AnomalyReport anomalies = new HistoryChecker(history).findAnomalies(indexPoller.fetchRows());
    if (!anomalies.isClean()) {
      throw new AssertionError("Before the sink's watermark, the index had " + anomalies);
    }
  }

  /**
   * Pauses the load generator, and waits until both views match the history, regardless of any
   * checkpoint.
   */
  public void pauseAndWaitForConvergence() {
    loadGenerator.pause();
    HistoryChecker checker = new HistoryChecker(loadGenerator.getHistory());
    waitUntil(
        "the data topic to match the history",
        () -> checker.findAnomalies(topicView.getRows()).isClean());
    waitUntil(
        "the index to match the history",
        () -> checker.findAnomalies(indexPoller.fetchRows()).isClean());
  }

  /** Pauses the load generator, and counts the writes, events and anomalies. */
  public CheckResult pauseAndCheck() {
    loadGenerator.pause();
    loadGenerator.requireHealthy();
    indexPoller.requireHealthy();
    recorder.requireHealthy();
    List<WriteOperation> history = loadGenerator.getHistory();
    HistoryChecker checker = new HistoryChecker(history);
    AnomalyReport topicAnomalies =
        checker.findAnomalies(topicView.getObservations(), topicView.getRows());
    return new CheckResult(
        history.size(),
        history.stream().filter(write -> !write.acknowledged()).count(),
        topicView.getEventCount(),
        topicAnomalies.getCount(AnomalyType.DUPLICATE) + topicView.getResentEventCount(),
        topicView.getResentEventCount(),
        topicAnomalies,
        checker.findAnomalies(indexPoller.getObservations(), indexPoller.fetchRows()));
  }

  /**
   * Checks the table's rows in Cassandra against the same history. Call this method last, because
   * its read repairs would compensate for lost events.
   */
  public AnomalyReport checkTable() {
    Map<Integer, Long> rows = new HashMap<>();
    cluster
        .getCqlSession()
        .execute("SELECT k, v FROM " + qualifiedTableName)
        .forEach(row -> rows.put(row.getInt(0), row.getLong(1)));
    return new HistoryChecker(loadGenerator.getHistory()).findAnomalies(rows);
  }

  /** Writes the history and the observations of both views to the servers' log directory. */
  public void saveHistory() throws IOException {
    Path directory = Files.createDirectories(cluster.getLogDirectory().resolve(qualifiedTableName));
    Map<String, List<?>> recordsByFileName =
        Map.of(
            "history",
            loadGenerator.getHistory(),
            "topic",
            topicView.getObservations(),
            "index",
            indexPoller.getObservations());
    for (Map.Entry<String, List<?>> entry : recordsByFileName.entrySet()) {
      Files.write(
          directory.resolve(entry.getKey() + ".txt"),
          entry.getValue().stream().map(Object::toString).toList());
    }
  }

  @Override
  public void close() {
    loadGenerator.close();
    indexPoller.close();
    recorder.close();
  }

  /** Returns the time up to which the sink reports all topic partitions as searchable, or 0. */
  public long fetchSinkWatermarkMillis() {
    List<JsonNode> checkpoints =
        cluster.getEnvironment().getIndex("wakeline-checkpoints").fetchDocuments().values().stream()
            .filter(checkpoint -> checkpoint.path("dataTopic").asText().equals(getDataTopic()))
            .toList();
    return checkpoints.size() < partitionCount
        ? 0
        : checkpoints.stream()
            .mapToLong(checkpoint -> checkpoint.path("searchableUpTo").asLong())
            .min()
            .orElseThrow();
  }

  /** Shows which stage has a watermark before {@code expectedEpochMillis}. */
  private void printCheckpoints(long expectedEpochMillis) {
    System.err.println("Expected a watermark after " + expectedEpochMillis);
    try {
      for (int topicPartition = 0; topicPartition < partitionCount; topicPartition++) {
        System.err.println(
            CheckpointReader.readLatest(
                cluster.getEnvironment().getPulsarClient(), getDataTopic(), topicPartition));
      }
      System.err.println(
          cluster.getEnvironment().getIndex("wakeline-checkpoints").fetchDocuments());
    } catch (IOException | RuntimeException e) {
      System.err.println("Cannot read the checkpoints: " + e);
    }
  }

  private void waitUntil(String description, Callable<Boolean> condition) {
    recoveryTimeout.waitUntil(description, condition);
  }
}
