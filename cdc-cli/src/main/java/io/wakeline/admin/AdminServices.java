package io.wakeline.admin;

import io.wakeline.admin.apply.ApplyPlanner;
import io.wakeline.admin.apply.ApplyService;
import io.wakeline.admin.apply.DefinitionChecker;
import io.wakeline.admin.apply.RowTopicCompactor;
import io.wakeline.admin.apply.StepPlanner;
import io.wakeline.admin.apply.TableInspector;
import io.wakeline.admin.backfill.BackfillService;
import io.wakeline.admin.client.CassandraGateway;
import io.wakeline.admin.client.ConnectorAdmin;
import io.wakeline.admin.client.DefinitionGateway;
import io.wakeline.admin.client.EngineCheckpointReader;
import io.wakeline.admin.client.IndexFeatureChecker;
import io.wakeline.admin.client.PipelineLoader;
import io.wakeline.admin.client.PipelineResolver;
import io.wakeline.admin.client.PulsarGateway;
import io.wakeline.admin.client.RowTopicGateway;
import io.wakeline.admin.client.SearchGatewayPool;
import io.wakeline.admin.client.ServerVersionGuard;
import io.wakeline.admin.client.SignalSender;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.client.TableRowReaderFactory;
import io.wakeline.admin.client.TopicAdmin;
import io.wakeline.admin.config.AdminConfiguration;
import io.wakeline.admin.config.DeclaredTables;
import io.wakeline.admin.config.InstallationLayout;
import io.wakeline.admin.config.PulsarSettings;
import io.wakeline.admin.definition.DefinitionAdmin;
import io.wakeline.admin.definition.PauseService;
import io.wakeline.admin.definition.RevisionWaiter;
import io.wakeline.admin.doctor.CassandraChecks;
import io.wakeline.admin.doctor.DiagnosticRunner;
import io.wakeline.admin.doctor.PulsarChecks;
import io.wakeline.admin.doctor.SearchChecks;
import io.wakeline.admin.doctor.TableChecks;
import io.wakeline.admin.events.DeadLetterAdmin;
import io.wakeline.admin.events.TailedTopic;
import io.wakeline.admin.events.TopicTailer;
import io.wakeline.admin.inspect.ColumnVisibilityResolver;
import io.wakeline.admin.inspect.KeyLookupService;
import io.wakeline.admin.inspect.PreviewService;
import io.wakeline.admin.inspect.TableActivityService;
import io.wakeline.admin.monitor.ClusterMonitor;
import io.wakeline.admin.monitor.IndexRangeComparator;
import io.wakeline.admin.monitor.MonitorOptions;
import io.wakeline.admin.plan.CapturePlanner;
import io.wakeline.admin.plan.ConnectorPlanner;
import io.wakeline.admin.plan.ConnectorSettings;
import io.wakeline.admin.plan.ConnectorStepFactory;
import io.wakeline.admin.plan.DisablePlanner;
import io.wakeline.admin.plan.RowFunctionPlanner;
import io.wakeline.admin.plan.RowTopicPlanner;
import io.wakeline.admin.plan.SetupPlanner;
import io.wakeline.admin.plan.TopicPlanner;
import io.wakeline.admin.plan.UpgradeArchiveSelector;
import io.wakeline.admin.plan.UpgradePlanner;
import io.wakeline.admin.progress.ProgressListener;
import io.wakeline.admin.reindex.GenerationCatalog;
import io.wakeline.admin.reindex.GenerationWaiter;
import io.wakeline.admin.reindex.ReindexService;
import io.wakeline.admin.reindex.SwitchGuard;
import io.wakeline.admin.rewind.StageRewinder;
import io.wakeline.admin.status.CheckpointLoader;
import io.wakeline.admin.status.LostDefinitionDetector;
import io.wakeline.admin.status.PipelineStage;
import io.wakeline.admin.status.StatusReader;
import io.wakeline.admin.status.StatusService;
import io.wakeline.admin.status.WatermarkWaiter;
import io.wakeline.admin.validation.ValidationStore;
import io.wakeline.admin.verify.DifferenceRechecker;
import io.wakeline.admin.verify.RowTopicVerifier;
import io.wakeline.admin.verify.VerificationService;
import io.wakeline.config.Configuration;
import java.util.List;
import java.util.stream.Stream;

/**
 * The composition root: it wires each service to the clients that it uses. Only front ends refer to
 * this class. A client connects on first use. This class is thread-safe.
 */
public final class AdminServices implements AutoCloseable {
  private final AdminConfiguration configuration;
  private final InstallationLayout installation;
  private final PulsarGateway pulsar;
  private final TopicAdmin topicAdmin;
  private final ConnectorAdmin connectorAdmin;
  private final CassandraGateway cassandra;
  private final SearchGatewayPool searchGateways;
  private final PipelineLoader pipelineLoader;

  public AdminServices(AdminConfiguration configuration, InstallationLayout installation) {
    this.configuration = configuration;
    this.installation = installation;
    Configuration settings = configuration.getPulsarSettings();
    this.pulsar = new PulsarGateway(settings);
    this.topicAdmin = new TopicAdmin(pulsar);
    List<String> connectorNamespaces = settings.get(PulsarSettings.CONNECTOR_NAMESPACES);
    this.connectorAdmin =
        new ConnectorAdmin(
            pulsar,
            Stream.concat(configuration.getNamespaces().stream(), connectorNamespaces.stream())
                .distinct()
                .toList());
    this.cassandra = new CassandraGateway(configuration.getSourceSettings(null));
    this.searchGateways = new SearchGatewayPool(configuration);
    this.pipelineLoader =
        new PipelineLoader(
            configuration,
            connectorAdmin,
            topicAdmin,
            cassandra,
            new DefinitionGateway(pulsar, topicAdmin));
  }

  public AdminConfiguration getConfiguration() {
    return configuration;
  }

  public CassandraGateway getCassandra() {
    return cassandra;
  }

  /** Lists the currently deployed connectors and returns a resolver that groups them by table. */
  public PipelineResolver loadPipelines() {
    return pipelineLoader.loadPipelines();
  }

  public EngineCheckpointReader getEngineCheckpointReader() {
    return new EngineCheckpointReader(topicAdmin);
  }

  public SignalSender getSignalSender() {
    return new SignalSender(pulsar, topicAdmin);
  }

  public BackfillService getBackfillService() {
    return new BackfillService(cassandra, getSignalSender());
  }

  public DeadLetterAdmin getDeadLetterAdmin() {
    return new DeadLetterAdmin(pulsar, topicAdmin, getSignalSender());
  }

  public StatusService getStatusService() {
    return new StatusService(
        pulsar,
        connectorAdmin,
        pipelineLoader,
        topicAdmin,
        topics ->
            new StatusReader(
                configuration,
                topics,
                cassandra,
                searchGateways,
                new CheckpointLoader(
                    topics,
                    new EngineCheckpointReader(topics),
                    searchGateways,
                    new RowTopicGateway(pulsar, topics)),
                new DeadLetterAdmin(pulsar, topics, getSignalSender()),
                // A definition that seems lost is read again, and so not from the snapshot view.
                new LostDefinitionDetector(new DefinitionGateway(pulsar, topicAdmin)),
                new RowTopicGateway(pulsar, topics)));
  }

  /** Starts the status poll and continuous validation. Close the result before this object. */
  public ClusterMonitor startMonitor(MonitorOptions options) {
    return new ClusterMonitor(
        getStatusService(),
        new ValidationStore(pulsar, topicAdmin),
        new IndexRangeComparator(
            cassandra,
            new DefinitionGateway(pulsar, topicAdmin),
            getRowReaderFactory(),
            searchGateways,
            getVerificationService(),
            options.validationRowsPerSecond()),
        options);
  }

  public WatermarkWaiter getWatermarkWaiter() {
    return new WatermarkWaiter(
        cassandra,
        getCheckpointLoader(),
        getStatusService(),
        new DefinitionGateway(pulsar, topicAdmin));
  }

  public DefinitionAdmin getDefinitionAdmin() {
    return new DefinitionAdmin(new DefinitionGateway(pulsar, topicAdmin), getCheckpointLoader());
  }

  public RevisionWaiter getRevisionWaiter() {
    return new RevisionWaiter(getCheckpointLoader(), getWatermarkWaiter());
  }

  public PauseService getPauseService() {
    return new PauseService(cassandra, getDefinitionAdmin(), getRevisionWaiter());
  }

  public VerificationService getVerificationService() {
    return new VerificationService(
        cassandra,
        getRowReaderFactory(),
        searchGateways,
        getDifferenceRechecker(),
        getSignalSender());
  }

  public RowTopicVerifier getRowTopicVerifier() {
    return new RowTopicVerifier(
        pulsar,
        topicAdmin,
        getRowTopicGateway(),
        getRowReaderFactory(),
        getDifferenceRechecker(),
        getSignalSender());
  }

  public GenerationCatalog getGenerationCatalog() {
    return new GenerationCatalog(searchGateways);
  }

  public ReindexService getReindexService() {
    GenerationWaiter waiter =
        new GenerationWaiter(getCheckpointLoader(), getWatermarkWaiter(), getGenerationCatalog());
    return new ReindexService(
        cassandra,
        getDefinitionAdmin(),
        getRevisionWaiter(),
        getGenerationCatalog(),
        waiter,
        new SwitchGuard(searchGateways, getVerificationService(), waiter));
  }

  public DiagnosticRunner getDiagnosticRunner() {
    return new DiagnosticRunner(
        List.of(
            new CassandraChecks(cassandra, pipelineLoader, getRowReaderFactory()),
            new PulsarChecks(configuration, pulsar, topicAdmin, pipelineLoader),
            new SearchChecks(searchGateways, pipelineLoader, getIndexFeatureChecker()),
            new TableChecks(getStatusService())));
  }

  public ServerVersionGuard getServerVersionGuard() {
    return new ServerVersionGuard(pulsar, cassandra, searchGateways);
  }

  public UpgradePlanner getUpgradePlanner() {
    return new UpgradePlanner(
        pulsar,
        connectorAdmin,
        new UpgradeArchiveSelector(configuration.getPulsarSettings(), pulsar, installation));
  }

  public SetupPlanner getSetupPlanner() {
    return new SetupPlanner(configuration, pulsar, topicAdmin);
  }

  public ApplyPlanner getApplyPlanner() {
    return getApplyPlanner(configuration.getTables());
  }

  /** Returns a planner for {@code declaredTables}, in place of those of the config file. */
  public ApplyPlanner getApplyPlanner(DeclaredTables declaredTables) {
    TableInspector inspector =
        new TableInspector(
            getCheckpointLoader(),
            searchGateways,
            getDefinitionAdmin(),
            getIndexFeatureChecker(),
            getRowTopicGateway());
    StepPlanner stepPlanner =
        new StepPlanner(
            getSetupPlanner(),
            new TopicPlanner(pulsar, topicAdmin),
            getDefinitionAdmin(),
            getCapturePlanner(),
            getConnectorPlanner(),
            new RowTopicPlanner(pulsar, topicAdmin, getRowTopicGateway()),
            getRowFunctionPlanner());
    return new ApplyPlanner(
        declaredTables,
        cassandra,
        pipelineLoader,
        inspector,
        new DefinitionChecker(getRowReaderFactory(), searchGateways),
        stepPlanner);
  }

  public ApplyService getApplyService() {
    return new ApplyService(
        pipelineLoader,
        getWatermarkWaiter(),
        getRevisionWaiter(),
        getReindexService(),
        new RowTopicCompactor(topicAdmin, getRowTopicGateway(), getWatermarkWaiter()));
  }

  public DisablePlanner createDisablePlanner(TablePipeline pipeline) {
    return new DisablePlanner(
        getCapturePlanner(),
        pulsar,
        topicAdmin,
        getConnectorPlanner(),
        getRowFunctionPlanner(),
        searchGateways,
        pipeline,
        getGenerationCatalog());
  }

  public StageRewinder createRewinder(
      TablePipeline pipeline, PipelineStage stage, ProgressListener progressListener) {
    return new StageRewinder(
        topicAdmin,
        connectorAdmin,
        getCheckpointLoader().loadCheckpoints(pipeline),
        pipeline,
        stage,
        progressListener);
  }

  public TopicTailer createTailer(
      TablePipeline pipeline, TailedTopic topic, TopicTailer.MessageListener listener) {
    return new TopicTailer(pulsar, topicAdmin, pipeline, topic, listener);
  }

  public KeyLookupService getKeyLookupService() {
    return new KeyLookupService(
        cassandra, getRowReaderFactory(), searchGateways, getVisibilityResolver());
  }

  public PreviewService getPreviewService() {
    return new PreviewService(
        cassandra, getRowReaderFactory(), searchGateways, getVisibilityResolver());
  }

  /** Returns a service that owns threads. The caller closes it. */
  public TableActivityService createActivityService() {
    return new TableActivityService(
        pipelineLoader,
        getVisibilityResolver(),
        getDeadLetterAdmin(),
        (pipeline, listener) -> createTailer(pipeline, TailedTopic.DATA, listener));
  }

  @Override
  public void close() {
    pulsar.close();
    cassandra.close();
    searchGateways.close();
  }

  private CheckpointLoader getCheckpointLoader() {
    return new CheckpointLoader(
        topicAdmin, getEngineCheckpointReader(), searchGateways, getRowTopicGateway());
  }

  private TableRowReaderFactory getRowReaderFactory() {
    return new TableRowReaderFactory(configuration, cassandra, getEngineCheckpointReader());
  }

  private ColumnVisibilityResolver getVisibilityResolver() {
    return new ColumnVisibilityResolver(
        configuration.getTables(), cassandra, getRowReaderFactory(), getDefinitionAdmin());
  }

  private CapturePlanner getCapturePlanner() {
    return new CapturePlanner(cassandra, topicAdmin, connectorAdmin);
  }

  private ConnectorPlanner getConnectorPlanner() {
    return new ConnectorPlanner(
        connectorAdmin,
        new ConnectorSettings(configuration),
        new ConnectorStepFactory(configuration, pulsar, connectorAdmin, installation));
  }

  private DifferenceRechecker getDifferenceRechecker() {
    return new DifferenceRechecker(
        pulsar, topicAdmin, getCheckpointLoader(), getStatusService(), getWatermarkWaiter());
  }

  private RowTopicGateway getRowTopicGateway() {
    return new RowTopicGateway(pulsar, topicAdmin);
  }

  private RowFunctionPlanner getRowFunctionPlanner() {
    return new RowFunctionPlanner(
        configuration, pulsar, connectorAdmin, installation, pipelineLoader::loadCapturedPipelines);
  }

  private IndexFeatureChecker getIndexFeatureChecker() {
    return new IndexFeatureChecker(getRowReaderFactory(), searchGateways);
  }
}
