package io.wakeline.sink.elasticsearch.index;

import co.elastic.clients.elasticsearch.ElasticsearchClient;
import co.elastic.clients.elasticsearch.indices.ElasticsearchIndicesAsyncClient;
import co.elastic.clients.elasticsearch.indices.RefreshResponse;
import co.elastic.clients.json.jackson.JacksonJsonpMapper;
import co.elastic.clients.transport.instrumentation.NoopInstrumentation;
import co.elastic.clients.transport.rest_client.RestClientTransport;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.wakeline.sink.elasticsearch.config.SearchConnectionSettings;
import io.wakeline.sink.elasticsearch.config.SinkSettings;
import io.wakeline.sink.elasticsearch.document.JsonBuffer;
import io.wakeline.sink.spi.MissingCredentialsException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.net.ssl.SSLException;
import org.apache.http.Header;
import org.apache.http.HttpHeaders;
import org.apache.http.HttpHost;
import org.apache.http.HttpRequest;
import org.apache.http.HttpRequestInterceptor;
import org.apache.http.HttpResponseInterceptor;
import org.apache.http.HttpStatus;
import org.apache.http.impl.nio.client.HttpAsyncClientBuilder;
import org.apache.http.impl.nio.reactor.IOReactorConfig;
import org.apache.http.message.BasicHeader;
import org.elasticsearch.client.Request;
import org.elasticsearch.client.Response;
import org.elasticsearch.client.ResponseException;
import org.elasticsearch.client.RestClient;
import org.elasticsearch.client.RestClientBuilder;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The Elasticsearch client, configured so that OpenSearch also accepts its requests. Bulks,
 * mappings and documents use the low-level REST client, which does not modify their bytes.
 */
public final class SearchClient implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SearchClient.class);
  private static final int MAX_CONNECTIONS_PER_HOST = 32;
  private static final String PRODUCT_HEADER = "X-Elastic-Product";

  private final RestClient restClient;
  private final ElasticsearchClient apiClient;
  private final AtomicBoolean elasticsearchDetected;
  private final @Nullable AwsRequestSigner awsSigner;

  private SearchClient(
      RestClient restClient,
      AtomicBoolean elasticsearchDetected,
      @Nullable AwsRequestSigner awsSigner) {
    this.awsSigner = awsSigner;
    this.elasticsearchDetected = elasticsearchDetected;
    this.restClient = restClient;
    JacksonJsonpMapper mapper =
        new JacksonJsonpMapper(
            new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES));
    this.apiClient =
        new ElasticsearchClient(
            new RestClientTransport(restClient, mapper, null, NoopInstrumentation.INSTANCE));
  }

  /** Creates a client for {@code settings}. No connection is opened until the first request. */
  public static SearchClient connect(SinkSettings settings) {
    SearchConnectionSettings connection = settings.connection();
    AtomicBoolean elasticsearchDetected = new AtomicBoolean();
    AwsRequestSigner awsSigner =
        connection.awsRegion() == null ? null : new AwsRequestSigner(connection.awsRegion());
    RestClientBuilder builder =
        RestClient.builder(
                connection.urls().stream()
                    .map(url -> new HttpHost(url.getHost(), url.getPort(), url.getScheme()))
                    .toArray(HttpHost[]::new))
            .setCompressionEnabled(connection.compressionEnabled())
            .setRequestConfigCallback(
                request ->
                    request
                        .setConnectTimeout(connection.connectTimeoutMillis())
                        .setSocketTimeout(connection.socketTimeoutMillis())
                        .setRedirectsEnabled(false))
            .setHttpClientConfigCallback(
                httpClientBuilder ->
                    configureHttpClient(
                        httpClientBuilder, connection, elasticsearchDetected, awsSigner));
    String path = connection.urls().get(0).getRawPath().replaceFirst("/$", "");
    if (!path.isEmpty()) {
      builder.setPathPrefix(path);
    }
    if (connection.authorization() != null) {
      builder.setDefaultHeaders(
          new Header[] {new BasicHeader(HttpHeaders.AUTHORIZATION, connection.authorization())});
    }
    return new SearchClient(builder.build(), elasticsearchDetected, awsSigner);
  }

  public ElasticsearchClient getApiClient() {
    return apiClient;
  }

  /** Returns whether any response so far has identified the server as Elasticsearch. */
  boolean isElasticsearch() {
    return elasticsearchDetected.get();
  }

  RestClient getRestClient() {
    return restClient;
  }

  /**
   * Throws if the server is reachable but authentication, authorization or TLS fails, because a
   * retry would not fix that. An unavailable server is only logged, since the components may start
   * in any order.
   */
  public void checkAccess() throws IOException {
    try {
      restClient.performRequest(createRequest("HEAD", ElasticsearchCheckpointStore.INDEX_NAME, ""));
    } catch (ResponseException e) {
      int status = e.getResponse().getStatusLine().getStatusCode();
      if (status == HttpStatus.SC_UNAUTHORIZED) {
        throw new IOException(
            "Elasticsearch refuses the login (HTTP 401). Check username and password, token or apiKey.",
            e);
      } else if (status == HttpStatus.SC_FORBIDDEN && awsSigner != null) {
        throw new IOException(
            "The domain refuses the signed request (HTTP 403). Check aws.region, the AWS credentials, this machine's clock, and that the domain's access policy allows es:ESHttp*.",
            e);
      } else if (status == HttpStatus.SC_FORBIDDEN) {
        throw new IOException(
            "The login may not use the index "
                + ElasticsearchCheckpointStore.INDEX_NAME
                + " (HTTP 403). Grant read, write and manage on it and on the tables' indices.",
            e);
      }
      LOG.warn(
          "Elasticsearch responded with HTTP {}. Events wait on their topics meanwhile.", status);
    } catch (IOException e) {
      if (e.getCause() instanceof MissingCredentialsException) {
        throw e;
      } else if (e instanceof SSLException || e.getCause() instanceof SSLException) {
        throw new IOException(
            "TLS with Elasticsearch fails. Check elasticSearchUrl and the ssl settings: "
                + e.getMessage(),
            e);
      }
      LOG.warn(
          "elasticSearchUrl cannot be reached ({}). Events wait on their topics meanwhile.",
          e.getMessage());
    }
  }

  /** Makes all writes to {@code index} searchable. */
  public void refreshIndex(String index) throws IOException {
    requireRefreshed(index, apiClient.indices().refresh(request -> request.index(index)));
  }

  /** Like {@link #refreshIndex(String)}, but throws once {@code timeout} has passed. */
  void refreshIndex(String index, Duration timeout) throws IOException, InterruptedException {
    CompletableFuture<RefreshResponse> response =
        new ElasticsearchIndicesAsyncClient(apiClient._transport())
            .refresh(request -> request.index(index));
    try {
      requireRefreshed(index, response.get(timeout.toMillis(), TimeUnit.MILLISECONDS));
    } catch (ExecutionException | TimeoutException e) {
      throw new IOException("The refresh of " + index + " failed or timed out.", e);
    } finally {
      response.cancel(false);
    }
  }

  private static void requireRefreshed(String index, RefreshResponse response) throws IOException {
    if (response.shards().failed().intValue() > 0) {
      throw new IOException("Some shards of " + index + " failed to refresh.");
    }
  }

  /**
   * Returns the aliases, mappings and settings of each index that {@code name} resolves to.
   *
   * @param filterPath the parts to return, or null for all
   */
  JsonNode describeIndices(String name, @Nullable String filterPath) throws IOException {
    Request request = createRequest("GET", name, "");
    if (filterPath != null) {
      request.addParameter("filter_path", "status," + filterPath);
    }
    request.addParameter("ignore_unavailable", "true");
    request.addParameter("ignore", "404");
    JsonNode response = executeRequest(request, null);
    return response.path("status").isNumber() ? JsonBuffer.MAPPER.createObjectNode() : response;
  }

  /**
   * Returns the response of {@code endpoint} for each index that {@code wildcardPattern} matches,
   * including hidden and closed ones.
   */
  JsonNode describeMatchingIndices(String wildcardPattern, String endpoint) throws IOException {
    Request request = createRequest("GET", wildcardPattern, endpoint);
    request.addParameter("expand_wildcards", "all");
    return executeRequest(request, null);
  }

  /** Creates the index {@code name}, unless another client has just created it. */
  void createIndex(String name, JsonNode definition) throws IOException {
    try {
      ReplicaBalanceRule.executeRequest(
          this, createRequest("PUT", name, ""), definition, "/settings");
      LOG.info("Created the index {}.", name);
    } catch (ResponseException e) {
      if (!String.valueOf(e.getMessage()).contains("resource_already_exists_exception")) {
        throw e;
      }
    }
  }

  /** Applies {@code actions} atomically, and returns whether all nodes have acknowledged them. */
  boolean updateAliases(AliasActions actions) throws IOException {
    return executeRequest(new Request("POST", "/_aliases"), actions.toRequestBody())
        .path("acknowledged")
        .asBoolean();
  }

  /**
   * Sets whether wildcard expressions exclude {@code index}. They still match its visible aliases.
   */
  void setHidden(String index, boolean hidden) throws IOException {
    updateSettings(index, JsonBuffer.MAPPER.createObjectNode().put("hidden", hidden));
  }

  void updateSettings(String index, JsonNode settings) throws IOException {
    executeRequest(createRequest("PUT", index, "/_settings"), settings);
  }

  public void deleteIndex(String name) throws IOException {
    apiClient.indices().delete(request -> request.index(name).ignoreUnavailable(true));
  }

  /** Creates a request for {@code endpoint} of {@code index}. */
  static Request createRequest(String method, String index, String endpoint) {
    return new Request(method, "/" + URLEncoder.encode(index, StandardCharsets.UTF_8) + endpoint);
  }

  JsonNode executeRequest(Request request, @Nullable JsonNode body) throws IOException {
    if (body != null) {
      request.setJsonEntity(body.toString());
    }
    return readJson(restClient.performRequest(request));
  }

  static JsonNode readJson(Response response) throws IOException {
    try (InputStream content = response.getEntity().getContent()) {
      return JsonBuffer.MAPPER.readTree(content);
    }
  }

  @Override
  public void close() throws IOException {
    try (awsSigner) {
      restClient.close();
    }
  }

  private static HttpAsyncClientBuilder configureHttpClient(
      HttpAsyncClientBuilder httpClientBuilder,
      SearchConnectionSettings connection,
      AtomicBoolean elasticsearchDetected,
      @Nullable AwsRequestSigner awsSigner) {
    if (awsSigner != null) {
      httpClientBuilder.addInterceptorLast(awsSigner);
    }
    if (connection.tls() != null) {
      httpClientBuilder.setSSLStrategy(connection.tls().strategy());
    }
    // OpenSearch rejects Elastic's media types, and omits the product header that the client
    // requires.
    HttpRequestInterceptor plainJsonInterceptor =
        (request, context) -> {
          usePlainJson(request, HttpHeaders.ACCEPT);
          usePlainJson(request, HttpHeaders.CONTENT_TYPE);
        };
    HttpResponseInterceptor productHeaderInterceptor =
        (response, context) -> {
          elasticsearchDetected.compareAndSet(false, response.containsHeader(PRODUCT_HEADER));
          response.setHeader(PRODUCT_HEADER, "Elasticsearch");
        };
    return httpClientBuilder
        .setDefaultIOReactorConfig(IOReactorConfig.custom().setIoThreadCount(1).build())
        .setMaxConnPerRoute(MAX_CONNECTIONS_PER_HOST)
        .setMaxConnTotal(MAX_CONNECTIONS_PER_HOST * connection.urls().size())
        .setKeepAliveStrategy((response, context) -> connection.idleTimeoutMillis())
        // Otherwise a connection that presented a client certificate is never reused.
        .disableConnectionState()
        .addInterceptorLast(plainJsonInterceptor)
        .addInterceptorLast(productHeaderInterceptor);
  }

  private static void usePlainJson(HttpRequest request, String headerName) {
    Header header = request.getFirstHeader(headerName);
    if (header != null && header.getValue().contains("vnd.elasticsearch")) {
      request.setHeader(headerName, "application/json");
    }
  }
}
