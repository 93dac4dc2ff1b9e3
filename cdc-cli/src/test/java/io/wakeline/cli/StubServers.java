package io.wakeline.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.wakeline.admin.config.InstallationLayout;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** A stub of Pulsar's admin API with predefined responses. The other servers are unreachable. */
public final class StubServers implements AutoCloseable {
  /** The method, path and body of each request that would modify state. */
  public final List<String> updateRequests = new CopyOnWriteArrayList<>();

  /** The path of each GET request. */
  public final List<String> queryPaths = new CopyOnWriteArrayList<>();

  private final Map<String, String> responsesByPath = new ConcurrentHashMap<>();
  private final HttpServer server;
  private final String closedAddress;
  private boolean servesSearchCluster;

  @SuppressWarnings(
      "AddressSelection") // The URLs use IPv4, regardless of the JVM's address preference.
  public StubServers() throws IOException {
    InetAddress loopback = InetAddress.getByName("127.0.0.1");
    server = HttpServer.create(new InetSocketAddress(loopback, 0), 0);
    server.createContext("/", this::handleRequest);
    server.start();
    try (ServerSocket socket = new ServerSocket(0, 1, loopback)) {
      closedAddress = "127.0.0.1:" + socket.getLocalPort();
    }
  }

  /**
   * Registers {@code json} as the response for {@code path}, with single quotes replaced by double
   * quotes. A GET of an unregistered path returns 404.
   */
  public void stubResponse(String path, String json) {
    responsesByPath.put(path, json.replace('\'', '"'));
  }

  /** Makes this stub the search cluster too. */
  public void serveSearchCluster() {
    servesSearchCluster = true;
  }

  /** Returns settings that prevent the command from connecting to the default ports. */
  public Map<String, String> getSettings() {
    String stubUrl = "http://127.0.0.1:" + server.getAddress().getPort();
    return Map.of(
        "pulsar.webServiceUrl",
        stubUrl,
        "pulsar.serviceUrl",
        "pulsar://" + closedAddress,
        "source.contactPoints",
        closedAddress,
        "sink.elasticSearchUrl",
        servesSearchCluster ? stubUrl : "http://" + closedAddress);
  }

  /** The exit code of a command, and its combined standard output and standard error. */
  record CommandResult(int exitCode, String output) {}

  /** Runs the command against these servers. */
  CommandResult runCommand(String... arguments) {
    List<String> allArguments = new ArrayList<>(List.of(arguments));
    getSettings().forEach((name, value) -> allArguments.add("--set=" + name + "=" + value));
    StringWriter output = new StringWriter();
    PrintWriter writer = new PrintWriter(output);
    int exitCode =
        new Cdc(new InstallationLayout(Path.of("..")), Map.of(), writer, writer, false)
            .run(allArguments.toArray(String[]::new));
    return new CommandResult(exitCode, output.toString());
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private void handleRequest(HttpExchange exchange) throws IOException {
    try (exchange) {
      String path = exchange.getRequestURI().getPath();
      String response = responsesByPath.get(path);
      String requestBody = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
      // A persistent connection would wait for a delayed TCP acknowledgement before each body.
      exchange.getResponseHeaders().set("Connection", "close");
      if (!exchange.getRequestMethod().equals("GET")
          && (response == null || path.startsWith("/admin/v3/"))) {
        updateRequests.add(exchange.getRequestMethod() + " " + path + " " + requestBody);
        exchange.sendResponseHeaders(204, -1);
        return;
      }
      queryPaths.add(path);
      byte[] body = (response == null ? "{\"reason\": \"Not found\"}" : response).getBytes(UTF_8);
      exchange.getResponseHeaders().set("Content-Type", "application/json");
      exchange.sendResponseHeaders(response == null ? 404 : 200, body.length);
      exchange.getResponseBody().write(body);
    }
  }
}
