import { useState } from "preact/hooks";
import { tags } from "../elements.js";
import { renderIcon } from "./icons.js";

const {
  button,
  code,
  div,
  h2,
  header,
  input,
  label,
  p,
  progress,
  section,
  small,
  span,
  table,
  tbody,
  th,
  thead,
  tr,
} = tags;

const TONE_ICONS = {
  good: "check",
  bad: "alert",
  warning: "alert",
  unknown: "unknown",
  neutral: "off",
  info: "clock",
};

/** The presentation of each health, and its rank when the overview sorts by it. */
export const HEALTH_STYLES = {
  unhealthy: { text: "Unhealthy", tone: "bad", rank: 0 },
  unknown: { text: "Unknown", tone: "unknown", rank: 1 },
  paused: { text: "Paused", tone: "warning", icon: "pause", rank: 2 },
  healthy: { text: "Healthy", tone: "good", rank: 3 },
  off: { text: "CDC off", tone: "neutral", rank: 4 },
};

/** Renders a state as an icon and a text, so that colour is never its only sign. */
export function renderBadge({ text, tone, icon = TONE_ICONS[tone] }) {
  return span({ class: `badge ${tone}` }, renderIcon(icon), text);
}

export function renderCallout(tone, ...children) {
  return div(
    { class: `callout ${tone}`, role: tone === "bad" ? "alert" : undefined },
    renderIcon(TONE_ICONS[tone]),
    div({ class: "callout-body" }, ...children),
  );
}

/** Renders `message` as an error, or nothing if there is none. */
export function renderError(message) {
  return message ? renderCallout("bad", p(null, message)) : null;
}

export function renderCard({ title, aside, className = "" }, ...children) {
  return section({ class: `card ${className}` }, header(null, h2(null, title), aside), ...children);
}

export function renderEmptyState(icon, title, text, action) {
  return div(
    { class: "empty-state" },
    renderIcon(icon),
    p({ class: "title" }, title),
    p(null, text),
    action,
  );
}

export function renderSkeleton(lineCount) {
  return div(
    { class: "skeleton", role: "status", "aria-label": "Loading" },
    Array.from({ length: lineCount }, () => div()),
  );
}

/** Renders the error of a `useRequest` result, a skeleton while it loads, or else its data. */
export function renderResult(result, renderData) {
  return renderError(result.error) ?? (result.data ? renderData(result.data) : renderSkeleton(4));
}

/** Renders a progress bar, which is indeterminate if `fraction` is null. */
export function renderProgress(name, fraction) {
  return fraction === null
    ? div({ class: "indeterminate", role: "progressbar", "aria-label": name })
    : progress({ value: fraction, "aria-label": name });
}

/** Renders a table that scrolls horizontally if it does not fit. */
export function renderDataTable(name, headings, rows) {
  return div(
    { class: "scroll-area", role: "region", "aria-label": name, tabIndex: 0 },
    table(
      { class: "data-table" },
      thead(
        null,
        tr(
          null,
          headings.map((text) => th({ scope: "col" }, text)),
        ),
      ),
      tbody(null, rows),
    ),
  );
}

export function renderField(text, control, hint) {
  return label({ class: "field" }, span(null, text), control, hint && small(null, hint));
}

export function renderCheckbox(text, hint, attributes) {
  return label(
    { class: "checkbox" },
    input({ type: "checkbox", ...attributes }),
    span(null, text, hint && small(null, hint)),
  );
}

export function renderHiddenValue() {
  return span({ class: "hidden-value" }, renderIcon("lock"), "hidden");
}

export function renderCode(text) {
  return code(null, text);
}

export function CopyButton({ text }) {
  const [copiedText, setCopiedText] = useState(null);
  const copyText = () => navigator.clipboard.writeText(text).then(() => setCopiedText(text));
  return button(
    { type: "button", class: "button small", onClick: copyText },
    copiedText === text ? "Copied" : "Copy",
  );
}
