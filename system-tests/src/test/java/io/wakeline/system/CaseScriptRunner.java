package io.wakeline.system;

import static io.wakeline.environment.TestEnvironment.waitUntilAsserted;
import static io.wakeline.local.JsonRestClient.parse;
import static org.assertj.core.api.Assertions.assertThat;

import com.datastax.oss.driver.api.core.CqlSession;
import com.fasterxml.jackson.databind.JsonNode;
import io.wakeline.environment.IndexProbe;
import io.wakeline.environment.ServerVersions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Runs a case file, which interleaves CQL statements with assertions on the index.
 * docs/contributing.md describes the format.
 */
final class CaseScriptRunner {
  /** Checks one assertion directive of a case. It is retried until it passes. */
  interface DirectiveAssertion {
    void check(String directive, String table, String argumentText);
  }

  private final Consumer<String> statementExecutor;
  private final DirectiveAssertion assertion;

  CaseScriptRunner(Consumer<String> statementExecutor, DirectiveAssertion assertion) {
    this.statementExecutor = statementExecutor;
    this.assertion = assertion;
  }

  /** Returns a runner that checks each directive against the index of its table. */
  static CaseScriptRunner forIndexes(
      CqlSession cqlSession, Function<String, IndexProbe> indexResolver) {
    return new CaseScriptRunner(
        cqlSession::execute,
        (directive, table, argumentText) ->
            assertDirective(directive, indexResolver.apply(table), argumentText));
  }

  /**
   * Returns whether {@code file} has a {@code #sleep} directive. Such cases should be started
   * first.
   */
  static boolean containsSleep(Path file) {
    try {
      return Files.readString(file).contains("#sleep");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void run(Path file) throws IOException, InterruptedException {
    List<String> lines = Files.readAllLines(file);
    assertThat(lines)
        .as("assertion directives in %s", file)
        .anyMatch(line -> line.matches("#(ids|count|doc|has|hits) .*"));
    for (int i = 0; i < lines.size(); i++) {
      String line = lines.get(i).strip();
      if (line.equals("#typed-maps")) {
        if (!ServerVersions.fromSystemProperties().hasTypedMaps()) {
          return;
        }
        continue;
      }
      try {
        runLine(line);
      } catch (RuntimeException e) {
        throw new AssertionError(
            "%s:%d: %s%n%s".formatted(file.getFileName(), i + 1, line, e.getMessage()), e);
      }
    }
  }

  private void runLine(String line) throws InterruptedException {
    if (line.isEmpty() || line.startsWith("--")) {
      return;
    }
    if (!line.startsWith("#")) {
      statementExecutor.accept(line);
      return;
    }
    String[] tokens = line.split(" ", 3);
    switch (tokens[0]) {
      // A TTL is measured by Cassandra's clock, which a test cannot advance.
      case "#sleep" -> Thread.sleep(1000L * Integer.parseInt(tokens[1]));
      case "#repeat" -> repeatStatements(Integer.parseInt(tokens[1]), tokens[2]);
      default -> waitUntilAsserted(() -> assertion.check(tokens[0], tokens[1], tokens[2]));
    }
  }

  private void repeatStatements(int repeatCount, String statements) {
    for (int i = 1; i <= repeatCount; i++) {
      for (String statement : statements.split(";;", -1)) {
        statementExecutor.accept(statement.replace("$i", Integer.toString(i)));
      }
    }
  }

  private static void assertDirective(String directive, IndexProbe index, String argumentText) {
    String[] arguments = argumentText.split(" ", 2);
    switch (directive) {
      case "#ids" ->
          assertThat(index.fetchDocumentIds())
              .containsExactlyInAnyOrderElementsOf(
                  parse(argumentText)
                      .valueStream()
                      .map(id -> id.isTextual() ? id.asText() : id.toString())
                      .toList());
      case "#count" -> assertThat(index.countDocuments()).isEqualTo(Long.parseLong(argumentText));
      case "#hits" ->
          assertThat(index.countDocuments(arguments[1])).isEqualTo(Long.parseLong(arguments[0]));
      case "#has" ->
          assertThat(index.fetchDocuments().values())
              .anyMatch(document -> document.toString().contains(argumentText));
      case "#doc" ->
          assertThat(index.fetchDocument(arguments[0]))
              .hasValueSatisfying(
                  document ->
                      assertThat(document)
                          .matches(
                              it -> matchesExpected(document, parse(arguments[1])), arguments[1]));
      default -> throw new IllegalArgumentException("Unknown directive " + directive);
    }
  }

  /**
   * Returns whether {@code actual} matches {@code expected}. An object may have additional fields
   * at any depth, and an expected null matches a missing field.
   */
  static boolean matchesExpected(JsonNode actual, JsonNode expected) {
    return switch (expected.getNodeType()) {
      case NULL -> actual.isNull() || actual.isMissingNode();
      case NUMBER ->
          actual.isNumber() && actual.decimalValue().compareTo(expected.decimalValue()) == 0;
      case OBJECT ->
          actual.isObject()
              && expected
                  .propertyStream()
                  .allMatch(
                      field -> matchesExpected(actual.path(field.getKey()), field.getValue()));
      case ARRAY ->
          actual.isArray()
              && actual.size() == expected.size()
              && IntStream.range(0, actual.size())
                  .allMatch(i -> matchesExpected(actual.get(i), expected.get(i)));
      default -> actual.equals(expected);
    };
  }
}
