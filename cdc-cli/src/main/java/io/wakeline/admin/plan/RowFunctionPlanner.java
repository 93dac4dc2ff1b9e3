package io.wakeline.admin.plan;

import io.wakeline.admin.client.CassandraTableName;
import io.wakeline.admin.client.ConnectorAdmin;
import io.wakeline.admin.client.ConnectorId;
import io.wakeline.admin.client.DeployedConnector;
import io.wakeline.admin.client.PulsarGateway;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.config.AdminConfiguration;
import io.wakeline.admin.config.InstallationLayout;
import io.wakeline.admin.config.PulsarSettings;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.text.ShellCommandFormatter;
import io.wakeline.topic.TopicNames;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.pulsar.common.functions.FunctionConfig;

/**
 * Plans the row function. One function serves all tables of a namespace, and finds them by their
 * definitions, so it is created for the first table and deleted after the last. A function that
 * this command did not create is only ever started.
 */
public final class RowFunctionPlanner {
  private final AdminConfiguration configuration;
  private final PulsarGateway pulsar;
  private final ConnectorAdmin connectorAdmin;
  private final ConnectorStepFactory stepFactory;
  private final InstallationLayout installation;
  private final Supplier<List<TablePipeline>> capturedPipelines;

  /**
   * Creates the planner.
   *
   * @param capturedPipelines lists the tables that have CDC on; it is called only if a function may
   *     have become unused
   */
  public RowFunctionPlanner(
      AdminConfiguration configuration,
      PulsarGateway pulsar,
      ConnectorAdmin connectorAdmin,
      InstallationLayout installation,
      Supplier<List<TablePipeline>> capturedPipelines) {
    this.configuration = configuration;
    this.pulsar = pulsar;
    this.connectorAdmin = connectorAdmin;
    this.stepFactory =
        new ConnectorStepFactory(configuration, pulsar, connectorAdmin, installation);
    this.installation = installation;
    this.capturedPipelines = capturedPipelines;
  }

  /** Plans that exactly those of {@code targets} that have a row topic have a running function. */
  public ConnectorPlan planFunctions(List<TablePipeline> targets) {
    List<PlanStep> changes = new ArrayList<>();
    List<PlanStep> creations = new ArrayList<>();
    List<TablePipeline> rowTables = targets.stream().filter(TablePipeline::hasRowTopic).toList();
    rowTables.stream()
        .filter(target -> target.rowFunctions().isEmpty())
        .map(target -> TopicNames.getRowFunctionInput(target.dataTopic()))
        .distinct()
        .forEach(input -> creations.add(planCreation(input)));
    rowTables.stream()
        .map(TablePipeline::rowFunctions)
        .distinct()
        .filter(functions -> !functions.isEmpty() && functions.stream().noneMatch(this::isRunning))
        .forEach(functions -> changes.add(stepFactory.planStart(functions.get(0))));
    Set<CassandraTableName> tables =
        targets.stream().map(TablePipeline::table).collect(Collectors.toSet());
    targets.stream()
        .flatMap(RowFunctionPlanner::streamManagedFunctions)
        .distinct()
        .filter(function -> !isRequired(function, rowTables) && !hasOtherTables(function, tables))
        .forEach(function -> changes.add(stepFactory.planDeletion(function)));
    return new ConnectorPlan(changes, creations);
  }

  /**
   * Plans that the function no longer has the table of {@code pipeline}, whose CDC is off, and that
   * {@code deletions} run while it cannot create the table's topics again.
   */
  List<PlanStep> planRemoval(
      TablePipeline pipeline, List<PlanStep> deletions, boolean deletesTopics) {
    DeployedConnector function = streamManagedFunctions(pipeline).findFirst().orElse(null);
    if (function == null || !pipeline.hasRowTopic()) {
      return deletions;
    }
    List<PlanStep> steps = new ArrayList<>();
    if (!hasOtherTables(function, Set.of(pipeline.table()))) {
      steps.add(stepFactory.planDeletion(function));
      steps.addAll(deletions);
    } else if (!deletesTopics) {
      steps.addAll(deletions);
    } else {
      if (!connectorAdmin.getState(function).isStopped()) {
        steps.add(
            new PlanStep(
                "Stop the " + function,
                function.formatAdminCommand("stop"),
                () -> connectorAdmin.stopConnector(function)));
      }
      deletions.forEach(step -> steps.add(addRestartOnFailure(step, function)));
      steps.add(stepFactory.planStart(function));
    }
    return steps;
  }

  /** A refused deletion must not leave the function stopped for its other tables. */
  private PlanStep addRestartOnFailure(PlanStep step, DeployedConnector function) {
    return new PlanStep(
        step.summary(),
        step.command(),
        () -> {
          try {
            step.action().run();
          } catch (AdminException e) {
            connectorAdmin.startConnector(function);
            throw e;
          }
        });
  }

  private PlanStep planCreation(String input) {
    ConnectorId id = getManagedId(input);
    FunctionConfig config =
        FunctionConfig.builder()
            .tenant(id.tenant())
            .namespace(id.namespace())
            .name(id.name())
            .className(DeployedConnector.ROW_FUNCTION_CLASS)
            .inputs(List.of(input))
            .retainOrdering(true)
            .cleanupSubscription(true)
            .build();
    ConnectorArchive archive =
        ConnectorArchive.selectArchive(
            configuration.getPulsarSettings(),
            PulsarSettings.ROW_FUNCTION_ARCHIVE,
            Optional.empty(),
            unused -> "",
            installation.getRowFunctionNar());
    return new PlanStep(
        "Create the " + id,
        ShellCommandFormatter.formatCommand(
            id.formatAdminCommand("create"),
            "--jar",
            archive.location(),
            "--classname",
            config.getClassName(),
            "--inputs",
            input,
            "--retain-ordering=true",
            "--cleanup-subscription=true"),
        () ->
            archive.submitConnector(
                pulsar,
                (admin, location, isFetchedByWorker) -> {
                  config.setJar(location);
                  if (isFetchedByWorker) {
                    admin.functions().createFunctionWithUrl(config, location);
                  } else {
                    admin.functions().createFunction(config, location);
                  }
                }));
  }

  private boolean isRunning(DeployedConnector function) {
    return connectorAdmin.getState(function).isRunning();
  }

  private boolean hasOtherTables(DeployedConnector function, Set<CassandraTableName> tables) {
    return isRequired(
        function,
        capturedPipelines.get().stream().filter(other -> !tables.contains(other.table())).toList());
  }

  private static boolean isRequired(DeployedConnector function, List<TablePipeline> pipelines) {
    return pipelines.stream()
        .filter(TablePipeline::hasRowTopic)
        .flatMap(pipeline -> pipeline.rowFunctions().stream())
        .anyMatch(other -> other.id().equals(function.id()));
  }

  private static Stream<DeployedConnector> streamManagedFunctions(TablePipeline pipeline) {
    ConnectorId managedId = getManagedId(pipeline.dataTopic());
    return pipeline.rowFunctions().stream().filter(function -> function.id().equals(managedId));
  }

  /** Returns the ID of this command's function for the namespace of {@code topic}. */
  private static ConnectorId getManagedId(String topic) {
    String[] path = AdminConfiguration.getNamespace(topic).split("/", 2);
    return new ConnectorId(
        DeployedConnector.Kind.FUNCTION,
        path[0],
        path[1],
        new ConnectorNames(path[0], path[1]).formatRowFunctionName());
  }
}
