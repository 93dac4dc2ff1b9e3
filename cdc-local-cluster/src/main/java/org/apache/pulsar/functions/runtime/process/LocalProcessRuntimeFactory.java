package org.apache.pulsar.functions.runtime.process;

import java.io.IOException;
import java.net.ServerSocket;
import org.apache.pulsar.functions.instance.InstanceConfig;

/**
 * The process runtime of a local broker, in whose JVM this class runs.
 *
 * <p>Pulsar gives each instance two random ephemeral ports, which the instance binds seconds later
 * and again at each restart. Meanwhile the kernel can give them to any socket, or to another
 * instance. This factory assigns consecutive ports below the ephemeral range instead.
 */
public final class LocalProcessRuntimeFactory extends ProcessRuntimeFactory {
  /**
   * Followed by a connector's name, this is the system property with the command that runs the
   * connector's JVM, one argument on each line.
   */
  public static final String COMMAND_PREFIX_PROPERTY = "wakeline.commandPrefix.";

  private static final int FIRST_PORT = 21_000;
  private static final int PORT_COUNT = 4_000;

  private int nextPortOffset;

  @Override
  public ProcessRuntime createContainer(
      InstanceConfig instanceConfig,
      String codeFile,
      String originalCodeFileName,
      String transformFunctionFile,
      String originalTransformFunctionFileName,
      Long healthCheckIntervalSeconds)
      throws Exception {
    instanceConfig.setPort(allocatePort());
    instanceConfig.setMetricsPort(allocatePort());
    ProcessRuntime runtime =
        super.createContainer(
            instanceConfig,
            codeFile,
            originalCodeFileName,
            transformFunctionFile,
            originalTransformFunctionFileName,
            healthCheckIntervalSeconds);
    runtime.getProcessArgs().stream()
        .filter(argument -> argument.startsWith("-Dpulsar.function.log.file="))
        .map(argument -> argument.replaceFirst(".*=(.*)-\\d+", COMMAND_PREFIX_PROPERTY + "$1"))
        .findFirst()
        .map(System::getProperty)
        .ifPresent(prefix -> runtime.getProcessArgs().addAll(0, prefix.lines().toList()));
    return runtime;
  }

  private synchronized int allocatePort() throws IOException {
    IOException failure =
        new IOException(
            "No port from %d to %d is free".formatted(FIRST_PORT, FIRST_PORT + PORT_COUNT - 1));
    for (int attempt = 0; attempt < PORT_COUNT; attempt++) {
      int port = FIRST_PORT + nextPortOffset;
      nextPortOffset = (nextPortOffset + 1) % PORT_COUNT;
      try (ServerSocket socket = new ServerSocket(port)) {
        return socket.getLocalPort();
      } catch (IOException inUse) {
        failure.addSuppressed(inUse);
      }
    }
    throw failure;
  }
}
