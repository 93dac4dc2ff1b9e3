package io.wakeline.system;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BiPredicate;

/**
 * An HTTP proxy that drops the responses to selected requests, or delays the requests. A dropped
 * response stops a client at an exact point, at which a test can kill it.
 */
public final class FaultInjectingProxy implements AutoCloseable {
  private static final List<String> FORWARDED_HEADERS =
      List.of("Accept", "Content-Type", "Content-Encoding", "X-Elastic-Product");

  private final HttpServer server =
      HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
  private final HttpClient client =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .build();
  private final ExecutorService executor = Executors.newCachedThreadPool();
  private final Set<String> pendingPatterns = ConcurrentHashMap.newKeySet();
  private final Set<String> delayPatterns = ConcurrentHashMap.newKeySet();
  private final Queue<HttpRequest> delayedRequests = new ConcurrentLinkedQueue<>();
  private final String targetUrl;
  private final BiPredicate<HttpExchange, byte[]> authorizer;

  FaultInjectingProxy(String targetUrl) throws IOException {
    this(targetUrl, (exchange, body) -> true);
  }

  /**
   * Creates a proxy that responds with HTTP 403 to each request that {@code authorizer} rejects.
   */
  public FaultInjectingProxy(String targetUrl, BiPredicate<HttpExchange, byte[]> authorizer)
      throws IOException {
    this.authorizer = authorizer;
    this.targetUrl = targetUrl;
    server.createContext("/", this::forwardRequest);
    server.setExecutor(executor);
    server.start();
  }

  public String getUrl() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  /** Drops the response to the next request whose {@code METHOD /path} matches {@code pattern}. */
  void dropNextResponse(String pattern) {
    pendingPatterns.add(pattern);
  }

  /**
   * Responds to the next request that matches {@code pattern} with HTTP 504, and retains it for
   * {@link #forwardDelayedRequest}.
   */
  void delayNextRequest(String pattern) {
    delayPatterns.add(pattern);
  }

  /** Forwards the oldest delayed request, and returns the body of its response. */
  String forwardDelayedRequest() {
    return client
        .sendAsync(delayedRequests.remove(), HttpResponse.BodyHandlers.ofString())
        .join()
        .body();
  }

  /** Returns the patterns that no request has matched yet. */
  Set<String> getPendingPatterns() {
    return Set.copyOf(pendingPatterns);
  }

  @Override
  public void close() {
    server.stop(0);
    executor.shutdownNow();
  }

  private void forwardRequest(HttpExchange exchange) throws IOException {
    byte[] body = exchange.getRequestBody().readAllBytes();
    if (!authorizer.test(exchange, body)) {
      try (exchange) {
        exchange.sendResponseHeaders(HttpURLConnection.HTTP_FORBIDDEN, -1);
      }
      return;
    }
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(targetUrl + exchange.getRequestURI()))
            .method(exchange.getRequestMethod(), HttpRequest.BodyPublishers.ofByteArray(body));
    for (String name : FORWARDED_HEADERS) {
      exchange
          .getRequestHeaders()
          .getOrDefault(name, List.of())
          .forEach(value -> request.header(name, value));
    }
    String description = exchange.getRequestMethod() + " " + exchange.getRequestURI().getPath();
    if (delayPatterns.removeIf(description::matches)) {
      delayedRequests.add(request.build());
      try (exchange) {
        exchange.sendResponseHeaders(HttpURLConnection.HTTP_GATEWAY_TIMEOUT, -1);
      }
      return;
    }
    HttpResponse<byte[]> response =
        client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofByteArray()).join();
    if (pendingPatterns.removeIf(description::matches)) {
      return;
    }
    try (exchange) {
      for (String name : FORWARDED_HEADERS) {
        response
            .headers()
            .allValues(name)
            .forEach(value -> exchange.getResponseHeaders().add(name, value));
      }
      int length = response.body().length;
      exchange.sendResponseHeaders(response.statusCode(), length == 0 ? -1 : length);
      if (length > 0) {
        exchange.getResponseBody().write(response.body());
      }
    }
  }
}
