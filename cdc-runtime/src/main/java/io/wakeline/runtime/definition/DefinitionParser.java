package io.wakeline.runtime.definition;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.wakeline.config.Configuration;
import io.wakeline.runtime.definition.FieldDefinition.GeoPointColumns;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Parses one table's definition. It checks all that can be checked without the table's schema. */
final class DefinitionParser {
  static final int MAX_DEPTH = 48;

  /** A stored definition contains up to three copies, and must fit in one unchunked message. */
  private static final int MAX_DEFINITION_BYTES = 128 << 10;

  private static final int MAX_PARTITIONS = 1024;
  private static final int MAX_FIELDS = 500;
  private static final List<String> DERIVATION_KEYS =
      List.of("hash", "parse", "geoPoint", "expression", "drop");

  private DefinitionParser() {}

  /** Returns the definition, which is meaningful only if {@code table} has recorded no error. */
  static TableDefinition parseTable(DefinitionNode table) {
    if (table.json().toString().getBytes(StandardCharsets.UTF_8).length > MAX_DEFINITION_BYTES) {
      table.addError(
          "A definition may have at most %d KiB as JSON.".formatted(MAX_DEFINITION_BYTES >> 10));
      return TableDefinition.DEFAULT;
    }
    table.checkKeys(
        List.of(
            "columns",
            "excludeColumns",
            "partitions",
            "rowTopic",
            "diffTopic",
            "validation",
            "index"));
    return new TableDefinition(
        parseColumnPattern(table.getChild("columns")),
        table.getChild("excludeColumns").readTextList(),
        table.getChild("partitions").readInteger(1, MAX_PARTITIONS),
        parseIndex(table.getChild("index")),
        table.getChild("rowTopic").readBoolean(false),
        table.getChild("diffTopic").readBoolean(false),
        parseValidation(table.getChild("validation")));
  }

  private static @Nullable ValidationDefinition parseValidation(DefinitionNode node) {
    if (node.json().isBoolean()) {
      return node.json().booleanValue() ? ValidationDefinition.DEFAULT : null;
    }
    return node.json().isMissingNode() ? null : ValidationDefinition.parse(node);
  }

  private static @Nullable String parseColumnPattern(DefinitionNode node) {
    String pattern = node.readText();
    if (pattern != null) {
      try {
        Pattern.compile(pattern);
        // An unterminated \Q or comment is valid alone, but not in an intersection of patterns.
        Pattern.compile("(?:" + pattern + ")");
      } catch (PatternSyntaxException e) {
        node.addError("Expected a regular expression: " + e.getDescription() + ".");
      }
    }
    return pattern;
  }

  private static @Nullable IndexDefinition parseIndex(DefinitionNode index) {
    if (index.json().isBoolean()) {
      return index.json().booleanValue() ? IndexDefinition.DEFAULT : null;
    }
    if (index.json().isTextual()) {
      index.addError("Expected false, or a map such as {name: products}.");
      return null;
    }
    index.checkKeys(
        List.of("name", "filter", "routing", "pipeline", "settings", "mappings", "fields"));
    return new IndexDefinition(
        parseIndexName(index.getChild("name")),
        index.getChild("filter").readText(),
        index.getChild("routing").readText(),
        index.getChild("pipeline").readText(),
        index.getChild("settings").readObject(),
        index.getChild("mappings").readObject(),
        parseFields(index.getChild("fields")));
  }

  private static @Nullable String parseIndexName(DefinitionNode node) {
    String name = node.readText();
    if (name != null) {
      try {
        IndexNameTemplate.parse(name);
      } catch (IllegalArgumentException e) {
        node.addError(String.valueOf(e.getMessage()));
      }
    }
    return name;
  }

  private static Map<String, FieldDefinition> parseFields(DefinitionNode fields) {
    ObjectNode object = fields.readObject();
    Map<String, FieldDefinition> definitions = new LinkedHashMap<>();
    if (object.size() > MAX_FIELDS) {
      fields.addError("An index may define at most " + MAX_FIELDS + " fields.");
    } else {
      object
          .fieldNames()
          .forEachRemaining(name -> definitions.put(name, parseField(fields.getChild(name))));
    }
    return definitions;
  }

  private static FieldDefinition parseField(DefinitionNode field) {
    boolean hasValidKeys =
        field.checkKeys(Stream.concat(DERIVATION_KEYS.stream(), Stream.of("from", "key")).toList());
    FieldDefinition definition =
        new FieldDefinition(
            field.getChild("from").readText(),
            field.getChild("hash").readConstant(FieldDefinition.SHA256),
            field.getChild("key").readText(),
            field.getChild("parse").readConstant(FieldDefinition.JSON),
            parseGeoPoint(field.getChild("geoPoint")),
            field.getChild("expression").readText(),
            field.getChild("drop").readConstant("true") != null);
    List<String> derivations = DERIVATION_KEYS.stream().filter(field.json()::has).toList();
    boolean hasFrom = field.json().has("from");
    if (derivations.size() > 1) {
      field.addError(String.join(" and ", derivations) + " cannot be combined. Keep one.");
    } else if (derivations.isEmpty() && !hasFrom && hasValidKeys) {
      field.addError("Expected one of from, " + String.join(", ", DERIVATION_KEYS) + ".");
    } else if (hasFrom && !List.of("hash", "parse").containsAll(derivations)) {
      field.addError("from can be combined only with hash or parse.");
    }
    String key = definition.key();
    if (key != null && !field.json().has("hash")) {
      field.getChild("key").addError("key needs hash: sha256.");
    } else if (key != null && !Configuration.isSecretReference(key)) {
      field
          .getChild("key")
          .addError(
              "Definitions are stored in Pulsar, so key must be a reference: ${file:path} or ${env:NAME}.");
    }
    return definition;
  }

  private static @Nullable GeoPointColumns parseGeoPoint(DefinitionNode point) {
    if (point.json().isMissingNode() || !point.checkKeys(List.of("lat", "lon"))) {
      return null;
    }
    String latitudeColumn = point.getChild("lat").readText();
    String longitudeColumn = point.getChild("lon").readText();
    if (latitudeColumn == null || longitudeColumn == null) {
      point.addError("Expected two column names, as in {lat: latitude, lon: longitude}.");
      return null;
    }
    return new GeoPointColumns(latitudeColumn, longitudeColumn);
  }
}
