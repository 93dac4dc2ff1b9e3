package io.wakeline.sink.elasticsearch.index;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import io.wakeline.local.AwsSignatureVerifier;
import io.wakeline.sink.elasticsearch.config.SinkSettings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The keys are system properties, which precede all other providers of the credential chain. */
class AwsRequestSignerTest {
  private static final Map<String, String> AWS_PROPERTIES =
      Map.of(
          "aws.accessKeyId", "AKIATEST",
          "aws.secretAccessKey", "secret",
          "aws.disableEc2Metadata", "true");

  private final AwsSignatureVerifier verifier = new AwsSignatureVerifier();
  private HttpServer server;

  @BeforeEach
  void startServer() throws IOException {
    AWS_PROPERTIES.forEach(System::setProperty);
    verifier.addKey(new AwsSignatureVerifier.AccessKey("AKIATEST", "secret", null, Instant.MAX));
    // The JDK reads this property once, when any test starts the first server.
    System.setProperty("sun.net.httpserver.nodelay", "true");
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            boolean isValid =
                verifier.verifyRequest(exchange, exchange.getRequestBody().readAllBytes());
            exchange.sendResponseHeaders(isValid ? 200 : 403, -1);
          }
        });
    server.start();
  }

  @AfterEach
  void stopServer() {
    server.stop(0);
    AWS_PROPERTIES.keySet().forEach(System::clearProperty);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "''      | ks.t            | 1              | a",
        "/prefix | ks.t-Wakeline-1 | [\"a b\",1]    | a b+c",
        "''      | größe*,other    | 100%/~&=?#     | *.é,~&=%/"
      })
  void signsPathsAndParametersWithAnyCharacters(
      String pathPrefix, String index, String id, String routing) throws IOException {
    try (SearchClient client = connectClient(pathPrefix, AwsSignatureVerifier.REGION)) {
      assertThat(
              client
                  .getApiClient()
                  .exists(request -> request.index(index).id(id).routing(routing).realtime(true))
                  .value())
          .isTrue();
    }

    assertThat(verifier.getAcceptedKeyIds()).containsExactly("AKIATEST");
  }

  @Test
  void reportsAWrongRegion() throws IOException {
    try (SearchClient client = connectClient("", "us-east-1")) {
      assertThatThrownBy(client::checkAccess).hasMessageContainingAll("HTTP 403", "aws.region");
    }
  }

  @Test
  void reportsAWrongSecretWithoutShowingIt() throws IOException {
    System.setProperty("aws.secretAccessKey", "hunter2");
    try (SearchClient client = connectClient("", AwsSignatureVerifier.REGION)) {
      assertThatThrownBy(client::checkAccess)
          .hasMessageContaining("AWS credentials")
          .satisfies(failure -> assertThat(failure.getCause()).hasMessageNotContaining("hunter2"));
    }
  }

  private SearchClient connectClient(String pathPrefix, String region) {
    String url = "http://127.0.0.1:" + server.getAddress().getPort() + pathPrefix;
    return SearchClient.connect(
        SinkSettings.parse(Map.of("elasticSearchUrl", url, "aws.region", region), name -> null));
  }
}
