package io.wakeline.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One server of a {@link LocalCluster}. Its data survives {@link #kill}, and is deleted when the
 * cluster closes.
 */
public final class ServerInstance {
  private static final Duration STARTUP_TIMEOUT = Duration.ofMinutes(5);
  private static final Duration PORT_RELEASE_TIMEOUT = Duration.ofSeconds(10);
  private static final int LOG_TAIL_CHARS = 3000;

  private final ServerDefinition definition;
  private final ServerDefinition.ServerContext context;
  private List<String> command = List.of();
  private @Nullable ProcessGroup processGroup;
  private boolean isShutDown;

  ServerInstance(ServerDefinition definition, ServerDefinition.ServerContext context) {
    this.definition = definition;
    this.context = context;
  }

  public ServerDefinition getDefinition() {
    return definition;
  }

  /** Returns the directory with the data and the configuration, which is re-read at each start. */
  public Path getDirectory() {
    return context.directory();
  }

  public Path getLogFile() {
    return context.logDirectory().resolve(definition.getName() + ".log");
  }

  /** Returns the server's whole log, across restarts. */
  public String readLog() {
    try {
      return new String(Files.readAllBytes(getLogFile()), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public synchronized boolean isAlive() {
    return processGroup != null && processGroup.isAlive();
  }

  /** Starts a server that is not running, and returns once it is ready. */
  public void start() {
    launchProcess();
    ConditionPoller.waitUntil(STARTUP_TIMEOUT, () -> !isAlive() || definition.isReady());
    if (!isAlive() || !definition.isReady()) {
      String log = readLog();
      throw new LocalClusterException(
          "%s did not start. The end of %s:%n%s"
              .formatted(
                  definition.getDisplayName(),
                  getLogFile(),
                  log.substring(Math.max(0, log.length() - LOG_TAIL_CHARS))));
    }
  }

  /** Sends SIGKILL to the server and its descendants, which for Pulsar include the connectors. */
  public synchronized void kill() {
    try {
      if (processGroup != null) {
        processGroup.kill();
        processGroup = null;
        // A killed process holds its sockets for a short time after its command line is gone.
        ConditionPoller.waitUntil(
            PORT_RELEASE_TIMEOUT,
            () -> definition.getAddresses().stream().allMatch(PortChecker::canBind));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public void restart() {
    kill();
    start();
  }

  /** Returns the server's JVM, to suspend, resume or measure it. */
  public RunningProcess getProcess() {
    // Elasticsearch's first JVM is only a launcher, and the server is its child.
    int index = definition.getName().startsWith(SearchNode.NAME) ? getProcesses().size() - 1 : 0;
    if (!isAlive()) {
      throw new LocalClusterException(definition.getName() + " is not running");
    }
    return getProcesses().get(index);
  }

  /**
   * Returns the JVM of a connector instance, if this server is Pulsar with the process runtime and
   * the instance is running.
   */
  public Optional<RunningProcess> findConnectorProcess(String name, int instanceId) {
    String argument = "-Dpulsar.function.log.file=" + name + "-" + instanceId;
    return getProcesses().stream().filter(member -> member.hasArgument(argument)).findFirst();
  }

  /**
   * Writes the configuration for the next start. A {@link CassandraNode} supports a second call,
   * which applies changes of its definition and keeps its data.
   */
  public void prepareLaunch() throws IOException {
    Files.createDirectories(context.directory());
    List<String> launchCommand = definition.prepareLaunch(context);
    synchronized (this) {
      command = launchCommand;
    }
  }

  /** Kills the server, and prevents a concurrent start from launching it again. */
  synchronized void shutDown() {
    isShutDown = true;
    kill();
  }

  private synchronized List<RunningProcess> getProcesses() {
    return processGroup == null ? List.of() : processGroup.getProcesses();
  }

  private synchronized void launchProcess() {
    if (isShutDown || isAlive()) {
      throw new LocalClusterException(
          definition.getName() + (isShutDown ? " was shut down" : " is already running"));
    }
    kill();
    try {
      processGroup = new ProcessGroup(command, context.directory(), getLogFile());
    } catch (IOException e) {
      throw new LocalClusterException(
          "Cannot start " + definition.getDisplayName() + ": " + e.getMessage(), e);
    }
  }
}
