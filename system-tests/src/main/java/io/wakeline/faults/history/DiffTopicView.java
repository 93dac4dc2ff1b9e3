package io.wakeline.faults.history;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import io.wakeline.local.JsonRestClient;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.pulsar.client.api.Message;

/**
 * Applies the events of a diff topic, and checks that each {@code before} is the previous {@code
 * after}.
 */
public final class DiffTopicView {
  private final Map<String, JsonNode> rowsByKey = new HashMap<>();
  private final Map<Integer, Long> lastSequenceByPartition = new HashMap<>();
  private final List<String> violations = new ArrayList<>();
  private final List<JsonNode> events = new ArrayList<>();
  private int repeatCount;

  public synchronized void applyMessage(Message<?> message) {
    JsonNode event = JsonRestClient.parse(new String(message.getData(), UTF_8));
    int partition = event.requiredAt("/source/partition").asInt();
    long sequence = event.requiredAt("/source/sequence").asLong();
    if (sequence <= lastSequenceByPartition.getOrDefault(partition, 0L)) {
      repeatCount++;
      return;
    }
    lastSequenceByPartition.put(partition, sequence);
    events.add(event);
    JsonNode after = event.required("after");
    JsonNode previous =
        after.isNull()
            ? rowsByKey.remove(message.getKey())
            : rowsByKey.put(message.getKey(), after);
    if (!event.required("before").equals(previous == null ? NullNode.getInstance() : previous)) {
      violations.add("Expected before = " + previous + " in " + event);
    }
  }

  /** Returns the events that were not repeats. */
  public synchronized List<JsonNode> getEvents() {
    return List.copyOf(events);
  }

  public synchronized List<JsonNode> getRows() {
    return List.copyOf(rowsByKey.values());
  }

  public synchronized List<String> getViolations() {
    return List.copyOf(violations);
  }

  public synchronized int getRepeatCount() {
    return repeatCount;
  }
}
