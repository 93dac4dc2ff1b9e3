package io.wakeline.faults.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import io.wakeline.local.ConnectorSpec;
import io.wakeline.local.JsonRestClient;
import io.wakeline.local.ServerInstance;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * Drops the packets between processes until it is closed.
 *
 * <p>All processes share the loopback interface, so a source address identifies none. Each runs
 * with a group id of its own instead, which nftables copies to the mark of every connection that it
 * opens. Packets are dropped on input, so that the sender gets no error, as on a real network.
 */
public final class NetworkPartition implements AutoCloseable {
  private static final int FIRST_GROUP_ID = 1_000_000;
  private static final AtomicInteger PARTITION_COUNT = new AtomicInteger();

  /** A process, by the name of its server or connector, and the addresses on which it listens. */
  public record Endpoint(String processName, List<InetSocketAddress> addresses) {
    public static Endpoint of(ServerInstance server) {
      return new Endpoint(server.getDefinition().getName(), server.getDefinition().getAddresses());
    }

    /** Returns the endpoint of all instances of {@code connector}. */
    public static Endpoint of(ConnectorSpec connector) {
      return new Endpoint(connector.getName(), List.of());
    }
  }

  /** The packets that are dropped, relative to the first endpoint. */
  public enum Direction {
    OUTBOUND,
    INBOUND,
    BOTH
  }

  private final String tableName = "partition" + PARTITION_COUNT.incrementAndGet();

  /** Drops the packets between {@code endpoint} and each of {@code peers}. */
  public NetworkPartition(Endpoint endpoint, Direction direction, List<Endpoint> peers) {
    List<String> rules = new ArrayList<>();
    for (Endpoint peer : peers) {
      if (direction != Direction.INBOUND) {
        rules.addAll(formatDropRules(endpoint, peer));
      }
      if (direction != Direction.OUTBOUND) {
        rules.addAll(formatDropRules(peer, endpoint));
      }
    }
    addRules(tableName, "input", rules);
  }

  /** Marks the connections of {@code processName}, and returns the command that must run it. */
  static List<String> prepareProcess(String processName) {
    int groupId = getGroupId(processName);
    addRules(
        "marks",
        "output",
        List.of("ct state new meta skgid %d ct mark set %1$d".formatted(groupId)));
    return List.of("setpriv", "--regid=" + groupId, "--clear-groups");
  }

  public long countDroppedPackets() {
    return JsonRestClient.parse(
            PrivateNamespaces.runCommand("nft", "--json", "list", "table", "ip", tableName))
        .findValues("packets")
        .stream()
        .mapToLong(JsonNode::asLong)
        .sum();
  }

  @Override
  public void close() {
    PrivateNamespaces.runCommand("nft", "delete", "table", "ip", tableName);
  }

  /** Covers the connections that either process has opened. */
  private static List<String> formatDropRules(Endpoint sender, Endpoint receiver) {
    return Stream.concat(
            receiver.addresses().stream()
                .map(address -> formatDropRule(sender, "original", 'd', address)),
            sender.addresses().stream()
                .map(address -> formatDropRule(receiver, "reply", 's', address)))
        .toList();
  }

  /**
   * @param serverField {@code d} if {@code serverAddress} is the packet's destination, and {@code
   *     s} if it is the source
   */
  private static String formatDropRule(
      Endpoint client,
      String connectionDirection,
      char serverField,
      InetSocketAddress serverAddress) {
    return "ct mark %d ct direction %s ip %caddr %s tcp %3$cport %d counter drop"
        .formatted(
            getGroupId(client.processName()),
            connectionDirection,
            serverField,
            serverAddress.getHostString(),
            serverAddress.getPort());
  }

  private static void addRules(String tableName, String hook, List<String> rules) {
    PrivateNamespaces.runCommand(
        "nft",
        "table ip %s { chain rules { type filter hook %s priority 0; %s; }; }"
            .formatted(tableName, hook, String.join("; ", rules)));
  }

  private static int getGroupId(String processName) {
    return FIRST_GROUP_ID + Math.floorMod(processName.hashCode(), 1 << 30);
  }
}
