package io.wakeline.environment;

import io.wakeline.local.ServerDefinition;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;

/**
 * A server definition that adds environment variables or files to the server of {@code delegate}.
 */
public record CustomizedServerDefinition(ServerDefinition delegate, ServerCustomizer customizer)
    implements ServerDefinition {
  /** A hook that runs after the server's directory has been prepared. */
  public interface ServerCustomizer {
    /** Customizes the server, and returns the arguments to prepend to its command line. */
    List<String> customizeServer(ServerContext context) throws IOException;
  }

  public static ServerDefinition withEnvironmentVariable(
      ServerDefinition delegate, String name, String value) {
    return new CustomizedServerDefinition(delegate, context -> List.of("env", name + "=" + value));
  }

  @Override
  public String getName() {
    return delegate.getName();
  }

  @Override
  public String getDisplayName() {
    return delegate.getDisplayName();
  }

  @Override
  public List<InetSocketAddress> getAddresses() {
    return delegate.getAddresses();
  }

  @Override
  public boolean isReady() {
    return delegate.isReady();
  }

  @Override
  public List<String> prepareLaunch(ServerContext context) throws IOException {
    List<String> command = new ArrayList<>(delegate.prepareLaunch(context));
    command.addAll(0, customizer.customizeServer(context));
    return command;
  }
}
