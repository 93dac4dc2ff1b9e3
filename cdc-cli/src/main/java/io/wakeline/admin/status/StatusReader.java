package io.wakeline.admin.status;

import io.wakeline.admin.client.CassandraGateway;
import io.wakeline.admin.client.CassandraTableName;
import io.wakeline.admin.client.DeployedConnector;
import io.wakeline.admin.client.PipelineResolver;
import io.wakeline.admin.client.RowTopicGateway;
import io.wakeline.admin.client.SearchGatewayPool;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.client.TopicAdmin;
import io.wakeline.admin.config.AdminConfiguration;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.admin.events.DeadLetterAdmin;
import io.wakeline.cassandra.spi.ReplicaTopology;
import io.wakeline.engine.config.EngineSettings;
import io.wakeline.runtime.pulsar.MessagePosition;
import io.wakeline.topic.TopicNames;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.pulsar.common.policies.data.SubscriptionStats;
import org.apache.pulsar.common.policies.data.TopicStats;

/**
 * Reads {@link TableStatus}s for one point in time. Pulsar is required; if Cassandra or
 * Elasticsearch is unreachable, the remaining values are still reported. Several tables may be read
 * concurrently.
 */
public final class StatusReader {
  private final Set<String> connectionErrors = new CopyOnWriteArraySet<>();
  private final Set<String> unreachableSearchUrls = new CopyOnWriteArraySet<>();
  private final Optional<Map<CassandraTableName, Boolean>> cdcFlags;

  private final AdminConfiguration configuration;
  private final TopicAdmin topicAdmin;
  private final CassandraGateway cassandra;
  private final SearchGatewayPool searchGateways;
  private final CheckpointLoader checkpointLoader;
  private final DeadLetterAdmin deadLetters;
  private final LostDefinitionDetector lostDefinitions;
  private final RowTopicGateway rowTopics;

  public StatusReader(
      AdminConfiguration configuration,
      TopicAdmin topicAdmin,
      CassandraGateway cassandra,
      SearchGatewayPool searchGateways,
      CheckpointLoader checkpointLoader,
      DeadLetterAdmin deadLetters,
      LostDefinitionDetector lostDefinitions,
      RowTopicGateway rowTopics) {
    this.rowTopics = rowTopics;
    this.lostDefinitions = lostDefinitions;
    this.configuration = configuration;
    this.topicAdmin = topicAdmin;
    this.cassandra = cassandra;
    this.searchGateways = searchGateways;
    this.checkpointLoader = checkpointLoader;
    this.deadLetters = deadLetters;
    this.cdcFlags = tryQuery(cassandra::readCdcFlags);
  }

  /**
   * Returns the tables with CDC enabled or, if Cassandra is unreachable, the tables with a log
   * topic.
   */
  List<CassandraTableName> listCapturedTables(PipelineResolver pipelines) {
    return cdcFlags
        .map(flags -> flags.keySet().stream().filter(flags::get).toList())
        .orElseGet(pipelines::listTablesWithTopics);
  }

  Optional<Map<CassandraTableName, Boolean>> getCdcFlags() {
    return cdcFlags;
  }

  void checkSearchReachable() {
    tryQuery(() -> searchGateways.getConfiguredGateway().ping());
  }

  List<String> getConnectionErrors() {
    return List.copyOf(connectionErrors);
  }

  /** Records {@code failure} if it reports an unreachable server, and otherwise rethrows it. */
  void recordUnreachable(AdminException failure) {
    if (failure.getKind() != ErrorKind.UNREACHABLE) {
      throw failure;
    }
    connectionErrors.add(String.valueOf(failure.getMessage()));
  }

  TableStatus readTableStatus(TablePipeline pipeline) {
    PipelineCheckpoints checkpoints = checkpointLoader.loadCheckpoints(pipeline);
    List<String> logPartitions = topicAdmin.listPartitions(pipeline.logTopic());
    List<String> dataPartitions = topicAdmin.listPartitions(pipeline.dataTopic());
    PipelineCheckpoints.StageSummary engineSummary = checkpoints.summarizeEngine();
    // A sink may run in a namespace or cluster where this command cannot list it.
    boolean expectsSink = !pipeline.sinks().isEmpty() || configuration.hasExplicitSearchUrl();
    PipelineCheckpoints.StageSummary sinkSummary =
        (!pipeline.hasIndex()
                ? Optional.<PipelineCheckpoints.StageSummary>empty()
                : expectsSink
                    ? trySummarizeSink(pipeline, checkpoints)
                    : checkpoints.summarizeSinkIfReachable())
            .orElse(PipelineCheckpoints.StageSummary.NONE);
    boolean tableExists = cdcFlags.filter(flags -> flags.containsKey(pipeline.table())).isPresent();
    List<ReplicaTopology.ReplicaHost> liveReplicas =
        tableExists ? cassandra.getLiveReplicas(pipeline.table().keyspace()) : List.of();
    Instant now = Instant.now();
    List<TableStatus.AgentStatus> agents =
        AgentStatusResolver.describeAgents(
            AgentFrameReader.readSlowestOffsets(
                topicAdmin, logPartitions, checkpoints, liveReplicas, now),
            cdcFlags.map(unused -> cassandra.listNodes()),
            now);
    TableStatus.StageStatus sinkStatus =
        readStageStatus(
            PipelineStage.SINK, pipeline, dataPartitions, checkpoints, sinkSummary, now);

    long deadLetterCount = deadLetters.countDeadLetters(pipeline);
    List<TablePipeline> sinkPipelines = pipeline.splitBySink();
    Map<String, Long> countsBySink =
        deadLetterCount > 0 && sinkPipelines.size() > 1
            ? deadLetters.countBySink(pipeline)
            : Map.of();
    List<TableStatus.SinkStatus> sinks = new ArrayList<>();
    for (TablePipeline sinkPipeline : sinkPipelines) {
      DeployedConnector connector = sinkPipeline.sinks().get(0);
      sinks.add(
          new TableStatus.SinkStatus(
              pipeline.getIndexName(connector),
              connector.subscription(),
              sinkPipelines.size() > 1
                  ? countsBySink.getOrDefault(connector.subscription(), 0L)
                  : deadLetterCount,
              sinks.isEmpty() ? sinkStatus : readSinkStatus(sinkPipeline, dataPartitions, now)));
    }
    return new TableStatus(
        pipeline.table().toString(),
        now,
        new TableStatus.CaptureOptions(
            cdcFlags.map(flags -> flags.getOrDefault(pipeline.table(), false)).orElse(null),
            tableExists && cassandra.bypassesCommitLog(pipeline.table().keyspace())),
        TableStatus.DefinitionStatus.of(
            pipeline.definition(),
            lostDefinitions.isLost(pipeline, List.of(engineSummary, sinkSummary))),
        new TableStatus.AgentGroup(
            agents,
            AgentStatusResolver.findSilentNodes(agents, liveReplicas, now),
            agents.isEmpty() ? findAgentTopic(pipeline).orElse(null) : null),
        new TableStatus.EngineStatus(
            readStageStatus(
                PipelineStage.ENGINE, pipeline, logPartitions, checkpoints, engineSummary, now),
            checkpoints.summarizeSnapshots()),
        new TableStatus.IndexStatus(sinkStatus.watermark().time(), sinkStatus, sinks),
        pipeline.hasRowTopic()
            ? readRowFunctionStatus(pipeline, dataPartitions, checkpoints, now)
            : null,
        new TableStatus.TopicsStatus(
            deadLetterCount,
            readTopicHistory(pipeline.logTopic(), logPartitions),
            readTopicHistory(pipeline.dataTopic(), dataPartitions)),
        getConnectionErrors());
  }

  private RowFunctionStatus readRowFunctionStatus(
      TablePipeline pipeline,
      List<String> dataPartitions,
      PipelineCheckpoints checkpoints,
      Instant now) {
    RowCheckpoints rowCheckpoints = checkpoints.readRowCheckpoints();
    return new RowFunctionStatus(
        readStageStatus(
            PipelineStage.ROW_FUNCTION,
            pipeline,
            dataPartitions,
            checkpoints,
            rowCheckpoints.summarizeStage(),
            now),
        rowCheckpoints.sumRowCounts(),
        readTopicHistory(pipeline.getRowTopic(), topicAdmin.listPartitions(pipeline.getRowTopic())),
        pipeline.hasDiffTopic()
            ? readTopicHistory(
                pipeline.getDiffTopic(), topicAdmin.listPartitions(pipeline.getDiffTopic()))
            : null,
        rowTopics.hasCompactionThreshold(pipeline),
        rowTopics.needsCompaction(pipeline));
  }

  private TableStatus.StageStatus readSinkStatus(
      TablePipeline sinkPipeline, List<String> dataPartitions, Instant now) {
    PipelineCheckpoints checkpoints = checkpointLoader.loadCheckpoints(sinkPipeline);
    return readStageStatus(
        PipelineStage.SINK,
        sinkPipeline,
        dataPartitions,
        checkpoints,
        trySummarizeSink(sinkPipeline, checkpoints).orElse(PipelineCheckpoints.StageSummary.NONE),
        now);
  }

  /**
   * Returns another log topic of the table, under the configured or the default prefix, that has a
   * producer.
   */
  private Optional<String> findAgentTopic(TablePipeline pipeline) {
    return Stream.of(
            configuration.getSourceSettings(null).get(EngineSettings.LOG_PREFIX),
            TopicNames.LOG_PREFIX)
        .map(prefix -> prefix + pipeline.table())
        .distinct()
        .filter(topic -> !topic.equals(pipeline.logTopic()))
        .filter(topic -> topicAdmin.hasProducer(topic))
        .findFirst();
  }

  private TableStatus.StageStatus readStageStatus(
      PipelineStage stage,
      TablePipeline pipeline,
      List<String> inputPartitions,
      PipelineCheckpoints checkpoints,
      PipelineCheckpoints.StageSummary summary,
      Instant now) {
    // Until an engine subscribes, the agents' retention subscription has the backlog.
    String subscriptionName =
        checkpoints.findSubscription(stage).orElse(TopicNames.RETENTION_SUBSCRIPTION);
    List<SubscriptionStats> subscriptions =
        inputPartitions.stream()
            .flatMap(
                topicPartition ->
                    topicAdmin.getSubscriptionStats(topicPartition, subscriptionName).stream())
            .toList();
    List<MessagePosition> positions =
        inputPartitions.stream()
            .flatMap(
                topicPartition ->
                    topicAdmin.getAcknowledgedPosition(topicPartition, subscriptionName).stream())
            .toList();
    boolean hasAllPositions =
        !inputPartitions.isEmpty() && positions.size() == inputPartitions.size();
    return new TableStatus.StageStatus(
        stage.getConnectors(pipeline).stream().map(DeployedConnector::toString).toList(),
        new TableStatus.SubscriptionStatus(
            hasAllPositions && subscriptions.stream().noneMatch(s -> s.getConsumers().isEmpty()),
            hasAllPositions ? new StageOffset(stage, positions).toString() : null,
            subscriptions.stream().mapToLong(SubscriptionStats::getMsgBacklog).sum()),
        TableStatus.Watermark.of(summary.watermarkMillis(), now),
        new TableStatus.CheckpointStatus(
            TableStatus.toInstantOrNull(summary.firstCapturedEpochMillis()),
            TableStatus.toInstantOrNull(summary.writtenAtEpochMillis()),
            summary.problems(),
            summary.warnings(),
            summary.revision().lowest()));
  }

  private TableStatus.TopicHistory readTopicHistory(String topic, List<String> partitions) {
    List<TopicStats> partitionStats =
        partitions.stream()
            .flatMap(topicPartition -> topicAdmin.getTopicStats(topicPartition).stream())
            .toList();
    return new TableStatus.TopicHistory(
        topic,
        partitions.size(),
        partitions.stream()
            .flatMap(topicPartition -> topicAdmin.readOldestPublishTime(topicPartition).stream())
            .max(Comparator.naturalOrder())
            .orElse(null),
        partitionStats.stream().mapToLong(TopicStats::getStorageSize).sum(),
        partitionStats.stream().mapToLong(TopicStats::getMsgInCounter).sum());
  }

  /** Skips a search cluster that has failed once, since each table would wait for a timeout. */
  private Optional<PipelineCheckpoints.StageSummary> trySummarizeSink(
      TablePipeline pipeline, PipelineCheckpoints checkpoints) {
    String url = searchGateways.getGateway(pipeline).getUrl();
    if (unreachableSearchUrls.contains(url)) {
      return Optional.empty();
    }
    Optional<PipelineCheckpoints.StageSummary> summary = tryQuery(checkpoints::summarizeSink);
    if (summary.isEmpty()) {
      unreachableSearchUrls.add(url);
    }
    return summary;
  }

  private <T> Optional<T> tryQuery(Supplier<T> query) {
    try {
      return Optional.of(query.get());
    } catch (AdminException e) {
      recordUnreachable(e);
      return Optional.empty();
    }
  }
}
