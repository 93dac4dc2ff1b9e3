package io.wakeline.rows.pulsar;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class AdminRestClientTest {
  private final List<String> requests = new CopyOnWriteArrayList<>();
  private HttpServer server;
  private AdminRestClient client;
  private volatile int finalStatus;

  @BeforeEach
  void startServer() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          requests.add(
              exchange.getRequestURI()
                  + " "
                  + exchange.getRequestHeaders().getFirst("Authorization")
                  + " "
                  + new String(exchange.getRequestBody().readAllBytes(), UTF_8));
          exchange.getResponseHeaders().add("Location", "/owner");
          exchange.sendResponseHeaders(
              exchange.getRequestURI().getPath().equals("/owner") ? finalStatus : 307, -1);
          exchange.close();
        });
    server.start();
    client =
        new AdminRestClient(
            URI.create("http://127.0.0.1:" + server.getAddress().getPort() + "/"), "secret");
  }

  @AfterEach
  void stopServer() {
    server.stop(0);
  }

  @Test
  void followsARedirectWithTheTokenAndAcceptsAConflict() throws IOException {
    finalStatus = 409;
    client.sendRequest("PUT", "persistent://a/b/t", "/partitions", "4");

    assertThat(requests)
        .containsExactly(
            "/admin/v2/persistent/a/b/t/partitions Bearer secret 4", "/owner Bearer secret 4");
  }

  @Test
  void namesTheSettingsButNotTheTokenWhenItIsRefused() {
    finalStatus = 401;

    assertThatThrownBy(() -> client.sendRequest("GET", "persistent://a/b/t", "", ""))
        .hasMessageContainingAll("adminToken", "401")
        .hasMessageNotContaining("secret");
  }
}
