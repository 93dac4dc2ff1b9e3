package io.wakeline.cli.output;

import io.wakeline.admin.events.DiffEvent;
import io.wakeline.admin.events.SweepScope;
import io.wakeline.admin.events.TailedTopic;
import io.wakeline.admin.events.TopicTailer;
import io.wakeline.admin.text.JsonFormatter;
import io.wakeline.event.Change;
import io.wakeline.event.ChangeDecoder;
import io.wakeline.event.Event;
import io.wakeline.event.EventDecoder;
import io.wakeline.event.UndecodableEventException;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import org.apache.pulsar.client.api.Message;
import org.jspecify.annotations.Nullable;

/** Prints one line for each message of one of a table's topics. */
public final class EventPrinter implements TopicTailer.MessageListener {
  private final EventDecoder eventDecoder = new EventDecoder();
  private final ChangeDecoder changeDecoder = new ChangeDecoder();
  private final TailedTopic tailedTopic;
  private final ConsolePrinter terminal;

  public EventPrinter(TailedTopic tailedTopic, ConsolePrinter terminal) {
    this.tailedTopic = tailedTopic;
    this.terminal = terminal;
  }

  @Override
  public void onFollowStarted(String topic) {
    terminal.printNotice("Following " + topic + ". Ctrl-C stops.");
  }

  @Override
  public boolean isClosed() {
    return terminal.isClosed();
  }

  @Override
  public void onMessage(Message<?> message) {
    Instant publishTime = Instant.ofEpochMilli(message.getPublishTime());
    try {
      if (tailedTopic == TailedTopic.CHANGES) {
        Change change = changeDecoder.decode(message);
        String op = change.op().getWireName().toLowerCase(Locale.ROOT);
        terminal.printResult(change, () -> formatLine(publishTime, op, formatPayload(change)));
      } else if (tailedTopic == TailedTopic.DIFF) {
        DiffEvent diff = DiffEvent.from(message);
        terminal.printResult(
            diff.envelope(), () -> formatLine(publishTime, diff.getOperation(), diff.formatText()));
      } else {
        printEvent(publishTime, message);
      }
    } catch (UndecodableEventException | IllegalArgumentException e) {
      terminal.printNotice(
          "Message " + message.getMessageId() + " is not an event: " + e.getMessage());
    }
  }

  private void printEvent(Instant publishTime, Message<?> message) {
    Event event = eventDecoder.decode(message);
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    if (event instanceof Event.Upsert row) {
      putRowFields(fields, "upsert", row.key(), row.position(), row.writeTime());
      fields.put("columns", row.columns());
    } else if (event instanceof Event.Delete row) {
      putRowFields(fields, "delete", row.key(), row.position(), row.writeTime());
    } else if (event instanceof Event.Sweep sweep) {
      fields.put("op", "sweep");
      fields.putAll(SweepScope.of(sweep, eventDecoder.decodeKey(message)).toFields());
      fields.put("from", sweep.from());
      fields.put("to", sweep.to());
      fields.put("below", sweep.below());
    }
    fields.put("version", event.version());
    fields.put("published", publishTime);
    terminal.printResult(
        fields,
        () ->
            formatLine(
                publishTime, String.valueOf(fields.get("op")), formatPayload(event, message)));
  }

  private static void putRowFields(
      Map<String, @Nullable Object> fields,
      String op,
      Object key,
      String rowPosition,
      OptionalLong writeTime) {
    fields.put("op", op);
    fields.put("key", key);
    fields.put("position", rowPosition);
    writeTime.ifPresent(writeTimeMicros -> fields.put("writetime", writeTimeMicros));
  }

  private String formatPayload(Event event, Message<?> message) {
    if (event instanceof Event.Upsert row) {
      return JsonFormatter.toJson(row.key()) + " " + JsonFormatter.toJson(row.columns());
    } else if (event instanceof Event.Delete row) {
      return JsonFormatter.toJson(row.key());
    }
    return SweepScope.of((Event.Sweep) event, eventDecoder.decodeKey(message)).formatText();
  }

  private String formatPayload(Change change) {
    StringBuilder text = new StringBuilder(JsonFormatter.toJson(change.key()));
    change
        .columns()
        .forEach(
            (name, cells) -> {
              if (!cells.isEmpty()) {
                text.append(" ").append(name).append(": ");
                text.append(
                        cells.stream().map(this::formatPayload).collect(Collectors.joining(", ")))
                    .append(";");
              }
            });
    appendBound(text, change.start(), " from ", " after ");
    appendBound(text, change.end(), " through ", " before ");
    return text.append(
            change.reason() != null ? " " + change.reason() : " at " + change.stamp().writeTime())
        .toString();
  }

  private String formatPayload(Change.Cell cell) {
    return cell.action().getWireName().toLowerCase(Locale.ROOT)
        + (cell.element() == null ? "" : " [" + cell.element() + "]")
        + (cell.value() == null ? "" : " " + JsonFormatter.toJson(cell.value()))
        + (cell.stamp().ttl() > 0 ? " ttl " + cell.stamp().ttl() : "");
  }

  private void appendBound(
      StringBuilder text,
      Change.@Nullable Bound bound,
      String inclusiveLabel,
      String exclusiveLabel) {
    if (bound != null) {
      text.append(bound.inclusive() ? inclusiveLabel : exclusiveLabel)
          .append(JsonFormatter.toJson(bound.key()));
    }
  }

  private static String formatLine(Instant publishTime, String op, String payload) {
    return "%-24s  %-6s  %s".formatted(publishTime, op, payload);
  }
}
