package io.wakeline.console;

import com.google.common.net.InetAddresses;
import io.wakeline.admin.AdminServices;
import io.wakeline.admin.client.CassandraTableName;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.admin.inspect.TableActivityService;
import io.wakeline.admin.job.JobRegistry;
import io.wakeline.admin.monitor.ClusterMonitor;
import io.wakeline.console.api.InspectionRoutes;
import io.wakeline.console.api.JobRoutes;
import io.wakeline.console.api.StatusRoutes;
import io.wakeline.console.api.TableOperationFactory;
import io.wakeline.console.http.ApiHandler;
import io.wakeline.console.http.ApiRoute;
import io.wakeline.console.http.OriginGuardHandler;
import java.io.IOException;
import java.net.InetAddress;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.time.Clock;
import java.util.List;
import java.util.stream.Stream;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.ContextHandler;
import org.eclipse.jetty.server.handler.ResourceHandler;
import org.eclipse.jetty.util.component.LifeCycle;
import org.eclipse.jetty.util.resource.ResourceFactory;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/**
 * The running console: its HTTP server, and the monitor, jobs and tails that all its pages share.
 */
public final class ConsoleServer implements AutoCloseable {
  private static final int MAX_THREAD_COUNT = 64;
  private static final String PAGES_DIRECTORY = "io/wakeline/console/web/";
  private static final String PREACT_DIRECTORY = "META-INF/resources/webjars/preact/10.27.2/";
  private static final String UPLOT_DIRECTORY = "META-INF/resources/webjars/uplot/1.6.30/";

  private final ConsoleOptions options;
  private final Server server;
  private final ServerConnector connector;
  private final ClusterMonitor monitor;
  private final TableActivityService activity;
  private final JobRegistry jobs;

  /**
   * Binds the port and starts to serve. The Cassandra, Pulsar and search servers need not be up.
   */
  public ConsoleServer(AdminServices services, ConsoleOptions options) {
    this.options = options;
    server = new Server(new QueuedThreadPool(MAX_THREAD_COUNT, 4));
    connector = openConnector(server, options);
    monitor = services.startMonitor(options.monitorOptions());
    activity = services.createActivityService();
    jobs = new JobRegistry(Clock.systemUTC(), this::refreshTable);
    boolean isReadOnly = options.monitorOptions().isReadOnly();
    List<ApiRoute> routes =
        Stream.of(
                new StatusRoutes(monitor, jobs, isReadOnly).listRoutes(),
                new InspectionRoutes(services, activity).listRoutes(),
                new JobRoutes(new TableOperationFactory(services), jobs).listRoutes())
            .flatMap(List::stream)
            .toList();
    server.setHandler(
        new OriginGuardHandler(
            options.publicUrls(),
            new Handler.Sequence(
                new ApiHandler(options.token(), isReadOnly, routes),
                createResourceHandler("/preact", PREACT_DIRECTORY),
                createResourceHandler("/uplot", UPLOT_DIRECTORY),
                createResourceHandler("/", PAGES_DIRECTORY))));
    try {
      server.start();
    } catch (Exception e) {
      close();
      throw new AdminException(
          ErrorKind.FAILED, "The console cannot start: " + AdminException.getRootMessage(e), e);
    }
  }

  /** Returns the URL for a browser: the first public one, or else the bound address. */
  public String getUrl() {
    if (!options.publicUrls().isEmpty()) {
      return options.publicUrls().get(0).toString().replaceFirst("/?$", "/");
    }
    InetAddress address = options.address().getAddress();
    return "%s://%s:%d/"
        .formatted(
            options.keyStore() == null ? "http" : "https",
            address.isAnyLocalAddress() ? "localhost" : InetAddresses.toUriString(address),
            getPort());
  }

  /** Returns the URL with the token, which signs a browser in. */
  public String getSignInUrl() {
    return getUrl() + options.token().formatLinkFragment();
  }

  public int getPort() {
    return connector.getLocalPort();
  }

  @Override
  public void close() {
    try (monitor;
        activity;
        jobs;
        connector) {
      LifeCycle.stop(server);
    }
  }

  private void refreshTable(CassandraTableName table) {
    activity.invalidateTable(table);
    monitor.requestPoll();
  }

  private Handler createResourceHandler(String contextPath, String classPathDirectory) {
    ResourceHandler resources = new ResourceHandler();
    resources.setBaseResource(
        ResourceFactory.of(server)
            .newResource(ConsoleServer.class.getResource("/" + classPathDirectory)));
    resources.setDirAllowed(false);
    resources.setWelcomeFiles("index.html");
    return new ContextHandler(resources, contextPath);
  }

  private static ServerConnector openConnector(Server server, ConsoleOptions options) {
    HttpConfiguration http = new HttpConfiguration();
    http.setSendServerVersion(false);
    ConsoleOptions.TlsKeyStore keyStore = options.keyStore();
    ServerConnector connector;
    if (keyStore == null) {
      connector = new ServerConnector(server, new HttpConnectionFactory(http));
    } else {
      // OriginGuardHandler checks Host, and a probe by IP address sends no SNI.
      http.addCustomizer(new SecureRequestCustomizer(/* sniHostCheck= */ false));
      connector =
          new ServerConnector(server, loadKeyStore(keyStore), new HttpConnectionFactory(http));
    }
    connector.setHost(options.address().getAddress().getHostAddress());
    connector.setPort(options.address().getPort());
    server.addConnector(connector);
    try {
      connector.open();
    } catch (IOException e) {
      throw new AdminException(
          ErrorKind.FAILED,
          "Cannot listen on %s:%d: %s. Stop what uses it, or give ./cdc console another --port."
              .formatted(
                  connector.getHost(), connector.getPort(), AdminException.getRootMessage(e)),
          e);
    }
    return connector;
  }

  private static SslContextFactory.Server loadKeyStore(ConsoleOptions.TlsKeyStore keyStore) {
    SslContextFactory.Server factory = new SslContextFactory.Server();
    try {
      factory.setKeyStore(
          KeyStore.getInstance(keyStore.file().toFile(), keyStore.password().toCharArray()));
    } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
      throw new AdminException(
          ErrorKind.INVALID_INPUT,
          "--tls-keystore cannot be loaded: %s. Check that it is a PKCS12 or JKS file, and --tls-password-file."
              .formatted(e.getMessage()),
          e);
    }
    factory.setKeyStorePassword(keyStore.password());
    return factory;
  }
}
