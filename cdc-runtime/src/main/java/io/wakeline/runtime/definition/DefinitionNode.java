package io.wakeline.runtime.definition;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A value in a table's definition, with its location. A read of an invalid value records an error
 * and returns the value of an absent key, so that one pass finds all errors. No error quotes a
 * value, which could be a secret.
 *
 * @param errors the list that all nodes of one parse append to
 */
record DefinitionNode(
    JsonNode json, List<String> path, SourceLines sourceLines, List<DefinitionError> errors) {
  private static final int MAX_TEXT_LENGTH = 4096;

  DefinitionNode getChild(String key) {
    List<String> childPath = Stream.concat(path.stream(), Stream.of(key)).toList();
    return new DefinitionNode(json.path(key), childPath, sourceLines, errors);
  }

  void addError(String message) {
    errors.add(sourceLines.createError(path, message));
  }

  /** Returns whether this is a map, or is empty, and has no key other than {@code validKeys}. */
  boolean checkKeys(List<String> validKeys) {
    int errorCount = errors.size();
    readObject()
        .fieldNames()
        .forEachRemaining(
            key -> {
              if (!validKeys.contains(key)) {
                getChild(key)
                    .addError("Unknown key. Expected one of " + String.join(", ", validKeys) + ".");
              }
            });
    return errors.size() == errorCount;
  }

  ObjectNode readObject() {
    if (json instanceof ObjectNode object) {
      return object;
    }
    if (!isEmpty()) {
      addError("Expected a map of keys and values.");
    }
    return JsonNodeFactory.instance.objectNode();
  }

  /** Returns null if the key is absent. A key without a value is an error. */
  @Nullable String readText() {
    if (json.isMissingNode()) {
      return null;
    }
    // Block scalars end with a line break.
    String text = json.isNull() ? "" : json.asText().strip();
    if (text.isEmpty()) {
      addError(
          json.isContainerNode()
              ? "Expected text. Put quotes around a value that starts with { or [."
              : "Expected a value.");
      return null;
    }
    if (text.length() > MAX_TEXT_LENGTH) {
      addError("A value may have at most " + MAX_TEXT_LENGTH + " characters.");
      return null;
    }
    return text;
  }

  /** Reads a key whose only valid value is {@code expected}. */
  @Nullable String readConstant(String expected) {
    String text = readText();
    if (text != null && !text.equalsIgnoreCase(expected)) {
      addError("Expected " + expected + ".");
      return null;
    }
    return text == null ? null : expected;
  }

  boolean readBoolean(boolean defaultValue) {
    String text = readText();
    if (text != null && !text.matches("(?i)true|false")) {
      addError("Expected true or false.");
    }
    return text == null ? defaultValue : Boolean.parseBoolean(text);
  }

  List<String> readTextList() {
    List<String> values = new ArrayList<>();
    if (json.isArray()) {
      for (JsonNode element : json) {
        String text = new DefinitionNode(element, path, sourceLines, errors).readText();
        if (text != null) {
          values.add(text);
        }
      }
    } else if (!isEmpty()) {
      addError("Expected a list, as in [a, b].");
    }
    return values;
  }

  @Nullable Integer readInteger(int minimum, int maximum) {
    String text = readText();
    if (text == null) {
      return null;
    }
    if (text.matches("\\d{1,9}")) {
      int value = Integer.parseInt(text);
      if (value >= minimum && value <= maximum) {
        return value;
      }
    }
    addError("Expected an integer from %d to %d.".formatted(minimum, maximum));
    return null;
  }

  private boolean isEmpty() {
    return json.isMissingNode() || json.isNull();
  }
}
