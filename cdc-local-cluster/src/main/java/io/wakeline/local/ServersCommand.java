package io.wakeline.local;

import io.wakeline.topic.TopicNames;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * Implements {@code scripts/servers}, which runs local servers for interactive use or for a shell
 * script.
 */
@Command(
    name = "scripts/servers",
    mixinStandardHelpOptions = true,
    showDefaultValues = true,
    sortOptions = false,
    description = "Starts local servers, and runs a command or waits for Ctrl-C.")
public final class ServersCommand implements Callable<Integer> {
  private enum ClusterComponent {
    CASSANDRA,
    AGENT,
    PULSAR,
    SEARCH
  }

  @Option(names = "--without", split = ",", description = "Any of ${COMPLETION-CANDIDATES}.")
  private Set<ClusterComponent> without = EnumSet.noneOf(ClusterComponent.class);

  @Option(names = "--cassandra", description = "Cassandra's version.")
  private String cassandraVersion = CassandraNode.DEFAULT_VERSION;

  @Option(names = "--nodes", description = "The number of Cassandra nodes.")
  private int nodes = 1;

  @Option(names = "--yaml", description = "An entry of cassandra.yaml, with a value in YAML.")
  private Map<String, String> yaml = new LinkedHashMap<>();

  @Option(names = "--agent-jar", description = "The agent to load.")
  private Path agentJar = Path.of("cdc-agent/target/cdc-agent.jar");

  @Option(names = "--agent-parameters", description = "The agent's parameters.")
  private String agentParameters = CassandraNode.AGENT_PARAMETERS;

  @Option(names = "--pulsar", description = "Pulsar's version.")
  private String pulsarVersion = PulsarStandalone.DEFAULT_VERSION;

  @Option(names = "--runtime", description = "One of ${COMPLETION-CANDIDATES}.")
  private PulsarStandalone.FunctionRuntime runtime = PulsarStandalone.FunctionRuntime.PROCESS;

  @Option(names = "--search", description = "One of ${COMPLETION-CANDIDATES}.")
  private SearchNode.SearchProduct search = SearchNode.SearchProduct.ELASTICSEARCH;

  @Option(names = "--search-version", description = "The search server's version.")
  private Optional<String> searchVersion = Optional.empty();

  @Option(names = "--tuning", description = "One of ${COMPLETION-CANDIDATES}.")
  private JvmProfile tuning = JvmProfile.LIGHT;

  @Option(
      names = "--deploy",
      split = ",",
      description = "Any of ${COMPLETION-CANDIDATES}, from deploy/pulsar.")
  private List<ConnectorSpec.ConnectorKind> deploy = new ArrayList<>();

  @Parameters(description = "After --, a command. It gets $WAKELINE_LOGS and $WAKELINE_DATA.")
  private List<String> command = new ArrayList<>();

  public static void main(String[] arguments) {
    System.exit(
        new CommandLine(new ServersCommand())
            .setCaseInsensitiveEnumValuesAllowed(true)
            .execute(arguments));
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    Consumer<String> progressListener = System.out::println;
    try (LocalCluster localCluster = new LocalCluster(tuning, progressListener)) {
      System.out.println("Logs are in " + localCluster.getLogDirectory());
      localCluster.start(createServerDefinitions());
      if (!without.contains(ClusterComponent.PULSAR)) {
        setUpPulsar();
      }
      if (command.isEmpty()) {
        System.out.println("Ready. Ctrl-C stops the servers and deletes their data.");
        Thread.currentThread().join();
      }
      ProcessBuilder builder = new ProcessBuilder(command).inheritIO();
      builder.environment().put("WAKELINE_LOGS", localCluster.getLogDirectory().toString());
      builder.environment().put("WAKELINE_DATA", localCluster.getDataDirectory().toString());
      Process process = builder.start();
      Runtime.getRuntime()
          .addShutdownHook(new Thread(() -> CommandRunner.killProcessTree(process)));
      return process.waitFor();
    } catch (LocalClusterException e) {
      System.err.println(e.getMessage());
      return 1;
    }
  }

  private List<ServerDefinition> createServerDefinitions() throws IOException {
    List<ServerDefinition> definitions = new ArrayList<>();
    for (int nodeNumber = 1;
        nodeNumber <= nodes && !without.contains(ClusterComponent.CASSANDRA);
        nodeNumber++) {
      CassandraNode node = new CassandraNode(nodeNumber).withVersion(cassandraVersion);
      for (Map.Entry<String, String> entry : yaml.entrySet()) {
        node.withYamlEntry(entry.getKey(), YamlFiles.parse(entry.getValue()));
      }
      definitions.add(
          without.contains(ClusterComponent.AGENT)
              ? node
              : node.withAgent(agentJar, agentParameters));
    }
    if (!without.contains(ClusterComponent.PULSAR)) {
      definitions.add(new PulsarStandalone().withVersion(pulsarVersion).withRuntime(runtime));
    }
    if (!without.contains(ClusterComponent.SEARCH)) {
      definitions.add(
          new SearchNode(search).withVersion(searchVersion.orElse(search.getVersion())));
    }
    return definitions;
  }

  private void setUpPulsar() {
    FunctionsWorkerClient worker =
        new FunctionsWorkerClient(new JsonRestClient(PulsarStandalone.ADMIN_URL));
    worker.createNamespace(TopicNames.NAMESPACE);
    worker.deployShipped(Path.of("."), deploy, System.out::println);
  }
}
