package io.wakeline.system.model;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.NullNode;
import io.wakeline.system.model.RowTopicOracle.ObservedRow;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.schema.Field;
import org.apache.pulsar.client.api.schema.GenericRecord;
import org.apache.pulsar.common.schema.KeyValue;

/**
 * Applies a row topic by message key alone, as a key-value cache does. Only Pulsar's own client
 * decodes the messages, and no property is read.
 */
final class RowTopicCopy {
  private static final ObjectMapper OBJECT_MAPPER = new ObjectMapper();

  private final Map<String, ObservedRow> rowsByKey = new HashMap<>();
  private final Map<String, Set<String>> keyNamesByKey = new HashMap<>();
  private final List<String> violations = new ArrayList<>();
  private int messageCount;

  /** Decodes an upsert that was read with {@code Schema.AUTO_CONSUME()}. */
  static ObservedRow decodeRow(GenericRecord upsert) {
    KeyValue<?, ?> keyValue = (KeyValue<?, ?>) upsert.getNativeObject();
    Map<String, JsonNode> key = readFields((GenericRecord) keyValue.getKey());
    Map<String, JsonNode> columns = readFields((GenericRecord) keyValue.getValue());
    // A table that has only key columns repeats them in the value.
    columns.keySet().removeAll(key.keySet());
    return new ObservedRow(List.copyOf(key.values()), columns);
  }

  void applyMessage(Message<GenericRecord> message) {
    messageCount++;
    if (!message.hasKey() || message.getEventTime() <= 0) {
      violations.add(message.getMessageId() + " lacks a key or an event time");
    } else if (message.size() == 0) {
      if (rowsByKey.remove(message.getKey()) == null) {
        violations.add(message.getMessageId() + " deletes the absent key " + message.getKey());
      }
    } else {
      ObservedRow row = decodeRow(message.getValue());
      // The rename of a key column changes a row too.
      KeyValue<?, ?> keyValue = (KeyValue<?, ?>) message.getValue().getNativeObject();
      Set<String> keyNames = readFields((GenericRecord) keyValue.getKey()).keySet();
      boolean hasSameKeyNames = keyNames.equals(keyNamesByKey.put(message.getKey(), keyNames));
      if (row.equals(rowsByKey.put(message.getKey(), row)) && hasSameKeyNames) {
        violations.add(message.getMessageId() + " repeats the unchanged row " + row);
      }
    }
  }

  Collection<ObservedRow> getRows() {
    return rowsByKey.values();
  }

  List<String> getViolations() {
    return violations;
  }

  int getMessageCount() {
    return messageCount;
  }

  private static Map<String, JsonNode> readFields(GenericRecord record) {
    Map<String, JsonNode> fields = new LinkedHashMap<>();
    for (Field field : record.getFields()) {
      Object value = record.getField(field);
      fields.put(
          RowTopicOracle.unescapeName(field.getName()),
          value == null ? NullNode.getInstance() : OBJECT_MAPPER.valueToTree(value));
    }
    return fields;
  }
}
