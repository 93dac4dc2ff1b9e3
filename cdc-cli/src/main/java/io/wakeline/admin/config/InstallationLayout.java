package io.wakeline.admin.config;

import java.nio.file.Files;
import java.nio.file.Path;

/** Locates the artifacts in a source checkout or an unpacked release. */
public record InstallationLayout(Path homeDirectory) {
  /**
   * Returns the layout under the system property {@code wakeline.home}, which the {@code cdc}
   * script sets to its own directory.
   */
  public static InstallationLayout fromScript() {
    return new InstallationLayout(
        Path.of(System.getProperty("wakeline.home", "")).toAbsolutePath());
  }

  public Path getAgentJar() {
    return resolveArtifact("cdc-agent", "agent", "cdc-agent.jar");
  }

  public Path getSourceNar() {
    return resolveArtifact("cdc-source-nar", "connectors", "cdc-source.nar");
  }

  public Path getFunctionNar() {
    return resolveArtifact("dedup-function", "functions", "dedup-function.nar");
  }

  public Path getSinkNar() {
    return resolveArtifact("es-sink", "connectors", "es-sink.nar");
  }

  public Path getRowFunctionNar() {
    return resolveArtifact("row-function", "connectors", "row-function.nar");
  }

  private Path resolveArtifact(String module, String releaseDirectory, String fileName) {
    Path moduleDirectory = homeDirectory.resolve(module);
    return (Files.isDirectory(moduleDirectory)
            ? moduleDirectory.resolve("target")
            : homeDirectory.resolve(releaseDirectory))
        .resolve(fileName);
  }
}
