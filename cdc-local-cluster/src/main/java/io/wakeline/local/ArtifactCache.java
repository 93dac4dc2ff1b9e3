package io.wakeline.local;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.commons.io.FileUtils;

/**
 * Caches the server distributions. They are downloaded once through the user's own Maven (so its
 * mirrors and proxies apply) into {@code $WAKELINE_CACHE}, or else into {@code wakeline} in the
 * user's cache directory.
 */
public final class ArtifactCache {
  private static final String DEPENDENCY_PLUGIN =
      "org.apache.maven.plugins:maven-dependency-plugin:3.8.1";
  private static final String COMPLETION_MARKER = ".complete";

  private final Path cacheDirectory;
  private final Consumer<String> progressListener;

  public ArtifactCache(Consumer<String> progressListener) {
    this.cacheDirectory =
        getDirectoryFromEnvironment("WAKELINE_CACHE")
            .or(
                () ->
                    getDirectoryFromEnvironment("XDG_CACHE_HOME")
                        .map(directory -> directory.resolve("wakeline")))
            .orElse(Path.of(System.getProperty("user.home"), ".cache", "wakeline"));
    this.progressListener = progressListener;
  }

  /** Returns the directory that the environment variable {@code variable} names, if it is set. */
  static Optional<Path> getDirectoryFromEnvironment(String variable) {
    return Optional.ofNullable(System.getenv(variable))
        .filter(value -> !value.isBlank())
        .map(value -> Path.of(value).toAbsolutePath());
  }

  /** Returns the path of one Maven artifact; {@code type} is {@code jar} or {@code zip}. */
  public Path resolveArtifact(String group, String name, String version, String type)
      throws IOException {
    String id = name + "-" + version;
    String coordinates = String.join(":", group, name, version, type);
    return getOrDownload(
            id,
            directory ->
                runMaven(directory, ".", DEPENDENCY_PLUGIN + ":copy", "-Dartifact=" + coordinates))
        .resolve(id + "." + type);
  }

  /**
   * Returns the directory with the jars that the resource {@code <name>-pom.xml} depends on, with
   * its {@code mavenProfiles} active.
   */
  Path resolveLibraries(String name, String version, String... mavenProfiles) throws IOException {
    DownloadAction downloadAction =
        directory ->
            runMaven(
                directory,
                "lib",
                "--file=" + Directories.extractResource(name + "-pom.xml", directory),
                "--activate-profiles=" + String.join(",", mavenProfiles),
                DEPENDENCY_PLUGIN + ":copy-dependencies",
                "-DincludeScope=runtime",
                "-Dserver.version=" + version);
    return getOrDownload(name + "-" + version, downloadAction).resolve("lib");
  }

  /**
   * Returns the directory that {@code variable} names, or else {@code relativePath} inside the
   * conda-forge package {@code name}, which is installed together with {@code otherPackages}.
   */
  public Path resolveInstallation(
      String variable, String name, String version, String relativePath, String... otherPackages)
      throws IOException {
    Optional<Path> configuredDirectory = getDirectoryFromEnvironment(variable);
    if (configuredDirectory.isPresent()) {
      return configuredDirectory.get();
    }
    String errorMessage =
        "%s %s is needed. Set %s to its home directory, or install micromamba to have it fetched."
            .formatted(name, version, variable);
    String spec = name + "=" + version;
    List<String> command =
        new ArrayList<>(
            List.of("micromamba", "create", "-y", "-q", "-p", "./env", "-c", "conda-forge", spec));
    command.addAll(List.of(otherPackages));
    DownloadAction downloadAction =
        directory -> CommandRunner.runChecked(errorMessage, directory, command);
    return getOrDownload(name + "-" + version, downloadAction).resolve("env").resolve(relativePath);
  }

  /** Returns {@code $JAVA<featureRelease>_HOME}, or else conda-forge's JDK of that release. */
  Path resolveJavaHome(int featureRelease) throws IOException {
    return resolveInstallation(
        "JAVA" + featureRelease + "_HOME", "openjdk", String.valueOf(featureRelease), "lib/jvm");
  }

  /** Returns the files in {@code libraryDirectory} whose names match {@code glob}. */
  static List<Path> listJars(Path libraryDirectory, String glob) throws IOException {
    List<Path> jars = new ArrayList<>();
    try (DirectoryStream<Path> matches = Files.newDirectoryStream(libraryDirectory, glob)) {
      matches.forEach(jars::add);
    }
    return jars;
  }

  private interface DownloadAction {
    void downloadTo(Path directory) throws IOException;
  }

  private Path getOrDownload(String id, DownloadAction downloadAction) throws IOException {
    Path directory = cacheDirectory.resolve(id);
    if (!Files.exists(directory.resolve(COMPLETION_MARKER))) {
      // A file lock excludes other processes, but not other threads.
      synchronized (ArtifactCache.class) {
        downloadUnderLock(directory, downloadAction);
      }
    }
    return directory;
  }

  /**
   * Runs one download at a time, also across processes, because Maven's local repository has no
   * locks.
   */
  private void downloadUnderLock(Path directory, DownloadAction downloadAction) throws IOException {
    Path lockFile = Files.createDirectories(cacheDirectory).resolve("lock");
    try (FileChannel lock =
        FileChannel.open(lockFile, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
      lock.lock();
      if (!Files.exists(directory.resolve(COMPLETION_MARKER))) {
        progressListener.accept(
            "Fetching " + directory.getFileName() + " into " + cacheDirectory + " (once)");
        FileUtils.deleteDirectory(directory.toFile());
        downloadAction.downloadTo(Files.createDirectories(directory));
        Files.createFile(directory.resolve(COMPLETION_MARKER));
      }
    }
  }

  private static void runMaven(Path directory, String outputDirectory, String... arguments) {
    List<String> command = new ArrayList<>(List.of("env", "MAVEN_OPTS=" + getMavenOptions()));
    command.addAll(
        List.of("mvn", "-q", "-B", "-DoutputDirectory=" + directory.resolve(outputDirectory)));
    command.addAll(List.of(arguments));
    CommandRunner.runChecked(
        "Maven could not fetch " + directory.getFileName() + ".", directory, command);
  }

  private static String getMavenOptions() {
    return "-XX:TieredStopAtLevel=1 " + System.getenv().getOrDefault("MAVEN_OPTS", "");
  }
}
