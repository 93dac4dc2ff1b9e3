package io.wakeline.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** Checks that the manual's links and example paths work where it is read. It needs no server. */
class ManualIT {
  private static final String RELEASE_NAME = "wakeline-0.1.0";

  private static final Path RELEASE_ARCHIVE = Path.of("target", RELEASE_NAME + ".zip");
  private static final Path JAVA_CONSUMER = Path.of("docs/examples/RowConsumer.java");
  private static final Path PYTHON_CONSUMER = Path.of("docs/examples/row_consumer.py");

  /** A relative path to a shipped file, as the examples pass it to a command. */
  private static final Pattern EXAMPLE_PATH =
      Pattern.compile("(?<= )[a-z][\\w-]*/[\\w/-]+\\.(nar|jar|yaml)\\b");

  /** Returns the program in {@code language} that docs/row-consumers.md shows. */
  static String readConsumer(String language) throws IOException {
    return Pattern.compile("(?s)```" + language + "\n(.*?)```")
        .matcher(Files.readString(Path.of("docs/row-consumers.md")))
        .results()
        .findFirst()
        .orElseThrow()
        .group(1);
  }

  @Test
  void consumersInTheManualEqualTheExampleFiles() throws IOException {
    assertThat(readConsumer("java")).isEqualTo(Files.readString(JAVA_CONSUMER));
    assertThat(readConsumer("python")).isEqualTo(Files.readString(PYTHON_CONSUMER));
  }

  @Test
  void linksResolveInTheCheckout() throws IOException {
    assertThat(DocumentationLinks.findBrokenLinks(Path.of("").toAbsolutePath())).isEmpty();
  }

  @Test
  @DisabledIfSystemProperty(
      named = "prebuilt",
      matches = ".*",
      disabledReason = "The archive is not built.")
  void linksAndExamplePathsResolveInTheReleaseArchive() throws IOException {
    try (FileSystem archive = FileSystems.newFileSystem(RELEASE_ARCHIVE)) {
      Path rootDirectory = archive.getPath("/", RELEASE_NAME);
      assertThat(DocumentationLinks.findBrokenLinks(rootDirectory)).isEmpty();
      for (Path page : DocumentationLinks.listPages(rootDirectory)) {
        List<Path> examplePaths =
            EXAMPLE_PATH
                .matcher(Files.readString(page))
                .results()
                .map(match -> rootDirectory.resolve(match.group()))
                .toList();
        assertThat(examplePaths).as("example paths in %s", page).allMatch(Files::exists);
      }
    }
  }

  @Test
  @DisabledIfSystemProperty(
      named = "prebuilt",
      matches = ".*",
      disabledReason = "The archive is not built.")
  void javaConsumerCompilesAgainstTheReleasedClientJar(@TempDir Path directory) throws IOException {
    String client = "client/io/wakeline/avro-schema/0.1.0/avro-schema-0.1.0";
    Path clientJar = unpackFile(client + ".jar", directory);
    Path pulsarJar = unpackFile("lib/pulsar-client-api-4.0.7.jar", directory);
    Path consumer = unpackFile(JAVA_CONSUMER.toString(), directory);
    ByteArrayOutputStream diagnostics = new ByteArrayOutputStream();

    int exitCode =
        ToolProvider.getSystemJavaCompiler()
            .run(null, null, diagnostics, "-cp", clientJar + ":" + pulsarJar, consumer.toString());

    assertThat(exitCode).as("javac: %s", diagnostics).isZero();
    assertThat(unpackFile(client + ".pom", directory)).isNotEmptyFile();
    Map<String, String> entriesByClassifier =
        Map.of("sources", "EventDecoder.java", "javadoc", "EventDecoder.html");
    for (var entry : entriesByClassifier.entrySet()) {
      Path jar = unpackFile(client + "-" + entry.getKey() + ".jar", directory);
      try (FileSystem jarFiles = FileSystems.newFileSystem(jar)) {
        assertThat(jarFiles.getPath("io/wakeline/event", entry.getValue())).exists();
      }
    }
  }

  private static Path unpackFile(String relativePath, Path outputDirectory) throws IOException {
    try (FileSystem archive = FileSystems.newFileSystem(RELEASE_ARCHIVE)) {
      Path file = archive.getPath("/", RELEASE_NAME, relativePath);
      return Files.copy(file, outputDirectory.resolve(file.getFileName().toString()));
    }
  }
}
