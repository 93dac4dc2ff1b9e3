package io.wakeline.admin.plan;

import io.wakeline.admin.client.BrokerDefaults;
import io.wakeline.admin.client.PulsarGateway;
import io.wakeline.admin.client.ServerVersionGuard;
import io.wakeline.admin.client.TopicAdmin;
import io.wakeline.admin.config.AdminConfiguration;
import io.wakeline.admin.text.UnitFormat;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.pulsar.common.policies.data.AutoSubscriptionCreationOverride;
import org.apache.pulsar.common.policies.data.AutoTopicCreationOverride;
import org.apache.pulsar.common.policies.data.Policies;
import org.apache.pulsar.common.policies.data.RetentionPolicies;
import org.apache.pulsar.common.policies.data.SchemaCompatibilityStrategy;
import org.apache.pulsar.common.policies.data.TenantInfo;
import org.jspecify.annotations.Nullable;

/** Plans the namespaces of the log and data topics, and their policies. */
public final class SetupPlanner {
  /**
   * The retention for a namespace that has none, which limits how far back {@code rewind} can go.
   */
  private static final Duration DEFAULT_RETENTION = Duration.ofDays(1);

  private static final int DEFAULT_RETENTION_MIB = 1024;

  private final AdminConfiguration configuration;
  private final PulsarGateway pulsar;
  private final TopicAdmin topicAdmin;

  public SetupPlanner(
      AdminConfiguration configuration, PulsarGateway pulsar, TopicAdmin topicAdmin) {
    this.configuration = configuration;
    this.pulsar = pulsar;
    this.topicAdmin = topicAdmin;
  }

  /**
   * Returns the required steps. A namespace's existing or inherited retention is kept unless {@code
   * retention} or {@code retentionMib} is non-null.
   */
  public List<PlanStep> planSteps(@Nullable Duration retention, @Nullable Integer retentionMib) {
    ServerVersionGuard.requireSupported(pulsar.fetchVersion().stream().toList());
    List<PlanStep> steps = new ArrayList<>();
    List<String> plannedTenants = new ArrayList<>();
    BrokerDefaults defaults = new BrokerDefaults(pulsar);
    for (String namespace : configuration.getNamespaces()) {
      Optional<Policies> policies =
          pulsar.queryAdmin(admin -> admin.namespaces().getPolicies(namespace));
      if (policies.isEmpty()) {
        String tenant = namespace.substring(0, namespace.indexOf('/'));
        if (!plannedTenants.contains(tenant)
            && pulsar.queryAdmin(admin -> admin.namespaces().getNamespaces(tenant)).isEmpty()) {
          plannedTenants.add(tenant);
          steps.add(createTenantStep(tenant));
        }
        steps.add(
            createStep(
                "Create the namespace " + namespace,
                admin -> admin.namespaces().createNamespace(namespace),
                "namespaces create " + namespace));
      }
      SchemaCompatibilityStrategy strategy = SchemaCompatibilityStrategy.ALWAYS_COMPATIBLE;
      if (policies.filter(p -> p.schema_compatibility_strategy == strategy).isEmpty()) {
        steps.add(
            createStep(
                "Let a re-created table change its types",
                admin -> admin.namespaces().setSchemaCompatibilityStrategy(namespace, strategy),
                "namespaces set-schema-compatibility-strategy --compatibility %s %s"
                    .formatted(strategy, namespace)));
      }
      Policies currentPolicies = policies.orElseGet(Policies::new);
      steps.addAll(planOverrides(namespace, currentPolicies, defaults));
      Optional<RetentionPolicies> currentRetention =
          policies.flatMap(p -> topicAdmin.findRetention(namespace, p));
      RetentionPolicies targetRetention =
          computeRetention(currentRetention, retention, retentionMib);
      if (!currentRetention.equals(Optional.of(targetRetention))) {
        BacklogLimits limits =
            BacklogLimits.from(
                currentPolicies.backlog_quota_map.values(), defaults.getBacklogLimitBytes());
        steps.add(
            createRetentionStep(
                namespace,
                limits.raiseRetention(targetRetention, retention != null, retentionMib != null)));
      }
    }
    return steps;
  }

  /**
   * Plans a namespace policy for each operation that Wakeline needs, unless it is known to be
   * allowed.
   */
  private List<PlanStep> planOverrides(
      String namespace, Policies policies, BrokerDefaults defaults) {
    List<PlanStep> steps = new ArrayList<>();
    if (!defaults.allowsTopicCreation(policies)) {
      AutoTopicCreationOverride override =
          AutoTopicCreationOverride.builder()
              .allowAutoTopicCreation(true)
              .topicType("non-partitioned")
              .build();
      steps.add(
          createStep(
              "Let topics be created on first use",
              admin -> admin.namespaces().setAutoTopicCreation(namespace, override),
              "namespaces set-auto-topic-creation --enable --type non-partitioned " + namespace));
    }
    if (!defaults.allowsSubscriptionCreation(policies)) {
      AutoSubscriptionCreationOverride override =
          AutoSubscriptionCreationOverride.builder().allowAutoSubscriptionCreation(true).build();
      steps.add(
          createStep(
              "Let subscriptions be created on first use",
              admin -> admin.namespaces().setAutoSubscriptionCreation(namespace, override),
              "namespaces set-auto-subscription-creation --enable " + namespace));
    }
    if (!defaults.allowsSchemaUpdates(policies)) {
      steps.add(
          createStep(
              "Let the engine register schemas",
              admin -> admin.namespaces().setIsAllowAutoUpdateSchema(namespace, true),
              "namespaces set-is-allow-auto-update-schema --enable " + namespace));
    }
    if (policies.message_ttl_in_seconds == null
        && (defaults.hasMessageTtl() || !defaults.isKnown())) {
      steps.add(
          createStep(
              "Exempt the namespace from the brokers' message TTL",
              admin -> admin.namespaces().setNamespaceMessageTTL(namespace, 0),
              "namespaces set-message-ttl --messageTTL 0 " + namespace));
    }
    return steps;
  }

  private static RetentionPolicies computeRetention(
      Optional<RetentionPolicies> currentRetention,
      @Nullable Duration time,
      @Nullable Integer sizeMib) {
    if (time == null && sizeMib == null && currentRetention.isPresent()) {
      return currentRetention.get();
    }
    RetentionPolicies baseRetention =
        currentRetention
            .filter(policy -> policy.getRetentionTimeInMinutes() != 0)
            .orElse(
                new RetentionPolicies((int) DEFAULT_RETENTION.toMinutes(), DEFAULT_RETENTION_MIB));
    int minutes =
        time == null
            ? baseRetention.getRetentionTimeInMinutes()
            : (int) Math.min(Integer.MAX_VALUE, time.plusMillis(59_999).toMinutes());
    long targetSizeMib = sizeMib == null ? baseRetention.getRetentionSizeInMB() : sizeMib;
    // Pulsar accepts zero only if both the time and the size are zero.
    return minutes == 0 || targetSizeMib == 0
        ? new RetentionPolicies(0, 0)
        : new RetentionPolicies(minutes, targetSizeMib);
  }

  private PlanStep createRetentionStep(String namespace, RetentionPolicies policy) {
    int minutes = policy.getRetentionTimeInMinutes();
    long sizeMib = policy.getRetentionSizeInMB();
    return createStep(
        "Keep read messages for rewinds: %s, and %s a topic"
            .formatted(
                minutes < 0 ? "for ever" : UnitFormat.formatDuration(Duration.ofMinutes(minutes)),
                sizeMib < 0 ? "any size" : "at most " + UnitFormat.formatByteSize(sizeMib << 20)),
        admin -> admin.namespaces().setRetention(namespace, policy),
        "namespaces set-retention --time %s --size %s %s"
            .formatted(
                minutes < 0 ? "-1" : minutes + "m", sizeMib < 0 ? "-1" : sizeMib + "M", namespace));
  }

  private PlanStep createTenantStep(String tenant) {
    return createStep(
        "Create the tenant " + tenant,
        admin -> {
          Set<String> clusters = Set.copyOf(admin.clusters().getClusters());
          admin
              .tenants()
              .createTenant(tenant, TenantInfo.builder().allowedClusters(clusters).build());
        },
        "tenants create " + tenant);
  }

  private PlanStep createStep(String summary, PulsarGateway.AdminUpdate update, String arguments) {
    return new PlanStep(summary, "pulsar-admin " + arguments, () -> pulsar.applyUpdate(update));
  }
}
