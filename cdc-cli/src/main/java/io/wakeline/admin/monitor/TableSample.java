package io.wakeline.admin.monitor;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.wakeline.admin.status.RowFunctionStatus;
import io.wakeline.admin.status.TableStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The figures of one table at one poll. A null figure is unknown.
 *
 * @param lagMillis the age of the watermark of the table's sink, or else of its last stage
 * @param sourceLatencyMillis the time from the commit log to the log topic, on the slowest node
 * @param targetLatencyMillis how far the index's watermark is behind the data topic's
 * @param eventsPerSecond the rate of events on the data topic since the previous poll
 * @param cdcRawRemainingBytes the free space in {@code cdc_raw} on the node that has the least
 */
public record TableSample(
    @JsonProperty("time") Instant time,
    @JsonProperty("lagMillis") @Nullable Long lagMillis,
    @JsonProperty("sourceLatencyMillis") @Nullable Long sourceLatencyMillis,
    @JsonProperty("targetLatencyMillis") @Nullable Long targetLatencyMillis,
    @JsonProperty("eventsPerSecond") @Nullable Double eventsPerSecond,
    @JsonProperty("engineBacklog") @Nullable Long engineBacklog,
    @JsonProperty("sinkBacklog") @Nullable Long sinkBacklog,
    @JsonProperty("deadLetters") @Nullable Long deadLetters,
    @JsonProperty("cdcRawRemainingBytes") @Nullable Long cdcRawRemainingBytes) {

  static TableSample createUnknown(Instant time) {
    return new TableSample(time, null, null, null, null, null, null, null, null);
  }

  /** Returns the figures of {@code report}. {@code previous} is the report of the poll before. */
  static TableSample of(TableStatus report, @Nullable TableStatus previous) {
    TableStatus.StageStatus engine = report.engine().stageStatus();
    TableStatus.StageStatus sink = report.index().sink();
    boolean hasSink = hasSink(report);
    RowFunctionStatus rowFunction = report.rowFunction();
    TableStatus.StageStatus lastStage =
        hasSink ? sink : rowFunction != null ? rowFunction.stageStatus() : engine;
    Long engineLagMillis = engine.watermark().lagMillis();
    Long sinkLagMillis = sink.watermark().lagMillis();
    List<TableStatus.AgentStatus> liveAgents =
        report.agentGroup().agents().stream().filter(agent -> !agent.node().down()).toList();
    return new TableSample(
        report.time(),
        lastStage.watermark().lagMillis(),
        liveAgents.stream()
            .flatMap(agent -> Stream.ofNullable(computeSourceLatency(report, agent)))
            .max(Comparator.naturalOrder())
            .orElse(null),
        engineLagMillis == null || sinkLagMillis == null
            ? null
            : Math.max(0, sinkLagMillis - engineLagMillis),
        previous == null ? null : computeEventRate(report, previous),
        engine.subscription().backlog(),
        hasSink ? sink.subscription().backlog() : null,
        report.topics().deadLetterCount(),
        liveAgents.stream()
            .map(TableStatus.AgentStatus::cdcRaw)
            .filter(usage -> usage.limitBytes() > 0)
            .map(usage -> Math.max(0, usage.limitBytes() - usage.bytes()))
            .min(Comparator.naturalOrder())
            .orElse(null));
  }

  /** Returns whether a sink is deployed for the table, or has written a checkpoint for it. */
  static boolean hasSink(TableStatus report) {
    TableStatus.StageStatus sink = report.index().sink();
    return report.definition().hasIndex()
        && (!sink.connectors().isEmpty()
            || sink.subscription().attached()
            || sink.checkpoint().writeTime() != null);
  }

  /** The latency of a silent agent keeps growing, although it publishes no frame. */
  private static @Nullable Long computeSourceLatency(
      TableStatus report, TableStatus.AgentStatus agent) {
    Instant watermark = agent.watermark().time();
    if (watermark == null) {
      return null;
    }
    boolean isSilent = report.agentGroup().silentNodes().contains(agent.node().address());
    return Math.max(
        0,
        Duration.between(watermark, isSilent ? report.time() : agent.lastFrameTime()).toMillis());
  }

  /** Returns null if the counter was reset, as it is when a broker loads the topic. */
  private static @Nullable Double computeEventRate(TableStatus report, TableStatus previous) {
    long eventCount =
        report.topics().dataTopic().publishedCount()
            - previous.topics().dataTopic().publishedCount();
    long elapsedMillis = Duration.between(previous.time(), report.time()).toMillis();
    return eventCount < 0 || elapsedMillis <= 0 ? null : eventCount * 1000.0 / elapsedMillis;
  }
}
