package io.wakeline.engine;

import io.wakeline.cassandra.client.CassandraClient;
import io.wakeline.config.InvalidConfigurationException;
import io.wakeline.engine.changestream.ChangeStreamPublisher;
import io.wakeline.engine.changestream.RecentIdCache;
import io.wakeline.engine.config.EngineConfig;
import io.wakeline.engine.config.EngineSetup;
import io.wakeline.engine.config.TableRoute;
import io.wakeline.engine.config.TopicRouter;
import io.wakeline.engine.pulsar.PulsarContext;
import io.wakeline.engine.pulsar.PulsarTopicPartition;
import io.wakeline.engine.spi.EngineMetric;
import io.wakeline.engine.task.SourceTask;
import io.wakeline.engine.task.SourceTaskContext;
import io.wakeline.runtime.ConnectorContext;
import io.wakeline.runtime.definition.DefinitionFollower;
import io.wakeline.runtime.metrics.ConnectorMetrics;
import io.wakeline.runtime.task.MonotonicClock;
import io.wakeline.runtime.task.RetriableException;
import io.wakeline.runtime.task.RetryBackoff;
import io.wakeline.runtime.task.SerialTaskRunner;
import io.wakeline.runtime.task.TaskScheduler;
import io.wakeline.runtime.task.ThreadFactories;
import io.wakeline.time.MonotonicTime;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One instance of the source or the function. It owns the threads and the Cassandra session, and
 * retries while Cassandra, the namespace or a table is unavailable.
 */
public final class CdcEngine implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(CdcEngine.class);
  private static final Duration DISCOVERY_INTERVAL = Duration.ofMillis(200);
  private static final Duration GAUGE_INTERVAL = Duration.ofSeconds(10);

  /** How long all nodes may be disconnected before the contact points are resolved again. */
  private static final Duration RECONNECT_TIMEOUT = Duration.ofSeconds(15);

  /** The components that are created once Cassandra is connected. */
  private record ConnectedState(
      CassandraClient cassandra,
      TableDiscoverer discoverer,
      SourceTaskContext taskContext,
      PulsarContext pulsarContext) {}

  private final EngineSetup setup;
  private final ConnectorContext hostContext;
  private final PulsarClient producerClient;
  private final ConnectorMetrics metrics;
  private final Clock wallClock = Clock.systemUTC();
  private final MonotonicClock monotonicClock;
  private final ExecutorService commitExecutor =
      Executors.newSingleThreadExecutor(ThreadFactories.createDaemonFactory("commit"));
  private final TaskScheduler scheduler;
  private final RetryBackoff backoff;
  private final String connectorName;
  private final ColumnFilterAnnouncer announcer;
  private final DefinitionFollower definitionFollower;
  private final SourceTaskRegistry taskRegistry = new SourceTaskRegistry();
  private volatile @Nullable ConnectedState connectedState;
  private volatile boolean closed;
  private MonotonicTime gaugesDueAt = MonotonicTime.ORIGIN;
  private MonotonicTime reconnectAt = MonotonicTime.ORIGIN;

  private CdcEngine(EngineSetup setup, ConnectorContext hostContext) {
    this.setup = setup;
    this.hostContext = hostContext;
    try {
      // Client statistics would cost a lock for each event, and a timer with a 1 ms tick.
      producerClient =
          hostContext.getPulsarClientBuilder().statsInterval(0, TimeUnit.SECONDS).build();
    } catch (PulsarClientException e) {
      throw new UncheckedIOException(e);
    }
    connectorName = hostContext.getQualifiedName();
    announcer =
        new ColumnFilterAnnouncer(
            producerClient, route -> setup.config().createColumnFilter(connectorName, route));
    definitionFollower =
        new DefinitionFollower(producerClient, connectorName, taskRegistry::wakeTasks);
    // The extra thread is for the supervisor.
    scheduler =
        TaskScheduler.create("engine", setup.config().threadCount() + 1, this::reportFatalError);
    monotonicClock = scheduler.getClock();
    metrics = ConnectorMetrics.start(hostContext, scheduler, EngineMetric.EVENTS_PUBLISHED);
    backoff = new RetryBackoff("The engine", setup.config().backoffPolicy());
  }

  /**
   * Starts an engine.
   *
   * @throws InvalidConfigurationException if Cassandra is up and rejects the settings
   */
  public static CdcEngine start(EngineSetup setup, ConnectorContext hostContext) {
    setup.notices().forEach(LOG::info);
    CdcEngine engine = new CdcEngine(setup, hostContext);
    try {
      engine.ensureConnected();
    } catch (RetriableException e) {
      LOG.info("Starting without Cassandra: {}", e.getMessage());
    } catch (RuntimeException e) {
      engine.close();
      throw e;
    }
    new SerialTaskRunner(engine.scheduler, engine::runSupervisorStep).wakeUp();
    return engine;
  }

  @Override
  public void close() {
    closed = true;
    List<SourceTask> stoppedTasks = taskRegistry.stopTasks(taskRegistry.getRoutes());
    scheduler.close();
    commitExecutor.shutdownNow();

    ConnectedState state = connectedState;
    if (state != null) {
      state.cassandra.close();
    }
    stoppedTasks.forEach(SourceTask::close);
    definitionFollower.close();
    var unused = producerClient.closeAsync();
  }

  private ConnectedState ensureConnected() {
    ConnectedState state = connectedState;
    return state != null ? state : activateConnection(setup.connection().openClient());
  }

  /**
   * Opens a new Cassandra session when all nodes are unreachable, and restarts the tasks on it from
   * their checkpoints. This is necessary because the driver resolves its contact points once, and
   * later reconnects only to known addresses.
   */
  private ConnectedState reconnectIfUnreachable(ConnectedState current) {
    if (current.cassandra.isReachable()) {
      reconnectAt = monotonicClock.now().plus(RECONNECT_TIMEOUT);
    }
    if (monotonicClock.now().isBefore(reconnectAt)) {
      return current;
    }
    CassandraClient replacement;
    try {
      replacement = setup.connection().openClient();
    } catch (InvalidConfigurationException e) {
      // The settings have worked before, and a starting node may reject valid credentials.
      throw new RetriableException(String.valueOf(e.getMessage()), e);
    }
    if (current.cassandra.isReachable()) {
      replacement.close();
      return current;
    }
    if (!replacement.getClusterName().equals(current.cassandra.getClusterName())) {
      replacement.close();
      throw new RetriableException(
          "contactPoints now lead to the cluster %s; expected %s. Correct them, or restart the connector to accept the new cluster."
              .formatted(
                  replacement.getClusterName().orElse("?"),
                  current.cassandra.getClusterName().orElse("?")));
    }
    LOG.info("Reconnected to Cassandra through the contact points");
    current.cassandra.close();
    taskRegistry.stopTasks(taskRegistry.getRoutes()).forEach(SourceTask::close);
    return activateConnection(replacement);
  }

  private ConnectedState activateConnection(CassandraClient cassandra) {
    EngineConfig config = setup.config();
    ConnectedState state =
        new ConnectedState(
            cassandra,
            new TableDiscoverer(setup.router(), cassandra, hostContext.getPulsarClient()),
            SourceTaskContext.create(
                connectorName,
                config,
                cassandra,
                wallClock,
                monotonicClock,
                metrics.createRecorder(ConnectorMetrics.NO_TABLE)),
            new PulsarContext(
                producerClient,
                new PulsarContext.LogConsumerConfig(
                    hostContext.getPulsarClient(),
                    setup.subscription(),
                    "wakeline-%05d".formatted(hostContext.getInstanceId())),
                config,
                cassandra,
                wallClock,
                scheduler,
                commitExecutor,
                new AtomicLong(),
                new ConcurrentHashMap<>(),
                definitionFollower,
                new ChangeStreamPublisher.SharedState(
                    config.columns(),
                    new RecentIdCache(RecentIdCache.DEFAULT_CAPACITY),
                    wallClock)));
    connectedState = state;
    reconnectAt = monotonicClock.now().plus(RECONNECT_TIMEOUT);
    if (closed) {
      cassandra.close();
    }
    return state;
  }

  private MonotonicTime runSupervisorStep() {
    try {
      ConnectedState state = reconnectIfUnreachable(ensureConnected());
      RuntimeException failure = null;
      for (TableRoute route : state.discoverer.discoverTables()) {
        try {
          startTasks(route, state);
          announcer.announceFilter(route);
        } catch (RetriableException e) {
          failure = e;
        }
      }
      state.discoverer.discoverFromCheckpoints();
      for (TableRoute route : state.discoverer.removeFinishedTables(monotonicClock.now())) {
        taskRegistry.stopTasks(Set.of(route)).forEach(SourceTask::close);
        announcer.removeRoute(route);
        metrics.removeTable(route.getQualifiedName());
        LOG.info("Stopped capturing {}, which was dropped", route.getQualifiedName());
      }
      if (monotonicClock.now().hasReached(gaugesDueAt)) {
        gaugesDueAt = monotonicClock.now().plus(GAUGE_INTERVAL);
        state.taskContext.recordGauges();
      }
      followDefinitions();
      // Reported last, so that a table that cannot start does not delay the work for other tables.
      if (failure != null) {
        throw failure;
      }
      backoff.recordSuccess();
      return monotonicClock.now().plus(DISCOVERY_INTERVAL);
    } catch (InvalidConfigurationException e) {
      throw e;
    } catch (RuntimeException e) {
      return closed ? SerialTaskRunner.IDLE : backoff.recordFailure(e, monotonicClock.now());
    }
  }

  /**
   * Subscribes also while no table has CDC on, because {@code cdc apply} waits for that
   * subscription before it turns CDC on.
   */
  private void followDefinitions() {
    TopicRouter router = setup.router();
    try {
      definitionFollower.subscribeToNamespace(
          router.getSingleRoute().map(TableRoute::dataTopic).orElse(router.getDataPrefix()));
    } catch (IOException e) {
      throw new RetriableException(
          "Cannot subscribe to the table definitions: " + e.getMessage(), e);
    }
  }

  private void startTasks(TableRoute route, ConnectedState state) {
    if (closed || taskRegistry.containsRoute(route)) {
      return;
    }
    SourceTaskContext taskContext =
        state.taskContext.withMetrics(metrics.createRecorder(route.getQualifiedName()));
    taskRegistry.addTasks(
        route,
        PulsarTopicPartition.listForRoute(state.pulsarContext, route).stream()
            .map(partition -> SourceTask.start(partition, taskContext, scheduler))
            .toList());
    LOG.info(
        "Capturing {} from {} to {}",
        route.getQualifiedName(),
        route.logTopic(),
        route.dataTopic());
  }

  private void reportFatalError(Throwable cause) {
    if (!closed) {
      LOG.error("The engine is stopping after a fatal error", cause);
      hostContext.reportFatalError(cause);
    }
  }
}
