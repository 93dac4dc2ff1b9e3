package io.wakeline.admin.client;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.wakeline.admin.client.DeployedConnector.Kind;
import io.wakeline.admin.config.ConfigFileReader;
import io.wakeline.admin.error.AdminException;
import io.wakeline.engine.config.EngineSettings;
import io.wakeline.engine.config.EngineSetup;
import io.wakeline.runtime.definition.TableDefinitions;
import io.wakeline.runtime.functions.StartupFailureReporter;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.pulsar.client.admin.Functions;
import org.apache.pulsar.client.admin.PulsarAdmin;
import org.apache.pulsar.client.admin.PulsarAdminException;
import org.apache.pulsar.client.admin.Sinks;
import org.apache.pulsar.client.admin.Sources;
import org.apache.pulsar.common.functions.ConsumerConfig;
import org.apache.pulsar.common.functions.FunctionConfig;
import org.apache.pulsar.common.io.SinkConfig;
import org.apache.pulsar.common.io.SourceConfig;
import org.jspecify.annotations.Nullable;

/** Finds, stops, starts and deletes Wakeline's connectors on the functions worker. */
public final class ConnectorAdmin {
  /** The class name prefix that distinguishes Wakeline's connectors from other connectors. */
  public static final String CONNECTOR_CLASS_PREFIX = "io.wakeline.";

  /**
   * The HTTP statuses that mean that the role lacks permission for the namespace, or that there is
   * no functions worker.
   */
  private static final Set<Integer> LISTING_UNAVAILABLE_STATUSES = Set.of(401, 403, 409);

  /** This age exceeds the interval at which Pulsar or Kubernetes restarts a failed instance. */
  private static final Duration MAX_STARTUP_FAILURE_AGE = Duration.ofMinutes(6);

  private static final String STOCK_CLASS_PREFIX = "org.apache.pulsar.io.";

  private static final ObjectMapper MAPPER = new ObjectMapper();

  private interface LifecycleOperation {
    void apply(String tenant, String namespace, String name) throws PulsarAdminException;
  }

  private record LifecycleOperations(
      LifecycleOperation stop, LifecycleOperation start, LifecycleOperation delete) {}

  /** The fields common to source, function and sink configurations. */
  private record DeploymentConfig(
      @Nullable String className,
      @Nullable Map<String, Object> settings,
      @Nullable Map<String, ConsumerConfig> inputs,
      @Nullable String subscription,
      @Nullable String output,
      boolean keepsSubscription) {
    boolean isWakelineConnector() {
      return className != null && className.startsWith(CONNECTOR_CLASS_PREFIX);
    }

    boolean isStockSink(Kind kind) {
      return kind == Kind.SINK && className != null && className.startsWith(STOCK_CLASS_PREFIX);
    }

    DeployedConnector toConnector(ConnectorId id) {
      Map<String, String> values =
          settings == null || !isWakelineConnector()
              ? Map.of()
              : ConfigFileReader.flattenSettings(TableDefinitions.replaceMapWithJson(settings));
      return new DeployedConnector(
          id,
          Objects.requireNonNull(className),
          values,
          inputs == null ? List.of() : List.copyOf(inputs.keySet()),
          id.kind() == Kind.SINK
              ? Objects.requireNonNullElse(subscription, id.getQualifiedName())
              : values.getOrDefault(
                  EngineSettings.SUBSCRIPTION.getName(),
                  EngineSetup.getDefaultSubscription(id.kind() == Kind.SOURCE)),
          output,
          keepsSubscription);
    }
  }

  private final PulsarGateway pulsar;
  private final List<String> namespaces;

  public ConnectorAdmin(PulsarGateway pulsar, List<String> namespaces) {
    this.pulsar = pulsar;
    this.namespaces = namespaces;
  }

  /** Returns Wakeline's connectors. */
  public List<DeployedConnector> listConnectors() {
    return readInventory().connectors();
  }

  ConnectorInventory readInventory() {
    List<ConnectorId> ids = new ArrayList<>();
    for (String namespace : namespaces) {
      String[] path = namespace.split("/", 2);
      for (Kind kind : Kind.values()) {
        for (String name : listConnectorNames(kind, path[0], path[1])) {
          ids.add(new ConnectorId(kind, path[0], path[1], name));
        }
      }
    }
    List<DeployedConnector> connectors =
        ParallelQueries.mapInParallel(ids, this::findConnector).stream()
            .flatMap(Optional::stream)
            .toList();
    return new ConnectorInventory(
        connectors.stream()
            .filter(connector -> connector.className().startsWith(CONNECTOR_CLASS_PREFIX))
            .toList(),
        connectors.stream()
            .filter(connector -> connector.className().startsWith(STOCK_CLASS_PREFIX))
            .toList());
  }

  private Optional<DeployedConnector> findConnector(ConnectorId id) {
    return pulsar
        .queryAdmin(admin -> getDeploymentConfig(admin, id))
        .filter(deployed -> deployed.isWakelineConnector() || deployed.isStockSink(id.kind()))
        .map(deployed -> deployed.toConnector(id));
  }

  public void stopConnector(DeployedConnector connector) {
    pulsar.applyUpdate(createAdminUpdate(LifecycleOperations::stop, connector));
  }

  /**
   * Starts {@code connector}. This has no effect on a connector that was never stopped and is only
   * starting or failing.
   */
  public void startConnector(DeployedConnector connector) {
    pulsar.tryApplyUpdate(createAdminUpdate(LifecycleOperations::start, connector));
  }

  public void deleteConnector(DeployedConnector connector) {
    pulsar.applyUpdate(createAdminUpdate(LifecycleOperations::delete, connector));
  }

  public ConnectorState getState(DeployedConnector connector) {
    return pulsar
        .queryAdmin(admin -> getInstanceStates(admin, connector))
        .map(ConnectorState::mergeInstances)
        .map(
            state ->
                state.hasFailed()
                    ? readStartupFailure(connector).map(state::withStartupFailure).orElse(state)
                    : state)
        .orElse(ConnectorState.STOPPED);
  }

  /** Pulsar's three status classes have the same JSON properties, but no common supertype. */
  private static List<ConnectorState> getInstanceStates(
      PulsarAdmin admin, DeployedConnector connector) throws PulsarAdminException {
    String tenant = connector.id().tenant();
    String namespace = connector.id().namespace();
    String name = connector.name();
    List<?> instances =
        switch (connector.kind()) {
          case SOURCE -> admin.sources().getSourceStatus(tenant, namespace, name).getInstances();
          case SINK -> admin.sinks().getSinkStatus(tenant, namespace, name).getInstances();
          case FUNCTION ->
              admin.functions().getFunctionStatus(tenant, namespace, name).getInstances();
        };
    return instances.stream()
        .map(instance -> MAPPER.valueToTree(instance).path("status"))
        .map(
            status ->
                ConnectorState.fromInstance(
                    status.path("running").asBoolean(),
                    status.path("numRestarts").asLong(),
                    status.path("error").textValue()))
        .toList();
  }

  private Optional<ConnectorState.StartupFailure> readStartupFailure(DeployedConnector connector) {
    TopicAdmin topicAdmin = new TopicAdmin(pulsar);
    List<ConnectorState.StartupFailure> startupFailures = new ArrayList<>();
    try {
      for (String partition :
          topicAdmin.listPartitions(
              StartupFailureReporter.getTopic(
                  connector.id().tenant(), connector.id().namespace(), connector.name()))) {
        topicAdmin
            .getLastPosition(partition)
            .ifPresent(
                lastPosition ->
                    topicAdmin.readMessages(
                        partition,
                        lastPosition,
                        lastPosition,
                        message ->
                            startupFailures.add(
                                new ConnectorState.StartupFailure(
                                    Instant.ofEpochMilli(message.getPublishTime()),
                                    new String(message.getData(), StandardCharsets.UTF_8)))));
      }
    } catch (AdminException e) {
      // The role may lack permission for that namespace's topics. The worker's state is still
      // reported.
      return Optional.empty();
    }
    Instant earliest = Instant.now().minus(MAX_STARTUP_FAILURE_AGE);
    return startupFailures.stream()
        .filter(startupFailure -> startupFailure.time().isAfter(earliest))
        .max(Comparator.comparing(ConnectorState.StartupFailure::time));
  }

  private static PulsarGateway.AdminUpdate createAdminUpdate(
      Function<LifecycleOperations, LifecycleOperation> operationSelector,
      DeployedConnector connector) {
    return admin ->
        operationSelector
            .apply(getLifecycleOperations(admin, connector.kind()))
            .apply(connector.id().tenant(), connector.id().namespace(), connector.name());
  }

  private static LifecycleOperations getLifecycleOperations(PulsarAdmin admin, Kind kind) {
    Sources sources = admin.sources();
    Sinks sinks = admin.sinks();
    Functions functions = admin.functions();
    return switch (kind) {
      case SOURCE ->
          new LifecycleOperations(sources::stopSource, sources::startSource, sources::deleteSource);
      case SINK -> new LifecycleOperations(sinks::stopSink, sinks::startSink, sinks::deleteSink);
      case FUNCTION ->
          new LifecycleOperations(
              functions::stopFunction, functions::startFunction, functions::deleteFunction);
    };
  }

  private List<String> listConnectorNames(Kind kind, String tenant, String namespace) {
    try {
      return pulsar
          .queryAdmin(
              admin ->
                  switch (kind) {
                    case SOURCE -> admin.sources().listSources(tenant, namespace);
                    case SINK -> admin.sinks().listSinks(tenant, namespace);
                    case FUNCTION -> admin.functions().getFunctions(tenant, namespace);
                  })
          .orElse(List.of());
    } catch (AdminException e) {
      // Connectors may run elsewhere. Their subscriptions and checkpoints are still reported.
      if (LISTING_UNAVAILABLE_STATUSES.contains(PulsarGateway.getHttpStatus(e))) {
        return List.of();
      }
      throw e;
    }
  }

  private static DeploymentConfig getDeploymentConfig(PulsarAdmin admin, ConnectorId id)
      throws PulsarAdminException {
    return switch (id.kind()) {
      case SOURCE -> {
        SourceConfig config = admin.sources().getSource(id.tenant(), id.namespace(), id.name());
        yield new DeploymentConfig(
            config.getClassName(), config.getConfigs(), null, null, config.getTopicName(), true);
      }
      case FUNCTION -> {
        FunctionConfig config =
            admin.functions().getFunction(id.tenant(), id.namespace(), id.name());
        yield new DeploymentConfig(
            config.getClassName(),
            config.getUserConfig(),
            config.getInputSpecs(),
            null,
            config.getOutput(),
            true);
      }
      case SINK -> {
        SinkConfig config = admin.sinks().getSink(id.tenant(), id.namespace(), id.name());
        boolean keepsSubscription = Boolean.FALSE.equals(config.getCleanupSubscription());
        yield new DeploymentConfig(
            config.getClassName(),
            config.getConfigs(),
            config.getInputSpecs(),
            config.getSourceSubscriptionName(),
            null,
            keepsSubscription);
      }
    };
  }
}
