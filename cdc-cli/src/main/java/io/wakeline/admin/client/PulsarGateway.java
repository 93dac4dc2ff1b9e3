package io.wakeline.admin.client;

import io.wakeline.admin.config.PulsarSettings;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.config.Configuration;
import io.wakeline.version.ServerProduct;
import io.wakeline.version.ServerVersion;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.apache.pulsar.client.admin.PulsarAdmin;
import org.apache.pulsar.client.admin.PulsarAdminException;
import org.apache.pulsar.client.api.Authentication;
import org.apache.pulsar.client.api.AuthenticationFactory;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.jspecify.annotations.Nullable;

/**
 * Wraps Pulsar's admin and messaging APIs. Each client is opened on first use, and its errors are
 * translated into messages that name the fix.
 */
public final class PulsarGateway implements AutoCloseable {
  private static final int BAD_REQUEST = 400;
  private static final int UNAUTHORIZED = 401;
  private static final int FORBIDDEN = 403;
  private static final int NOT_FOUND = 404;
  private static final Duration TIMEOUT = Duration.ofSeconds(10);
  private static final Duration QUERY_TIMEOUT = Duration.ofSeconds(20);

  /** The timeout of an update, which may upload an archive that the worker then unpacks. */
  private static final Duration UPDATE_TIMEOUT = Duration.ofMinutes(5);

  /** A read-only request to the admin API. */
  public interface AdminQuery<T> {
    @Nullable T execute(PulsarAdmin admin) throws PulsarAdminException;
  }

  /** A request to the admin API that modifies state. */
  public interface AdminUpdate {
    void execute(PulsarAdmin admin) throws PulsarAdminException;
  }

  /** An operation that uses readers, consumers or producers. */
  public interface ClientOperation<T> {
    T execute(PulsarClient client) throws IOException;
  }

  private final Configuration settings;
  private final LazyConnection<PulsarAdmin> queryClient =
      new LazyConnection<>(() -> openAdmin(QUERY_TIMEOUT));
  private final LazyConnection<PulsarAdmin> updateClient =
      new LazyConnection<>(() -> openAdmin(UPDATE_TIMEOUT));
  private final LazyConnection<PulsarClient> client = new LazyConnection<>(this::openClient);

  public PulsarGateway(Configuration settings) {
    this.settings = settings;
  }

  public String getAdminUrl() {
    return settings.get(PulsarSettings.ADMIN_URL);
  }

  /**
   * Builds the clients in the background while the caller connects to Cassandra, since each takes
   * about a second. A failure recurs when the client is first used.
   */
  public void openClientsAsync() {
    var unused = CompletableFuture.runAsync(queryClient::get).thenRun(client::get);
  }

  /** Returns the version of the responding broker, or empty if it does not show it. */
  public Optional<ServerVersion> fetchVersion() {
    return queryAdminIfPermitted(admin -> admin.brokers().getVersion())
        .map(version -> new ServerVersion(ServerProduct.PULSAR, version));
  }

  /** Returns the result of {@code query}, or empty if the requested resource does not exist. */
  public <T> Optional<T> queryAdmin(AdminQuery<T> query) {
    try {
      return Optional.ofNullable(query.execute(queryClient.get()));
    } catch (PulsarAdminException e) {
      if (e.getStatusCode() == NOT_FOUND) {
        return Optional.empty();
      }
      throw translateException(e);
    }
  }

  /** Like {@link #queryAdmin}, but also empty if the role lacks the permission. */
  <T> Optional<T> queryAdminIfPermitted(AdminQuery<T> query) {
    try {
      return queryAdmin(query);
    } catch (AdminException e) {
      if (getHttpStatus(e) == UNAUTHORIZED || getHttpStatus(e) == FORBIDDEN) {
        return Optional.empty();
      }
      throw e;
    }
  }

  public void applyUpdate(AdminUpdate update) {
    try {
      update.execute(updateClient.get());
    } catch (PulsarAdminException e) {
      throw translateException(e);
    }
  }

  /**
   * Applies {@code update}, and returns false if the worker rejects the connector or the state
   * transition.
   */
  public boolean tryApplyUpdate(AdminUpdate update) {
    try {
      applyUpdate(update);
      return true;
    } catch (AdminException e) {
      if (getHttpStatus(e) != BAD_REQUEST) {
        throw e;
      }
      return false;
    }
  }

  public <T> T callWithClient(ClientOperation<T> operation) {
    try {
      return operation.execute(client.get());
    } catch (UncheckedIOException e) {
      // The data could not be decoded, for example a checkpoint written by a later release.
      throw new AdminException(ErrorKind.FAILED, String.valueOf(e.getMessage()), e);
    } catch (IOException | CompletionException e) {
      throw new AdminException(
          ErrorKind.UNREACHABLE,
          "Pulsar at %s failed: %s. Check pulsar.serviceUrl and the login."
              .formatted(
                  settings.get(PulsarSettings.SERVICE_URL), AdminException.getRootMessage(e)),
          e);
    }
  }

  /**
   * Returns the HTTP status of the admin API error that caused {@code failure}, or 0 if there is
   * none.
   */
  static int getHttpStatus(AdminException failure) {
    return failure.getCause() instanceof PulsarAdminException e && e.getHttpError() != null
        ? e.getStatusCode()
        : 0;
  }

  @Override
  public void close() {
    queryClient.ifOpen(PulsarAdmin::close);
    updateClient.ifOpen(PulsarAdmin::close);
    // Every sent message has been acknowledged, so the result of the close is irrelevant.
    client.ifOpen(
        openedClient -> {
          var unused = openedClient.closeAsync();
        });
  }

  private AdminException translateException(PulsarAdminException e) {
    if (e instanceof PulsarAdminException.NotAuthorizedException
        || e.getStatusCode() == FORBIDDEN) {
      return new AdminException(
          ErrorKind.UNREACHABLE,
          "Pulsar at %s refused the login or the request: %s. Check pulsar.token and its role's permissions."
              .formatted(getAdminUrl(), e.getMessage()),
          e);
    }
    for (Throwable cause = e; cause != null; cause = cause.getCause()) {
      if (cause instanceof IOException || cause instanceof PulsarAdminException.TimeoutException) {
        return new AdminException(
            ErrorKind.UNREACHABLE,
            "Pulsar cannot be reached at %s: %s. Start it, or set pulsar.webServiceUrl."
                .formatted(getAdminUrl(), AdminException.getRootMessage(e)),
            e);
      }
    }
    return new AdminException(ErrorKind.FAILED, "Pulsar refused: " + e.getMessage(), e);
  }

  private PulsarAdmin openAdmin(Duration timeout) {
    try {
      return PulsarAdmin.builder()
          .loadConf(getTlsProperties())
          .serviceHttpUrl(getAdminUrl())
          .authentication(createAuthentication())
          .connectionTimeout((int) TIMEOUT.toSeconds(), TimeUnit.SECONDS)
          .readTimeout((int) timeout.toSeconds(), TimeUnit.SECONDS)
          .requestTimeout((int) timeout.toSeconds(), TimeUnit.SECONDS)
          .build();
    } catch (PulsarClientException | RuntimeException e) {
      throw createSettingsException(e);
    }
  }

  private PulsarClient openClient() {
    try {
      return PulsarClient.builder()
          .loadConf(getTlsProperties())
          .serviceUrl(settings.get(PulsarSettings.SERVICE_URL))
          .authentication(createAuthentication())
          .ioThreads(1)
          .listenerThreads(1)
          .operationTimeout((int) TIMEOUT.toSeconds(), TimeUnit.SECONDS)
          .build();
    } catch (PulsarClientException | RuntimeException e) {
      throw createSettingsException(e);
    }
  }

  /** Returns the TLS settings under the property names that Pulsar's clients use. */
  private Map<String, Object> getTlsProperties() {
    Map<String, Object> properties = new HashMap<>();
    properties.put(
        "tlsHostnameVerificationEnable", settings.get(PulsarSettings.HOSTNAME_VERIFICATION));
    for (var fileOption : PulsarSettings.TLS_FILES) {
      settings
          .getOptional(fileOption)
          .ifPresent(path -> properties.put(fileOption.getName(), path));
    }
    return properties;
  }

  private Authentication createAuthentication() {
    Optional<String> token = settings.getOptional(PulsarSettings.TOKEN);
    if (token.isPresent()) {
      return AuthenticationFactory.token(token.get());
    }
    String plugin = settings.getOptional(PulsarSettings.AUTH_PLUGIN).orElse("");
    try {
      return AuthenticationFactory.create(
          plugin, settings.getOptional(PulsarSettings.AUTH_PARAMS).orElse(""));
    } catch (PulsarClientException | RuntimeException e) {
      // A plugin's own message may quote its parameters.
      throw new AdminException(
          ErrorKind.INVALID_INPUT,
          "pulsar.authPlugin "
              + plugin
              + " cannot be loaded, or does not accept pulsar.authParams.");
    }
  }

  private static AdminException createSettingsException(Exception e) {
    return e instanceof AdminException failure
        ? failure
        : new AdminException(
            ErrorKind.INVALID_INPUT,
            "The pulsar settings cannot be used: " + AdminException.getRootMessage(e),
            e);
  }
}
