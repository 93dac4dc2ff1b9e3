package io.wakeline.kubernetes;

import io.wakeline.local.ServerDefinition;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;

/**
 * A server that needs nothing but its {@code command}, and is ready once it accepts connections.
 */
record CommandServer(String name, int port, List<String> command) implements ServerDefinition {
  @Override
  public String getName() {
    return name;
  }

  @Override
  public String getDisplayName() {
    return name;
  }

  @Override
  public List<InetSocketAddress> getAddresses() {
    return List.of(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
  }

  @Override
  public List<String> prepareLaunch(ServerContext context) {
    return command;
  }
}
