package io.wakeline.local;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** The jars and the JDK that run one release of Pulsar. */
public final class PulsarDistribution {
  private static final String BUNDLED_WITH_LAUNCHER =
      "{pulsar-*-api,pulsar-io-core,avro,gson,guava,"
          + "jackson-core,jackson-databind,jackson-annotations,protobuf-java,log4j,disruptor,slf4j-api,"
          + "commons-codec,commons-compress,commons-io,commons-lang3}-*.jar";

  private final ArtifactCache artifactCache;
  private final String version;

  public PulsarDistribution(ArtifactCache artifactCache, String version) {
    this.artifactCache = artifactCache;
    this.version = version;
  }

  /** Returns the directory with the jars of the broker and the functions worker. */
  public Path resolveLibraries() throws IOException {
    String loggingProfile =
        version.matches("(2\\.\\d+|3\\.[012])\\..*")
            ? "slf4j1"
            : isVersion5() ? "unmanaged" : "slf4j2";
    return artifactCache.resolveLibraries("pulsar", version, loggingProfile);
  }

  Path resolveJavaHome() throws IOException {
    return isVersion5() ? artifactCache.resolveJavaHome(21) : JavaCommandBuilder.CURRENT_JAVA_HOME;
  }

  /**
   * Builds the class path of a connector instance. The launcher's jar bundles Pulsar's APIs and a
   * few libraries, and is not published for every release. For versions other than 4.0, the
   * broker's own jars of those libraries precede it.
   */
  String buildInstanceClassPath() throws IOException {
    List<Path> jars = new ArrayList<>();
    if (!version.startsWith("4.0.")) {
      jars.addAll(ArtifactCache.listJars(resolveLibraries(), BUNDLED_WITH_LAUNCHER));
    }
    jars.add(
        artifactCache.resolveArtifact(
            "org.apache.pulsar",
            "pulsar-functions-runtime-all",
            PulsarStandalone.TOOLS_VERSION,
            "jar"));
    return jars.stream().map(Path::toString).collect(Collectors.joining(":"));
  }

  private boolean isVersion5() {
    return version.startsWith("5.");
  }
}
