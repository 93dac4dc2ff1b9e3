package io.wakeline.admin.plan;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.wakeline.admin.client.ConnectorAdmin;
import io.wakeline.admin.client.ConnectorId;
import io.wakeline.admin.client.DeployedConnector;
import io.wakeline.admin.client.PulsarGateway;
import io.wakeline.admin.config.AdminConfiguration;
import io.wakeline.admin.config.InstallationLayout;
import io.wakeline.admin.config.KubernetesSecrets;
import io.wakeline.admin.config.PulsarSettings;
import io.wakeline.admin.text.ShellCommandFormatter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.pulsar.client.api.SubscriptionInitialPosition;
import org.apache.pulsar.common.functions.ConsumerConfig;
import org.apache.pulsar.common.io.ConnectorDefinition;
import org.apache.pulsar.common.io.SinkConfig;
import org.apache.pulsar.common.io.SourceConfig;
import org.jspecify.annotations.Nullable;

/**
 * Creates the steps that change one connector. New connectors use the same subscriptions as the
 * all-tables connectors in {@code deploy/pulsar}, so either kind can replace the other.
 */
public final class ConnectorStepFactory {
  private static final String SINK_SUBSCRIPTION = "wakeline-sink";

  /** The queue is small because the runtime's own consumer is used only to discover the topic. */
  private static final int SINK_RECEIVER_QUEUE_SIZE = 2;

  private final AdminConfiguration configuration;
  private final PulsarGateway pulsar;
  private final ConnectorAdmin connectorAdmin;
  private final InstallationLayout installation;

  public ConnectorStepFactory(
      AdminConfiguration configuration,
      PulsarGateway pulsar,
      ConnectorAdmin connectorAdmin,
      InstallationLayout installation) {
    this.configuration = configuration;
    this.pulsar = pulsar;
    this.connectorAdmin = connectorAdmin;
    this.installation = installation;
  }

  ConnectorNames getConnectorNames() {
    return new ConnectorNames(getTenant(), getNamespace());
  }

  PlanStep planCreation(ConnectorBlueprint blueprint) {
    return blueprint.kind() == DeployedConnector.Kind.SINK
        ? planSink(blueprint, null)
        : planSource(blueprint);
  }

  /**
   * Plans the creation of a sink. It inherits the instance count, the resources and the secrets of
   * {@code predecessor}, unless that is null.
   */
  PlanStep planSink(ConnectorBlueprint blueprint, @Nullable DeployedConnector predecessor) {
    Map<String, ConsumerConfig> inputSpecs = new TreeMap<>();
    Map<String, Object> printedInputSpecs = new TreeMap<>();
    for (String topic : blueprint.topics()) {
      inputSpecs.put(
          topic, ConsumerConfig.builder().receiverQueueSize(SINK_RECEIVER_QUEUE_SIZE).build());
      printedInputSpecs.put(topic, Map.of("receiverQueueSize", SINK_RECEIVER_QUEUE_SIZE));
    }
    String subscription = predecessor == null ? SINK_SUBSCRIPTION : predecessor.subscription();
    SinkConfig config =
        SinkConfig.builder()
            .tenant(getTenant())
            .namespace(getNamespace())
            .name(blueprint.name())
            .inputSpecs(inputSpecs)
            .sourceSubscriptionName(subscription)
            .sourceSubscriptionPosition(SubscriptionInitialPosition.Earliest)
            .retainOrdering(true)
            .cleanupSubscription(false)
            .configs(new HashMap<>(blueprint.settings()))
            .secrets(getSecrets(blueprint.kind()))
            .build();
    return createStep(
        blueprint,
        List.of(
            "--input-specs",
            toJson(printedInputSpecs),
            "--subs-name",
            subscription,
            "--subs-position",
            "Earliest",
            "--retain-ordering=true",
            "--cleanup-subscription=false"),
        (admin, location, isFetchedByWorker) -> {
          if (predecessor != null) {
            SinkConfig inherited =
                admin
                    .sinks()
                    .getSink(
                        predecessor.id().tenant(),
                        predecessor.id().namespace(),
                        predecessor.name());
            config.setParallelism(inherited.getParallelism());
            config.setResources(inherited.getResources());
            Objects.requireNonNullElse(inherited.getSecrets(), Map.<String, Object>of())
                .forEach(config.getSecrets()::putIfAbsent);
            config.setRuntimeFlags(inherited.getRuntimeFlags());
            config.setCustomRuntimeOptions(inherited.getCustomRuntimeOptions());
          }
          config.setArchive(location);
          if (isFetchedByWorker) {
            admin.sinks().createSinkWithUrl(config, location);
          } else {
            admin.sinks().createSink(config, location);
          }
        });
  }

  /** Plans the replacement of all settings of {@code connector}, which restarts it. */
  PlanStep planUpdate(DeployedConnector connector, Map<String, String> settings) {
    List<String> changedNames =
        settings.keySet().stream()
            .filter(name -> !Objects.equals(settings.get(name), connector.settings().get(name)))
            .sorted()
            .toList();
    return new PlanStep(
        "Set %s of the %s, which restarts it".formatted(String.join(", ", changedNames), connector),
        appendSettings(connector.formatAdminCommand("update"), connector.kind(), settings),
        () -> updateSettings(connector, settings));
  }

  PlanStep planStart(DeployedConnector connector) {
    return new PlanStep(
        "Start the " + connector,
        connector.formatAdminCommand("start"),
        () -> connectorAdmin.startConnector(connector));
  }

  PlanStep planDeletion(DeployedConnector connector) {
    return new PlanStep(
        "Delete the " + connector,
        connector.formatAdminCommand("delete"),
        () -> connectorAdmin.deleteConnector(connector));
  }

  private PlanStep planSource(ConnectorBlueprint blueprint) {
    SourceConfig config =
        SourceConfig.builder()
            .tenant(getTenant())
            .namespace(getNamespace())
            .name(blueprint.name())
            .configs(new HashMap<>(blueprint.settings()))
            .secrets(getSecrets(blueprint.kind()))
            .build();
    blueprint.topics().forEach(config::setTopicName);
    return createStep(
        blueprint,
        blueprint.topics().stream()
            .flatMap(topic -> Stream.of("--destination-topic-name", topic))
            .toList(),
        (admin, location, isFetchedByWorker) -> {
          config.setArchive(location);
          if (isFetchedByWorker) {
            admin.sources().createSourceWithUrl(config, location);
          } else {
            admin.sources().createSource(config, location);
          }
        });
  }

  private PlanStep createStep(
      ConnectorBlueprint blueprint,
      List<String> options,
      ConnectorArchive.SubmitOperation submitOperation) {
    DeployedConnector.Kind kind = blueprint.kind();
    ConnectorId id = new ConnectorId(kind, getTenant(), getNamespace(), blueprint.name());
    ConnectorArchive archive = selectArchive(kind);
    String command =
        ShellCommandFormatter.formatCommand(
            id.formatAdminCommand("create"),
            Stream.concat(archive.toAdminOptions(kind).stream(), options.stream())
                .toArray(String[]::new));
    if (!getSecrets(kind).isEmpty()) {
      command = ShellCommandFormatter.formatCommand(command, "--secrets", toJson(getSecrets(kind)));
    }
    return new PlanStep(
        "Create the " + id,
        appendSettings(command, kind, blueprint.settings()),
        () -> archive.submitConnector(pulsar, submitOperation));
  }

  /** The settings of a deployed connector may contain plain secrets, which are masked. */
  private static String appendSettings(
      String command, DeployedConnector.Kind kind, Map<String, String> settings) {
    Map<String, String> maskedSettings = new TreeMap<>(settings);
    maskedSettings.replaceAll(
        (name, value) ->
            PlaintextSecretValidator.isPlaintextSecret(
                    ManagedConnectors.getSection(kind), name, value)
                ? "***"
                : value);
    return ShellCommandFormatter.formatCommand(
        command, "--" + kind + "-config", toJson(maskedSettings));
  }

  /**
   * The worker keeps a built-in or uploaded archive. For one that it has read from a URL, Pulsar
   * 4.0 rejects an update that does not name an archive again.
   */
  private void updateSettings(DeployedConnector connector, Map<String, String> settings) {
    ConnectorArchive.SubmitOperation update =
        (admin, location, isFetchedByWorker) ->
            new ConnectorUpdateRequest(connector.id(), settings, location)
                .submit(admin, location, isFetchedByWorker);
    if (!pulsar.tryApplyUpdate(
        admin ->
            new ConnectorUpdateRequest(connector.id(), settings, null)
                .submit(admin, null, false))) {
      selectArchive(connector.kind()).submitConnector(pulsar, update);
    }
  }

  private ConnectorArchive selectArchive(DeployedConnector.Kind kind) {
    return kind == DeployedConnector.Kind.SINK
        ? ConnectorArchive.selectArchive(
            configuration.getPulsarSettings(),
            PulsarSettings.SINK_ARCHIVE,
            pulsar.queryAdmin(admin -> admin.sinks().getBuiltInSinks()),
            ConnectorDefinition::getSinkClass,
            installation.getSinkNar())
        : ConnectorArchive.selectArchive(
            configuration.getPulsarSettings(),
            PulsarSettings.SOURCE_ARCHIVE,
            pulsar.queryAdmin(admin -> admin.sources().getBuiltInSources()),
            ConnectorDefinition::getSourceClass,
            installation.getSourceNar());
  }

  /** Returns a mutable map of the secrets of a new connector of {@code kind}. */
  private Map<String, Object> getSecrets(DeployedConnector.Kind kind) {
    return new TreeMap<>(
        switch (kind) {
          case SOURCE ->
              KubernetesSecrets.parseSecrets(
                  configuration.getPulsarSettings(), PulsarSettings.SOURCE_SECRETS);
          case SINK ->
              KubernetesSecrets.parseSecrets(
                  configuration.getPulsarSettings(), PulsarSettings.SINK_SECRETS);
          default -> Map.of();
        });
  }

  private String getTenant() {
    return configuration.getNamespaces().get(0).split("/", 2)[0];
  }

  private String getNamespace() {
    return configuration.getNamespaces().get(0).split("/", 2)[1];
  }

  private static String toJson(Map<String, ?> values) {
    return new ObjectMapper().valueToTree(values).toString();
  }
}
