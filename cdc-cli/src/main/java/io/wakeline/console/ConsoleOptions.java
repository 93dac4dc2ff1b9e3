package io.wakeline.console;

import com.google.common.net.InetAddresses;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.admin.monitor.MonitorOptions;
import io.wakeline.console.http.AccessToken;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where the console listens, and whom it serves. The constructor rejects an unsafe combination.
 *
 * @param address port 0 selects a free port
 * @param keyStore the server's certificate, or null for plain HTTP
 * @param isBehindTlsProxy the operator's statement that a proxy terminates TLS
 * @param publicUrls the further URLs under which browsers reach the console
 */
public record ConsoleOptions(
    InetSocketAddress address,
    AccessToken token,
    @Nullable TlsKeyStore keyStore,
    boolean isBehindTlsProxy,
    List<URI> publicUrls,
    MonitorOptions monitorOptions) {
  public static final int DEFAULT_PORT = 8088;

  /** A PKCS12 or JKS file with a private key and its certificate chain. */
  public record TlsKeyStore(Path file, String password) {
    @Override
    public String toString() {
      return file.toString();
    }
  }

  public ConsoleOptions {
    if (address.isUnresolved()) {
      throw new AdminException(
          ErrorKind.INVALID_INPUT,
          "--bind " + address.getHostString() + " is no address or known host name.");
    }
    if (!address.getAddress().isLoopbackAddress() && keyStore == null && !isBehindTlsProxy) {
      throw new AdminException(
          ErrorKind.INVALID_INPUT,
          "--bind "
              + address.getHostString()
              + " is not a loopback address, so the token and row data would cross the network in clear text."
              + " Give --tls-keystore, or --behind-tls-proxy if a proxy provides TLS.");
    }
    for (URI url : publicUrls) {
      if (!"https".equals(url.getScheme())
          || url.getHost() == null
          || url.getRawUserInfo() != null
          || url.getRawFragment() != null) {
        throw new AdminException(
            ErrorKind.INVALID_INPUT,
            "--public-url must be an https URL without a login or a fragment, as in https://cdc.example.com.");
      }
    }
    publicUrls = List.copyOf(publicUrls);
  }

  /** Returns the defaults for {@code port} on 127.0.0.1, with a generated token. */
  public static ConsoleOptions ofLoopback(int port) {
    return new ConsoleOptions(
        new InetSocketAddress(InetAddresses.forString("127.0.0.1"), port),
        AccessToken.generateToken(),
        null,
        false,
        List.of(),
        new MonitorOptions(false, MonitorOptions.DEFAULT_VALIDATION_ROWS_PER_SECOND));
  }
}
