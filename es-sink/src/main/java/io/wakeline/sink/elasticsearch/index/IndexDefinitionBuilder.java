package io.wakeline.sink.elasticsearch.index;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.wakeline.sink.elasticsearch.config.SinkSettings;
import io.wakeline.sink.elasticsearch.document.IndexCapabilities;
import io.wakeline.sink.elasticsearch.document.JsonBuffer;
import io.wakeline.sink.elasticsearch.document.SearchFieldWriter;
import io.wakeline.sink.spi.SinkTableName;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.elasticsearch.client.Request;
import org.jspecify.annotations.Nullable;

/**
 * Builds the requests that create an index. The settings of a request override those of a template,
 * so the sink's defaults are added after creation, and only for settings that have no value.
 */
final class IndexDefinitionBuilder {
  /** The sink's key in the {@code _meta} of an index. */
  static final String META_KEY = "wakeline";

  /** How long the index retains the version of a deleted document, which rejects older writes. */
  static final String GC_DELETES = "10m";

  private static final Map<String, String> ADOPTED_INDEX_DEFAULTS =
      Map.of("gc_deletes", GC_DELETES);
  private static final Map<String, String> CREATED_INDEX_DEFAULTS =
      Map.of(
          "gc_deletes",
          GC_DELETES,
          "mapping.total_fields.limit",
          "10000",
          "mapping.depth.limit",
          "100");

  private static final Set<String> BUILT_IN_CODECS =
      Set.of("default", "lz4", "best_compression", "zlib");
  private static final String KNN_PROBE_INDEX = "wakeline-knn-probe";

  private IndexDefinitionBuilder() {}

  /** Returns the body of the request that creates {@code index} for {@code table}. */
  static ObjectNode buildDefinition(
      SearchClient searchClient, SinkSettings settings, SinkTableName table, String index)
      throws IOException {
    ObjectNode definition = JsonBuffer.MAPPER.createObjectNode();
    ObjectNode indexSettings = definition.putObject("settings");
    if (settings.shardCount() != null) {
      indexSettings.put("number_of_shards", settings.shardCount());
    }
    if (settings.replicaCount() != null) {
      indexSettings.put("number_of_replicas", settings.replicaCount());
    }
    ObjectNode mappings = definition.putObject("mappings");
    mappings.set("properties", RowPositionField.buildMappingProperties());
    if (searchClient.isElasticsearch()) {
      excludeInternalFields(mappings.putObject("_source"));
    } else {
      addOpenSearchOptions(searchClient, index, definition);
    }
    addOwnership(definition, table, index, 0);
    setMappingVersion(mappings.withObject("/_meta/" + META_KEY));
    return definition;
  }

  /**
   * Adds the sink's {@code _meta} and a new write alias to {@code definition}.
   *
   * @param rebuiltForEpochMillis see {@link IndexMetadata#rebuiltForEpochMillis}
   */
  static void addOwnership(
      ObjectNode definition, SinkTableName table, String index, long rebuiltForEpochMillis) {
    String aliasSuffix = UUID.randomUUID().toString();
    definition
        .withObjectProperty("aliases")
        .putObject(IndexMetadata.buildAliasName(index, aliasSuffix))
        .put("is_hidden", true);
    definition
        .withObject("/mappings/_meta")
        .withObjectProperty(META_KEY)
        .retain(IndexCapabilities.MAPPING_VERSION_KEY)
        .put("table", table.toString())
        .put("created", true)
        .put("aliasSuffix", aliasSuffix)
        .put("builtFor", rebuiltForEpochMillis);
  }

  /** Records in the sink's {@code meta} that the index gets the mappings of this release. */
  static void setMappingVersion(ObjectNode meta) {
    meta.put(IndexCapabilities.MAPPING_VERSION_KEY, IndexCapabilities.MAPPING_VERSION);
  }

  /** Returns the sink's default for each setting that {@code target} lacks. */
  static ObjectNode findMissingSettings(IndexMetadata target) {
    ObjectNode missingSettings = JsonBuffer.MAPPER.createObjectNode();
    (target.createdBySink() ? CREATED_INDEX_DEFAULTS : ADOPTED_INDEX_DEFAULTS)
        .forEach(
            (name, value) -> {
              if (target.getSettings().at("/" + name.replace('.', '/')).isMissingNode()) {
                missingSettings.put(name, value);
              }
            });
    return missingSettings;
  }

  /**
   * Adds the options that cannot be changed later, and that depend on the index's template. Unlike
   * Elasticsearch, OpenSearch replaces the {@code _source.excludes} of a composable template with
   * those of the request, so the request repeats them.
   */
  private static void addOpenSearchOptions(
      SearchClient searchClient, String index, ObjectNode definition) throws IOException {
    JsonNode response = simulateIndex(searchClient, index, null, "403");
    if (response.has("error")) {
      // Row positions in _source are harmless, unlike a field that a template was meant to exclude.
      return;
    }
    ObjectNode source = definition.withObject("/mappings/_source");
    if (response.at("/template/mappings/_source") instanceof ObjectNode templateSource) {
      source.setAll(templateSource);
    }
    excludeInternalFields(source);
    // The setting is needed for a vector column that is added later too. The plugin brings its own
    // codec, which cannot be combined with that of another plugin.
    JsonNode templateSettings = response.at("/template/settings/index");
    if (!templateSettings.has("knn")
        && BUILT_IN_CODECS.contains(templateSettings.path("codec").asText("default"))
        && hasKnnPlugin(searchClient)) {
      definition.withObjectProperty("settings").put("knn", true);
    }
  }

  /**
   * Checks whether the server recognizes the plugin's setting, which needs no further privilege.
   */
  private static boolean hasKnnPlugin(SearchClient searchClient) throws IOException {
    ObjectNode template = JsonBuffer.MAPPER.createObjectNode().put("priority", Integer.MAX_VALUE);
    template.putArray("index_patterns").add(KNN_PROBE_INDEX);
    template.withObject("/template/settings").put("index.knn", true);
    return !simulateIndex(searchClient, KNN_PROBE_INDEX, template, "400,403").has("error");
  }

  /**
   * Returns what the templates, with {@code extraTemplate}, give {@code index}. Creates nothing.
   */
  private static JsonNode simulateIndex(
      SearchClient searchClient,
      String index,
      @Nullable JsonNode extraTemplate,
      String ignoredStatuses)
      throws IOException {
    Request simulation =
        new Request(
            "POST",
            "/_index_template/_simulate_index/" + URLEncoder.encode(index, StandardCharsets.UTF_8));
    simulation.addParameter("ignore", ignoredStatuses);
    return extraTemplate == null
        ? searchClient.executeRequest(simulation, null)
        : ReplicaBalanceRule.executeRequest(
            searchClient, simulation, extraTemplate, "/template/settings");
  }

  private static void excludeInternalFields(ObjectNode source) {
    source
        .withArrayProperty("excludes")
        .add(RowPositionField.NAME)
        .add(RowPositionField.FULL_POSITION_NAME)
        .add(SearchFieldWriter.NAME);
  }
}
