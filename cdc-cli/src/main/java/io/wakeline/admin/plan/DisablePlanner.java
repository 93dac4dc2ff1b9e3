package io.wakeline.admin.plan;

import io.wakeline.admin.client.PulsarGateway;
import io.wakeline.admin.client.SearchGateway;
import io.wakeline.admin.client.SearchGatewayPool;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.client.TopicAdmin;
import io.wakeline.admin.config.AdminConfiguration;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.admin.reindex.GenerationCatalog;
import io.wakeline.admin.text.ShellCommandFormatter;
import io.wakeline.sink.elasticsearch.admin.TableIndex;
import io.wakeline.sink.spi.AssignedGeneration;
import io.wakeline.topic.TopicNames;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Plans the steps that reverse {@code enable} and {@code apply} for one table. Connectors that
 * those did not create are left idle.
 */
public final class DisablePlanner {
  private final CapturePlanner capturePlanner;
  private final TopicDeletionPlanner deletionPlanner;
  private final RowFunctionPlanner rowFunctionPlanner;
  private final TopicAdmin topicAdmin;
  private final ConnectorPlanner connectorPlanner;
  private final SearchGatewayPool searchGateways;
  private final TablePipeline pipeline;
  private final GenerationCatalog generationCatalog;

  public DisablePlanner(
      CapturePlanner capturePlanner,
      PulsarGateway pulsar,
      TopicAdmin topicAdmin,
      ConnectorPlanner connectorPlanner,
      RowFunctionPlanner rowFunctionPlanner,
      SearchGatewayPool searchGateways,
      TablePipeline pipeline,
      GenerationCatalog generationCatalog) {
    this.generationCatalog = generationCatalog;
    this.capturePlanner = capturePlanner;
    this.deletionPlanner = new TopicDeletionPlanner(pulsar, topicAdmin);
    this.rowFunctionPlanner = rowFunctionPlanner;
    this.topicAdmin = topicAdmin;
    this.connectorPlanner = connectorPlanner;
    this.searchGateways = searchGateways;
    this.pipeline = pipeline;
  }

  public List<PlanStep> planSteps(boolean deleteTopics, boolean deleteIndex) {
    List<PlanStep> steps = new ArrayList<>(capturePlanner.planCaptureEnd(pipeline.table()));
    steps.addAll(connectorPlanner.planRemoval(pipeline));
    List<PlanStep> deletions = new ArrayList<>();
    if (deleteTopics) {
      deletions.addAll(deletionPlanner.planDeletion(listTableTopics().toList()));
    }
    if (deleteIndex && pipeline.hasIndex()) {
      SearchGateway search = searchGateways.getGateway(pipeline);
      List<TableIndex> inactiveIndices =
          pipeline.definition().revision() > 0
              ? generationCatalog.findInactiveIndices(pipeline)
              : List.of();
      Stream.concat(inactiveIndices.stream(), search.findIndex(pipeline.table()).stream())
          .flatMap(index -> index.listConcreteIndices().stream())
          .forEach(index -> deletions.add(createDeleteStep(search, index)));
    }
    if (deleteTopics) {
      deletions.addAll(planDefinitionDeletion());
    }
    steps.addAll(rowFunctionPlanner.planRemoval(pipeline, deletions, deleteTopics));
    return steps;
  }

  /**
   * The definition names the indexes, so it is deleted last. Shared connectors stay subscribed to
   * its topic, so it is not awaited like the others.
   */
  private List<PlanStep> planDefinitionDeletion() {
    List<PlanStep> steps = new ArrayList<>();
    SearchGateway firstGeneration =
        searchGateways.getGateway(pipeline.withGeneration(AssignedGeneration.DEFAULT));
    if (namesRevision(firstGeneration)) {
      // A later sink would otherwise stop the table, because it would take the definition for lost.
      steps.add(
          new PlanStep(
              "Remove the definition from the sink's checkpoints",
              "./cdc disable " + pipeline.table() + " --delete-topics",
              () ->
                  firstGeneration.callWithClient(
                      client -> {
                        client.forgetDefinition(pipeline.dataTopic());
                        return true;
                      })));
    }
    String definitionTopic = TopicNames.getDefinitionTopic(pipeline.dataTopic());
    if (!topicAdmin.listPartitions(definitionTopic).isEmpty()) {
      steps.add(deletionPlanner.createDeleteStep(definitionTopic));
    }
    return steps;
  }

  private boolean namesRevision(SearchGateway search) {
    try {
      return search
          .readSinkCheckpoint(pipeline.dataTopic(), 0)
          .filter(checkpoint -> checkpoint.definitionRevision() > 0)
          .isPresent();
    } catch (AdminException e) {
      // A deployment without a sink need not have a search cluster.
      if (pipeline.definition().revision() > 0 && !pipeline.sinks().isEmpty()) {
        throw e;
      }
      return false;
    }
  }

  private Stream<String> listTableTopics() {
    String dataTopic = pipeline.dataTopic();
    List<String> tableTopics =
        List.of(
            pipeline.logTopic(),
            dataTopic,
            pipeline.getRowTopic(),
            pipeline.getDiffTopic(),
            TopicNames.getChangeTopic(dataTopic),
            TopicNames.getColumnFilterTopic(dataTopic),
            TopicNames.getValidationTopic(dataTopic),
            TopicNames.getDeadLetterTopic(dataTopic));
    List<String> perPartitionTopics =
        List.of(
            TopicNames.getCheckpointTopic(dataTopic, 0),
            TopicNames.getExpiryTopic(dataTopic, 0),
            TopicNames.getRowCheckpointTopic(dataTopic, 0));
    return Stream.of(pipeline.logTopic(), dataTopic)
        .map(AdminConfiguration::getNamespace)
        .distinct()
        .flatMap(namespace -> topicAdmin.listTopics(namespace).stream())
        .filter(
            topic ->
                tableTopics.contains(topic)
                    || perPartitionTopics.contains(topic.replaceFirst("-p\\d+$", "-p0")));
  }

  private PlanStep createDeleteStep(SearchGateway search, TableIndex index) {
    String encodedIndexName = URLEncoder.encode(index.getName(), StandardCharsets.UTF_8);
    String command =
        ShellCommandFormatter.formatCommand(
            "curl -X DELETE", search.getUrl() + "/" + encodedIndexName);
    if (!index.isCreatedBySink() || search.callWithClient(client -> index.containsOtherTables())) {
      throw new AdminException(
          ErrorKind.FAILED,
          "The index %s was not made by the sink, or holds other tables too. If it is to go all the same: %s"
              .formatted(index.getName(), command));
    }
    return new PlanStep(
        "Delete the index " + index.getName(),
        command,
        () ->
            search.callWithClient(
                client -> {
                  index.deleteIndex();
                  return true;
                }));
  }
}
