package io.wakeline.sink.elasticsearch.document;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Tracks the mappings that the output of one {@link SearchFieldWriter} needs, and that the index
 * may lack. They must be applied before that output is sent. Not thread-safe.
 */
public final class SearchFieldPlanner {
  /** The server's default for {@code index.mapping.total_fields.limit}. */
  private static final int DEFAULT_FIELD_LIMIT = 1000;

  /**
   * The types of fields that cannot take a copy; the empty one is that of an unmapped field. Before
   * Elasticsearch 8.12, a map in a key is {@code flattened}.
   */
  private static final Set<String> TYPES_WITHOUT_COPY = Set.of("", "alias", "flattened");

  private final List<MapFieldPlanner> maps = new ArrayList<>();
  private ObjectNode missingProperties = JsonBuffer.MAPPER.createObjectNode();
  private List<String> guardedMapNames = List.of();

  SearchFieldPlanner() {}

  /** Removes the fields that planners have added from {@code properties}, for an empty index. */
  public static void removePlannedFields(ObjectNode properties) {
    properties.remove(SearchFieldWriter.NAME);
    TypedMapMapping.removeKeyFields(properties);
  }

  /** Returns whether the index must be checked before the documents written so far are sent. */
  public boolean needsUpdate() {
    return !missingProperties.isEmpty()
        || maps.stream().anyMatch(MapFieldPlanner::needsUpdate)
        || !findUnguardedMaps().isEmpty();
  }

  /**
   * Returns the properties to add to the index next, or an empty object if it needs no more.
   *
   * @param description the current mappings and settings of the index
   * @param mayAddEntries false to give no further map entry a field
   */
  public ObjectNode planUpdate(JsonNode description, boolean mayAddEntries) {
    JsonNode properties = description.at("/mappings/properties");
    missingProperties = MappingComparator.findMissingProperties(missingProperties, properties);
    ObjectNode update = missingProperties.deepCopy();
    // Half of the fields are reserved for columns.
    int fieldBudget =
        description.at("/settings/index/mapping/total_fields/limit").asInt(DEFAULT_FIELD_LIMIT) / 2
            - countFields(properties);
    for (MapFieldPlanner map : maps) {
      fieldBudget -= map.planUpdate(properties, mayAddEntries ? fieldBudget : 0, update);
    }
    return update;
  }

  /** Returns the maps that have entries without a field, since {@link #markMapsGuarded}. */
  public List<String> findUnguardedMaps() {
    return streamIncompleteMapNames().filter(name -> !guardedMapNames.contains(name)).toList();
  }

  /** Records that the index rejects queries on the entries without a field that are known now. */
  public void markMapsGuarded() {
    guardedMapNames = streamIncompleteMapNames().toList();
  }

  private Stream<String> streamIncompleteMapNames() {
    return maps.stream()
        .filter(MapFieldPlanner::hasUnmappedEntries)
        .map(MapFieldPlanner::getMapName);
  }

  /** Returns a warning for each map that has entries without a field in {@code index}. */
  public List<String> getWarnings(String index) {
    return streamIncompleteMapNames()
        .map(
            mapName ->
                "The map %s has keys that the index %s has no field for, so the index rejects queries on their values. %1$s.%s lists all keys."
                    .formatted(mapName, index, MapFieldPlanner.KEYS_PATH))
        .toList();
  }

  void addMap(MapFieldPlanner map) {
    maps.add(map);
  }

  /** Requires the top-level field {@code name} to be stored without being indexed. */
  void requireUnindexedField(String name) {
    missingProperties.set(name, MappingBuilder.createUnindexedMapping());
  }

  /**
   * Requires a mapping that copies each key column to its own field.
   *
   * @param keyProperties the sink's mapping of each key column, by its field name in the index
   * @param properties the current mapping of the index
   */
  void requireKeyCopies(JsonNode keyProperties, JsonNode properties) {
    addCopyMappings(
        keyProperties,
        properties,
        "",
        getSectionProperties(missingProperties, SearchFieldWriter.KEY_NAME));
    missingProperties = MappingComparator.findMissingProperties(missingProperties, properties);
  }

  /** Returns the mapping of a field that only passes its value on to the field {@code path}. */
  static ObjectNode createCopyMapping(String path) {
    return JsonBuffer.MAPPER
        .createObjectNode()
        .put("type", "keyword")
        .put("index", false)
        .put("doc_values", false)
        .put("copy_to", path);
  }

  /** Returns the properties of the search fields' member {@code section} in {@code update}. */
  static ObjectNode getSectionProperties(ObjectNode update, String section) {
    return update
        .withObjectProperty(SearchFieldWriter.NAME)
        .put("dynamic", "false")
        .withObjectProperty("properties")
        .withObjectProperty(section)
        .withObjectProperty("properties");
  }

  /** Like {@link #getSectionProperties}, but returns a missing node if the section is absent. */
  static JsonNode findSectionProperties(JsonNode properties, String section) {
    return properties
        .path(SearchFieldWriter.NAME)
        .path("properties")
        .path(section)
        .path("properties");
  }

  /** Omits a field whose mapping in the index cannot take a copy, such as a user's alias. */
  private static void addCopyMappings(
      JsonNode required, JsonNode existing, String pathPrefix, ObjectNode copies) {
    for (Map.Entry<String, JsonNode> field : required.properties()) {
      String name = field.getKey();
      JsonNode mapped = existing.path(name);
      String type = MappingBuilder.getType(mapped);
      if (!MappingBuilder.isObject(field.getValue())) {
        if (!TYPES_WITHOUT_COPY.contains(type) && !MappingBuilder.isObject(mapped)) {
          copies.set(name, createCopyMapping(pathPrefix + name));
        }
      } else if (type.equals("object") && mapped.path("enabled").asBoolean(true)) {
        addCopyMappings(
            field.getValue().path("properties"),
            mapped.path("properties"),
            pathPrefix + name + ".",
            copies.putObject(name).putObject("properties"));
        continue;
      }
      // An unmapped field would also be skipped, but only if its member names are valid.
      copies.putIfAbsent(name, MappingBuilder.createUnindexedMapping());
    }
  }

  private static int countFields(JsonNode properties) {
    return properties
        .valueStream()
        .mapToInt(
            mapping -> 1 + mapping.path("fields").size() + countFields(mapping.path("properties")))
        .sum();
  }
}
