package io.wakeline.sink;

import io.wakeline.config.Configuration;
import io.wakeline.runtime.ConnectorContext;
import io.wakeline.runtime.definition.DefinitionFollower;
import io.wakeline.runtime.follower.EngineCheckpointFollower;
import io.wakeline.runtime.functions.PulsarConnectorContext;
import io.wakeline.runtime.functions.StartupFailureReporter;
import io.wakeline.runtime.metrics.ConnectorMetrics;
import io.wakeline.runtime.task.TaskScheduler;
import io.wakeline.sink.elasticsearch.config.SinkOptions;
import io.wakeline.sink.elasticsearch.config.SinkSettings;
import io.wakeline.sink.elasticsearch.index.SearchClient;
import io.wakeline.sink.elasticsearch.index.SearchVersionChecker;
import io.wakeline.sink.elasticsearch.writer.ElasticsearchTarget;
import io.wakeline.sink.pulsar.PulsarBrokerClient;
import io.wakeline.sink.pulsar.RuntimeInputConsumers;
import io.wakeline.sink.task.SinkMetric;
import io.wakeline.sink.task.SinkTaskSupervisor;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import org.apache.pulsar.client.api.schema.GenericObject;
import org.apache.pulsar.functions.api.Record;
import org.apache.pulsar.io.core.Sink;
import org.apache.pulsar.io.core.SinkContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The entry point of the Pulsar sink. Its tasks consume the input topics directly, for the reasons
 * given in {@link RuntimeInputConsumers}.
 */
public final class ElasticsearchSink implements Sink<GenericObject> {
  private static final Logger LOG = LoggerFactory.getLogger(ElasticsearchSink.class);
  private static final Duration ASSIGNMENT_INTERVAL = Duration.ofMillis(100);
  private static final int THREAD_COUNT = 6;

  private final Deque<AutoCloseable> openResources = new ArrayDeque<>();
  private final CountDownLatch closeLatch = new CountDownLatch(1);
  private @Nullable RuntimeInputConsumers inputs;

  @Override
  public void open(Map<String, Object> config, SinkContext context) throws IOException {
    try {
      startTasks(config, context);
    } catch (IOException | RuntimeException e) {
      StartupFailureReporter.publishFailure(context, context.getSinkName(), e);
      throw e;
    }
  }

  private void startTasks(Map<String, Object> config, SinkContext context) throws IOException {
    Configuration configuration =
        new Configuration(SinkOptions.CATALOG, config, context::getSecret);
    RuntimeInputConsumers.validateSinkConfig(context, configuration);
    SinkSettings settings = SinkSettings.of(configuration);
    settings.notices().forEach(LOG::info);

    ConnectorContext hostContext =
        PulsarConnectorContext.createForConnector(context, context.getSinkName());
    RuntimeInputConsumers runtimeInputs = new RuntimeInputConsumers(context);
    inputs = runtimeInputs;
    SearchClient searchClient = registerResource(SearchClient.connect(settings));
    searchClient.checkAccess();
    new SearchVersionChecker(searchClient).requireSupportedVersionIfAvailable();
    TaskScheduler scheduler =
        TaskScheduler.create("sink", THREAD_COUNT, hostContext::reportFatalError);
    ConnectorMetrics metrics = ConnectorMetrics.start(hostContext, scheduler, SinkMetric.EVENTS);
    // Each task checks its definition at least once a second, so it needs no notification.
    DefinitionFollower definitionFollower =
        registerResource(
            new DefinitionFollower(
                hostContext.getPulsarClient(), hostContext.getQualifiedName(), dataTopic -> {}));
    // cdc apply waits for this subscription before it turns CDC on, when no task may exist yet.
    for (String input : context.getInputTopics()) {
      definitionFollower.subscribeToNamespace(input);
    }
    SinkTaskSupervisor supervisor =
        registerResource(
            new SinkTaskSupervisor(
                settings,
                new ElasticsearchTarget(
                    settings,
                    searchClient,
                    () -> metrics.recordValue(ConnectorMetrics.NO_TABLE, SinkMetric.RETRIES, 1)),
                new PulsarBrokerClient(
                    hostContext.getPulsarClient(), runtimeInputs, definitionFollower),
                metrics,
                InstantSource.system(),
                scheduler));
    registerResource(new EngineCheckpointFollower())
        .subscribeToCheckpoints(
            hostContext.getPulsarClient(), context.getInputTopics(), supervisor::recordCheckpoint);

    scheduler.schedulePeriodically(
        () -> supervisor.assignPartitions(runtimeInputs.takeOverPartitions()), ASSIGNMENT_INTERVAL);
  }

  /**
   * Blocks the runtime's thread, so that it reads no further, until the sink is interrupted or
   * closed. {@code record} is not acknowledged, so it is redelivered to its task.
   */
  @Override
  public void write(Record<GenericObject> record) throws InterruptedException {
    Objects.requireNonNull(inputs).closeSingleTopicConsumers();
    closeLatch.await();
  }

  @Override
  public void close() throws Exception {
    closeLatch.countDown();
    // The runtime stops a sink with an interrupt, which must not abort the closing of resources.
    boolean interrupted = Thread.interrupted();
    while (!openResources.isEmpty()) {
      openResources.pop().close();
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private <T extends AutoCloseable> T registerResource(T resource) {
    openResources.push(resource);
    return resource;
  }
}
