package io.wakeline.cli.demo;

import com.fasterxml.jackson.databind.JsonNode;
import io.wakeline.admin.AdminServices;
import io.wakeline.admin.client.CassandraTableName;
import io.wakeline.admin.client.PollingDeadline;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.config.AdminConfiguration;
import io.wakeline.admin.config.InstallationLayout;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.admin.events.TailedTopic;
import io.wakeline.admin.events.TopicTailer;
import io.wakeline.admin.plan.PlanStep;
import io.wakeline.admin.status.PipelineStage;
import io.wakeline.cli.output.ConsolePrinter;
import io.wakeline.cli.output.EventPrinter;
import io.wakeline.console.ConsoleOptions;
import io.wakeline.console.ConsoleServer;
import io.wakeline.local.CassandraNode;
import io.wakeline.local.ConnectorSpec;
import io.wakeline.local.FunctionsWorkerClient;
import io.wakeline.local.JsonRestClient;
import io.wakeline.local.JvmProfile;
import io.wakeline.local.LocalCluster;
import io.wakeline.local.LocalClusterException;
import io.wakeline.local.PulsarStandalone;
import io.wakeline.local.SearchNode;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Starts the three servers locally and traces two rows from Cassandra to the index. */
public final class DemoRunner {
  private static final CassandraTableName TABLE = new CassandraTableName("ks1", "tbl1");
  private static final Duration WATERMARK_TIMEOUT = Duration.ofMinutes(3);
  private static final List<String> SCHEMA_STATEMENTS =
      List.of(
          "CREATE KEYSPACE ks1 WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}",
          "CREATE TABLE ks1.tbl1 (key text PRIMARY KEY, c1 text) WITH cdc = true");
  private static final List<String> INSERT_STATEMENTS =
      List.of(
          "INSERT INTO ks1.tbl1 (key, c1) VALUES ('32a', 'bob3123')",
          "INSERT INTO ks1.tbl1 (key, c1) VALUES ('32b', 'bob3123b')");
  private static final String NEXT_STEPS_TEXT =
      """

      Try these in another terminal:
        ./cdc cql "UPDATE ks1.tbl1 SET c1 = 'hello' WHERE key = '32a'"
        curl 'http://127.0.0.1:9200/ks1.tbl1/_search?pretty'
        ./cdc tail ks1.tbl1 --from-start
        ./cdc status
        ./cdc verify ks1.tbl1
      Any table that you create WITH cdc = true, or pass to ./cdc enable, gets an index too.

      Ctrl-C stops the servers and deletes their data.""";

  private final InstallationLayout installation;
  private final ConsolePrinter terminal;

  public DemoRunner(InstallationLayout installation, ConsolePrinter terminal) {
    this.installation = installation;
    this.terminal = terminal;
  }

  /**
   * Runs the demo. Unless {@code exitAfterDemo} is true, this method blocks until JVM shutdown,
   * which stops the servers.
   */
  public void run(@Nullable Pattern changeTables, boolean exitAfterDemo) {
    String agentParameters =
        CassandraNode.AGENT_PARAMETERS
            + (changeTables == null
                ? ""
                : ",changeTables=" + changeTables.pattern().replace(",", "\\,"));
    try (LocalCluster localCluster = new LocalCluster(JvmProfile.LIGHT, this::printDetail)) {
      printHeading(1, "Start the servers, with the agent inside Cassandra");
      printDetail("Their logs are in " + localCluster.getLogDirectory());
      localCluster.start(
          List.of(
              new CassandraNode(1).withAgent(installation.getAgentJar(), agentParameters),
              new PulsarStandalone(),
              new SearchNode()));
      runDemoSteps();
      if (exitAfterDemo) {
        terminal.printText("\nStopping the servers. Without --exit they stay up for you to try.");
      } else {
        serveConsole();
      }
    } catch (LocalClusterException e) {
      throw new AdminException(ErrorKind.FAILED, String.valueOf(e.getMessage()), e);
    }
  }

  /**
   * The user's configuration is not loaded, because it may name real servers, which the demo must
   * never access.
   */
  private AdminServices createServices() {
    return new AdminServices(AdminConfiguration.load(null, Map.of(), Map.of()), installation);
  }

  private void serveConsole() {
    try (AdminServices services = createServices();
        ConsoleServer console =
            new ConsoleServer(services, ConsoleOptions.ofLoopback(ConsoleOptions.DEFAULT_PORT))) {
      terminal.printText("\nThe console is at " + console.getSignInUrl() + "\n" + NEXT_STEPS_TEXT);
      PollingDeadline.sleep(Duration.ofMillis(Long.MAX_VALUE));
    }
  }

  private void runDemoSteps() {
    try (AdminServices services = createServices()) {
      printHeading(2, "Deploy the source and the sink on Pulsar's functions worker");
      services.getSetupPlanner().planSteps(null, null).stream()
          .map(PlanStep::action)
          .forEach(Runnable::run);
      new FunctionsWorkerClient(new JsonRestClient(PulsarStandalone.ADMIN_URL))
          .deployShipped(
              installation.homeDirectory(),
              List.of(ConnectorSpec.ConnectorKind.SOURCE, ConnectorSpec.ConnectorKind.SINK),
              this::printDetail);

      printHeading(3, "Write to Cassandra");
      for (String cql :
          Stream.concat(SCHEMA_STATEMENTS.stream(), INSERT_STATEMENTS.stream()).toList()) {
        printDetail(cql + ";");
        services.getCassandra().executeQuery(cql);
      }
      TablePipeline pipeline = services.loadPipelines().getPipeline(TABLE);
      services
          .getWatermarkWaiter()
          .awaitWatermark(
              pipeline, PipelineStage.SINK, new PollingDeadline(WATERMARK_TIMEOUT), terminal);

      printHeading(4, "Read the events on " + pipeline.dataTopic());
      services
          .createTailer(pipeline, TailedTopic.DATA, new EventPrinter(TailedTopic.DATA, terminal))
          .readEvents(TopicTailer.EARLIEST, false, Long.MAX_VALUE);

      printHeading(5, "Search the index " + TABLE);
      for (JsonNode hit :
          new JsonRestClient(SearchNode.URL)
              .get("/" + TABLE + "/_search")
              .parseJson()
              .at("/hits/hits")) {
        printDetail("_id " + hit.path("_id").asText() + "  _source " + hit.path("_source"));
      }
    }
  }

  private void printDetail(String text) {
    terminal.printText("  " + text);
  }

  private void printHeading(int stepNumber, String text) {
    terminal.printText((stepNumber == 1 ? "" : "\n") + "[" + stepNumber + "/5] " + text);
  }
}
