package io.wakeline.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.api.DynamicContainer.dynamicContainer;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.datastax.oss.driver.api.core.CqlSession;
import io.wakeline.environment.TestEnvironment;
import io.wakeline.local.ConnectorSpec.ConnectorKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Runs every file in {@code src/test/cases} concurrently, through each engine host in turn. The
 * system properties {@code cases} (a regular expression) and {@code hosts} select a subset.
 */
@ExtendWith(SharedEnvironmentExtension.class)
@Order(ClassOrder.MANY_TABLES)
class CasesIT {
  @TestFactory
  Stream<DynamicNode> indexMatchesTheTable(TestEnvironment environment) throws IOException {
    List<Path> caseFiles = listSelectedCases(environment);
    // JUnit completes the tests of one host before it requests the next host from this stream.
    return Stream.of(System.getProperty("hosts", "function,source").split(","))
        .map(connectorKind -> ConnectorKind.valueOf(connectorKind.toUpperCase(Locale.ROOT)))
        .map(
            connectorKind ->
                dynamicContainer(
                    connectorKind.getLowerCaseName(),
                    startCasesOnHost(environment, connectorKind, caseFiles)));
  }

  static List<Path> listSelectedCases(TestEnvironment environment) throws IOException {
    Path directory = environment.getRootDirectory().resolve("system-tests/src/test/cases");
    Pattern filter = Pattern.compile(System.getProperty("cases", ""));
    try (Stream<Path> files = Files.list(directory)) {
      List<Path> caseFiles =
          files
              .filter(file -> filter.matcher(file.getFileName().toString()).find())
              .sorted()
              .toList();
      assertThat(caseFiles).as("cases that match %s", filter).isNotEmpty();
      return caseFiles;
    }
  }

  private static List<DynamicNode> startCasesOnHost(
      TestEnvironment environment, ConnectorKind connectorKind, List<Path> caseFiles) {
    String keyspace = "cases_" + connectorKind.getLowerCaseName();
    CqlSession cqlSession = environment.createKeyspace(keyspace);
    environment.getDeployer().captureAllTables(connectorKind);
    waitForFirstRow(environment, cqlSession, keyspace);
    CaseScriptRunner scriptRunner =
        CaseScriptRunner.forIndexes(
            cqlSession, table -> environment.getIndex(keyspace + "." + table));
    return Stream.concat(
            startCases(environment, scriptRunner, caseFiles).stream(),
            Stream.of(
                dynamicTest(
                    "rows are read through the agent", () -> assertAgentReads(environment))))
        .toList();
  }

  /** Starts {@code caseFiles} concurrently, and returns a test that waits for each. */
  static List<DynamicNode> startCases(
      TestEnvironment environment, CaseScriptRunner scriptRunner, List<Path> caseFiles) {
    ExecutorService executor =
        Executors.newFixedThreadPool(SharedEnvironmentExtension.MAX_CONCURRENT_NEW_TABLES);
    try {
      return caseFiles.stream()
          .sorted(Comparator.comparing(CaseScriptRunner::containsSleep).reversed())
          .map(file -> startCase(environment, scriptRunner, file, executor))
          .toList();
    } finally {
      executor.shutdown();
    }
  }

  /**
   * Waits until one row is indexed, so that connector startup does not count against the timeout of
   * an assertion.
   */
  private static void waitForFirstRow(
      TestEnvironment environment, CqlSession cqlSession, String keyspace) {
    cqlSession.execute("CREATE TABLE first_row (id int PRIMARY KEY, v int) WITH cdc = true");
    cqlSession.execute("INSERT INTO first_row (id, v) VALUES (1, 1)");
    TestEnvironment.waitAtMost(TestEnvironment.DEFAULT_TIMEOUT.plus(Duration.ofMinutes(1)))
        .alias("the first row reaching the index")
        .failFast(environment.getDeployer()::requireNoCrash)
        .until(() -> environment.getIndex(keyspace + ".first_row").countDocuments() == 1);
  }

  /**
   * Asserts that the agent served most reads, unless {@code cases} selects a subset. It serves no
   * counters.
   */
  private static void assertAgentReads(TestEnvironment environment) {
    assumeTrue(System.getProperty("cases") == null);
    TestEnvironment.waitUntilAsserted(
        () -> {
          long servedCount = environment.sumConnectorMetric("agent_reads");
          long fallbackCount = environment.sumConnectorMetric("agent_read_fallbacks");
          System.out.printf("Agent reads: %d; fallbacks: %d%n", servedCount, fallbackCount);
          assertThat(servedCount).isGreaterThan(fallbackCount);
        });
  }

  private static DynamicNode startCase(
      TestEnvironment environment,
      CaseScriptRunner scriptRunner,
      Path file,
      ExecutorService executor) {
    Future<?> caseResult =
        executor.submit(
            () -> {
              scriptRunner.run(file);
              return null;
            });
    return dynamicTest(
        file.getFileName().toString(),
        () -> {
          TestEnvironment.waitAtMost(Duration.ofMinutes(10))
              .pollInterval(Duration.ofMillis(500))
              .failFast(environment.getDeployer()::requireNoCrash)
              .until(caseResult::isDone);
          try {
            caseResult.get();
          } catch (ExecutionException e) {
            throw e.getCause();
          }
        });
  }
}
