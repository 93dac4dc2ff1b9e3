import { useState } from "preact/hooks";
import { formatTablePath } from "../api.js";
import { renderIcon } from "../components/icons.js";
import {
  renderCard,
  renderEmptyState,
  renderHiddenValue,
  renderResult,
  renderSkeleton,
} from "../components/widgets.js";
import { tags } from "../elements.js";
import { formatClock, formatQuantity } from "../format.js";
import { useRequest } from "../hooks.js";

const { button, code, div, li, ol, span, time } = tags;

const POLL_INTERVAL_MILLIS = 1000;
const OP_TONES = {
  upsert: "good",
  snapshot: "info",
  delete: "bad",
  sweep: "warning",
  invalid: "neutral",
};
const OP_NOTES = {
  sweep: "removes the older rows of a range",
  invalid: "this message is not an event",
};

export function TailTab({ table }) {
  const [isFrozen, setFrozen] = useState(false);
  const tail = useRequest(isFrozen ? null : formatTablePath(table, "tail"), {
    intervalMillis: POLL_INTERVAL_MILLIS,
  });
  const aside = div(
    { class: "actions" },
    tail.data && span({ class: "muted" }, formatQuantity(tail.data.receivedCount, "event")),
    button(
      { type: "button", class: "button small", onClick: () => setFrozen(!isFrozen) },
      renderIcon(isFrozen ? "play" : "pause"),
      isFrozen ? "Follow" : "Freeze",
    ),
  );
  return renderCard({ title: "Events on the data topic", aside }, renderResult(tail, renderTail));
}

function renderTail({ following, events }) {
  if (events.length > 0) {
    return ol({ class: "events" }, events.map(renderEvent));
  }
  return following
    ? renderEmptyState(
        "pulse",
        "Waiting for events",
        "Write to the table, and its changes appear here, newest first.",
      )
    : renderSkeleton(4);
}

function renderEvent(event) {
  return li(
    { key: event.id },
    time({ class: "muted", dateTime: event.published }, formatClock(event.published)),
    span({ class: `badge ${OP_TONES[event.op]}` }, event.op),
    div(
      { class: "event-values" },
      renderValues(event.key, "key"),
      renderValues(event.columns, ""),
      span({ class: "muted" }, OP_NOTES[event.op]),
    ),
  );
}

function renderValues(values, className) {
  return Object.entries(values).map(([name, value]) =>
    code({ class: className }, span({ class: "muted" }, `${name} `), value ?? renderHiddenValue()),
  );
}
