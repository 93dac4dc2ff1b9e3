package io.wakeline.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.net.InetAddresses;
import io.wakeline.admin.AdminServices;
import io.wakeline.admin.config.AdminConfiguration;
import io.wakeline.admin.config.InstallationLayout;
import io.wakeline.admin.monitor.MonitorOptions;
import io.wakeline.cli.StubServers;
import io.wakeline.console.http.AccessToken;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.apache.commons.codec.digest.DigestUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the guards and the error responses on a real socket, with no other server up. */
class ConsoleServerTest {
  private static final String TOKEN = "correct-horse-battery";
  private static final String AUTHORIZATION = "Authorization: Bearer " + TOKEN;
  private static final String PASSWORD = "s3cret-value";
  private static final URI PUBLIC_URL = URI.create("https://cdc.example.com/wakeline");
  private static final List<String> POST_RESOURCES =
      List.of(
          "apply",
          "disable",
          "pause",
          "resume",
          "backfill",
          "verify",
          "reindex",
          "rollback",
          "delete-standby",
          "rewind",
          "retry",
          "draft",
          "preview",
          "plan");

  private static final StubServers STUBS = createStubs();
  private static final AdminServices SERVICES = createServices();
  private static final ConsoleServer SERVER = startServer(false, null);

  private record RawResponse(int status, String headers, String body) {}

  @AfterAll
  static void stopServers() {
    SERVER.close();
    SERVICES.close();
    STUBS.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/api/v1/tables",
        "/api/v1/overview",
        "/api/v1/jobs",
        "/api/v1/tables/a.b/tail",
        "/api/v1/unknown",
        "/metrics",
        "/api/v1/jobs?token=" + TOKEN
      })
  void requiresTheToken(String path) throws IOException {
    assertThat(send("GET " + path, "").status()).isEqualTo(401);
    assertThat(send("GET " + path, "", AUTHORIZATION + "x").status()).isEqualTo(401);
    assertThat(send("GET " + path, "", "Authorization: Bearer ").status()).isEqualTo(401);
  }

  @Test
  void servesHealthWithoutTheTokenAndMetricsWithIt() throws IOException {
    assertThat(send("GET /healthz", "").status()).isEqualTo(200);
    assertThat(send("GET /metrics", "", AUTHORIZATION).body()).contains("# TYPE ");
  }

  @ParameterizedTest
  @CsvSource({
    "localhost:9999, 200",
    "127.0.0.1, 200",
    "CDC.example.com, 200",
    "other.example, 403",
    "localhost.other.example, 403",
    "192.0.2.1, 403"
  })
  void checksHost(String host, int expectedStatus) throws IOException {
    assertThat(send("GET /api/v1/jobs", "", AUTHORIZATION, "Host: " + host).status())
        .isEqualTo(expectedStatus);
    assertThat(send("GET /", "", "Host: " + host).status()).isEqualTo(expectedStatus);
  }

  @ParameterizedTest
  @CsvSource({
    "http://localhost:1, 200",
    "https://cdc.example.com, 200",
    "http://localhost:2, 403",
    "http://cdc.example.com, 403",
    "https://other.example, 403",
    "null, 403"
  })
  void checksOrigin(String origin, int expectedStatus) throws IOException {
    assertThat(
            send(
                    "POST /api/v1/tables/a.b/draft",
                    "{\"definition\": {}}",
                    AUTHORIZATION,
                    "Origin: " + origin)
                .status())
        .isEqualTo(expectedStatus);
  }

  @Test
  void refusesEveryPostInReadOnlyMode() throws IOException {
    try (ConsoleServer server = startServer(true, null)) {
      for (String resource : POST_RESOURCES) {
        RawResponse response =
            send(server, "POST /api/v1/tables/a.b/" + resource, "{}", AUTHORIZATION);
        assertThat(response.status()).as(resource).isEqualTo(403);
        assertThat(response.body()).contains("read-only");
      }
      assertThat(send(server, "GET /api/v1/overview", "", AUTHORIZATION).body())
          .contains("\"readOnly\":true");
    }
  }

  @Test
  void servesThePageAndItsModulesUnderAPolicyThatAllowsItsImportMap() throws IOException {
    RawResponse page = send("GET /", "");
    String importMap =
        Pattern.compile("importmap\">(.*?)</script>")
            .matcher(page.body())
            .results()
            .findFirst()
            .orElseThrow()
            .group(1);
    String hash = Base64.getEncoder().encodeToString(DigestUtils.sha256(importMap));
    assertThat(page.headers())
        .contains("default-src 'none'", "frame-ancestors 'none'", "'sha256-" + hash + "'")
        .doesNotContain("unsafe", "Jetty");
    for (JsonNode path : new ObjectMapper().readTree(importMap).get("imports")) {
      RawResponse module = send("GET " + path.asText().substring(1), "");
      assertThat(module.status()).as(path.asText()).isEqualTo(200);
      assertThat(module.headers()).contains("text/javascript");
    }
    assertThat(send("GET /scripts/", "").status()).isEqualTo(403);
    assertThat(send("GET /../ConsoleServer.class", "").status()).isEqualTo(400);
  }

  @Test
  void reportsUnreachableServersWithoutTheirCredentials() throws IOException {
    RawResponse tables = send("GET /api/v1/tables", "", AUTHORIZATION);
    assertThat(tables.status()).isEqualTo(503);
    assertThat(tables.body()).contains("Cassandra cannot be reached").doesNotContain(PASSWORD);
    assertThat(send("GET /api/v1/overview", "", AUTHORIZATION).body())
        .contains("Cassandra cannot be reached")
        .doesNotContain(PASSWORD);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      POST /api/v1/tables/a.b/verify | {"repar": true} | 400 | at repar
      POST /api/v1/tables/a.b/verify | {"repair": [] } | 400 | at repair
      POST /api/v1/tables/a.b/verify | {"repair" | 400 | not valid JSON
      POST /api/v1/tables/a.b/verify | null | 400 | must be a JSON object
      POST /api/v1/tables/orders/verify | {} | 400 | is not a table's name
      POST /api/v1/tables/a.b/backfill | {"partitions": [null]} | 400 | must not contain null
      POST /api/v1/tables/a.b/rewind | {"time": "yesterday"} | 400 | is not a time
      POST /api/v1/tables/a.b/rewind | {"position": "earliest", "stage": "agent"} | 400 | cannot go back
      POST /api/v1/tables/a.b/apply | {} | 400 | either definition or yaml
      POST /api/v1/tables/a.b/apply | {"definition": {"indx": 1}} | 400 | YAML, line 3
      GET /api/v1/tables/a.b/pause | `` | 405 | takes POST
      GET /api/v1/jobs/7 | `` | 404 | No job has this id
      GET /api/v2/tables | `` | 404 | no such path
      """)
  void explainsBadRequests(String requestLine, String body, int expectedStatus, String expectedText)
      throws IOException {
    RawResponse response = send(requestLine, body, AUTHORIZATION);
    assertThat(response.body()).contains(expectedText);
    assertThat(response.status()).isEqualTo(expectedStatus);
  }

  @Test
  void refusesALargeBody() throws IOException {
    assertThat(
            send("POST /api/v1/tables/a.b/draft", " ".repeat((256 << 10) + 1), AUTHORIZATION)
                .status())
        .isEqualTo(413);
  }

  @Test
  void namesATakenPort() {
    assertThatThrownBy(
            () -> new ConsoleServer(SERVICES, ConsoleOptions.ofLoopback(SERVER.getPort())))
        .hasMessageContaining("Cannot listen on 127.0.0.1:" + SERVER.getPort());
  }

  @Test
  void servesHttpsWithAKeyStore(@TempDir Path directory) throws Exception {
    Path file = directory.resolve("console.p12");
    Process keytool =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                "-genkeypair",
                "-keyalg",
                "EC",
                "-dname",
                "CN=console",
                "-ext",
                "san=ip:127.0.0.1",
                "-keystore",
                file.toString(),
                "-storepass",
                PASSWORD)
            .start();
    assertThat(keytool.waitFor()).isZero();
    TrustManagerFactory trust =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray()));
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(null, trust.getTrustManagers(), null);
    try (ConsoleServer server =
        startServer(false, new ConsoleOptions.TlsKeyStore(file, PASSWORD))) {
      String origin = "https://127.0.0.1:" + server.getPort();
      HttpRequest request =
          HttpRequest.newBuilder(URI.create(origin + "/healthz")).header("Origin", origin).build();
      assertThat(
              HttpClient.newBuilder()
                  .sslContext(context)
                  .build()
                  .send(request, HttpResponse.BodyHandlers.ofString())
                  .statusCode())
          .isEqualTo(200);
    }
    assertThatThrownBy(
            () -> startServer(false, new ConsoleOptions.TlsKeyStore(file, "wrong-" + PASSWORD)))
        .hasMessageContaining("--tls-keystore cannot be loaded")
        .hasMessageNotContaining(PASSWORD);
  }

  @Test
  void needsTlsOrAProxyOffLoopback() {
    InetSocketAddress wildcard = new InetSocketAddress(0);
    AccessToken token = AccessToken.generateToken();
    MonitorOptions monitor = new MonitorOptions(false);
    assertThatThrownBy(() -> new ConsoleOptions(wildcard, token, null, false, List.of(), monitor))
        .hasMessageContaining("--behind-tls-proxy");
    assertThat(new ConsoleOptions(wildcard, token, null, true, List.of(), monitor).toString())
        .doesNotContain(token.formatLinkFragment().substring("#token=".length()));
    assertThatThrownBy(
            () ->
                new ConsoleOptions(
                    wildcard,
                    token,
                    null,
                    true,
                    List.of(URI.create("http://cdc.example.com")),
                    monitor))
        .hasMessageContaining("must be an https URL");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "short", "two words-in-a-file", "non-ascii-é-token"})
  void refusesAnUnusableToken(String text) {
    assertThatThrownBy(() -> AccessToken.parse(text))
        .hasMessageContaining("--token-file must hold");
  }

  private static RawResponse send(String requestLine, String body, String... headers)
      throws IOException {
    return send(SERVER, requestLine, body, headers);
  }

  /** Writes the request itself, because the JDK's client does not let a caller set {@code Host}. */
  private static RawResponse send(
      ConsoleServer server, String requestLine, String body, String... headers) throws IOException {
    List<String> lines =
        new ArrayList<>(List.of(requestLine + " HTTP/1.0", "Content-Length: " + body.length()));
    lines.addAll(List.of(headers));
    if (lines.stream().noneMatch(line -> line.startsWith("Host:"))) {
      lines.add("Host: localhost:1");
    }
    try (Socket socket = new Socket(InetAddresses.forString("127.0.0.1"), server.getPort())) {
      socket
          .getOutputStream()
          .write((String.join("\r\n", lines) + "\r\n\r\n" + body).getBytes(UTF_8));
      String[] parts =
          new String(socket.getInputStream().readAllBytes(), UTF_8).split("\r\n\r\n", 2);
      return new RawResponse(Integer.parseInt(parts[0].substring(9, 12)), parts[0], parts[1]);
    }
  }

  private static ConsoleServer startServer(
      boolean isReadOnly, ConsoleOptions.TlsKeyStore keyStore) {
    return new ConsoleServer(
        SERVICES,
        new ConsoleOptions(
            ConsoleOptions.ofLoopback(0).address(),
            AccessToken.parse(TOKEN + "\n"),
            keyStore,
            false,
            List.of(PUBLIC_URL),
            new MonitorOptions(isReadOnly)));
  }

  private static AdminServices createServices() {
    Map<String, String> settings = new HashMap<>(STUBS.getSettings());
    settings.putAll(Map.of("sink.username", "wakeline", "sink.password", PASSWORD));
    return new AdminServices(
        AdminConfiguration.load(null, Map.of(), settings), new InstallationLayout(Path.of("..")));
  }

  private static StubServers createStubs() {
    try {
      return new StubServers();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
