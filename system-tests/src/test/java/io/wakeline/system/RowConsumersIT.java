package io.wakeline.system;

import static io.wakeline.environment.TestEnvironment.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;

import com.datastax.oss.driver.api.core.CqlSession;
import io.wakeline.environment.TestEnvironment;
import io.wakeline.local.ArtifactCache;
import io.wakeline.local.ConnectorSpec.ConnectorKind;
import io.wakeline.local.PulsarStandalone;
import io.wakeline.topic.TopicNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.pulsar.client.api.Reader;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs the consumers of docs/row-consumers.md, from the text of that page. Each starts on a
 * compacted topic, and then follows a schema change and a range delete.
 */
@ExtendWith(SharedEnvironmentExtension.class)
@EnabledIf("io.wakeline.system.SharedEnvironmentExtension#isLocal")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class RowConsumersIT {
  private static final String KEYSPACE = "consumers";

  private TestEnvironment environment;
  private CqlSession cqlSession;

  @BeforeAll
  void deployConnectors(TestEnvironment sharedEnvironment) {
    environment = sharedEnvironment;
    cqlSession = environment.createKeyspace(KEYSPACE);
    environment.getDeployer().removeAll();
    environment
        .getDeployer()
        .deployConnectors(
            environment.getDeployer().loadShipped(ConnectorKind.SOURCE),
            environment
                .getDeployer()
                .buildRowFunctionSpec(Map.of(KEYSPACE + ".*", Map.of("rowTopic", true))));
  }

  @Test
  void javaConsumerReceivesTheTableAndItsChanges(@TempDir Path directory) throws IOException {
    Path program =
        Files.writeString(directory.resolve("RowConsumer.java"), ManualIT.readConsumer("java"));
    List<String> command =
        List.of(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            "-cp",
            "cdc-cli/target/lib/*",
            program.toString(),
            PulsarStandalone.SERVICE_URL);

    assertThat(runConsumer(command, "java_table", directory))
        .containsExactly(
            "upsert {p=1, c=2, price=19.90}",
            "upsert {p=1, c=3, price=0.5}",
            "upsert {p=1, c=4, price=null, tags=[\"a\"]}",
            "delete {p=1, c=2, price=19.90}");
  }

  @Test
  void pythonConsumerReceivesTheTableAndItsChanges(@TempDir Path directory) throws IOException {
    Path pythonHome =
        new ArtifactCache(System.err::println)
            .resolveInstallation("PULSAR_PYTHON_HOME", "pulsar-client", "3.8.0", ".", "fastavro");
    Path program =
        Files.writeString(directory.resolve("row_consumer.py"), ManualIT.readConsumer("python"));
    List<String> command =
        List.of(
            pythonHome.resolve("bin/python").toString(),
            program.toString(),
            PulsarStandalone.SERVICE_URL,
            PulsarStandalone.ADMIN_URL);

    assertThat(runConsumer(command, "python_table", directory))
        .containsExactly(
            "upsert {'p': 1, 'c': 2, 'price': '19.90'}",
            "upsert {'p': 1, 'c': 3, 'price': '0.5'}",
            "upsert {'p': 1, 'c': 4, 'price': None, 'tags': '[\"a\"]'}",
            "delete {'p': 1, 'c': 2, 'price': '19.90'}");
  }

  /** Runs {@code command} on the row topic of a new table, and returns the changes it prints. */
  private List<String> runConsumer(List<String> command, String table, Path directory)
      throws IOException {
    String rowTopic = TopicNames.getRowTopic(TopicNames.DATA_PREFIX + KEYSPACE + "." + table);
    createCompactedTable(table, rowTopic);
    Path outputFile = directory.resolve("output");
    List<String> commandWithTopic = new ArrayList<>(command);
    commandWithTopic.add(rowTopic);
    Process consumer =
        new ProcessBuilder(commandWithTopic)
            .redirectErrorStream(true)
            .redirectOutput(outputFile.toFile())
            .start();
    try {
      waitForChanges(outputFile, 2);
      cqlSession.execute("ALTER TABLE " + table + " ADD tags set<text>");
      cqlSession.execute("INSERT INTO " + table + " (p, c, tags) VALUES (1, 4, {'a'})");
      waitForChanges(outputFile, 3);
      cqlSession.execute("DELETE FROM " + table + " WHERE p = 1 AND c < 3");
      waitForChanges(outputFile, 4);
      return readChanges(outputFile);
    } finally {
      consumer.destroyForcibly();
    }
  }

  /** Writes three rows in one batch and deletes one, so that compaction rewrites their entry. */
  private void createCompactedTable(String table, String rowTopic) throws IOException {
    try (Reader<?> reader = environment.createReader(rowTopic)) {
      cqlSession.execute(
          "CREATE TABLE " + table + " (p int, c int, price decimal, PRIMARY KEY (p, c))");
      List<String> prices = List.of("1", "19.90", "0.5");
      for (int i = 0; i < prices.size(); i++) {
        cqlSession.execute(
            "INSERT INTO %s (p, c, price) VALUES (1, %d, %s)"
                .formatted(table, i + 1, prices.get(i)));
      }
      cqlSession.execute("ALTER TABLE " + table + " WITH cdc = true");
      receiveMessages(reader, 3);
      cqlSession.execute("DELETE FROM " + table + " WHERE p = 1 AND c = 1");
      receiveMessages(reader, 1);
    }
    environment.getTopicAdmin().compactTopic(rowTopic);
  }

  private static void receiveMessages(Reader<?> reader, int messageCount) throws IOException {
    int timeoutSeconds = (int) TestEnvironment.DEFAULT_TIMEOUT.toSeconds();
    for (int i = 0; i < messageCount; i++) {
      assertThat(reader.readNext(timeoutSeconds, TimeUnit.SECONDS))
          .as("a message of %s", reader.getTopic())
          .isNotNull();
    }
  }

  private static void waitForChanges(Path outputFile, int changeCount) {
    waitUntilAsserted(
        () ->
            assertThat(readChanges(outputFile))
                .as("the changes in this output:%n%s", Files.readString(outputFile))
                .hasSizeGreaterThanOrEqualTo(changeCount));
  }

  private static List<String> readChanges(Path outputFile) throws IOException {
    return Files.readAllLines(outputFile).stream()
        .filter(line -> line.matches("(upsert|delete) .*"))
        .toList();
  }
}
