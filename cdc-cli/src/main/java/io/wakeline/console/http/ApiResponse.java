package io.wakeline.console.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.wakeline.admin.text.CredentialRedactor;
import io.wakeline.admin.text.JsonFormatter;
import java.nio.ByteBuffer;
import java.util.Map;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/** The status and the body of a response. */
@SuppressWarnings("ArrayRecordComponent") // Instances are never compared with equals.
public record ApiResponse(int status, String contentType, byte[] body) {

  public static ApiResponse ofJson(Object value) {
    return ofJson(HttpStatus.OK_200, value);
  }

  public static ApiResponse ofJson(int status, Object value) {
    return new ApiResponse(status, "application/json", JsonFormatter.toJson(value).getBytes(UTF_8));
  }

  static ApiResponse ofError(int status, String message) {
    return ofJson(status, Map.of("error", CredentialRedactor.redactUrlCredentials(message)));
  }

  void writeTo(Response response, Callback callback) {
    response.setStatus(status);
    response.getHeaders().put(HttpHeader.CONTENT_TYPE, contentType);
    response.write(true, ByteBuffer.wrap(body), callback);
  }
}
