package io.wakeline.sink.elasticsearch.config;

import io.wakeline.config.Configuration;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The settings for connections to the search cluster.
 *
 * @param authorization the value of the {@code Authorization} header, which is a secret
 * @param awsRegion the region for which requests are signed, or null if they are not signed
 * @param tls null if no URL uses https
 */
public record SearchConnectionSettings(
    List<URI> urls,
    @Nullable String authorization,
    @Nullable String awsRegion,
    @Nullable SearchTlsSettings tls,
    boolean compressionEnabled,
    int connectTimeoutMillis,
    int idleTimeoutMillis,
    int socketTimeoutMillis) {
  private static final Pattern AWS_SERVERLESS_HOST =
      Pattern.compile("(?i).*\\.aoss\\.amazonaws\\.com");

  static SearchConnectionSettings of(Configuration configuration) {
    List<URI> urls = configuration.getOptional(SinkOptions.URLS).orElse(List.of());
    if (urls.stream().map(url -> url.getPath().replaceFirst("/$", "")).distinct().count() > 1) {
      configuration.addError(
          "elasticSearchUrl lists different paths. Give every node the same one.");
    }
    boolean requiresTls =
        configuration.get(SinkOptions.SSL_ENABLED)
            || (!configuration.isSet(SinkOptions.SSL_ENABLED)
                && (configuration.isSet(SinkOptions.TRUSTSTORE)
                    || configuration.isSet(SinkOptions.KEYSTORE)));
    long httpsUrlCount = urls.stream().filter(url -> url.getScheme().equals("https")).count();
    if (requiresTls && httpsUrlCount < urls.size()) {
      configuration.addError(
          "The ssl settings ask for TLS, but elasticSearchUrl has an http URL. Use https.");
    }
    if (urls.stream().anyMatch(url -> AWS_SERVERLESS_HOST.matcher(url.getHost()).matches())) {
      configuration.addError(
          "elasticSearchUrl is an Amazon OpenSearch Serverless collection, which is not supported: it has no refresh or scroll API, so deleted rows could stay. Use an OpenSearch Service domain.");
    }
    String authorization = buildAuthorizationHeader(configuration);
    String awsRegion = configuration.getOptional(SinkOptions.AWS_REGION).orElse(null);
    if (awsRegion != null && authorization != null) {
      configuration.addError(
          "aws.region and one of username, token and apiKey are given. Keep one.");
    }
    if (awsRegion != null && configuration.get(SinkOptions.COMPRESSION)) {
      configuration.addError(
          "compressionEnabled sends chunked requests, which are not supported with aws.region. Remove it.");
    }
    return new SearchConnectionSettings(
        urls,
        authorization,
        awsRegion,
        requiresTls || httpsUrlCount > 0 ? SearchTlsSettings.of(configuration) : null,
        configuration.get(SinkOptions.COMPRESSION),
        configuration.get(SinkOptions.CONNECT_TIMEOUT),
        configuration.get(SinkOptions.IDLE_TIMEOUT),
        configuration.get(SinkOptions.SOCKET_TIMEOUT));
  }

  private static @Nullable String buildAuthorizationHeader(Configuration configuration) {
    if (configuration.isSet(SinkOptions.USERNAME) != configuration.isSet(SinkOptions.PASSWORD)) {
      configuration.addError("username and password go together. Give both or neither.");
    }
    String password = configuration.getOptional(SinkOptions.PASSWORD).orElse("");
    List<String> headerValues =
        Stream.of(
                configuration
                    .getOptional(SinkOptions.USERNAME)
                    .map(user -> "Basic " + encodeBase64(user + ":" + password)),
                configuration
                    .getOptional(SinkOptions.TOKEN)
                    .map(token -> "Bearer " + token.strip()),
                configuration.getOptional(SinkOptions.API_KEY).map(key -> "ApiKey " + key.strip()))
            .flatMap(Optional::stream)
            .toList();
    if (headerValues.size() > 1) {
      configuration.addError("More than one of username, token and apiKey is given. Keep one.");
    }
    if (headerValues.stream().anyMatch(headerValue -> !headerValue.matches("\\w+ \\p{Graph}+"))) {
      configuration.addError("token and apiKey must each be one word of printable ASCII.");
    }
    return headerValues.isEmpty() ? null : headerValues.get(0);
  }

  private static String encodeBase64(String text) {
    return Base64.getEncoder().encodeToString(text.getBytes(StandardCharsets.UTF_8));
  }

  /** Returns only the URLs, so that the credentials are never logged. */
  @Override
  public String toString() {
    return urls.toString();
  }
}
