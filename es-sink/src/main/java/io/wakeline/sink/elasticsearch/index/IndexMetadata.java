package io.wakeline.sink.elasticsearch.index;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.wakeline.sink.elasticsearch.config.DocumentOptions;
import io.wakeline.sink.elasticsearch.document.DocumentWriter;
import io.wakeline.sink.elasticsearch.document.IndexLayout;
import io.wakeline.sink.spi.AssignedGeneration;
import io.wakeline.sink.spi.DataTopicSchema;
import io.wakeline.sink.spi.SinkTableName;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The index that a table's documents are written to.
 *
 * @param name the name under which the index was found: the index or an alias of it
 * @param index the concrete index
 * @param alias the write alias. It is deleted with its index, and since an index name may not
 *     contain upper-case letters, a late write cannot make the server create an unmapped index
 *     under that name.
 * @param ownerTable the first table that used the index, whose document ids have no prefix; empty
 *     if there is none
 * @param createdBySink whether the sink created the index
 * @param rebuiltForEpochMillis the publish time of the event whose column types the index was last
 *     rebuilt for
 * @param prepared whether the index has everything that the sink adds to an index
 * @param description the aliases, mappings and settings of the index, as the server returns them
 */
public record IndexMetadata(
    SinkTableName table,
    AssignedGeneration generation,
    String name,
    String index,
    String alias,
    String ownerTable,
    boolean createdBySink,
    long rebuiltForEpochMillis,
    boolean prepared,
    IndexLayout layout,
    JsonNode description) {
  /** Marks the aliases that the sink creates for its own use. No index name contains it. */
  static final String INTERNAL_ALIAS_INFIX = "-Wakeline-";

  /** The response filter that retains what {@link #getDataId} reads. */
  static final String DATA_ID_FILTER = "*.settings.index.uuid,*.settings.index.history.uuid";

  private static final int MAX_ALIAS_PREFIX_LENGTH = 200;

  public DocumentWriter createWriter(DataTopicSchema schema, DocumentOptions options) {
    return new DocumentWriter(schema, options, layout);
  }

  /** Returns whether {@code table} was the first table to use the index. */
  public boolean isOwner() {
    return layout.idPrefix().isEmpty();
  }

  /**
   * Returns an id that changes whenever the documents written so far are lost or have the wrong
   * ids.
   */
  public String getId() {
    String dataId = getDataId(description);
    // A clone has every document of its source, so it inherits the source's id.
    JsonNode clone =
        description.at("/mappings/_meta/" + IndexDefinitionBuilder.META_KEY + "/clone");
    return (clone.path("id").asText().equals(dataId) ? clone.path("sourceId").asText() : dataId)
        + layout.idPrefix();
  }

  /** Returns the index settings under the prefix {@code index.}. */
  public JsonNode getSettings() {
    return description.at("/settings/index");
  }

  public boolean hasAlias(String aliasName) {
    return description.path("aliases").has(aliasName);
  }

  /**
   * Returns a copy for writes and searches, whose description lacks the field mappings.
   *
   * @param sharedLayout an instance equal to {@code layout} that other indices retain too
   */
  public IndexMetadata toCompactCopy(IndexLayout sharedLayout) {
    ObjectNode compactDescription = description.deepCopy();
    compactDescription.withObjectProperty("mappings").retain("_meta", "_source");
    return new IndexMetadata(
        table,
        generation,
        name,
        index,
        alias,
        ownerTable,
        createdBySink,
        rebuiltForEpochMillis,
        prepared,
        sharedLayout,
        compactDescription);
  }

  boolean isHidden() {
    return getSettings().path("hidden").asBoolean();
  }

  public boolean hasReaderAliases() {
    return !getReaderAliases().isEmpty();
  }

  /** Returns the options of each alias that readers may use, by its name. */
  Map<String, JsonNode> getReaderAliases() {
    return description
        .path("aliases")
        .propertyStream()
        .filter(entry -> !entry.getKey().contains(INTERNAL_ALIAS_INFIX))
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  public SourceFilter getSourceFilter() {
    return new SourceFilter(description.at("/mappings/_source"));
  }

  /**
   * Returns the search preference, or null for the default. With OpenSearch's segment replication,
   * a refresh makes writes searchable only on the primary. Elasticsearch has no such replication,
   * and rejects that preference.
   */
  @Nullable String getSearchPreference() {
    return usesSegmentReplication() ? "_primary" : null;
  }

  boolean usesSegmentReplication() {
    return getSettings().at("/replication/type").asText().equalsIgnoreCase("SEGMENT");
  }

  int getShardCount() {
    return getSettings().path("number_of_shards").asInt(1);
  }

  /**
   * Returns the uuid and history uuid in {@code description}. A restore over the closed index keeps
   * its uuid, and assigns a new history uuid.
   */
  static String getDataId(JsonNode description) {
    JsonNode settings = description.at("/settings/index");
    return settings.path("uuid").asText() + settings.at("/history/uuid").asText();
  }

  /** Returns whether {@code descriptions}, keyed by index, has this index with the same data id. */
  boolean hasSameData(JsonNode descriptions) {
    return getDataId(descriptions.path(index)).equals(getDataId(description));
  }

  static String buildAliasName(String index, String suffix) {
    return abbreviateName(index) + INTERNAL_ALIAS_INFIX + suffix;
  }

  /** Shortens {@code index}, so that a suffix keeps it within the servers' limit of 255 bytes. */
  static String abbreviateName(String index) {
    String asciiName = index.replaceAll("[^\\p{ASCII}]", "_");
    return asciiName.substring(0, Math.min(asciiName.length(), MAX_ALIAS_PREFIX_LENGTH));
  }

  RowPositionField getPositionField() {
    return new RowPositionField(table);
  }
}
