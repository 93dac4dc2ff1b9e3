package io.wakeline.admin.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.admin.config.AdminConfiguration;
import io.wakeline.cli.StubServers;
import io.wakeline.runtime.checkpoint.RowCheckpoint;
import io.wakeline.runtime.definition.TableDefinitions;
import io.wakeline.sink.spi.AssignedGeneration;
import io.wakeline.topic.TopicNames;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RowTopicGatewayTest {
  private static final String ROW_TOPIC_PATH = "/admin/v2/persistent/public/astracdc/rows-ks.t";

  @ParameterizedTest
  @CsvSource(
      quoteCharacter = '"',
      textBlock =
          """
          5:-1, {},                          null,  0
          5:9,  {'CompactedTopicLedger': 8}, null,  0
          5:9,  {},                          null,  1
          5:9,  {},                          '5:8', 1
          5:9,  {},                          '5:9', 0
          """)
  void reportsASkipOfTheCompactorUnlessARepairFollowsIt(
      String cursorPosition, String cursorProperties, String repairStart, int expectedProblemCount)
      throws IOException {
    String checkpointJson =
        "{'format': 1, 'partition': 0, 'recovery': {'output': {'repair': {'start': %s}}}}"
            .formatted(repairStart);
    RowCheckpoint checkpoint =
        RowCheckpoint.fromBytes(checkpointJson.replace('\'', '"').getBytes(UTF_8));
    try (StubServers servers = new StubServers();
        PulsarGateway pulsar =
            new PulsarGateway(
                AdminConfiguration.load(null, Map.of(), servers.getSettings())
                    .getPulsarSettings())) {
      servers.stubResponse(ROW_TOPIC_PATH + "/partitions", "{'partitions': 1}");
      servers.stubResponse(
          ROW_TOPIC_PATH + "-partition-0/internalStats",
          "{'cursors': {'__compaction': {'markDeletePosition': '%s', 'properties': %s}}}"
              .formatted(cursorPosition, cursorProperties));

      assertThat(
              new RowTopicGateway(pulsar, new TopicAdmin(pulsar))
                  .listUnrepairedLosses(createPipeline(), List.of(checkpoint)))
          .hasSize(expectedProblemCount)
          .allMatch(
              problem ->
                  problem.endsWith(
                      "clear-backlog -s wakeline-hold persistent://public/astracdc/rows-ks.t-partition-0"));
    }
  }

  private static TablePipeline createPipeline() {
    return new TablePipeline(
        new CassandraTableName("ks", "t"),
        TopicNames.LOG_PREFIX + "ks.t",
        TopicNames.DATA_PREFIX + "ks.t",
        new TableConnectors(List.of(), Map.of(), List.of(), List.of(), List.of(), List.of()),
        TableDefinitions.fromConfig(Map.of("ks.t", Map.of("rowTopic", true)))
            .find("ks", "t")
            .orElseThrow(),
        AssignedGeneration.DEFAULT);
  }
}
