package io.wakeline.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.local.ArtifactCache;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Links every NAR against the jars that a connector sees in each line of Pulsar. It starts no
 * server. A member that an older release lacks must be called with a fallback, and listed here.
 */
class PulsarLinkageIT {
  private static final List<String> API_ARTIFACTS =
      List.of(
          "pulsar-client-api", "pulsar-client-admin-api", "pulsar-functions-api", "pulsar-io-core");

  private static final Set<String> MEMBERS_WITH_FALLBACK =
      Set.of(
          "org/apache/pulsar/client/api/Consumer.unsubscribeAsync",
          "org/apache/pulsar/functions/api/BaseContext.fatal");

  private final ArtifactCache artifactCache = new ArtifactCache(System.err::println);

  @ParameterizedTest(name = "Pulsar {0}")
  @CsvSource({"3.0.7, 1.7.32, 2.18.0, true", "5.0.1, 2.0.17, 2.26.1, false"})
  void linksEveryNar(
      String pulsarVersion, String slf4jVersion, String log4jVersion, boolean needsFallbacks)
      throws IOException {
    List<Path> hostJars = new ArrayList<>();
    for (String artifact : API_ARTIFACTS) {
      hostJars.add(resolveJar("org.apache.pulsar", artifact, pulsarVersion));
    }
    hostJars.add(resolveJar("org.slf4j", "slf4j-api", slf4jVersion));
    hostJars.add(resolveJar("org.apache.logging.log4j", "log4j-api", log4jVersion));
    hostJars.add(resolveJar("org.apache.logging.log4j", "log4j-core", log4jVersion));

    List<Path> nars = listNars();
    assertThat(nars).hasSizeGreaterThanOrEqualTo(4);
    Set<String> errors = new TreeSet<>();
    for (Path nar : nars) {
      List<Path> archives = Stream.concat(hostJars.stream(), Stream.of(nar)).toList();
      errors.addAll(new LinkageChecker(archives).findErrors());
    }

    assertThat(errors).isEqualTo(needsFallbacks ? MEMBERS_WITH_FALLBACK : Set.of());
  }

  private Path resolveJar(String group, String name, String version) throws IOException {
    return artifactCache.resolveArtifact(group, name, version, "jar");
  }

  private static List<Path> listNars() throws IOException {
    try (Stream<Path> nars =
        Files.find(Path.of("."), 3, (path, attributes) -> path.toString().endsWith(".nar"))) {
      return nars.toList();
    }
  }
}
