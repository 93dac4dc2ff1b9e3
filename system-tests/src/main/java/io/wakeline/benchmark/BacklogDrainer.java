package io.wakeline.benchmark;

import io.wakeline.benchmark.DrainContender.DrainResult;
import io.wakeline.local.ConnectorSpec;
import io.wakeline.local.RunningProcess;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import org.apache.pulsar.client.api.MessageId;
import org.jspecify.annotations.Nullable;

/**
 * Drains one backlog repeatedly with a connector. A warm connector keeps running and has its
 * subscription rewound; a cold one is re-created for each run, with a new subscription and data
 * topic.
 */
final class BacklogDrainer implements DrainContender {
  private final String label;
  private final BenchmarkEnvironment environment;
  private final WriteBacklog backlog;
  private final String name;
  private final boolean isCold;
  private final BiFunction<String, String, ConnectorSpec> connectorFactory;
  private UnaryOperator<String> timedTopicMapper = UnaryOperator.identity();
  private @Nullable ActiveConnector activeConnector;
  private int startCount;

  private record ActiveConnector(
      ConnectorSpec connector,
      RunningProcess process,
      TimingConsumer timingConsumer,
      String dataTopic) {}

  BacklogDrainer(
      String label,
      WriteBacklog backlog,
      String name,
      boolean isCold,
      BiFunction<String, String, ConnectorSpec> connectorFactory) {
    this.label = label;
    this.environment = backlog.environment;
    this.backlog = backlog;
    this.name = name;
    this.isCold = isCold;
    this.connectorFactory = connectorFactory;
  }

  /** Times another topic, whose name {@code topicMapper} derives from that of the data topic. */
  BacklogDrainer withTimedTopic(UnaryOperator<String> topicMapper) {
    timedTopicMapper = topicMapper;
    return this;
  }

  @Override
  public String getLabel() {
    return label;
  }

  @Override
  public DrainResult run(int runIndex) throws IOException {
    ActiveConnector warmConnector = isCold ? null : activeConnector;
    ActiveConnector currentConnector =
        warmConnector == null ? startConnector(name + "-" + startCount++) : warmConnector;
    List<Runnable> recordings =
        environment.isLastRun()
            ? List.of(
                environment.startFlightRecording(currentConnector.process(), label),
                environment.startServerRecordings(label))
            : List.of();
    // The rewind runs concurrently with the measurement, because the first of many tables drain
    // while the last are still being rewound.
    CompletableFuture<Void> rewinding =
        CompletableFuture.runAsync(
            warmConnector == null
                ? () -> {}
                : () -> backlog.rewindSubscription(warmConnector.connector().getName()));
    boolean isMixed = backlog.shape == WorkloadShape.MIXED;
    AtomicReference<@Nullable MessageId> firstMessageId = new AtomicReference<>();
    TimingConsumer.ArrivalStats stats =
        currentConnector
            .timingConsumer()
            .waitForKeys(
                backlog.getDistinctRowCount(),
                event -> isMixed || TimingConsumer.IS_UPSERT.test(event),
                () -> environment.sampleCpuTimes(currentConnector.process()),
                event -> firstMessageId.compareAndSet(null, event.getMessageId()));
    rewinding.join();
    long eventCount = stats.eventCount() + currentConnector.timingConsumer().drainRemainingEvents();
    recordings.forEach(Runnable::run);
    if (isMixed && environment.isLastRun()) {
      MixedEventChecker.checkTopic(
          environment.testEnvironment.getPulsarClient(),
          currentConnector.dataTopic(),
          Objects.requireNonNull(firstMessageId.get()),
          backlog.writeCount);
      System.err.println(label + ": every event has its row's final state");
    }
    double writesPerKey = (double) backlog.writeCount / backlog.getDistinctRowCount();
    return new DrainResult(
        stats.keysPerSecond() * writesPerKey,
        stats.cpuPerKey().divideDelta(writesPerKey, CpuTimes.NONE),
        (double) eventCount / backlog.writeCount,
        stats.timedWindow());
  }

  /** Waits until the running connector has acknowledged every message of the log topics. */
  void waitUntilAcknowledged() {
    backlog.waitUntilAcknowledged(Objects.requireNonNull(activeConnector).connector().getName());
  }

  private ActiveConnector startConnector(String connectorName) throws IOException {
    close();
    // A connector for all tables derives the names of their data topics itself.
    String suffix = backlog.tables.size() == 1 ? "-" + connectorName : "";
    List<String> topics =
        backlog.tables.stream().map(table -> table.getDataTopic() + suffix).toList();
    TimingConsumer timingConsumer =
        new TimingConsumer(
            environment.testEnvironment, topics.stream().map(timedTopicMapper).toList());
    ConnectorSpec connector = connectorFactory.apply(connectorName, topics.get(0));
    environment.testEnvironment.getDeployer().createConnector(connector);
    activeConnector =
        new ActiveConnector(
            connector, environment.waitForProcess(connector), timingConsumer, topics.get(0));
    return activeConnector;
  }

  @Override
  public void close() throws IOException {
    if (activeConnector != null) {
      activeConnector.timingConsumer().close();
      environment.testEnvironment.getDeployer().removeConnector(activeConnector.connector());
      activeConnector = null;
    }
  }
}
