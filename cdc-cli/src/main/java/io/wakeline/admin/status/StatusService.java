package io.wakeline.admin.status;

import io.wakeline.admin.client.CassandraTableName;
import io.wakeline.admin.client.ConnectorAdmin;
import io.wakeline.admin.client.ConnectorState;
import io.wakeline.admin.client.DeployedConnector;
import io.wakeline.admin.client.ParallelQueries;
import io.wakeline.admin.client.PipelineLoader;
import io.wakeline.admin.client.PipelineResolver;
import io.wakeline.admin.client.PulsarGateway;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.client.TopicAdmin;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.admin.validation.ValidationStore;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads and diagnoses the current state of tables. */
public final class StatusService {
  private final PulsarGateway pulsar;
  private final ConnectorAdmin connectorAdmin;
  private final PipelineLoader pipelineLoader;
  private final TopicAdmin topicAdmin;
  private final Function<TopicAdmin, StatusReader> readerFactory;

  public StatusService(
      PulsarGateway pulsar,
      ConnectorAdmin connectorAdmin,
      PipelineLoader pipelineLoader,
      TopicAdmin topicAdmin,
      Function<TopicAdmin, StatusReader> readerFactory) {
    this.pulsar = pulsar;
    this.connectorAdmin = connectorAdmin;
    this.pipelineLoader = pipelineLoader;
    this.topicAdmin = topicAdmin;
    this.readerFactory = readerFactory;
  }

  /** Returns the status of {@code table}, or of every captured table if it is null. */
  public ClusterStatus readClusterStatus(@Nullable CassandraTableName table, Duration maxLag) {
    ClusterInventory inventory = new StatusPoll(table, maxLag).readInventory();
    if (!inventory.failures().isEmpty()) {
      throw inventory.failures().values().iterator().next();
    }
    return inventory.status();
  }

  /** Reads every table. A table that cannot be read does not prevent reading the others. */
  public ClusterInventory readInventory(Duration maxLag) {
    return new StatusPoll(null, maxLag).readInventory();
  }

  public TableStatus readTableStatus(TablePipeline pipeline) {
    return readerFactory
        .apply(topicAdmin.createSnapshotView(/* listsNamespaces= */ false))
        .readTableStatus(pipeline);
  }

  /** The state of one read of one table or of all tables. */
  private final class StatusPoll {
    private final @Nullable CassandraTableName requestedTable;
    private final Duration maxLag;
    private final TopicAdmin topics;
    private final StatusReader reader;
    private final Map<DeployedConnector, ConnectorState> states = new ConcurrentHashMap<>();
    private final Map<String, TablePipeline> pipelines = new ConcurrentHashMap<>();
    private final Map<String, RuntimeException> failures = new ConcurrentSkipListMap<>();

    StatusPoll(@Nullable CassandraTableName requestedTable, Duration maxLag) {
      pulsar.openClientsAsync();
      this.requestedTable = requestedTable;
      this.maxLag = maxLag;
      this.topics = topicAdmin.createSnapshotView(/* listsNamespaces= */ requestedTable == null);
      this.reader = readerFactory.apply(topics);
    }

    ClusterInventory readInventory() {
      List<TableDiagnosis> tables = List.of();
      try {
        tables = diagnoseTables(pipelineLoader.loadPipelines(topics));
      } catch (AdminException e) {
        reader.recordUnreachable(e);
      }
      if (tables.isEmpty()) {
        reader.checkSearchReachable();
      }
      List<String> connectionErrors = reader.getConnectionErrors();
      boolean isHealthy =
          connectionErrors.isEmpty()
              && failures.isEmpty()
              && tables.stream().allMatch(TableDiagnosis::healthy);
      return new ClusterInventory(
          new ClusterStatus(isHealthy, tables, connectionErrors),
          reader.getCdcFlags(),
          pipelines,
          failures);
    }

    private List<TableDiagnosis> diagnoseTables(PipelineResolver resolver) {
      if (requestedTable != null) {
        return List.of(diagnoseTable(resolver.resolvePipeline(requestedTable)));
      }
      return ParallelQueries.mapInParallel(
              reader.listCapturedTables(resolver).stream().sorted().toList(),
              table -> tryDiagnoseTable(resolver, table))
          .stream()
          .flatMap(Optional::stream)
          .toList();
    }

    private Optional<TableDiagnosis> tryDiagnoseTable(
        PipelineResolver resolver, CassandraTableName table) {
      try {
        return Optional.of(diagnoseTable(resolver.getPipeline(table)));
      } catch (RuntimeException e) {
        // An unreachable server ends the poll, since each further table would wait for a timeout.
        if (e instanceof AdminException failure && failure.getKind() == ErrorKind.UNREACHABLE) {
          throw e;
        }
        failures.put(table.toString(), e);
        return Optional.empty();
      }
    }

    private TableDiagnosis diagnoseTable(TablePipeline pipeline) {
      pipelines.put(pipeline.table().toString(), pipeline);
      TableDiagnosis diagnosis =
          TableDiagnosis.of(
              reader.readTableStatus(pipeline),
              pipeline,
              connector -> states.computeIfAbsent(connector, connectorAdmin::getState),
              maxLag);
      return new ValidationStore(pulsar, topics)
          .readStatus(pipeline)
          .map(diagnosis::withValidation)
          .orElse(diagnosis);
    }
  }
}
