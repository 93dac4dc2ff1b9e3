package io.wakeline.system.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import io.wakeline.local.JsonRestClient;
import io.wakeline.system.model.RowTopicOracle.ObservedRow;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.pulsar.client.api.Message;

/** Applies one partition of a diff topic, and checks the chain of images of each key. */
final class DiffTopicCopy {
  private record RowImage(JsonNode key, JsonNode after) {}

  /** The last image by key values, which survive the rename of a key column. */
  private final Map<List<JsonNode>, RowImage> imagesByKey = new HashMap<>();

  private final List<String> violations = new ArrayList<>();
  private long lastSequence;

  void applyMessage(Message<byte[]> message) {
    JsonNode event = JsonRestClient.parse(new String(message.getData(), UTF_8));
    long sequence = event.requiredAt("/source/sequence").asLong();
    if (sequence <= lastSequence) {
      return;
    }
    if (sequence != lastSequence + 1) {
      violations.add("Expected sequence %d in %s".formatted(lastSequence + 1, event));
    }
    lastSequence = sequence;

    JsonNode key = JsonRestClient.parse(message.getKey());
    List<JsonNode> keyValues = key.valueStream().toList();
    JsonNode before = event.required("before");
    JsonNode after = event.required("after");
    RowImage previous =
        after.isNull()
            ? imagesByKey.remove(keyValues)
            : imagesByKey.put(keyValues, new RowImage(key, after));
    JsonNode expectedBefore = previous == null ? NullNode.getInstance() : previous.after();
    if (!before.equals(expectedBefore)) {
      violations.add("Expected before = %s in %s".formatted(expectedBefore, event));
    }
    String expectedOperation = after.isNull() ? "d" : before.isNull() ? "c|r" : "u";
    if (!event.required("op").asText().matches(expectedOperation) || before.equals(after)) {
      violations.add("Expected a change with op = %s in %s".formatted(expectedOperation, event));
    }
    if (!after.isNull()
        && !key.propertyStream()
            .allMatch(field -> field.getValue().equals(after.get(field.getKey())))) {
      violations.add("Expected the key %s in %s".formatted(key, event));
    }
  }

  List<ObservedRow> getRows() {
    List<ObservedRow> rows = new ArrayList<>();
    imagesByKey.forEach(
        (keyValues, image) -> {
          Map<String, JsonNode> columns = new HashMap<>();
          image.after().forEachEntry(columns::put);
          image.key().fieldNames().forEachRemaining(columns::remove);
          rows.add(new ObservedRow(keyValues, columns));
        });
    return rows;
  }

  List<String> getViolations() {
    return violations;
  }
}
