package io.wakeline.faults.history;

import io.wakeline.event.Event;
import io.wakeline.event.EventDecoder;
import io.wakeline.row.RowProperties;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.pulsar.client.api.Message;

/** Applies the messages of a row topic by message key alone. */
public final class RowTopicView {
  private final EventDecoder decoder = new EventDecoder();
  private final Map<String, Event.Upsert> rowsByKey = new HashMap<>();
  private final List<Event> events = new ArrayList<>();

  public synchronized void applyMessage(Message<?> message) {
    if (!message.hasKey() || message.getEventTime() <= 0) {
      throw new IllegalArgumentException(message.getMessageId() + " lacks a key or an event time");
    }
    if (message.size() == 0) {
      rowsByKey.remove(message.getKey());
    }
    // Another program's delete has no schema.
    if (message.hasProperty(RowProperties.CHANGE)) {
      Event event = decoder.decode(message);
      events.add(event);
      if (event instanceof Event.Upsert upsert) {
        rowsByKey.put(message.getKey(), upsert);
      }
    }
  }

  public synchronized List<Event> getEvents() {
    return List.copyOf(events);
  }

  public synchronized List<Event.Upsert> getRows() {
    return List.copyOf(rowsByKey.values());
  }
}
