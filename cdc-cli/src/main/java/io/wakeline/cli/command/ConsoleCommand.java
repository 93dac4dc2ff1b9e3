package io.wakeline.cli.command;

import io.wakeline.admin.AdminServices;
import io.wakeline.admin.client.PollingDeadline;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.admin.monitor.MonitorOptions;
import io.wakeline.cli.output.ConsolePrinter;
import io.wakeline.cli.output.ExitCode;
import io.wakeline.config.Configuration;
import io.wakeline.console.ConsoleOptions;
import io.wakeline.console.ConsoleServer;
import io.wakeline.console.http.AccessToken;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "console",
    description = {
      "Serve the web console, its JSON API and /metrics, until Ctrl-C.",
      "It also runs the continuous validation of each table whose definition asks for it."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  ./cdc console -c production.yaml",
      "  ./cdc console --read-only --token-file token",
      "  ./cdc console --bind 0.0.0.0 --behind-tls-proxy \\",
      "      --public-url https://cdc.example.com --token-file token"
    })
final class ConsoleCommand extends ClusterCommand {
  private static final int MAX_PORT = 65_535;

  @Option(names = "--port", paramLabel = "PORT", description = "0 picks a free one. Default: 8088.")
  int port = ConsoleOptions.DEFAULT_PORT;

  @Option(
      names = "--bind",
      paramLabel = "ADDRESS",
      description =
          "Default: 127.0.0.1. Any but a loopback address needs --tls-keystore or --behind-tls-proxy.")
  String bindAddress = "127.0.0.1";

  @Option(
      names = "--token-file",
      paramLabel = "FILE",
      description = "The access token. Default: a new one, which is printed in a link.")
  @Nullable Path tokenFile;

  @Option(names = "--read-only", description = "Refuse every action.")
  boolean isReadOnly;

  @Option(
      names = "--tls-keystore",
      paramLabel = "FILE",
      description = "Serve HTTPS, with the key and certificate in this PKCS12 or JKS file.")
  @Nullable Path keyStoreFile;

  @Option(
      names = "--tls-password-file",
      paramLabel = "FILE",
      description = "The password of --tls-keystore.")
  @Nullable Path keyStorePasswordFile;

  @Option(
      names = "--behind-tls-proxy",
      description = "State that a proxy in front of the console provides TLS.")
  boolean isBehindTlsProxy;

  @Option(
      names = "--public-url",
      paramLabel = "URL",
      description = "An https URL under which clients reach the console; repeatable.")
  List<URI> publicUrls = new ArrayList<>();

  @Option(
      names = "--validation-rate",
      paramLabel = "ROWS",
      description =
          "Rows a second that validation reads, over all tables. Default: "
              + MonitorOptions.DEFAULT_VALIDATION_ROWS_PER_SECOND
              + ".")
  int validationRowsPerSecond = MonitorOptions.DEFAULT_VALIDATION_ROWS_PER_SECOND;

  @Override
  ExitCode run(AdminServices services, ConsolePrinter terminal) {
    try (ConsoleServer server = new ConsoleServer(services, createOptions())) {
      // A token from a file is a lasting secret, and standard output may be a log.
      String url = tokenFile == null ? server.getSignInUrl() : server.getUrl();
      terminal.printResult(Map.of("url", url), () -> "The console is at " + url);
      terminal.printNotice("Ctrl-C stops it.");
      PollingDeadline.sleep(Duration.ofMillis(Long.MAX_VALUE));
    }
    return ExitCode.OK;
  }

  private ConsoleOptions createOptions() {
    if (port < 0 || port > MAX_PORT) {
      throw new AdminException(
          ErrorKind.INVALID_INPUT, "--port must be from 0 to " + MAX_PORT + ".");

    } else if (keyStoreFile == null && keyStorePasswordFile != null) {
      throw new AdminException(
          ErrorKind.INVALID_INPUT, "--tls-password-file needs --tls-keystore.");
    }
    String password =
        keyStorePasswordFile == null ? "" : readSecret("--tls-password-file", keyStorePasswordFile);
    return new ConsoleOptions(
        new InetSocketAddress(bindAddress, port),
        tokenFile == null
            ? AccessToken.generateToken()
            : AccessToken.parse(readSecret("--token-file", tokenFile)),
        keyStoreFile == null ? null : new ConsoleOptions.TlsKeyStore(keyStoreFile, password),
        isBehindTlsProxy,
        publicUrls,
        new MonitorOptions(isReadOnly, validationRowsPerSecond));
  }

  private static String readSecret(String optionName, Path file) {
    try {
      return Configuration.readSecretFile(optionName, file.toString());
    } catch (IllegalArgumentException e) {
      throw new AdminException(ErrorKind.INVALID_INPUT, String.valueOf(e.getMessage()), e);
    }
  }
}
