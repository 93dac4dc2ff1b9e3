package io.wakeline.console.http;

import java.util.function.Function;
import org.eclipse.jetty.http.HttpMethod;
import org.eclipse.jetty.http.pathmap.UriTemplatePathSpec;

/** The handler of one method on one path template. Read-only mode serves only GET routes. */
public record ApiRoute(
    HttpMethod method, UriTemplatePathSpec path, Function<ApiRequest, ApiResponse> handler) {

  public static ApiRoute ofGet(String pathTemplate, Function<ApiRequest, ApiResponse> handler) {
    return new ApiRoute(HttpMethod.GET, new UriTemplatePathSpec(pathTemplate), handler);
  }

  public static ApiRoute ofPost(String pathTemplate, Function<ApiRequest, ApiResponse> handler) {
    return new ApiRoute(HttpMethod.POST, new UriTemplatePathSpec(pathTemplate), handler);
  }
}
