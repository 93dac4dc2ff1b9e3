package io.wakeline.faults.history;

import io.wakeline.event.Event;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;

/**
 * Applies the events of a data topic in order, and records the effect of each on its key.
 *
 * <p>This view is stricter than a client app, which drops every event whose version does not
 * increase. It drops only an exact duplicate of an earlier event, so a late event from a former
 * owner is detected.
 */
public final class DataTopicView {
  private final NavigableMap<String, Event.Upsert> rowsByPosition = new TreeMap<>();
  private final Set<Event> distinctEvents = new HashSet<>();
  private final List<Observation> observations = new ArrayList<>();
  private int eventCount;

  public synchronized void applyEvent(Event event) {
    eventCount++;
    if (!distinctEvents.add(event)) {
      return;
    }
    if (event instanceof Event.Upsert upsert) {
      rowsByPosition.put(upsert.position(), upsert);
      observations.add(new Observation(extractKey(upsert.key()), extractValue(upsert)));
    } else if (event instanceof Event.Delete delete) {
      removeRow(delete.position(), delete.key());
    } else if (event instanceof Event.Sweep sweep) {
      rowsByPosition.subMap(sweep.from(), sweep.to()).values().stream()
          .filter(sweep::deletes)
          .toList()
          .forEach(row -> removeRow(row.position(), row.key()));
    }
  }

  public synchronized int getEventCount() {
    return eventCount;
  }

  /** Returns the number of events that had the same version and content as an earlier one. */
  public synchronized int getResentEventCount() {
    return eventCount - distinctEvents.size();
  }

  public synchronized List<Observation> getObservations() {
    return List.copyOf(observations);
  }

  public synchronized Map<Integer, Long> getRows() {
    Map<Integer, Long> rows = new HashMap<>();
    rowsByPosition.values().forEach(row -> rows.put(extractKey(row.key()), extractValue(row)));
    return rows;
  }

  private void removeRow(String rowPosition, Map<String, ?> key) {
    rowsByPosition.remove(rowPosition);
    observations.add(new Observation(extractKey(key), Observation.ABSENT));
  }

  public static int extractKey(Map<String, ?> key) {
    return (Integer) Objects.requireNonNull(key.get("k"));
  }

  public static long extractValue(Event.Upsert row) {
    return (Long) Objects.requireNonNull(row.columns().get("v"), row::toString);
  }
}
