package io.wakeline.rows.function;

import io.wakeline.config.Configuration;
import io.wakeline.rows.config.RowSettings;
import io.wakeline.rows.config.TableSelector;
import io.wakeline.rows.pulsar.AdminRestClient;
import io.wakeline.rows.pulsar.ProducerContext;
import io.wakeline.rows.pulsar.PulsarRowBroker;
import io.wakeline.rows.pulsar.TopicProvisioner;
import io.wakeline.rows.spi.RowMetric;
import io.wakeline.rows.store.RocksDbDatabase;
import io.wakeline.rows.task.RowTaskContext;
import io.wakeline.rows.task.RowTaskSupervisor;
import io.wakeline.runtime.ConnectorContext;
import io.wakeline.runtime.definition.DefinitionFollower;
import io.wakeline.runtime.follower.EngineCheckpointFollower;
import io.wakeline.runtime.functions.PulsarConnectorContext;
import io.wakeline.runtime.functions.StartupFailureReporter;
import io.wakeline.runtime.metrics.ConnectorMetrics;
import io.wakeline.runtime.pulsar.PulsarCalls;
import io.wakeline.runtime.task.MonotonicClock;
import io.wakeline.runtime.task.TaskScheduler;
import io.wakeline.runtime.task.ThreadFactories;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.functions.api.Context;
import org.apache.pulsar.functions.api.Function;
import org.jspecify.annotations.Nullable;

/**
 * Writes row topics and diff topics, as a Pulsar Function.
 *
 * <p>The function's inputs only select namespaces or tables. Its tasks read each data topic through
 * their own consumers, so a table without a row topic is never read.
 */
public final class RowFunction implements Function<byte[], Void> {
  private static final int THREAD_COUNT = 4;

  private final Deque<AutoCloseable> openResources = new ArrayDeque<>();

  @Override
  public void initialize(Context context) throws IOException {
    try {
      startTasks(context);
    } catch (IOException | RuntimeException e) {
      StartupFailureReporter.publishFailure(context, context.getFunctionName(), e);
      throw e;
    }
  }

  @Override
  public @Nullable Void process(byte[] input, Context context) {
    return null;
  }

  @Override
  public void close() throws Exception {
    // The runtime stops a function with an interrupt, which must not abort the closing of
    // resources.
    boolean interrupted = Thread.interrupted();
    while (!openResources.isEmpty()) {
      openResources.pop().close();
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private void startTasks(Context context) throws IOException {
    Configuration settings =
        new Configuration(RowSettings.CATALOG, context.getUserConfigMap(), context::getSecret);
    Collection<String> inputs = context.getInputTopics();
    TableSelector tableSelector = TableSelector.of(inputs, settings);
    settings.throwIfInvalid();
    ConnectorContext host =
        PulsarConnectorContext.createForFunction(context, context.getFunctionName());
    RocksDbDatabase database =
        registerResource(
            new RocksDbDatabase(
                resolveStoreDirectory(settings, host),
                settings.get(RowSettings.STORE_MEMORY_BYTES)));
    TaskScheduler scheduler = TaskScheduler.create("rows", THREAD_COUNT, host::reportFatalError);
    ConnectorMetrics metrics = ConnectorMetrics.start(host, scheduler, RowMetric.EVENTS);
    AtomicReference<@Nullable RowTaskSupervisor> supervisorReference = new AtomicReference<>();
    DefinitionFollower definitionFollower =
        registerResource(
            new DefinitionFollower(
                host.getPulsarClient(),
                host.getQualifiedName(),
                dataTopic ->
                    Objects.requireNonNull(supervisorReference.get())
                        .recordDefinitionChange(dataTopic)));
    PulsarRowBroker broker =
        new PulsarRowBroker(
            host,
            createProducerContext(settings, host, scheduler.getClock()),
            definitionFollower,
            metrics);
    RowTaskContext taskContext =
        new RowTaskContext(
            broker,
            database::openStore,
            tableSelector,
            settings.get(RowSettings.MAX_ROW_BYTES),
            metrics,
            scheduler.getClock(),
            InstantSource.system(),
            new AtomicLong());
    RowTaskSupervisor supervisor =
        registerResource(new RowTaskSupervisor(taskContext, scheduler, inputs));
    supervisorReference.set(supervisor);
    registerResource(scheduler);
    for (String input : inputs) {
      definitionFollower.subscribeToNamespace(input);
    }
    registerResource(new EngineCheckpointFollower())
        .subscribeToCheckpoints(host.getPulsarClient(), inputs, supervisor::recordCheckpoint);
    supervisor.start();
  }

  private ProducerContext createProducerContext(
      Configuration settings, ConnectorContext host, MonotonicClock clock) throws IOException {
    // Client statistics would cost a lock for each message.
    PulsarClient client = host.getPulsarClientBuilder().statsInterval(0, TimeUnit.SECONDS).build();
    openResources.push(() -> PulsarCalls.ignoreResult(client.closeAsync()));
    ExecutorService connectionCheckExecutor =
        Executors.newSingleThreadExecutor(ThreadFactories.createDaemonFactory("connection-check"));
    openResources.push(connectionCheckExecutor::shutdownNow);
    AdminRestClient adminClient =
        settings
            .getOptional(RowSettings.ADMIN_URL)
            .map(
                url ->
                    new AdminRestClient(
                        url, settings.getOptional(RowSettings.ADMIN_TOKEN).orElse(null)))
            .orElse(null);
    return new ProducerContext(
        client, new TopicProvisioner(client, adminClient), connectionCheckExecutor, clock);
  }

  private static Path resolveStoreDirectory(Configuration settings, ConnectorContext host) {
    return settings
        .getOptional(RowSettings.STATE_DIRECTORY)
        .map(Path::of)
        .orElseGet(() -> Path.of(System.getProperty("java.io.tmpdir"), "wakeline-rows"))
        .resolve(host.getQualifiedName())
        .resolve(Integer.toString(host.getInstanceId()));
  }

  private <T extends AutoCloseable> T registerResource(T resource) {
    openResources.push(resource);
    return resource;
  }
}
