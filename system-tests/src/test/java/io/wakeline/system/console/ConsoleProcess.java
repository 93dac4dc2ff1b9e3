package io.wakeline.system.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.wakeline.environment.TestEnvironment;
import io.wakeline.local.JsonRestClient;
import java.io.IOException;
import java.net.http.HttpClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A running {@code ./cdc console} on a free loopback port, for the local servers. */
final class ConsoleProcess implements AutoCloseable {
  private final Process process;
  private final Path outputFile;
  private final String link;

  ConsoleProcess(Path directory, String... options) throws IOException {
    outputFile = Files.createTempFile(directory, "console-", ".log");
    ProcessBuilder builder =
        new ProcessBuilder(
            Stream.concat(Stream.of("./cdc", "console", "--port", "0"), Stream.of(options))
                .toList());
    builder.environment().keySet().removeIf(name -> name.startsWith("WAKELINE_"));
    builder.environment().put("WAKELINE_JAVA_OPTS", "-XX:TieredStopAtLevel=1");
    process = builder.redirectErrorStream(true).redirectOutput(outputFile.toFile()).start();
    TestEnvironment.waitUntilAsserted(() -> assertThat(readOutput()).contains("Ctrl-C"));
    link =
        Pattern.compile("http://\\S+")
            .matcher(readOutput())
            .results()
            .findFirst()
            .orElseThrow()
            .group();
  }

  /** Returns the link that the command printed. */
  String getLink() {
    return link;
  }

  String getUrl() {
    return link.replaceFirst("/(#.*)?$", "");
  }

  /** Returns a client of the API, with the token of the printed link. */
  JsonRestClient createApiClient() {
    return new JsonRestClient(
        getUrl(),
        HttpClient.newBuilder(),
        Map.of("Authorization", "Bearer " + link.replaceFirst(".*#token=", "")));
  }

  String readOutput() throws IOException {
    return Files.readString(outputFile);
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
