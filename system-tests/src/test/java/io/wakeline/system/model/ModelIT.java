package io.wakeline.system.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.datastax.oss.driver.api.core.CqlSession;
import io.wakeline.environment.TestEnvironment;
import io.wakeline.local.ConnectorSpec.ConnectorKind;
import io.wakeline.system.ClassOrder;
import io.wakeline.system.SharedEnvironmentExtension;
import io.wakeline.system.model.TableWorkloadRunner.WorkloadType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Runs random statements on tables with random schemas, concurrently. Table <i>n</i> depends only
 * on the seed <i>n</i>, so {@code -Dmodel.seed=n -Dmodel.tables=1} reproduces it. {@code
 * model.rounds} sets the length of each table's history. The statements are written to {@code
 * system-tests/target/model}.
 */
@ExtendWith(SharedEnvironmentExtension.class)
@Order(ClassOrder.MANY_TABLES + 1)
class ModelIT {
  private static final long FIRST_SEED = Long.getLong("model.seed", 1);
  private static final int TABLE_COUNT = Integer.getInteger("model.tables", 16);
  private static final int ROUND_COUNT = Integer.getInteger("model.rounds", 5);

  private final AtomicInteger comparedRowCount = new AtomicInteger();

  @TestFactory
  List<DynamicTest> topicsAndIndexEqualTheTable(TestEnvironment environment) throws IOException {
    CqlSession changeStreamSession = environment.createKeyspace("changes_model");
    CqlSession plainSession = environment.createKeyspace("model");
    environment.getDeployer().captureAllTables(ConnectorKind.SOURCE);
    Map<String, Boolean> bothTopics = Map.of("rowTopic", true, "diffTopic", true);
    environment
        .getDeployer()
        .deployConnectors(
            environment
                .getDeployer()
                .buildRowFunctionSpec(
                    Map.of("changes_model.*", bothTopics, "model.*", bothTopics)));

    List<DynamicTest> tests = new ArrayList<>();
    try (ConcurrentTableTests tableTests =
        new ConcurrentTableTests(
            environment, SharedEnvironmentExtension.MAX_CONCURRENT_NEW_TABLES)) {
      for (long seed = FIRST_SEED; seed < FIRST_SEED + TABLE_COUNT; seed++) {
        WorkloadType workloadType = selectWorkloadType(seed);
        CqlSession session =
            workloadType == WorkloadType.INTERRUPTED ? plainSession : changeStreamSession;
        ModelTable table =
            new ModelTable(
                environment, session, "t" + seed, workloadType == WorkloadType.COUNTERS, seed);
        TableWorkloadRunner runner = new TableWorkloadRunner(environment, table, workloadType);
        tests.add(
            tableTests.submit(
                workloadType.toString(),
                table.history,
                () -> comparedRowCount.addAndGet(runner.runRounds(ROUND_COUNT))));
      }
    }
    tests.add(
        dynamicTest("rows were compared", () -> assertThat(comparedRowCount).hasPositiveValue()));
    tests.add(
        dynamicTest(
            "rows were read through the agent",
            () -> assertThat(environment.sumConnectorMetric("agent_reads")).isPositive()));
    return tests;
  }

  private static WorkloadType selectWorkloadType(long seed) {
    if (seed % 8 == 0) {
      return WorkloadType.COUNTERS;
    }
    return seed % 4 == 2 ? WorkloadType.INTERRUPTED : WorkloadType.STREAMED;
  }
}
