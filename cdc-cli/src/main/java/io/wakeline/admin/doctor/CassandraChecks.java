package io.wakeline.admin.doctor;

import io.wakeline.admin.client.CassandraGateway;
import io.wakeline.admin.client.PipelineLoader;
import io.wakeline.admin.client.PipelineResolver;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.client.TableRowReaderFactory;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.status.DiagnosticResult;
import java.util.Map;
import java.util.function.Consumer;

/** Checks the version and settings of each node, and that each captured table is readable. */
public final class CassandraChecks implements DiagnosticChecks {

  private final CassandraGateway cassandra;
  private final PipelineLoader pipelineLoader;
  private final TableRowReaderFactory rowReaders;

  public CassandraChecks(
      CassandraGateway cassandra, PipelineLoader pipelineLoader, TableRowReaderFactory rowReaders) {
    this.cassandra = cassandra;
    this.pipelineLoader = pipelineLoader;
    this.rowReaders = rowReaders;
  }

  @Override
  public String getSubject() {
    return "cassandra";
  }

  @Override
  public void runChecks(Consumer<DiagnosticResult> resultConsumer) {
    cassandra.listNodes().forEach(node -> checkNode(resultConsumer, node));
    PipelineResolver pipelines = pipelineLoader.loadPipelines();
    cassandra
        .readCdcFlags()
        .forEach(
            (table, isCdcEnabled) -> {
              if (isCdcEnabled) {
                checkTable(resultConsumer, pipelines.getPipeline(table));
              }
            });
  }

  private void checkNode(
      Consumer<DiagnosticResult> resultConsumer, CassandraGateway.NodeInfo host) {
    String subject = "cassandra " + host.address();
    if (!host.isUp()) {
      resultConsumer.accept(
          DiagnosticResult.ofWarning(
              subject, "The node is down.", "Start it. Reads wait while a quorum is missing."));
      return;
    }
    resultConsumer.accept(ServerVersionCheck.checkVersion(subject, host.findServerVersion()));
    try {
      checkNodeSettings(resultConsumer, subject, cassandra.readNodeSettings(host));
    } catch (AdminException e) {
      resultConsumer.accept(
          DiagnosticResult.ofWarning(
              subject,
              "Its settings were not checked. " + e.getMessage(),
              "GRANT SELECT ON system_views.settings, and run doctor in each datacenter."));
    }
  }

  private void checkNodeSettings(
      Consumer<DiagnosticResult> resultConsumer, String subject, Map<String, String> settings) {
    resultConsumer.accept(
        "true".equals(settings.get("cdc_enabled"))
            ? DiagnosticResult.ofOk(subject, "cdc_enabled is true.")
            : DiagnosticResult.ofProblem(
                subject,
                "cdc_enabled is false, so it captures nothing.",
                "Set cdc_enabled: true in cassandra.yaml, and restart the node."));
    if (!settings.getOrDefault("partitioner", "").endsWith("Murmur3Partitioner")) {
      resultConsumer.accept(
          DiagnosticResult.ofProblem(
              subject,
              "Its partitioner is not Murmur3Partitioner.",
              "Wakeline supports no other."));
    }
    if ("false".equals(settings.get("cdc_block_writes"))) {
      resultConsumer.accept(
          DiagnosticResult.ofWarning(
              subject,
              "cdc_block_writes is false: a full cdc_raw drops changes, and tables then need a full resync snapshot.",
              "Make cdc_total_space large enough for your longest Pulsar outage."));
    }
  }

  private void checkTable(Consumer<DiagnosticResult> resultConsumer, TablePipeline pipeline) {
    String subject = pipeline.table().toString();
    try {
      rowReaders.openReader(pipeline).checkReadable();
      resultConsumer.accept(
          DiagnosticResult.ofOk(subject, "It can be read, unmasked, at LOCAL_QUORUM."));
    } catch (AdminException e) {
      resultConsumer.accept(
          DiagnosticResult.ofProblem(subject, String.valueOf(e.getMessage()), ""));
    }
  }
}
