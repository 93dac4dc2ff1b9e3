package io.wakeline.console.http;

import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.config.InvalidConfigurationException;
import java.util.List;
import java.util.Map;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpMethod;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Serves {@code /healthz} to anyone, and the routes under {@code /api} and {@code /metrics} to
 * holders of the token. It leaves other paths to the handler of the pages, which contain no data.
 */
public final class ApiHandler extends Handler.Abstract {
  private static final Logger LOG = LoggerFactory.getLogger(ApiHandler.class);

  private final AccessToken token;
  private final boolean isReadOnly;
  private final List<ApiRoute> routes;

  public ApiHandler(AccessToken token, boolean isReadOnly, List<ApiRoute> routes) {
    this.token = token;
    this.isReadOnly = isReadOnly;
    this.routes = List.copyOf(routes);
  }

  @Override
  public boolean handle(Request request, Response response, Callback callback) {
    String path = Request.getPathInContext(request);
    if (path.equals("/healthz")) {
      ApiResponse.ofJson(Map.of("status", "ok")).writeTo(response, callback);
    } else if (!path.startsWith("/api/") && !path.equals("/metrics")) {
      return false;
    } else if (token.matchesHeader(request.getHeaders().get(HttpHeader.AUTHORIZATION))) {
      invokeRoute(request, path).writeTo(response, callback);
    } else {
      response.getHeaders().put(HttpHeader.WWW_AUTHENTICATE, "Bearer realm=\"Wakeline\"");
      ApiResponse.ofError(
              HttpStatus.UNAUTHORIZED_401,
              "Send the console's token as Authorization: Bearer TOKEN.")
          .writeTo(response, callback);
    }
    return true;
  }

  private ApiResponse invokeRoute(Request request, String path) {
    try {
      ApiRoute route = findRoute(request.getMethod(), path);
      if (isReadOnly && route.method() != HttpMethod.GET) {
        return ApiResponse.ofError(
            HttpStatus.FORBIDDEN_403, "This console is read-only. Start it without --read-only.");
      }
      return route.handler().apply(new ApiRequest(request, route.path().getPathParams(path)));
    } catch (HttpStatusException e) {
      return ApiResponse.ofError(e.getStatus(), String.valueOf(e.getMessage()));
    } catch (AdminException e) {
      return ApiResponse.ofError(toHttpStatus(e.getKind()), String.valueOf(e.getMessage()));
    } catch (InvalidConfigurationException e) {
      return ApiResponse.ofError(HttpStatus.CONFLICT_409, String.valueOf(e.getMessage()));
    } catch (RuntimeException e) {
      // The message of an unexpected exception may contain row data or a secret.
      LOG.error("{} {} failed.", request.getMethod(), path, e);
      return ApiResponse.ofError(
          HttpStatus.INTERNAL_SERVER_ERROR_500,
          "Unexpected "
              + e.getClass().getSimpleName()
              + ". The console's log has its stack trace.");
    }
  }

  private ApiRoute findRoute(String method, String path) {
    List<ApiRoute> candidates =
        routes.stream().filter(route -> route.path().matches(path)).toList();
    if (candidates.isEmpty()) {
      throw new HttpStatusException(
          HttpStatus.NOT_FOUND_404, "The API has no such path. See docs/console.md.");
    }
    return candidates.stream()
        .filter(route -> route.method().is(method))
        .findAny()
        .orElseThrow(
            () ->
                new HttpStatusException(
                    HttpStatus.METHOD_NOT_ALLOWED_405,
                    "This path takes " + candidates.get(0).method() + "."));
  }

  private static int toHttpStatus(ErrorKind kind) {
    return switch (kind) {
      case INVALID_INPUT -> HttpStatus.BAD_REQUEST_400;
      case FAILED -> HttpStatus.CONFLICT_409;
      case UNREACHABLE -> HttpStatus.SERVICE_UNAVAILABLE_503;
      case TIMEOUT -> HttpStatus.GATEWAY_TIMEOUT_504;
    };
  }
}
