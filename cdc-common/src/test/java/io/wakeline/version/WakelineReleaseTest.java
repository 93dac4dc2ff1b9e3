package io.wakeline.version;

import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WakelineReleaseTest {
  @Test
  void versionEqualsThatOfThePom() throws IOException {
    assertThat(Files.readAllLines(Path.of("../pom.xml")))
        .contains("  <version>" + WakelineRelease.VERSION + "</version>");
  }

  @Test
  void everyConnectorDescriptionNamesTheRelease() throws IOException {
    try (Stream<Path> modules = Files.list(Path.of(".."))) {
      List<Path> descriptors =
          modules
              .map(module -> module.resolve("src/main/nar/META-INF/services/pulsar-io.yaml"))
              .filter(Files::exists)
              .collect(toList());

      assertThat(descriptors)
          .isNotEmpty()
          .allSatisfy(
              file -> assertThat(file).content().contains(WakelineRelease.DESCRIPTION_SUFFIX));
    }
  }
}
