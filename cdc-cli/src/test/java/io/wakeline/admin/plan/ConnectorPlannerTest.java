package io.wakeline.admin.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.wakeline.admin.client.CassandraGateway;
import io.wakeline.admin.client.CassandraTableName;
import io.wakeline.admin.client.ConnectorAdmin;
import io.wakeline.admin.client.DefinitionGateway;
import io.wakeline.admin.client.PipelineLoader;
import io.wakeline.admin.client.PulsarGateway;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.client.TopicAdmin;
import io.wakeline.admin.config.AdminConfiguration;
import io.wakeline.admin.config.InstallationLayout;
import io.wakeline.admin.status.PipelineStage;
import io.wakeline.cli.StubServers;
import io.wakeline.topic.TopicNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConnectorPlannerTest {
  private static final String DATA_PREFIX = TopicNames.DATA_PREFIX;

  private final Map<String, String> flags = new HashMap<>();
  private final Map<String, List<String>> namesByKind = new HashMap<>();
  private InstallationLayout installation;
  private StubServers servers;
  private PulsarGateway pulsar;

  @BeforeEach
  void startServers(@TempDir Path homeDirectory) throws IOException {
    installation = new InstallationLayout(homeDirectory);
    Files.createDirectories(installation.getSinkNar().getParent());
    Files.createFile(installation.getSinkNar());
    servers = new StubServers();
    servers.stubResponse(
        "/admin/v3/source/builtinsources",
        "[{'name': 'wakeline', 'sourceClass': 'io.wakeline.Source'}]");
    flags.putAll(servers.getSettings());
    pulsar = new PulsarGateway(loadConfiguration().getPulsarSettings());
  }

  @AfterEach
  void stopServers() {
    pulsar.close();
    servers.close();
  }

  @Test
  void usesABuiltInConnectorAndOtherwiseLetsALocalWorkerReadTheFile() {
    PlanStep sourceStep = planStage(PipelineStage.ENGINE, false, "t").get(0);
    PlanStep sinkStep = planStage(PipelineStage.SINK, false, "t").get(0);
    sourceStep.action().run();
    sinkStep.action().run();

    assertThat(sourceStep.command())
        .startsWith(
            "pulsar-admin sources create --tenant public --namespace astracdc --name wl-src-ks-t-9c29fda9 --source-type wakeline ")
        .contains("--source-config '{");
    assertThat(sinkStep.command()).contains("--archive " + installation.getSinkNar());
    assertThat(servers.updateRequests).hasSize(2);
    assertThat(servers.updateRequests.get(0))
        .contains("builtin://wakeline")
        .doesNotContain("name=\"url\"");
    assertThat(servers.updateRequests.get(1))
        .contains("name=\"url\"", installation.getSinkNar().toUri().toString());
  }

  @Test
  void givesEachConnectorOnlyItsOwnKubernetesSecrets() {
    flags.put("pulsar.sinkSecrets.SEARCH_KEY.path", "search-login");
    flags.put("pulsar.sinkSecrets.SEARCH_KEY.key", "api-key");
    String expectedSecrets = "{\"SEARCH_KEY\":{\"key\":\"api-key\",\"path\":\"search-login\"}}";

    PlanStep sinkStep = planStage(PipelineStage.SINK, false, "t").get(0);
    sinkStep.action().run();
    planStage(PipelineStage.ENGINE, false, "t").get(0).action().run();

    assertThat(sinkStep.command()).contains("--secrets '" + expectedSecrets + "'");
    assertThat(servers.updateRequests.get(0)).contains("\"secrets\":" + expectedSecrets);
    assertThat(servers.updateRequests.get(1)).doesNotContain("search-login");
  }

  @Test
  void rejectsMalformedKubernetesSecretsWithoutShowingTheirValues() {
    flags.put("pulsar.sinkSecrets.PLAIN", "hunter2");
    flags.put("pulsar.sinkSecrets.NO_KEY.path", "search-login");
    flags.put("pulsar.sourceSecrets.auth.password.path", "cassandra-login");

    assertThatThrownBy(this::loadConfiguration)
        .hasMessageContainingAll(
            "sinkSecrets.PLAIN is not", "sinkSecrets.NO_KEY is not", "auth.password.path is not")
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void manyTablesShareOneConnectorThatListsThem() {
    assertThat(planStage(PipelineStage.ENGINE, true, "a", "b"))
        .singleElement()
        .extracting(PlanStep::command)
        .asString()
        .contains("wakeline-source-shared-1", "\"includeTables\":\"ks.a,ks.b\"");
    assertThat(planStage(PipelineStage.SINK, true, "a", "b"))
        .singleElement()
        .extracting(PlanStep::command)
        .asString()
        .contains("wakeline-sink-shared-1", DATA_PREFIX + "ks.a", DATA_PREFIX + "ks.b");
  }

  @Test
  void aNewTableJoinsTheSharedConnectors() {
    deploySource("wakeline-source-shared-1", "'includeTables': 'ks.a'");
    deploySink("wakeline-sink-shared-1", "a");

    assertThat(planStage(PipelineStage.ENGINE, true, "a")).isEmpty();
    assertThat(planStage(PipelineStage.ENGINE, true, "a", "b"))
        .singleElement()
        .extracting(PlanStep::command)
        .asString()
        .contains("sources update", "ks.a,ks.b");
    assertThat(planStage(PipelineStage.SINK, true, "a", "b"))
        .extracting(PlanStep::summary)
        .containsExactly(
            "Create the sink public/astracdc/wakeline-sink-shared-2",
            "Delete the sink public/astracdc/wakeline-sink-shared-1");
  }

  @Test
  void finishesAnInterruptedReplacementOfASink() {
    deploySink("wakeline-sink-shared-1", "a");
    deploySink("wakeline-sink-shared-2", "a", "b");

    assertThat(planStage(PipelineStage.SINK, true, "a", "b"))
        .extracting(PlanStep::summary)
        .containsExactly("Delete the sink public/astracdc/wakeline-sink-shared-1");
  }

  @Test
  void neverChangesTheSettingsOfAnotherFilesTables() {
    deploySource("wakeline-source-shared-1", "'includeTables': 'ks.a,ks.other'");
    flags.put("source.columns", "v");

    assertThat(planStage(PipelineStage.ENGINE, true, "b"))
        .extracting(PlanStep::summary)
        .containsExactly("Create the source public/astracdc/wakeline-source-shared-2");
    assertThatThrownBy(() -> planStage(PipelineStage.ENGINE, true, "a"))
        .hasMessageContaining("is already deployed for ks.a");
  }

  @Test
  void changesASettingOfADedicatedConnectorAndKeepsTheOthers() {
    deploySource(
        "wakeline-source-ks.t",
        "'keyspace': 'ks', 'table': 't', 'contactPoints': 'worker-side', 'backfill': 'never', 'auth.password': 'hunter2'");
    assertThat(planStage(PipelineStage.ENGINE, false, "t")).isEmpty();
    flags.put("source.columns", "v");

    PlanStep step = planStage(PipelineStage.ENGINE, false, "t").get(0);
    step.action().run();

    assertThat(step.summary() + step.command())
        .contains("Set columns of")
        .doesNotContain("hunter2");
    assertThat(servers.updateRequests)
        .singleElement()
        .asString()
        .startsWith("PUT")
        .contains("\"columns\":\"v\"", "\"backfill\":\"never\"", "worker-side", "hunter2");
  }

  @Test
  void removesATableFromTheSharedConnectors() {
    deploySource("wakeline-source-shared-1", "'includeTables': 'ks.a'");
    deploySink("wakeline-sink-shared-1", "a", "b");

    List<PlanStep> steps = createPlanner().planRemoval(loadPipelines("a").get(0));

    assertThat(steps)
        .extracting(PlanStep::summary)
        .containsExactly(
            "Delete the source public/astracdc/wakeline-source-shared-1",
            "Create the sink public/astracdc/wakeline-sink-shared-2",
            "Delete the sink public/astracdc/wakeline-sink-shared-1");
    assertThat(steps.get(1).command()).contains("ks.b").doesNotContain("ks.a");
  }

  private List<PlanStep> planStage(PipelineStage stage, boolean isShared, String... tables) {
    ConnectorPlan plan = createPlanner().planStage(stage, loadPipelines(tables), isShared);
    return Stream.concat(plan.changes().stream(), plan.creations().stream()).toList();
  }

  private ConnectorPlanner createPlanner() {
    AdminConfiguration configuration = loadConfiguration();
    return new ConnectorPlanner(
        createConnectorAdmin(),
        new ConnectorSettings(configuration),
        new ConnectorStepFactory(configuration, pulsar, createConnectorAdmin(), installation));
  }

  private List<TablePipeline> loadPipelines(String... tables) {
    AdminConfiguration configuration = loadConfiguration();
    TopicAdmin topicAdmin = new TopicAdmin(pulsar);
    return new PipelineLoader(
            configuration,
            createConnectorAdmin(),
            topicAdmin,
            new CassandraGateway(configuration.getSourceSettings(null)),
            new DefinitionGateway(pulsar, topicAdmin))
        .loadPipelines()
        .getPipelines(Stream.of(tables).map(table -> new CassandraTableName("ks", table)).toList());
  }

  private ConnectorAdmin createConnectorAdmin() {
    return new ConnectorAdmin(pulsar, List.of("public/astracdc"));
  }

  private AdminConfiguration loadConfiguration() {
    return AdminConfiguration.load(null, Map.of(), flags);
  }

  private void deploySource(String name, String settings) {
    deployConnector("source", name, "'configs': {" + settings + "}");
  }

  private void deploySink(String name, String... tables) {
    deployConnector(
        "sink",
        name,
        "'sourceSubscriptionName': 'wakeline-sink', 'inputSpecs': "
            + Stream.of(tables)
                .map(table -> "'" + DATA_PREFIX + "ks." + table + "': {}")
                .collect(Collectors.joining(",", "{", "}")));
  }

  private void deployConnector(String kind, String name, String fields) {
    String path = "/admin/v3/" + kind + "/public/astracdc";
    List<String> names = namesByKind.computeIfAbsent(kind, unused -> new ArrayList<>());
    names.add("'" + name + "'");
    servers.stubResponse(path, names.toString());
    servers.stubResponse(
        path + "/" + name, "{'className': 'io.wakeline.Connector', " + fields + "}");
    servers.stubResponse(
        path + "/" + name + "/status", "{'instances': [{'status': {'running': true}}]}");
  }
}
