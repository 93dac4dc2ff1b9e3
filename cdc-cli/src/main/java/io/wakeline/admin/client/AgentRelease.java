package io.wakeline.admin.client;

import com.datastax.oss.driver.api.core.loadbalancing.NodeDistance;
import com.datastax.oss.driver.api.core.servererrors.InvalidQueryException;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonValue;
import io.wakeline.admin.error.AdminException;
import io.wakeline.protocol.probe.SettingsTable;
import io.wakeline.version.WakelineRelease;
import java.util.List;
import java.util.Locale;

/**
 * The release of the agent on one Cassandra node, compared with the command's.
 *
 * @param detail the agent's version, or why it is not known
 */
public record AgentRelease(
    @JsonProperty("node") String address,
    @JsonProperty("agent") State state,
    @JsonProperty("detail") String detail) {

  /** The result of the comparison. */
  public enum State {
    CURRENT,
    /** The node has no agent of the command's release. */
    OLD,
    UNKNOWN;

    @JsonValue
    public String getWireName() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Queries each node of the local datacenter. */
  public static List<AgentRelease> readAll(CassandraGateway cassandra) {
    return cassandra.listNodes().stream()
        .filter(host -> host.node().getDistance() != NodeDistance.IGNORED)
        .map(host -> readFromNode(cassandra, host))
        .toList();
  }

  private static AgentRelease readFromNode(
      CassandraGateway cassandra, CassandraGateway.NodeInfo host) {
    AgentRelease unversioned =
        new AgentRelease(host.address(), State.OLD, "0.1.0, or no running agent");
    if (!host.isUp()) {
      return new AgentRelease(host.address(), State.UNKNOWN, "The node is down.");
    }
    try {
      String version = cassandra.readAgentSettings(host).get(SettingsTable.VERSION);
      return version == null
          ? unversioned
          : new AgentRelease(
              host.address(),
              version.equals(WakelineRelease.VERSION) ? State.CURRENT : State.OLD,
              version);
    } catch (AdminException e) {
      // Cassandra rejects a query of a table that does not exist as invalid.
      return e.getCause() instanceof InvalidQueryException
          ? unversioned
          : new AgentRelease(host.address(), State.UNKNOWN, String.valueOf(e.getMessage()));
    }
  }
}
