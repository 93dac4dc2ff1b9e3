package io.wakeline.local;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.commons.io.FileUtils;

/**
 * A set of local servers, with their data in a new directory under {@code $WAKELINE_TMP}, or else
 * under the temporary directory. Closing the cluster, or the exit of this JVM, kills all servers
 * and deletes their data. The logs are retained.
 */
public final class LocalCluster implements AutoCloseable {
  private final JvmProfile jvmProfile;
  private final Consumer<String> progressListener;
  private final ArtifactCache artifactCache;
  private final Path rootDirectory;
  private final Map<String, ServerInstance> servers = new ConcurrentHashMap<>();
  private final ExecutorService startupExecutor =
      Executors.newCachedThreadPool(task -> new Thread(task, "wakeline-boot"));

  /**
   * Creates a cluster without servers. {@code progressListener} receives messages for the user,
   * from several threads.
   */
  public LocalCluster(JvmProfile jvmProfile, Consumer<String> progressListener) {
    this.jvmProfile = jvmProfile;
    this.progressListener = progressListener;
    this.artifactCache = new ArtifactCache(progressListener);
    try {
      Path parent =
          ArtifactCache.getDirectoryFromEnvironment("WAKELINE_TMP")
              .orElse(Path.of(System.getProperty("java.io.tmpdir")));
      rootDirectory = Files.createTempDirectory(parent, "wakeline-").toRealPath();
      // The search server may run as another user, who must be able to traverse the directory.
      Files.setPosixFilePermissions(rootDirectory, PosixFilePermissions.fromString("rwx--x--x"));
      Files.createDirectory(getLogDirectory());
      Files.createDirectory(getDataDirectory());
    } catch (IOException e) {
      throw new LocalClusterException("Cannot create a temporary directory: " + e.getMessage(), e);
    }
    Runtime.getRuntime().addShutdownHook(new Thread(this::close, "wakeline-stop"));
  }

  /**
   * Downloads and starts additional servers concurrently, and returns once all of them are ready.
   */
  public void start(List<? extends ServerDefinition> definitions) {
    PortChecker.requireFree(definitions);
    CompletionService<ServerInstance> startups = new ExecutorCompletionService<>(startupExecutor);
    for (ServerDefinition definition : definitions) {
      ServerInstance server = createServer(definition);
      if (servers.putIfAbsent(definition.getName(), server) != null) {
        throw new LocalClusterException("There is already a server named " + definition.getName());
      }
      var unused = startups.submit(() -> startServer(definition, server));
    }
    try {
      for (int i = 0; i < definitions.size(); i++) {
        startups.take().get();
      }
    } catch (ExecutionException e) {
      throw e.getCause() instanceof LocalClusterException cause
          ? cause
          : new LocalClusterException("Cannot set up a server: " + e.getCause(), e);
    } catch (InterruptedException e) {
      throw LocalClusterException.restoreInterruptAndWrap(e);
    }
  }

  /** Downloads what {@code definitions} need, for a cluster that will start without a network. */
  public void download(List<? extends ServerDefinition> definitions) throws IOException {
    for (ServerDefinition definition : definitions) {
      ServerInstance server = createServer(definition);
      server.prepareLaunch();
      deleteDirectory(server.getDirectory());
    }
  }

  /** Returns the server whose {@link ServerDefinition#getName} is {@code name}. */
  public ServerInstance getServer(String name) {
    ServerInstance server = servers.get(name);
    if (server == null) {
      throw new LocalClusterException(
          "No server is named " + name + "; expected one of " + servers.keySet());
    }
    return server;
  }

  /** Kills a server and deletes its data, so that another server can reuse {@code name}. */
  public void removeServer(String name) {
    ServerInstance server = getServer(name);
    server.shutDown();
    deleteDirectory(server.getDirectory());
    servers.remove(name);
  }

  /**
   * Returns the directory that contains {@code <server>.log}, and the process runtime's logs under
   * {@code functions}.
   */
  public Path getLogDirectory() {
    return rootDirectory.resolve("logs");
  }

  /** Returns the parent of the servers' directories, which {@link #close} deletes. */
  public Path getDataDirectory() {
    return rootDirectory.resolve("data");
  }

  public ArtifactCache getArtifactCache() {
    return artifactCache;
  }

  @Override
  public synchronized void close() {
    startupExecutor.shutdownNow();
    servers.values().parallelStream().forEach(ServerInstance::shutDown);
    try {
      // A startup task that is still unpacking would write into the directory during its deletion.
      startupExecutor.awaitTermination(30, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    deleteDirectory(getDataDirectory());
  }

  private ServerInstance createServer(ServerDefinition definition) {
    Path directory = getDataDirectory().resolve(definition.getName());
    return new ServerInstance(
        definition,
        new ServerDefinition.ServerContext(
            directory, getLogDirectory(), jvmProfile, artifactCache));
  }

  private ServerInstance startServer(ServerDefinition definition, ServerInstance server)
      throws IOException {
    server.prepareLaunch();
    long startNanos = System.nanoTime();
    progressListener.accept("Starting " + definition.getDisplayName());
    server.start();
    progressListener.accept(
        "%s is up on %s:%d (%d s)"
            .formatted(
                definition.getDisplayName(),
                definition.getAddresses().get(0).getHostString(),
                definition.getAddresses().get(0).getPort(),
                TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - startNanos)));
    return server;
  }

  private static void deleteDirectory(Path directory) {
    try {
      FileUtils.deleteDirectory(directory.toFile());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
