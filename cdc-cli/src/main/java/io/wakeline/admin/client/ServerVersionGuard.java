package io.wakeline.admin.client;

import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.admin.progress.ProgressListener;
import io.wakeline.config.InvalidConfigurationException;
import io.wakeline.sink.elasticsearch.admin.SearchAdmin;
import io.wakeline.version.ServerVersion;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Refuses unsupported servers before a command changes anything. */
public final class ServerVersionGuard {
  private final PulsarGateway pulsar;
  private final CassandraGateway cassandra;
  private final SearchGatewayPool searchGateways;

  public ServerVersionGuard(
      PulsarGateway pulsar, CassandraGateway cassandra, SearchGatewayPool searchGateways) {
    this.pulsar = pulsar;
    this.cassandra = cassandra;
    this.searchGateways = searchGateways;
  }

  /**
   * Checks Pulsar, each Cassandra node and the search cluster, and tells {@code listener} which
   * versions it has accepted or could not read. Only Pulsar must be reachable, because the servers
   * may be installed in any order, and a pipeline needs no search cluster.
   *
   * @throws AdminException that names every unsupported server
   */
  public void requireSupportedServers(ProgressListener listener) {
    List<ServerVersion> versions = new ArrayList<>(pulsar.fetchVersion().stream().toList());
    if (versions.isEmpty()) {
      listener.onNotice(describeHiddenVersion("Pulsar"));
    }
    versions.addAll(fetchIfAvailable("Cassandra", this::fetchCassandraVersions, listener));
    versions.addAll(fetchIfAvailable("the search cluster", this::fetchSearchVersions, listener));
    requireSupported(versions);
    if (!versions.isEmpty()) {
      List<String> names = versions.stream().map(ServerVersion::toString).distinct().toList();
      listener.onNotice("Supported: " + String.join(", ", names) + ".");
    }
  }

  /** Throws an {@link AdminException} that names each of {@code versions} that is unsupported. */
  public static void requireSupported(List<ServerVersion> versions) {
    List<String> errors =
        versions.stream().flatMap(version -> version.findError().stream()).distinct().toList();
    if (!errors.isEmpty()) {
      throw new AdminException(ErrorKind.FAILED, String.join("\n", errors));
    }
  }

  private List<ServerVersion> fetchCassandraVersions() {
    return cassandra.listNodes().stream()
        .map(CassandraGateway.NodeInfo::findServerVersion)
        .flatMap(Optional::stream)
        .toList();
  }

  private List<ServerVersion> fetchSearchVersions() {
    return searchGateways.getConfiguredGateway().callWithClient(SearchAdmin::fetchVersion).stream()
        .toList();
  }

  private static List<ServerVersion> fetchIfAvailable(
      String serverName, Supplier<List<ServerVersion>> query, ProgressListener listener) {
    try {
      List<ServerVersion> versions = query.get();
      if (versions.isEmpty()) {
        listener.onNotice(describeHiddenVersion(serverName));
      }
      return versions;
    } catch (AdminException | InvalidConfigurationException e) {
      listener.onNotice(describeUncheckedVersion(serverName, String.valueOf(e.getMessage())));
      return List.of();
    }
  }

  private static String describeHiddenVersion(String serverName) {
    return describeUncheckedVersion(serverName, "The login may not read it.");
  }

  private static String describeUncheckedVersion(String serverName, String reason) {
    return "The version of " + serverName + " was not checked. " + reason;
  }
}
