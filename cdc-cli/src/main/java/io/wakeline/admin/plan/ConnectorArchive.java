package io.wakeline.admin.plan;

import io.wakeline.admin.client.ConnectorAdmin;
import io.wakeline.admin.client.DeployedConnector;
import io.wakeline.admin.client.PulsarGateway;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.config.ConfigOption;
import io.wakeline.config.Configuration;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.apache.pulsar.client.admin.PulsarAdmin;
import org.apache.pulsar.client.admin.PulsarAdminException;
import org.apache.pulsar.common.io.ConnectorDefinition;

/** The NAR from which a connector is created: a built-in one, a URL or a file. */
record ConnectorArchive(String location) {
  static final String BUILT_IN_SCHEME = "builtin://";

  /**
   * Creates or updates a connector from {@code location}. The worker fetches the archive if {@code
   * isFetchedByWorker} is true; otherwise the archive is uploaded or built in.
   */
  interface SubmitOperation {
    void execute(PulsarAdmin admin, String location, boolean isFetchedByWorker)
        throws PulsarAdminException;
  }

  /**
   * Returns the archive that {@code setting} names, or else Wakeline's built-in connector, or else
   * {@code bundledArchive}.
   */
  static ConnectorArchive selectArchive(
      Configuration settings,
      ConfigOption<String> setting,
      Optional<List<ConnectorDefinition>> builtInConnectors,
      Function<ConnectorDefinition, String> getMainClass,
      Path bundledArchive) {
    Optional<String> builtInLocation =
        builtInConnectors.orElse(List.of()).stream()
            .filter(
                c ->
                    Objects.toString(getMainClass.apply(c), "")
                        .startsWith(ConnectorAdmin.CONNECTOR_CLASS_PREFIX))
            .map(c -> BUILT_IN_SCHEME + c.getName())
            .findFirst();
    return fromLocation(
        settings.getOptional(setting).or(() -> builtInLocation).orElse(bundledArchive.toString()),
        setting);
  }

  /**
   * Returns the archive at {@code location}. The error for a missing file names {@code setting}.
   */
  static ConnectorArchive fromLocation(String location, ConfigOption<String> setting) {
    if (isUrl(location)) {
      return new ConnectorArchive(location);
    } else if (!Files.isRegularFile(Path.of(location))) {
      throw new AdminException(
          ErrorKind.INVALID_INPUT,
          location + " does not exist. Check pulsar." + setting.getName() + ".");
    }
    return new ConnectorArchive(Path.of(location).toAbsolutePath().toString());
  }

  boolean isBuiltIn() {
    return location.startsWith(BUILT_IN_SCHEME);
  }

  boolean isFile() {
    return !isUrl(location);
  }

  /** Returns the pulsar-admin options that select this archive. */
  List<String> toAdminOptions(DeployedConnector.Kind kind) {
    return isBuiltIn()
        ? List.of("--" + kind + "-type", location.substring(BUILT_IN_SCHEME.length()))
        : List.of("--archive", location);
  }

  void submitConnector(PulsarGateway pulsar, SubmitOperation submitOperation) {
    if (!trySubmitFileUrl(pulsar, submitOperation)) {
      boolean isFetchedByWorker = isUrl(location) && !isBuiltIn();
      pulsar.applyUpdate(admin -> submitOperation.execute(admin, location, isFetchedByWorker));
    }
  }

  /**
   * Requests that a worker on this machine read the archive by file URL, and returns whether it
   * did. A standalone broker cannot start an uploaded archive again after its own restart, so this
   * is tried first. The worker may not be permitted to read the file.
   */
  private boolean trySubmitFileUrl(PulsarGateway pulsar, SubmitOperation submitOperation) {
    if (isUrl(location)
        || !pulsar.getAdminUrl().matches("\\w+://(127\\.[\\d.]+|localhost)([:/].*)?")) {
      return false;
    }
    return pulsar.tryApplyUpdate(
        admin -> submitOperation.execute(admin, Path.of(location).toUri().toString(), true));
  }

  private static boolean isUrl(String location) {
    return location.matches("\\w+:/.*");
  }
}
