package io.wakeline.local;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Map;

/** A client for a JSON REST API: Pulsar's admin API or the search server's. */
public final class JsonRestClient {
  private static final Duration REQUEST_TIMEOUT = Duration.ofMinutes(2);
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

  private final String baseUrl;
  private final HttpClient client;
  private final Map<String, String> headers;

  /** An HTTP response with any status code. */
  public record RestResponse(String request, int statusCode, String body) {
    public boolean isOk() {
      return statusCode / 100 == 2;
    }

    /**
     * Parses the body of a successful response; any other response causes a {@link
     * LocalClusterException}.
     */
    public JsonNode parseJson() {
      requireOk();
      return parse(body);
    }

    public void requireOk() {
      if (!isOk()) {
        throw new LocalClusterException(request + " returned HTTP " + statusCode + ": " + body);
      }
    }
  }

  public JsonRestClient(String baseUrl) {
    this(baseUrl, HttpClient.newBuilder(), Map.of());
  }

  /** Creates a client for a server that uses TLS or authentication. */
  public JsonRestClient(String baseUrl, HttpClient.Builder client, Map<String, String> headers) {
    this.baseUrl = baseUrl;
    this.client =
        client
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            // A broker redirects a request to the owner of its topic.
            .followRedirects(HttpClient.Redirect.NORMAL)
            .build();
    this.headers = Map.copyOf(headers);
  }

  /** Parses {@code json} without losing numeric precision. */
  public static JsonNode parse(String json) {
    try {
      return JSON.readTree(json);
    } catch (JsonProcessingException e) {
      throw new LocalClusterException("Expected JSON, but got: " + json, e);
    }
  }

  public String getBaseUrl() {
    return baseUrl;
  }

  public RestResponse get(String path) {
    return sendRequest("GET", path, "");
  }

  public RestResponse sendRequest(String method, String path, String json) {
    return sendRequest(method, path, "application/json", BodyPublishers.ofString(json));
  }

  public RestResponse sendRequest(
      String method, String path, String contentType, BodyPublisher body) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(baseUrl + path))
            .timeout(REQUEST_TIMEOUT)
            .header("Content-Type", contentType)
            .method(method, body);
    headers.forEach(request::header);
    String description = method + " " + baseUrl + path;
    try {
      HttpResponse<String> response =
          client.send(request.build(), HttpResponse.BodyHandlers.ofString());
      return new RestResponse(description, response.statusCode(), response.body());
    } catch (IOException e) {
      throw new LocalClusterException(description + " failed: " + e, e);
    } catch (InterruptedException e) {
      throw LocalClusterException.restoreInterruptAndWrap(e);
    }
  }

  boolean respondsOk(String path) {
    try {
      return get(path).isOk();
    } catch (LocalClusterException e) {
      return false;
    }
  }
}
