package io.wakeline.admin.inspect;

import io.wakeline.admin.text.JsonFormatter;
import io.wakeline.event.Event;
import io.wakeline.event.EventDecoder;
import io.wakeline.event.UndecodableEventException;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.pulsar.client.api.Message;
import org.jspecify.annotations.Nullable;

/**
 * One message of a data topic, for display.
 *
 * @param id the message id
 * @param op upsert, snapshot, delete, sweep, or invalid for a message that is no event
 * @param key the primary key, with each value as JSON text
 * @param columns the other columns likewise, with null for the value of a hidden one
 */
public record TailEvent(
    String id,
    Instant published,
    String op,
    Map<String, @Nullable String> key,
    Map<String, @Nullable String> columns) {

  static TailEvent from(Message<?> message, EventDecoder decoder, ColumnVisibility visibility) {
    String id = message.getTopicName() + "@" + message.getMessageId();
    Instant published = Instant.ofEpochMilli(message.getPublishTime());
    Event event;
    try {
      event = decoder.decode(message);
    } catch (UndecodableEventException e) {
      return new TailEvent(id, published, "invalid", Map.of(), Map.of());
    }
    if (event instanceof Event.Upsert row) {
      return new TailEvent(
          id,
          published,
          EventDecoder.isSnapshot(message) ? "snapshot" : "upsert",
          formatValues(row.key(), visibility),
          formatValues(row.columns(), visibility));
    } else if (event instanceof Event.Delete row) {
      return new TailEvent(id, published, "delete", formatValues(row.key(), visibility), Map.of());
    }
    return new TailEvent(id, published, "sweep", Map.of(), Map.of());
  }

  private static Map<String, @Nullable String> formatValues(
      Map<String, @Nullable Object> values, ColumnVisibility visibility) {
    Map<String, @Nullable String> texts = new LinkedHashMap<>();
    values.forEach(
        (name, value) ->
            texts.put(
                name,
                visibility.visibleColumns().contains(name)
                    ? ValueTruncator.truncateValue(JsonFormatter.toJson(value))
                    : null));
    return texts;
  }
}
