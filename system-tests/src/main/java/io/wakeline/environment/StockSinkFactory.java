package io.wakeline.environment;

import io.wakeline.local.ArtifactCache;
import io.wakeline.local.ConnectorSpec;
import io.wakeline.local.PulsarStandalone;
import io.wakeline.local.SearchNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Configures Pulsar's own, unmodified Elasticsearch and JDBC sinks for local servers. */
public final class StockSinkFactory {
  /**
   * The settings of DataStax's quick start. {@code compatibilityMode} is explicit, because the
   * local server has no {@code GET /} from which to detect it.
   */
  public static final Map<String, String> SETTINGS =
      Map.of(
          "elasticSearchUrl", SearchNode.URL,
          "compatibilityMode", "ELASTICSEARCH",
          "schemaEnable", "true",
          "keyIgnore", "false",
          "nullValueAction", "DELETE");

  private static final String ELASTICSEARCH_ARTIFACT = "pulsar-io-elastic-search";
  private static final String JDBC_ARTIFACT = "pulsar-io-jdbc-sqlite";

  private StockSinkFactory() {}

  /** Returns a sink that reads {@code topic} in order, from its first event. */
  public static ConnectorSpec createSpec(ArtifactCache artifactCache, String topic)
      throws IOException {
    Path archive = resolveArchive(artifactCache, ELASTICSEARCH_ARTIFACT);
    return ConnectorSpec.of(ConnectorSpec.ConnectorKind.SINK, "stock", archive)
        .withField("inputs", List.of(topic))
        .withField("sourceSubscriptionPosition", "Earliest")
        .withField("retainOrdering", true)
        .withSettings(SETTINGS);
  }

  /**
   * Links both sinks into a worker's {@code connectorsDirectory}. In the thread runtime, built-in
   * connectors share a class loader, which JDBC's {@code DriverManager} requires.
   */
  public static void installBuiltInSinks(ArtifactCache artifactCache, Path connectorsDirectory)
      throws IOException {
    for (String artifact : List.of(ELASTICSEARCH_ARTIFACT, JDBC_ARTIFACT)) {
      Files.createSymbolicLink(
          connectorsDirectory.resolve(artifact + ".nar"), resolveArchive(artifactCache, artifact));
    }
  }

  /** Returns the sink in {@code docs/examples/<fileName>}, with {@code rowTopics} as its inputs. */
  public static ConnectorSpec loadExample(String fileName, List<String> rowTopics) {
    try {
      Path file = Path.of("docs/examples", fileName);
      return withRowTopics(
          ConnectorSpec.loadBuiltIn(file, ConnectorSpec.ConnectorKind.SINK), rowTopics, true);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static ConnectorSpec withRowTopics(
      ConnectorSpec sink, List<String> rowTopics, boolean isReadCompacted) {
    Map<String, Object> inputSpec =
        Map.of("consumerProperties", Map.of("readCompacted", Boolean.toString(isReadCompacted)));
    return sink.withField(
        "inputSpecs",
        rowTopics.stream().collect(Collectors.toMap(topic -> topic, topic -> inputSpec)));
  }

  /** The jar of {@code artifact} is the NAR. */
  private static Path resolveArchive(ArtifactCache artifactCache, String artifact)
      throws IOException {
    return artifactCache.resolveArtifact(
        "org.apache.pulsar", artifact, PulsarStandalone.TOOLS_VERSION, "jar");
  }
}
