package io.wakeline.admin.config;

import io.wakeline.config.ConfigDefinition;
import io.wakeline.config.ConfigOption;
import io.wakeline.config.Configuration;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;

/** The {@code pulsar} section of the command's configuration. */
public final class PulsarSettings {
  public static final ConfigDefinition CATALOG = new ConfigDefinition("pulsar");

  public static final ConfigOption<String> SERVICE_URL =
      CATALOG.addOption(
          createUrlOption("serviceUrl", "pulsar", "+ssl", "The brokers.")
              .withDefault("pulsar://127.0.0.1:6650"));
  public static final ConfigOption<String> ADMIN_URL =
      CATALOG.addOption(
          createUrlOption(
                  "webServiceUrl",
                  "http",
                  "s",
                  "The admin API, with the functions worker's behind it.")
              .withDefault("http://127.0.0.1:8080"));
  public static final ConfigOption<String> TOKEN =
      CATALOG.addOption(ConfigOption.ofSecret("token", "A token to log in with."));
  public static final ConfigOption<String> AUTH_PLUGIN =
      CATALOG.addOption(
          ConfigOption.ofString(
              "authPlugin", "The class of another kind of login, such as OAuth2."));
  public static final ConfigOption<String> AUTH_PARAMS =
      CATALOG.addOption(ConfigOption.ofSecret("authParams", "The parameters of `authPlugin`."));
  public static final ConfigOption<String> TRUSTED_CERTIFICATES =
      CATALOG.addOption(
          ConfigOption.ofString(
              "tlsTrustCertsFilePath",
              "A PEM file of certificates to trust in place of the JDK's."));
  public static final ConfigOption<String> CERTIFICATE =
      CATALOG.addOption(
          ConfigOption.ofString(
              "tlsCertificateFilePath", "The client's certificate, as a PEM file."));
  public static final ConfigOption<String> PRIVATE_KEY =
      CATALOG.addOption(
          ConfigOption.ofString("tlsKeyFilePath", "The client's private key, as a PEM file."));
  public static final ConfigOption<Boolean> HOSTNAME_VERIFICATION =
      CATALOG.addOption(
          ConfigOption.ofBoolean(
              "tlsEnableHostnameVerification", true, "Whether a certificate must name its host."));
  public static final ConfigOption<String> SOURCE_ARCHIVE =
      CATALOG.addOption(createArchiveOption("sourceArchive", "source"));
  public static final ConfigOption<String> SINK_ARCHIVE =
      CATALOG.addOption(createArchiveOption("sinkArchive", "sink"));
  public static final ConfigOption<String> FUNCTION_ARCHIVE =
      CATALOG.addOption(
          ConfigOption.ofString(
              "functionArchive",
              "The NAR that `upgrade` gives a function that hosts the engine: a file to upload, or a URL that the worker can read. Without it, the built-in function or else this release's NAR."));
  public static final ConfigOption<String> ROW_FUNCTION_ARCHIVE =
      CATALOG.addOption(
          ConfigOption.ofString(
              "rowFunctionArchive",
              "The NAR that `apply` and `upgrade` give the row function: a file to upload, a URL that the worker can read, or `builtin://NAME`. Without it, this release's NAR."));
  public static final ConfigOption<String> SOURCE_SECRETS =
      CATALOG.addOption(createSecretsOption("source"));
  public static final ConfigOption<String> SINK_SECRETS =
      CATALOG.addOption(createSecretsOption("sink"));
  public static final ConfigOption<List<String>> CONNECTOR_NAMESPACES =
      CATALOG.addOption(
          ConfigOption.ofList(
                  "connectorNamespaces",
                  "Where to look for connectors, besides the namespace of the topics.")
              .withDefault("public/default"));

  public static final List<ConfigOption<String>> TLS_FILES =
      List.of(TRUSTED_CERTIFICATES, CERTIFICATE, PRIVATE_KEY);

  private PulsarSettings() {}

  /**
   * Adds an error to {@code settings} for each problem that parsing a single value cannot detect.
   */
  static void validateCombinations(Configuration settings) {
    if (settings.isSet(TOKEN) && settings.isSet(AUTH_PLUGIN)) {
      settings.addError("token and authPlugin are two ways to log in. Keep one.");
    }
    if (settings.isSet(AUTH_PARAMS) && !settings.isSet(AUTH_PLUGIN)) {
      settings.addError("authParams needs authPlugin.");
    }
    if (settings.isSet(CERTIFICATE) != settings.isSet(PRIVATE_KEY)) {
      settings.addError("tlsCertificateFilePath and tlsKeyFilePath must be given together.");
    }
    KubernetesSecrets.parseSecrets(settings, SOURCE_SECRETS);
    KubernetesSecrets.parseSecrets(settings, SINK_SECRETS);
    for (String namespace : settings.get(CONNECTOR_NAMESPACES)) {
      if (!namespace.matches("[-=:.\\w]+/[-=:.\\w]+")) {
        settings.addError(
            "connectorNamespaces has '" + namespace + "'. Write each as tenant/namespace.");
      }
    }
    for (ConfigOption<String> fileOption : TLS_FILES) {
      settings
          .getOptional(fileOption)
          .filter(path -> !Files.isReadable(Path.of(path)))
          .ifPresent(path -> settings.addError(fileOption.getName() + " cannot be read: " + path));
    }
  }

  private static ConfigOption<String> createUrlOption(
      String name, String scheme, String tlsSuffix, String description) {
    Function<String, String> parser =
        text -> {
          boolean hasValidScheme =
              text.startsWith(scheme + "://") || text.startsWith(scheme + tlsSuffix + "://");
          if (!hasValidScheme || !text.matches(".*://[^\\s@/][^\\s@]*")) {
            throw new IllegalArgumentException();
          }
          return text;
        };
    String typeDescription =
        "a URL that starts with %s:// or %s://".formatted(scheme, scheme + tlsSuffix);
    return ConfigOption.of(name, typeDescription, parser, description);
  }

  private static ConfigOption<String> createSecretsOption(String connectorKind) {
    return ConfigOption.ofString(
        connectorKind + "Secrets.*",
        "Environment variables that a new "
            + connectorKind
            + " gets from Kubernetes secrets, each as `VARIABLE: {path: SECRET_NAME, key: KEY}`.");
  }

  private static ConfigOption<String> createArchiveOption(String name, String connectorKind) {
    return ConfigOption.ofString(
        name,
        "The NAR that `enable` and `upgrade` give a "
            + connectorKind
            + ": a file to upload, or a URL that the worker can read. Without it, the built-in"
            + " connector or else this release's NAR.");
  }
}
