package io.wakeline.admin.plan;

import io.wakeline.admin.client.ConnectorId;
import io.wakeline.admin.client.DeployedConnector;
import io.wakeline.admin.client.PulsarGateway;
import io.wakeline.admin.config.InstallationLayout;
import io.wakeline.admin.config.PulsarSettings;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.config.ConfigOption;
import io.wakeline.config.Configuration;
import io.wakeline.version.WakelineRelease;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.apache.pulsar.client.admin.PulsarAdmin;
import org.apache.pulsar.client.admin.PulsarAdminException;
import org.jspecify.annotations.Nullable;

/** Selects the archive to which a deployed connector is upgraded. */
public final class UpgradeArchiveSelector {
  /** A built-in source, sink or function of the worker. */
  private record BuiltInArchive(
      String name, @Nullable String className, @Nullable String description) {
    String getLocation() {
      return ConnectorArchive.BUILT_IN_SCHEME + name;
    }
  }

  private final Configuration settings;
  private final PulsarGateway pulsar;
  private final InstallationLayout installation;

  public UpgradeArchiveSelector(
      Configuration settings, PulsarGateway pulsar, InstallationLayout installation) {
    this.settings = settings;
    this.pulsar = pulsar;
    this.installation = installation;
  }

  /**
   * Selects the archive that a setting names, or else the connector's built-in archive, or else
   * this release's NAR.
   *
   * @throws AdminException if the archive is missing, or is built in and of another release
   */
  ArchiveUpgrade selectUpgrade(DeployedConnector connector) {
    return switch (connector.kind()) {
      case SINK -> selectUpgrade(connector, PulsarSettings.SINK_ARCHIVE, installation.getSinkNar());
      case SOURCE ->
          selectUpgrade(connector, PulsarSettings.SOURCE_ARCHIVE, installation.getSourceNar());
      case FUNCTION ->
          connector.isRowFunction()
              ? selectUpgrade(
                  connector, PulsarSettings.ROW_FUNCTION_ARCHIVE, installation.getRowFunctionNar())
              : selectUpgrade(
                  connector, PulsarSettings.FUNCTION_ARCHIVE, installation.getFunctionNar());
    };
  }

  private ArchiveUpgrade selectUpgrade(
      DeployedConnector connector, ConfigOption<String> setting, Path bundledArchive) {
    List<BuiltInArchive> builtInArchives =
        pulsar.queryAdmin(admin -> listBuiltInArchives(admin, connector.kind())).orElse(List.of());
    ConnectorArchive archive =
        ConnectorArchive.fromLocation(
            settings
                .getOptional(setting)
                .or(() -> findBuiltInLocation(connector, builtInArchives))
                .orElse(bundledArchive.toString()),
            setting);
    if (archive.isBuiltIn()
        && builtInArchives.stream()
            .filter(builtIn -> builtIn.getLocation().equals(archive.location()))
            .map(builtIn -> String.valueOf(builtIn.description()))
            .noneMatch(description -> description.endsWith(WakelineRelease.DESCRIPTION_SUFFIX))) {
      throw new AdminException(
          ErrorKind.FAILED,
          "The %s runs %s, which on the worker is not this release's. Copy %s over it on every worker, run `pulsar-admin %ss reload` against each or restart it, and repeat this command. Nothing was changed."
              .formatted(connector, archive.location(), bundledArchive, connector.kind()));
    }
    return new ArchiveUpgrade(connector, archive, bundledArchive, setting.getName());
  }

  /**
   * The worker does not say whether a function is built in, so one that can be is assumed to be.
   */
  private Optional<String> findBuiltInLocation(
      DeployedConnector connector, List<BuiltInArchive> builtInArchives) {
    ConnectorId id = connector.id();
    return switch (connector.kind()) {
      case SINK ->
          pulsar.queryAdmin(
              admin -> admin.sinks().getSink(id.tenant(), id.namespace(), id.name()).getArchive());
      case SOURCE ->
          pulsar.queryAdmin(
              admin ->
                  admin.sources().getSource(id.tenant(), id.namespace(), id.name()).getArchive());
      case FUNCTION ->
          builtInArchives.stream()
              .filter(builtIn -> connector.className().equals(builtIn.className()))
              .map(BuiltInArchive::getLocation)
              .findFirst();
    };
  }

  private static List<BuiltInArchive> listBuiltInArchives(
      PulsarAdmin admin, DeployedConnector.Kind kind) throws PulsarAdminException {
    return switch (kind) {
      case SINK ->
          admin.sinks().getBuiltInSinks().stream()
              .map(c -> new BuiltInArchive(c.getName(), c.getSinkClass(), c.getDescription()))
              .toList();
      case SOURCE ->
          admin.sources().getBuiltInSources().stream()
              .map(c -> new BuiltInArchive(c.getName(), c.getSourceClass(), c.getDescription()))
              .toList();
      case FUNCTION ->
          admin.functions().getBuiltInFunctions().stream()
              .map(f -> new BuiltInArchive(f.getName(), f.getFunctionClass(), f.getDescription()))
              .toList();
    };
  }
}
