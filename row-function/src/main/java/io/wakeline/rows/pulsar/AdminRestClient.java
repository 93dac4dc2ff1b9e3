package io.wakeline.rows.pulsar;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Calls the topic resources of Pulsar's admin API. A function's context has no admin client by
 * default.
 */
public final class AdminRestClient {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);
  private static final int MAX_REDIRECTS = 5;
  private static final int TEMPORARY_REDIRECT = 307;
  private static final int CONFLICT = 409;

  private final HttpClient httpClient =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(TIMEOUT).build();
  private final URI adminUrl;
  private final @Nullable String token;

  public AdminRestClient(URI adminUrl, @Nullable String token) {
    this.adminUrl = adminUrl;
    this.token = token;
  }

  /**
   * Sends a request for {@code resource} of {@code topic}, and returns the response's body.
   * "Already exists" is a success.
   */
  String sendRequest(String method, String topic, String resource, String jsonBody)
      throws IOException {
    String path = "/admin/v2/" + topic.replace("://", "/") + resource;
    String failurePrefix =
        "%s %s failed. Check the row function's adminUrl (%s) and adminToken"
            .formatted(method, path, adminUrl);
    HttpResponse<String> response;
    try {
      response =
          followRedirects(
              method, URI.create(adminUrl.toString().replaceFirst("/+$", "") + path), jsonBody);
    } catch (IOException e) {
      throw new IOException(failurePrefix, e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException(failurePrefix, e);
    }
    if (response.statusCode() / 100 != 2 && response.statusCode() != CONFLICT) {
      throw new IOException(
          "%s: HTTP %d %s".formatted(failurePrefix, response.statusCode(), response.body()));
    }
    return response.body();
  }

  /** A broker redirects to the topic's owner, and Java's client would not send the token there. */
  private HttpResponse<String> followRedirects(String method, URI firstUrl, String jsonBody)
      throws IOException, InterruptedException {
    URI url = firstUrl;
    for (int redirectCount = 0; ; redirectCount++) {
      HttpRequest.Builder request =
          HttpRequest.newBuilder(url)
              .timeout(TIMEOUT)
              .header("Content-Type", "application/json")
              .method(method, HttpRequest.BodyPublishers.ofString(jsonBody));
      if (token != null) {
        request.header("Authorization", "Bearer " + token);
      }
      HttpResponse<String> response =
          httpClient.send(request.build(), HttpResponse.BodyHandlers.ofString());
      URI nextUrl = response.headers().firstValue("Location").map(url::resolve).orElse(null);
      if (response.statusCode() != TEMPORARY_REDIRECT
          || nextUrl == null
          || !firstUrl.getScheme().equals(nextUrl.getScheme())
          || redirectCount == MAX_REDIRECTS) {
        return response;
      }
      url = nextUrl;
    }
  }
}
