package io.wakeline.aws;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.wakeline.local.AwsSignatureVerifier;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** A mock of AWS STS on loopback, which exchanges one web identity token for temporary keys. */
final class MockTokenService implements AutoCloseable {
  static final String IDENTITY_TOKEN = "service-account-token";
  static final String KEY_ID_PREFIX = "ASIA";

  /** The SDK renews a key at the latest a minute before it expires. */
  private static final Duration KEY_LIFETIME = Duration.ofSeconds(70);

  private static final String RESPONSE =
      """
      <AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials>
      <AccessKeyId>%s</AccessKeyId><SecretAccessKey>%s</SecretAccessKey>
      <SessionToken>%s</SessionToken><Expiration>%s</Expiration>
      </Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>
      """;

  private final HttpServer server =
      HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
  private final AwsSignatureVerifier verifier;
  private int keyCount;

  /** Starts a service whose keys {@code verifier} accepts. */
  MockTokenService(AwsSignatureVerifier verifier) throws IOException {
    this.verifier = verifier;
    server.createContext("/", this::issueKey);
    server.start();
  }

  String getUrl() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private void issueKey(HttpExchange exchange) throws IOException {
    try (exchange) {
      String form = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
      if (!form.contains("WebIdentityToken=" + IDENTITY_TOKEN)) {
        exchange.sendResponseHeaders(HttpURLConnection.HTTP_FORBIDDEN, -1);
        return;
      }
      keyCount++;
      AwsSignatureVerifier.AccessKey key =
          new AwsSignatureVerifier.AccessKey(
              KEY_ID_PREFIX + keyCount,
              "temporary-secret-" + keyCount,
              "session/token+" + keyCount,
              Instant.now().plus(KEY_LIFETIME).truncatedTo(ChronoUnit.SECONDS));
      verifier.addKey(key);
      byte[] body =
          RESPONSE
              .formatted(key.id(), key.secret(), key.sessionToken(), key.expiration())
              .getBytes(UTF_8);
      exchange.sendResponseHeaders(HttpURLConnection.HTTP_OK, body.length);
      exchange.getResponseBody().write(body);
    }
  }
}
