package io.wakeline.system;

import io.wakeline.local.JsonRestClient;
import io.wakeline.local.ProcessGroup;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.http.HttpClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** {@code ./cdc console} in a process of its own, on a free port. */
final class ConsoleProcess implements AutoCloseable {
  /** The name of the token file, in the directory that {@link #start} is given. */
  static final String TOKEN_FILE_NAME = "token";

  private final ProcessGroup process;
  private final int port;
  private final JsonRestClient client;

  private ConsoleProcess(ProcessGroup process, int port, String token) {
    this.process = process;
    this.port = port;
    this.client =
        new JsonRestClient(
            "http://127.0.0.1:" + port,
            HttpClient.newBuilder(),
            Map.of("Authorization", "Bearer " + token));
  }

  /** Starts a console without waiting for it. Its output goes to a file in {@code directory}. */
  static ConsoleProcess start(Path directory, String... options) throws IOException {
    Path tokenFile = directory.resolve(TOKEN_FILE_NAME);
    if (!Files.exists(tokenFile)) {
      Files.writeString(tokenFile, UUID.randomUUID().toString());
    }
    int port = findFreePort();
    List<String> command =
        new ArrayList<>(List.of("./cdc", "console", "--port=" + port, "--token-file=" + tokenFile));
    command.addAll(List.of(options));
    Path logFile = directory.resolve("console-" + port + ".log");
    return new ConsoleProcess(
        new ProcessGroup(command, Path.of("."), logFile), port, Files.readString(tokenFile));
  }

  static int findFreePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  int getPort() {
    return port;
  }

  JsonRestClient getClient() {
    return client;
  }

  boolean isAlive() {
    return process.isAlive();
  }

  /** Sends SIGKILL, so that the console stores nothing on its way out. */
  @Override
  public void close() throws IOException {
    process.kill();
  }
}
