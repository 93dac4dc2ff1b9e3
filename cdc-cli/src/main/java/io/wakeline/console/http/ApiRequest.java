package io.wakeline.console.http;

import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.wakeline.admin.client.CassandraTableName;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Request;

/**
 * The parameters and the body of an authorised request. Invalid input throws {@link
 * HttpStatusException}.
 */
public final class ApiRequest {
  private static final int MAX_BODY_BYTES = 256 << 10;
  private static final ObjectMapper MAPPER =
      JsonMapper.builder()
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .build();

  private final Request request;
  private final Map<String, String> pathParameters;

  ApiRequest(Request request, Map<String, String> pathParameters) {
    this.request = request;
    this.pathParameters = pathParameters;
  }

  /** Returns the result of {@code parser}, whose {@link IllegalArgumentException} becomes a 400. */
  public static <T> T parseInput(String text, Function<String, T> parser) {
    try {
      return parser.apply(text);
    } catch (IllegalArgumentException e) {
      throw new HttpStatusException(HttpStatus.BAD_REQUEST_400, String.valueOf(e.getMessage()));
    }
  }

  public String getPathParameter(String name) {
    return Objects.requireNonNull(pathParameters.get(name), name);
  }

  /** Returns the path parameter {@code table}. */
  public CassandraTableName getTable() {
    return parseInput(getPathParameter("table"), CassandraTableName::parse);
  }

  public List<String> getQueryValues(String name) {
    return parseInput(name, it -> Request.extractQueryParameters(request).getValuesOrEmpty(it));
  }

  /**
   * Reads the body as the record {@code type}. An empty body is {@code {}}, and an unknown property
   * is an error.
   */
  public <T> T readBody(Class<T> type) {
    try (InputStream in = Request.asInputStream(request)) {
      byte[] bytes = in.readNBytes(MAX_BODY_BYTES + 1);
      if (bytes.length > MAX_BODY_BYTES) {
        throw new HttpStatusException(
            HttpStatus.PAYLOAD_TOO_LARGE_413,
            "A request body may have at most %d KiB.".formatted(MAX_BODY_BYTES >> 10));
      }
      if (!((bytes.length == 0 ? MAPPER.createObjectNode() : MAPPER.readTree(bytes))
          instanceof ObjectNode json)) {
        throw new HttpStatusException(
            HttpStatus.BAD_REQUEST_400, "The request body must be a JSON object.");
      }
      return MAPPER.treeToValue(json, type);
    } catch (JsonMappingException e) {
      String property = e.getPath().isEmpty() ? "" : " at " + e.getPath().get(0).getFieldName();
      throw new HttpStatusException(
          HttpStatus.BAD_REQUEST_400,
          "The request body has an unknown property or a wrong type"
              + property
              + ". See docs/console.md.");
    } catch (IOException e) {
      throw new HttpStatusException(
          HttpStatus.BAD_REQUEST_400, "The request body is not valid JSON.");
    }
  }
}
