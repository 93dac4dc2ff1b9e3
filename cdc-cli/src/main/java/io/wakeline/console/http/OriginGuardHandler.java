package io.wakeline.console.http;

import com.google.common.net.InetAddresses;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.http.HttpURI;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/**
 * Rejects the requests that another site can make a browser send, and sets the security headers.
 *
 * <p>The {@code Host} check defeats DNS rebinding, which needs a name that the other site controls.
 * So it accepts only {@code localhost}, the connection's own address and the configured names. It
 * ignores the port, which a tunnel changes.
 */
public final class OriginGuardHandler extends Handler.Wrapper {
  /** The hash of the import map in {@code index.html}, which is its only inline script. */
  private static final String IMPORT_MAP_HASH =
      "sha256-x9S75ExaXm/zEssn/0p929cPsB9Aevj8+2fsBee4Uqk=";

  private static final Set<String> LOOPBACK_HOSTS = Set.of("localhost", "127.0.0.1", "[::1]");
  private static final Map<String, String> SECURITY_HEADERS =
      Map.of(
          "Content-Security-Policy",
          "default-src 'none'; script-src 'self' '"
              + IMPORT_MAP_HASH
              + "'; style-src 'self'; img-src 'self'; connect-src 'self';"
              + " base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
          "X-Content-Type-Options",
          "nosniff",
          "Referrer-Policy",
          "same-origin",
          "Cross-Origin-Resource-Policy",
          "same-origin",
          "Cache-Control",
          "no-store");

  private final List<URI> publicUrls;

  /** Creates a guard that also accepts the hosts and the origins of {@code publicUrls}. */
  public OriginGuardHandler(List<URI> publicUrls, Handler handler) {
    super(handler);
    this.publicUrls = List.copyOf(publicUrls);
  }

  @Override
  public boolean handle(Request request, Response response, Callback callback) throws Exception {
    SECURITY_HEADERS.forEach(response.getHeaders()::put);
    String origin = request.getHeaders().get(HttpHeader.ORIGIN);
    String refusedHeader =
        !isAllowedHost(request)
            ? "Host"
            : origin != null && !isAllowedOrigin(origin, request) ? "Origin" : null;
    if (refusedHeader == null) {
      return super.handle(request, response, callback);
    }
    ApiResponse.ofError(
            HttpStatus.FORBIDDEN_403,
            "The request's "
                + refusedHeader
                + " is not this console's. To reach it under another name, start it with --public-url.")
        .writeTo(response, callback);
    return true;
  }

  private boolean isAllowedHost(Request request) {
    String host = Request.getServerName(request).toLowerCase(Locale.ROOT);
    return LOOPBACK_HOSTS.contains(host)
        || publicUrls.stream().anyMatch(url -> host.equalsIgnoreCase(url.getHost()))
        || (InetAddresses.isUriInetAddress(host)
            && request.getConnectionMetaData().getLocalSocketAddress()
                instanceof InetSocketAddress local
            && InetAddresses.forUriString(host).equals(local.getAddress()));
  }

  private boolean isAllowedOrigin(String origin, Request request) {
    String ownOrigin =
        (request.isSecure() ? "https://" : "http://") + request.getHeaders().get(HttpHeader.HOST);
    return origin.equalsIgnoreCase(ownOrigin)
        || publicUrls.stream().anyMatch(url -> origin.equalsIgnoreCase(formatOrigin(url)));
  }

  /** A browser omits the scheme's default port from an origin. */
  private static String formatOrigin(URI url) {
    return HttpURI.from(url.getScheme(), url.getHost(), url.getPort(), null).asString();
  }
}
