package io.wakeline.admin.doctor;

import io.wakeline.admin.client.BrokerDefaults;
import io.wakeline.admin.client.DeployedConnector;
import io.wakeline.admin.client.PipelineLoader;
import io.wakeline.admin.client.PulsarGateway;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.client.TopicAdmin;
import io.wakeline.admin.config.AdminConfiguration;
import io.wakeline.admin.status.DiagnosticResult;
import io.wakeline.admin.text.ShellCommandFormatter;
import io.wakeline.admin.text.UnitFormat;
import io.wakeline.topic.TopicNames;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.pulsar.common.policies.data.BacklogQuota;
import org.apache.pulsar.common.policies.data.Policies;
import org.apache.pulsar.common.policies.data.RetentionPolicies;
import org.apache.pulsar.common.policies.data.SchemaCompatibilityStrategy;
import org.apache.pulsar.common.policies.data.SubscriptionStats;

/**
 * Checks the broker version, the namespace policies, and the topics and subscriptions of each
 * table.
 */
public final class PulsarChecks implements DiagnosticChecks {

  private static final String COMPACTION_SUBSCRIPTION = "__compaction";

  private final AdminConfiguration configuration;
  private final PulsarGateway pulsar;
  private final TopicAdmin topicAdmin;
  private final PipelineLoader pipelineLoader;

  public PulsarChecks(
      AdminConfiguration configuration,
      PulsarGateway pulsar,
      TopicAdmin topicAdmin,
      PipelineLoader pipelineLoader) {
    this.configuration = configuration;
    this.pulsar = pulsar;
    this.topicAdmin = topicAdmin;
    this.pipelineLoader = pipelineLoader;
  }

  @Override
  public String getSubject() {
    return "pulsar";
  }

  @Override
  public void runChecks(Consumer<DiagnosticResult> resultConsumer) {
    resultConsumer.accept(ServerVersionCheck.checkVersion("pulsar", pulsar.fetchVersion()));
    for (String namespace : configuration.getNamespaces()) {
      Optional<Policies> policies =
          pulsar.queryAdmin(admin -> admin.namespaces().getPolicies(namespace));
      if (policies.isEmpty()) {
        resultConsumer.accept(
            DiagnosticResult.ofProblem(namespace, "The namespace does not exist.", "./cdc setup"));
      } else {
        checkNamespace(resultConsumer, namespace, policies.get());
      }
    }
    for (TablePipeline pipeline : pipelineLoader.loadPipelines().listPipelinesWithTopics()) {
      checkPipeline(resultConsumer, pipeline);
    }
  }

  private void checkNamespace(
      Consumer<DiagnosticResult> resultConsumer, String namespace, Policies policies) {
    if (policies.schema_compatibility_strategy != SchemaCompatibilityStrategy.ALWAYS_COMPATIBLE) {
      reportWarning(
          resultConsumer,
          namespace,
          "A table that is re-created with other types would stop.",
          "./cdc setup");
    }
    int retentionMinutes =
        topicAdmin
            .findRetention(namespace, policies)
            .map(RetentionPolicies::getRetentionTimeInMinutes)
            .orElse(0);
    if (retentionMinutes == 0) {
      reportWarning(
          resultConsumer,
          namespace,
          "It has no retention, so rewind may find nothing to go back to.",
          "./cdc setup --retention 1d");
    } else {
      String retentionText =
          retentionMinutes < 0
              ? "ever"
              : "up to " + UnitFormat.formatDuration(Duration.ofMinutes(retentionMinutes));
      resultConsumer.accept(
          DiagnosticResult.ofOk(namespace, "Read messages are kept for " + retentionText + "."));
    }
    Integer expirationMinutes = policies.subscription_expiration_time_minutes;
    if (expirationMinutes != null && expirationMinutes > 0) {
      reportProblem(
          resultConsumer,
          namespace,
          "Idle subscriptions expire, and with them backlogs, checkpoints and dead letters.",
          "pulsar-admin namespaces set-subscription-expiration-time --time 0 " + namespace);
    }
    BrokerDefaults defaults = new BrokerDefaults(pulsar);
    if (!defaults.allowsTopicCreation(policies)
        || !defaults.allowsSubscriptionCreation(policies)
        || !defaults.allowsSchemaUpdates(policies)) {
      String cause =
          "refuse the topics, subscriptions or schemas that Wakeline creates on first use.";
      if (defaults.isKnown()) {
        reportProblem(
            resultConsumer,
            namespace,
            "Its policies, or the brokers' defaults, " + cause,
            "./cdc setup");
      } else {
        reportWarning(
            resultConsumer,
            namespace,
            "Its policies, or the brokers' defaults, may " + cause,
            "./cdc setup");
      }
    }
  }

  private void checkPipeline(Consumer<DiagnosticResult> resultConsumer, TablePipeline pipeline) {
    List<String> logPartitions = topicAdmin.listPartitions(pipeline.logTopic());
    List<String> dataPartitions = topicAdmin.listPartitions(pipeline.dataTopic());
    if (!logPartitions.isEmpty()
        && !dataPartitions.isEmpty()
        && logPartitions.size() != dataPartitions.size()) {
      reportProblem(
          resultConsumer,
          pipeline.table().toString(),
          "Its log topic has %d partitions and its data topic %d."
              .formatted(logPartitions.size(), dataPartitions.size()),
          "Give both the same number; see Scaling in docs/operations.md.");
    }
    checkTopic(resultConsumer, pipeline.logTopic(), logPartitions, false);
    checkTopic(resultConsumer, pipeline.dataTopic(), dataPartitions, false);
    if (pipeline.hasRowTopic()) {
      for (String topic : List.of(pipeline.getRowTopic(), pipeline.getDiffTopic())) {
        checkTopic(resultConsumer, topic, topicAdmin.listPartitions(topic), true);
      }
    }
    for (DeployedConnector sink : pipeline.sinks()) {
      if (!sink.keepsSubscription()) {
        reportWarning(
            resultConsumer,
            sink.toString(),
            "Deleting it would delete its subscription, and its successor would need a backfill.",
            "Create it with cleanupSubscription: false, as in deploy/pulsar/sink.yaml.");
      }
    }
  }

  /**
   * Checks the effective policies of {@code topic}, whether they are set on the topic, the
   * namespace or the broker.
   *
   * @param isRowFunctionOutput whether {@code topic} has no sweeps, and has subscriptions that only
   *     retain messages
   */
  private void checkTopic(
      Consumer<DiagnosticResult> resultConsumer,
      String topic,
      List<String> partitions,
      boolean isRowFunctionOutput) {
    if (partitions.isEmpty()) {
      return;
    }
    String subject = TopicNames.getLocalName(topic);
    String namespace = AdminConfiguration.getNamespace(topic);
    if (pulsar.queryAdmin(admin -> admin.topicPolicies().getMessageTTL(topic, true)).orElse(0)
        > 0) {
      reportProblem(
          resultConsumer,
          subject,
          "A message TTL drops changes that have not been read.",
          "pulsar-admin namespaces set-message-ttl --messageTTL 0 "
              + namespace
              + ", and remove any on the topic.");
    }
    if (!isRowFunctionOutput
        && pulsar
                .queryAdmin(admin -> admin.topicPolicies().getCompactionThreshold(topic, true))
                .orElse(0L)
            > 0) {
      reportWarning(
          resultConsumer,
          subject,
          "It is compacted. Compaction ignores sweeps, so a compacted read shows deleted rows.",
          "pulsar-admin namespaces set-compaction-threshold --threshold 0 "
              + namespace
              + ", and remove any on the topic.");
    }
    for (BacklogQuota quota :
        pulsar
            .queryAdmin(admin -> admin.topicPolicies().getBacklogQuotaMap(topic, true))
            .orElse(Map.of())
            .values()) {
      if (quota.getLimitSize() > 0 || quota.getLimitTime() > 0) {
        boolean evicts =
            quota.getPolicy() == BacklogQuota.RetentionPolicy.consumer_backlog_eviction;
        reportWarning(
            resultConsumer,
            subject,
            evicts
                ? "A full backlog quota drops unread changes, which causes a resync snapshot of the table."
                : "A full backlog quota stops the stages before it, and in the end fills cdc_raw.",
            "Size it for your longest outage, or: pulsar-admin namespaces remove-backlog-quota "
                + namespace);
      }
    }
    Map<String, List<SubscriptionStats>> subscriptions = new TreeMap<>();
    partitions.stream()
        .flatMap(partition -> topicAdmin.getTopicStats(partition).stream())
        .flatMap(stats -> stats.getSubscriptions().entrySet().stream())
        .forEach(
            s ->
                subscriptions
                    .computeIfAbsent(s.getKey(), name -> new ArrayList<>())
                    .add(s.getValue()));
    if (isRowFunctionOutput) {
      subscriptions
          .keySet()
          .removeAll(Set.of(TopicNames.RETENTION_SUBSCRIPTION, COMPACTION_SUBSCRIPTION));
    }
    subscriptions.forEach((name, stats) -> checkSubscription(resultConsumer, topic, name, stats));
  }

  private void checkSubscription(
      Consumer<DiagnosticResult> resultConsumer,
      String topic,
      String name,
      List<SubscriptionStats> partitionStats) {
    String subject = TopicNames.getLocalName(topic);
    long unreadMessageCount =
        partitionStats.stream()
            .filter(s -> s.getConsumers().isEmpty())
            .mapToLong(SubscriptionStats::getMsgBacklog)
            .sum();
    if (unreadMessageCount > 0) {
      reportWarning(
          resultConsumer,
          subject,
          "Nothing reads the subscription %s, which holds %s."
              .formatted(name, UnitFormat.formatCount(unreadMessageCount, "message")),
          "Start its consumer. If it was removed permanently:  "
              + ShellCommandFormatter.formatCommand(
                  "pulsar-admin topics unsubscribe -s", name, topic));
    } else if (partitionStats.stream()
        .anyMatch(s -> "Shared".equals(s.getType()) && s.getConsumers().size() > 1)) {
      reportWarning(
          resultConsumer,
          subject,
          "The subscription " + name + " is Shared, so its consumers get events out of order.",
          "Use a Failover subscription; for a sink, retainOrdering: true.");
    }
  }

  private void reportWarning(
      Consumer<DiagnosticResult> resultConsumer, String subject, String text, String fix) {
    resultConsumer.accept(DiagnosticResult.ofWarning(subject, text, fix));
  }

  private void reportProblem(
      Consumer<DiagnosticResult> resultConsumer, String subject, String text, String fix) {
    resultConsumer.accept(DiagnosticResult.ofProblem(subject, text, fix));
  }
}
