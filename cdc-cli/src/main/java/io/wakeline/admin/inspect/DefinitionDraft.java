package io.wakeline.admin.inspect;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.wakeline.admin.client.CassandraTableName;
import io.wakeline.admin.config.ConfigFileReader;
import io.wakeline.admin.config.DeclaredTables;
import io.wakeline.admin.error.AdminException;
import io.wakeline.admin.error.ErrorKind;
import io.wakeline.runtime.definition.DefinitionError;
import io.wakeline.runtime.definition.TableDefinition;
import io.wakeline.runtime.definition.TableDefinitions;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.Yaml;

/**
 * A definition of one table that is not applied yet, in the two forms that an editor needs.
 *
 * @param yaml a config file whose {@code tables} has only this table
 * @param declaredTables the result of parsing {@code yaml}, which has no errors
 */
public record DefinitionDraft(String yaml, DeclaredTables declaredTables) {
  private static final String FILE_NAME = "YAML";
  private static final ObjectMapper MAPPER = new ObjectMapper();

  /** A draft as the JSON of its entry, and as a YAML file. */
  public record DraftForms(JsonNode definition, String yaml) {}

  /** Parses {@code yaml}, and throws one {@link AdminException} that lists its errors. */
  public static DefinitionDraft fromYaml(CassandraTableName table, String yaml) {
    DeclaredTables tables = ConfigFileReader.parseTables(yaml, FILE_NAME);
    if (!tables.errors().isEmpty()) {
      throw new AdminException(
          ErrorKind.INVALID_INPUT,
          tables.errors().stream()
              .map(DefinitionError::toString)
              .collect(Collectors.joining("\n")));
    }
    List<String> names =
        tables.definitions().getEntries().stream()
            .map(entry -> entry.keyspace() + "." + entry.table())
            .toList();
    if (!names.equals(List.of(table.toString()))) {
      throw new AdminException(
          ErrorKind.INVALID_INPUT,
          "Expected tables to have the one entry %s; it has %s.".formatted(table, names));
    }
    return new DefinitionDraft(yaml, tables);
  }

  /** Converts {@code json}, which has the keys of a table's entry in a config file. */
  public static DefinitionDraft fromJson(CassandraTableName table, JsonNode json) {
    DumperOptions options = new DumperOptions();
    options.setDefaultFlowStyle(DumperOptions.FlowStyle.BLOCK);
    options.setSplitLines(false);
    options.setIndicatorIndent(2);
    options.setIndentWithIndicator(true);
    options.setNonPrintableStyle(DumperOptions.NonPrintableStyle.ESCAPE);
    Map<String, Object> entries =
        Collections.singletonMap(table.toString(), MAPPER.convertValue(json, Object.class));
    return fromYaml(table, new Yaml(options).dump(Map.of(TableDefinitions.CONFIG_KEY, entries)));
  }

  /** Returns {@code definition} as a user writes it: without the keys that have their default. */
  static ObjectNode toJson(TableDefinition definition) {
    ObjectNode json = MAPPER.valueToTree(definition);
    if (json.get("index") instanceof ObjectNode index) {
      index.path("fields").forEach(field -> removeDefaults((ObjectNode) field));
      removeDefaults(index);
    }
    removeDefaults(json);
    return definition.index() == null ? json.put("index", false) : json;
  }

  public DraftForms getForms() {
    return new DraftForms(toJson(getEntry().definition()), yaml);
  }

  TableDefinitions.TableEntry getEntry() {
    return declaredTables.definitions().getEntries().get(0);
  }

  private static void removeDefaults(ObjectNode json) {
    json.removeIf(
        value ->
            value.isNull()
                || (value.isContainerNode() && value.isEmpty())
                || value.equals(BooleanNode.FALSE));
  }
}
