package io.wakeline.admin.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.wakeline.admin.client.CassandraTableName;
import io.wakeline.admin.client.ConnectorAdmin;
import io.wakeline.admin.client.ConnectorId;
import io.wakeline.admin.client.DeployedConnector;
import io.wakeline.admin.client.PulsarGateway;
import io.wakeline.admin.client.RowTopicGateway;
import io.wakeline.admin.client.TableConnectors;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.client.TopicAdmin;
import io.wakeline.admin.config.AdminConfiguration;
import io.wakeline.admin.config.InstallationLayout;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.cli.StubServers;
import io.wakeline.runtime.definition.TableDefinitions;
import io.wakeline.sink.spi.AssignedGeneration;
import io.wakeline.topic.TopicNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests the plans for the row function and for its topics. */
class RowFunctionPlannerTest {
  private static final String TOPICS_PATH = "/admin/v2/persistent/public/astracdc/";
  private static final String FUNCTION = "function public/astracdc/wakeline-rows";

  private final List<TablePipeline> capturedPipelines = new ArrayList<>();
  private List<DeployedConnector> functions = List.of();
  private StubServers servers;
  private PulsarGateway pulsar;
  private RowFunctionPlanner functionPlanner;
  private RowTopicPlanner topicPlanner;

  @BeforeEach
  void startServers(@TempDir Path homeDirectory) throws IOException {
    InstallationLayout installation = new InstallationLayout(homeDirectory);
    Files.createDirectories(installation.getRowFunctionNar().getParent());
    Files.createFile(installation.getRowFunctionNar());
    servers = new StubServers();
    AdminConfiguration configuration =
        AdminConfiguration.load(null, Map.of(), servers.getSettings());
    pulsar = new PulsarGateway(configuration.getPulsarSettings());
    functionPlanner =
        new RowFunctionPlanner(
            configuration,
            pulsar,
            new ConnectorAdmin(pulsar, List.of()),
            installation,
            () -> capturedPipelines);
    TopicAdmin topicAdmin = new TopicAdmin(pulsar);
    topicPlanner = new RowTopicPlanner(pulsar, topicAdmin, new RowTopicGateway(pulsar, topicAdmin));
  }

  @AfterEach
  void stopServers() {
    pulsar.close();
    servers.close();
  }

  @Test
  void aTableWithoutARowTopicGetsNoStep() {
    TablePipeline table = createPipeline("a", "{}");

    assertThat(planFunctions(table)).isEmpty();
    assertThat(topicPlanner.planCreation(table, 4)).isEmpty();
    assertThat(topicPlanner.planDeletion(table, table)).isEmpty();
  }

  @Test
  void createsOneFunctionForAllTables() {
    assertThat(
            planFunctions(
                createPipeline("a", "{'rowTopic': true}"),
                createPipeline("b", "{'diffTopic': true}")))
        .containsExactly("Create the " + FUNCTION);
  }

  @Test
  void startsAStoppedFunction() {
    deployFunction("wakeline-rows", false);

    assertThat(planFunctions(createPipeline("a", "{'rowTopic': true}")))
        .containsExactly("Start the " + FUNCTION);
  }

  @Test
  void deletesTheFunctionOnlyAfterItsLastTable() {
    deployFunction("wakeline-rows", true);
    capturedPipelines.add(createPipeline("a", "{'rowTopic': true}"));
    capturedPipelines.add(createPipeline("b", "{'rowTopic': true}"));

    assertThat(planFunctions(createPipeline("a", "{}"))).isEmpty();
    assertThat(planFunctions(createPipeline("a", "{}"), createPipeline("b", "{}")))
        .containsExactly("Delete the " + FUNCTION);
  }

  @Test
  void keepsAFunctionThatItDidNotCreate() {
    deployFunction("mine", true);

    assertThat(planFunctions(createPipeline("a", "{}"))).isEmpty();
    assertThat(
            functionPlanner.planRemoval(createPipeline("a", "{'rowTopic': true}"), List.of(), true))
        .isEmpty();
  }

  @Test
  void restartsTheFunctionForOtherTablesIfADeletionIsRefused() {
    deployFunction("wakeline-rows", true);
    capturedPipelines.add(createPipeline("b", "{'rowTopic': true}"));
    PlanStep refusedStep =
        new PlanStep(
            "Delete",
            "",
            () -> {
              throw new AdminException(ErrorKind.FAILED, "A consumer is connected.");
            });
    List<PlanStep> steps =
        functionPlanner.planRemoval(
            createPipeline("a", "{'rowTopic': true}"), List.of(refusedStep), true);

    assertThatThrownBy(() -> steps.forEach(step -> step.action().run()))
        .hasMessage("A consumer is connected.");
    assertThat(servers.updateRequests)
        .extracting(request -> request.replaceAll(".*/wakeline-rows/(\\w+).*", "$1"))
        .containsExactly("stop", "start");
  }

  @Test
  void createsBothTopicsWithThePartitionsOfTheDataTopic() {
    stubPartitions("data-ks.a", 3);

    assertThat(topicPlanner.planCreation(createPipeline("a", "{'diffTopic': true}"), null))
        .extracting(PlanStep::summary)
        .satisfiesExactly(
            summary -> assertThat(summary).endsWith("/rows-ks.a with 3 partitions"),
            summary -> assertThat(summary).startsWith("Compact"),
            summary -> assertThat(summary).endsWith("/diff-ks.a with 3 partitions"));
  }

  @Test
  void refusesARowTopicWithAnotherPartitionCount() {
    stubPartitions("data-ks.a", 3);
    stubPartitions("rows-ks.a", 2);

    assertThatThrownBy(
            () -> topicPlanner.planCreation(createPipeline("a", "{'rowTopic': true}"), null))
        .hasMessageContaining("rows-ks.a needs 3 partitions, but exists with 2");
  }

  @Test
  void completesAnInterruptedDeletionOnlyOfItsOwnRowTopic() {
    stubPartitions("rows-ks.a", 2);
    TablePipeline table = createPipeline("a", "{}");
    assertThat(topicPlanner.planDeletion(table, table)).isEmpty();

    servers.stubResponse(
        TOPICS_PATH + "rows-ks.a/properties", "{'wakeline.compactedColumns': '.*'}");
    assertThat(topicPlanner.planDeletion(table, table))
        .last()
        .extracting(PlanStep::summary)
        .asString()
        .startsWith("Delete the topic")
        .endsWith("/rows-ks.a");
  }

  private List<String> planFunctions(TablePipeline... targets) {
    ConnectorPlan plan = functionPlanner.planFunctions(List.of(targets));
    return Stream.concat(plan.changes().stream(), plan.creations().stream())
        .map(PlanStep::summary)
        .toList();
  }

  private void stubPartitions(String topic, int partitionCount) {
    servers.stubResponse(
        TOPICS_PATH + topic + "/partitions", "{'partitions': " + partitionCount + "}");
  }

  private void deployFunction(String name, boolean isRunning) {
    functions =
        List.of(
            new DeployedConnector(
                new ConnectorId(DeployedConnector.Kind.FUNCTION, "public", "astracdc", name),
                DeployedConnector.ROW_FUNCTION_CLASS,
                Map.of(),
                List.of(TopicNames.getRowFunctionInput(TopicNames.DATA_PREFIX)),
                "",
                null,
                true));
    servers.stubResponse(
        "/admin/v3/functions/public/astracdc/" + name + "/status",
        "{'instances': [{'status': {'running': " + isRunning + "}}]}");
  }

  private TablePipeline createPipeline(String table, String definition) {
    return new TablePipeline(
        new CassandraTableName("ks", table),
        TopicNames.LOG_PREFIX + "ks." + table,
        TopicNames.DATA_PREFIX + "ks." + table,
        new TableConnectors(List.of(), Map.of(), List.of(), List.of(), functions, List.of()),
        TableDefinitions.fromConfig(("{'ks.*': " + definition + "}").replace('\'', '"'))
            .find("ks", table)
            .orElseThrow(),
        AssignedGeneration.DEFAULT);
  }
}
