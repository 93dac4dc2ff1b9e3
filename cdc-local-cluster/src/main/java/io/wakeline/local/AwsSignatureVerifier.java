package io.wakeline.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import java.net.URI;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * Checks Signature Version 4 on received requests, as Amazon OpenSearch Service does. It uses no
 * code of the AWS SDK, so that tests do not compare the SDK with itself.
 */
public final class AwsSignatureVerifier {
  public static final String REGION = "eu-west-1";

  private static final Pattern AUTHORIZATION =
      Pattern.compile(
          "AWS4-HMAC-SHA256 Credential=(\\w+)/\\S+, SignedHeaders=(\\S+), Signature=(\\p{XDigit}+)");

  private final Map<String, AccessKey> keysById = new ConcurrentHashMap<>();
  private final Set<String> acceptedKeyIds = ConcurrentHashMap.newKeySet();
  private final Queue<String> rejectedRequests = new ConcurrentLinkedQueue<>();

  /** Credentials that the verifier accepts. Only temporary ones have a {@code sessionToken}. */
  public record AccessKey(
      String id, String secret, @Nullable String sessionToken, Instant expiration) {}

  public void addKey(AccessKey key) {
    keysById.put(key.id(), key);
  }

  public Set<String> getAcceptedKeyIds() {
    return Set.copyOf(acceptedKeyIds);
  }

  public List<String> getRejectedRequests() {
    return List.copyOf(rejectedRequests);
  }

  /** Returns whether the request of {@code exchange} is validly signed, and records the result. */
  public boolean verifyRequest(HttpExchange exchange, byte[] body) {
    Headers headers = exchange.getRequestHeaders();
    Matcher authorization =
        AUTHORIZATION.matcher(String.valueOf(headers.getFirst("Authorization")));
    AccessKey key = authorization.matches() ? keysById.get(authorization.group(1)) : null;
    if (key != null) {
      List<String> signedHeaders = List.of(authorization.group(2).split(";", -1));
      if (Instant.now().isBefore(key.expiration())
          && Objects.equals(key.sessionToken(), headers.getFirst("X-Amz-Security-Token"))
          && signedHeaders.containsAll(List.of("host", "x-amz-date"))
          && authorization.group(3).equals(computeSignature(exchange, signedHeaders, body, key))) {
        acceptedKeyIds.add(key.id());
        return true;
      }
    }
    rejectedRequests.add(exchange.getRequestMethod() + " " + exchange.getRequestURI());
    return false;
  }

  private static String computeSignature(
      HttpExchange exchange, List<String> signedHeaders, byte[] body, AccessKey key) {
    Headers headers = exchange.getRequestHeaders();
    URI uri = exchange.getRequestURI();
    String canonicalRequest =
        String.join(
            "\n",
            exchange.getRequestMethod(),
            // Every service but S3 encodes the path a second time.
            encodeComponent(uri.getRawPath()).replace("%2F", "/"),
            canonicalizeQuery(uri.getRawQuery()),
            signedHeaders.stream()
                .map(name -> name + ":" + headers.getFirst(name) + "\n")
                .collect(Collectors.joining()),
            String.join(";", signedHeaders),
            computeSha256(body));
    String timestamp = headers.getFirst("X-Amz-Date");
    List<String> scope = List.of(timestamp.substring(0, 8), REGION, "es", "aws4_request");
    byte[] signingKey = ("AWS4" + key.secret()).getBytes(UTF_8);
    for (String part : scope) {
      signingKey = computeHmac(signingKey, part);
    }
    String stringToSign =
        String.join(
            "\n",
            "AWS4-HMAC-SHA256",
            timestamp,
            String.join("/", scope),
            computeSha256(canonicalRequest.getBytes(UTF_8)));
    return HexFormat.of().formatHex(computeHmac(signingKey, stringToSign));
  }

  private static String canonicalizeQuery(@Nullable String rawQuery) {
    return Stream.ofNullable(rawQuery)
        .flatMap(query -> Stream.of(query.split("&")))
        .map(
            pair ->
                Stream.of((pair.contains("=") ? pair : pair + "=").split("=", 2))
                    .map(part -> encodeComponent(URLDecoder.decode(part, UTF_8)))
                    .toList())
        .sorted(Comparator.comparing(pair -> pair.get(0)))
        .map(pair -> String.join("=", pair))
        .collect(Collectors.joining("&"));
  }

  private static String encodeComponent(String text) {
    return URLEncoder.encode(text, UTF_8)
        .replace("+", "%20")
        .replace("*", "%2A")
        .replace("%7E", "~");
  }

  private static String computeSha256(byte[] content) {
    try {
      return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(content));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private static byte[] computeHmac(byte[] key, String text) {
    try {
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(key, mac.getAlgorithm()));
      return mac.doFinal(text.getBytes(UTF_8));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }
}
