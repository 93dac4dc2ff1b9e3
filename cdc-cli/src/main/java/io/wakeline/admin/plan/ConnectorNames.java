package io.wakeline.admin.plan;

import io.wakeline.admin.client.CassandraTableName;
import io.wakeline.admin.client.ConnectorId;
import io.wakeline.admin.client.DeployedConnector.Kind;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.UUID;

/**
 * The names of the connectors that this command creates in one Pulsar namespace.
 *
 * <p>Pulsar's Kubernetes runtime names a Service and a StatefulSet {@code
 * pf-<tenant>-<namespace>-<name>}. A Service name is a DNS label, so a connector name has only
 * lowercase letters, digits and hyphens. Its length depends on that of the namespace.
 */
final class ConnectorNames {
  /**
   * Pulsar allows 53 characters, but Kubernetes appends up to 11 to a StatefulSet's name in a pod
   * label, whose limit is 63.
   */
  private static final int MAX_JOB_NAME_LENGTH = 52;

  /** Pulsar appends a hyphen and a hash to a job name in which it has replaced a character. */
  private static final int PULSAR_HASH_SUFFIX_LENGTH = 9;

  private static final int TABLE_HASH_LENGTH = 8;

  private final int maxNameLength;

  ConnectorNames(String tenant, String namespace) {
    String jobPrefix = "pf-" + tenant + "-" + namespace + "-";
    this.maxNameLength =
        MAX_JOB_NAME_LENGTH
            - jobPrefix.length()
            - (jobPrefix.matches("[-a-z0-9.]+") ? 0 : PULSAR_HASH_SUFFIX_LENGTH);
  }

  /**
   * Returns the name of the connector for {@code table} alone: as much of the table's name as fits,
   * and a hash that distinguishes tables whose names differ only in what was cut or replaced.
   */
  String formatDedicatedName(Kind kind, CassandraTableName table) {
    String prefix = getShortPrefix(kind);
    String hash =
        UUID.nameUUIDFromBytes(table.toString().getBytes(StandardCharsets.UTF_8))
            .toString()
            .substring(0, TABLE_HASH_LENGTH);
    String stem = table.toString().toLowerCase(Locale.ROOT);
    int stemLength = Math.max(0, maxNameLength - prefix.length() - 1 - hash.length());
    return (prefix + stem.substring(0, Math.min(stem.length(), stemLength)) + "-" + hash)
        .replaceAll("[^a-z0-9]+", "-");
  }

  String formatSharedName(Kind kind, int number) {
    String name = getLongPrefix(kind) + "shared-" + number;
    return name.length() <= maxNameLength ? name : getShortPrefix(kind) + "shared-" + number;
  }

  String formatRowFunctionName() {
    String name = "wakeline-rows";
    return name.length() <= maxNameLength ? name : "wl-rows";
  }

  /** Returns whether {@code id} has the name that this release, or 0.1.0, gives it. */
  static boolean isDedicatedName(ConnectorId id, CassandraTableName table) {
    return id.name().equals(getLongPrefix(id.kind()) + table)
        || id.name()
            .equals(
                new ConnectorNames(id.tenant(), id.namespace())
                    .formatDedicatedName(id.kind(), table));
  }

  static boolean isSharedName(ConnectorId id) {
    return id.name()
        .matches(
            "(%s|%s)shared-\\d{1,6}"
                .formatted(getLongPrefix(id.kind()), getShortPrefix(id.kind())));
  }

  private static String getLongPrefix(Kind kind) {
    return "wakeline-" + kind + "-";
  }

  private static String getShortPrefix(Kind kind) {
    return switch (kind) {
      case SOURCE -> "wl-src-";
      case FUNCTION -> "wl-fn-";
      case SINK -> "wl-sink-";
    };
  }
}
