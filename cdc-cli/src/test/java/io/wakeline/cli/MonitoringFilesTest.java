package io.wakeline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.wakeline.admin.monitor.ConsoleMetric;
import io.wakeline.agent.pipeline.AgentMetricsMBean;
import io.wakeline.engine.spi.EngineMetric;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Checks the monitoring files against the metric names in the code. MonitoringIT runs them in
 * Prometheus, and CommandIT checks Pulsar's own metric names on a real broker.
 */
class MonitoringFilesTest {
  private static final Path MONITORING_DIRECTORY = Path.of("../deploy/monitoring");
  private static final List<String> CONSOLE_METRIC_NAMES =
      Stream.of(ConsoleMetric.values()).map(ConsoleMetric::getMetricName).toList();

  @Test
  void theDashboardAndTheMainRuleGroupUseOnlyTheConsolesMetrics() throws IOException {
    for (JsonNode queries :
        List.of(
            readMonitoringFile("dashboard.json"),
            readMonitoringFile("alerts.yaml").at("/groups/0"))) {
      assertThat(findCaptureGroups("((?:wakeline|pulsar)_\\w*)", joinQueries(queries)))
          .isNotEmpty()
          .isSubsetOf(CONSOLE_METRIC_NAMES);
    }
  }

  @Test
  void theAgentRuleGroupUsesOnlyReportedMetrics() throws IOException {
    String queries = joinQueries(readMonitoringFile("alerts.yaml").at("/groups/1"));
    Stream<String> agentMetricNames =
        Stream.of(AgentMetricsMBean.class.getMethods())
            .map(
                getter ->
                    getter
                        .getName()
                        .replaceFirst("get", "wakeline_agent")
                        .replaceAll("[A-Z]", "_$0"))
            .map(name -> name.toLowerCase(Locale.ROOT));

    assertThat(findCaptureGroups("(wakeline_\\w+)", queries))
        .isNotEmpty()
        .isSubsetOf(Stream.concat(agentMetricNames, CONSOLE_METRIC_NAMES.stream()).toList());
    assertThat(findCaptureGroups("metric=\"(\\w+)", queries))
        .isNotEmpty()
        .isSubsetOf(Stream.of(EngineMetric.values()).map(EngineMetric::getMetricName).toList());
  }

  @Test
  void theManualDescribesEveryMetricOfTheConsole() throws IOException {
    assertThat(
            findCaptureGroups(
                "(?m)^\\| `(wakeline_\\w+)`", Files.readString(Path.of("../docs/monitoring.md"))))
        .isEqualTo(CONSOLE_METRIC_NAMES);
  }

  @Test
  void everyAlertNamesASectionOfTheRunbook() throws IOException {
    List<String> sections =
        findCaptureGroups("(?m)^##+ (.*)", Files.readString(Path.of("../docs/operations.md")))
            .stream()
            .map(title -> title.toLowerCase(Locale.ROOT).replace(' ', '-'))
            .toList();

    assertThat(readMonitoringFile("alerts.yaml").findValuesAsText("runbook"))
        .isNotEmpty()
        .isSubsetOf(sections);
  }

  private static String joinQueries(JsonNode json) {
    return String.join("\n", json.findValuesAsText("expr"));
  }

  private static JsonNode readMonitoringFile(String fileName) throws IOException {
    return new YAMLMapper().readTree(MONITORING_DIRECTORY.resolve(fileName).toFile());
  }

  private static List<String> findCaptureGroups(String regex, String text) {
    return Pattern.compile(regex).matcher(text).results().map(match -> match.group(1)).toList();
  }
}
