package io.wakeline.admin.plan;

import io.wakeline.admin.client.CassandraTableName;
import io.wakeline.admin.client.DeployedConnector;
import io.wakeline.admin.client.TablePipeline;
import io.wakeline.admin.config.ConfigSection;
import io.wakeline.engine.config.EngineSettings;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * The conventions of the connectors that this command creates, and may therefore change or delete.
 * A <em>dedicated</em> connector has one table in its name. A <em>shared</em> connector lists its
 * members: a source in {@code includeTables}, and a sink as its input topics.
 */
final class ManagedConnectors {
  /**
   * Pulsar passes a connector's config as one command line argument, which Linux limits to 128 KiB.
   */
  static final int MAX_MEMBER_COUNT = 500;

  private ManagedConnectors() {}

  static boolean isDedicated(DeployedConnector connector, CassandraTableName table) {
    return connector.kind() != DeployedConnector.Kind.FUNCTION
        && ConnectorNames.isDedicatedName(connector.id(), table);
  }

  static boolean isShared(DeployedConnector connector) {
    return ConnectorNames.isSharedName(connector.id()) && !getMembers(connector).isEmpty();
  }

  static NavigableSet<String> getMembers(DeployedConnector connector) {
    return new TreeSet<>(
        connector.kind() == DeployedConnector.Kind.SINK
            ? connector.inputs()
            : Stream.of(
                    connector
                        .settings()
                        .getOrDefault(EngineSettings.INCLUDE_TABLES.getName(), "")
                        .split(","))
                .map(String::strip)
                .filter(name -> !name.isEmpty())
                .toList());
  }

  /** Returns how a shared connector of {@code kind} lists the table of {@code pipeline}. */
  static String toMember(DeployedConnector.Kind kind, TablePipeline pipeline) {
    return kind == DeployedConnector.Kind.SINK ? pipeline.dataTopic() : pipeline.table().toString();
  }

  static ConfigSection getSection(DeployedConnector.Kind kind) {
    return kind == DeployedConnector.Kind.SINK ? ConfigSection.SINK : ConfigSection.SOURCE;
  }
}
