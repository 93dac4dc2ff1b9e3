package io.wakeline.admin.plan;

import io.wakeline.admin.client.ConnectorId;
import io.wakeline.admin.client.DeployedConnector;
import io.wakeline.admin.client.PulsarGateway;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.admin.text.ShellCommandFormatter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The replacement of one connector's archive.
 *
 * @param bundledArchive this release's NAR for the connector
 * @param settingName the setting of the section {@code pulsar} that selects another archive
 */
record ArchiveUpgrade(
    DeployedConnector connector,
    ConnectorArchive archive,
    Path bundledArchive,
    String settingName) {

  /** Returns the equivalent pulsar-admin command. */
  String formatCommand() {
    return ShellCommandFormatter.formatCommand(
        connector.formatAdminCommand("update"),
        connector.kind() == DeployedConnector.Kind.FUNCTION ? "--jar" : "--archive",
        archive.location());
  }

  /** Gives the connector the new archive, and changes nothing else. */
  void replaceArchive(PulsarGateway pulsar) {
    ConnectorId id = connector.id();
    if (archive.isBuiltIn()) {
      // Without a file, the worker rejects this update as empty. It discards the file, and for the
      // Kubernetes runtime renews its stored copy of the built-in archive.
      ConnectorUpdateRequest request = new ConnectorUpdateRequest(id, null, archive.location());
      pulsar.applyUpdate(admin -> request.submit(admin, bundledArchive.toString(), false));
      return;
    }
    try {
      archive.submitConnector(
          pulsar,
          (admin, location, isFetchedByWorker) ->
              new ConnectorUpdateRequest(id, null, location)
                  .submit(admin, location, isFetchedByWorker));
    } catch (AdminException e) {
      throw new AdminException(e.getKind(), e.getMessage() + " " + describeUrlAlternative(), e);
    }
    if (archive.isFile()) {
      requireStoredArchive(pulsar);
    }
  }

  /**
   * Compares the worker's archive with the file. A worker can accept an upload and keep the old
   * archive, if that came from a URL or from its package service.
   */
  private void requireStoredArchive(PulsarGateway pulsar) {
    ConnectorId id = connector.id();
    try {
      Path download = Files.createTempFile("wakeline-archive", ".nar");
      try {
        // This endpoint serves sources and sinks too.
        pulsar.applyUpdate(
            admin ->
                admin
                    .functions()
                    .downloadFunction(download.toString(), id.tenant(), id.namespace(), id.name()));
        if (Files.mismatch(download, Path.of(archive.location())) != -1) {
          throw new AdminException(
              ErrorKind.FAILED,
              "The worker accepted the update of the %s, but its archive differs from %s. %s"
                  .formatted(connector, archive.location(), describeUrlAlternative()));
        }
      } finally {
        Files.deleteIfExists(download);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private String describeUrlAlternative() {
    return "If the %s was created from a URL or a package, set pulsar.%s to a URL of the new NAR that the worker can read."
        .formatted(connector.kind(), settingName);
  }
}
