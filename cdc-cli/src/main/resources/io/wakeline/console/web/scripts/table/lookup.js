import { useState } from "preact/hooks";
import { formatTablePath } from "../api.js";
import {
  renderBadge,
  renderCard,
  renderCode,
  renderEmptyState,
  renderField,
  renderResult,
  renderSkeleton,
} from "../components/widgets.js";
import { tags } from "../elements.js";
import { useRequest } from "../hooks.js";
import { renderComparison } from "./comparison.js";

const { button, div, form, input, p } = tags;

const OUTCOME_STYLES = {
  equal: { text: "Equal", tone: "good" },
  different: { text: "Different", tone: "bad" },
  missing: { text: "Document missing", tone: "bad" },
  extra: { text: "Extra document", tone: "bad" },
  omitted: { text: "Not indexed, as defined", tone: "neutral" },
};

export function LookupTab({ table }) {
  const description = useRequest(formatTablePath(table, "definition"));
  const [query, setQuery] = useState(null);
  const lookup = useRequest(query === null ? null : `${formatTablePath(table, "lookup")}?${query}`);

  function submitKey(event) {
    event.preventDefault();
    const values = new FormData(event.target);
    const clustering = values.getAll("clustering");
    const keyValues = [
      ...values.getAll("partition"),
      ...(clustering.some(Boolean) ? clustering : []),
    ];
    setQuery(String(new URLSearchParams(keyValues.map((value) => ["key", value]))));
    lookup.reload();
  }

  return [
    renderCard(
      { title: "Look up a key" },
      renderResult(description, ({ columns }) => renderKeyForm(columns, submitKey)),
    ),
    div(
      { class: "card", id: "lookup-result", "aria-live": "polite" },
      renderOutcome(query, lookup),
    ),
  ];
}

function renderKeyForm(columns, onSubmit) {
  return form(
    { class: "key-form", onSubmit },
    columns
      .filter(({ role }) => role === "partition" || role === "clustering")
      .map(({ name, type, role }) =>
        renderField(
          name,
          input({
            name: role,
            required: role === "partition",
            placeholder: role === "partition" ? type : `${type}, or empty for the first row`,
            autocomplete: "off",
            spellcheck: false,
          }),
        ),
      ),
    button({ class: "button primary" }, "Look up"),
  );
}

function renderOutcome(query, lookup) {
  if (query === null) {
    return renderEmptyState(
      "search",
      "Compare a row with its document",
      "Enter a primary key. Text needs no quotes.",
    );
  }
  return lookup.isCurrent ? renderResult(lookup, renderLookup) : renderSkeleton(5);
}

function renderLookup({ outcome, documentId, index, version, note, fields }) {
  if (outcome === "absent") {
    return renderEmptyState(
      "off",
      "No row and no document",
      "Neither Cassandra nor the index has this key.",
    );
  }
  const style = OUTCOME_STYLES[outcome];
  return [
    div(
      { class: "outcome" },
      renderBadge(style),
      p(
        { class: "muted" },
        "Document ",
        renderCode(documentId),
        index && [" in ", renderCode(index)],
        version && `, version ${version}`,
      ),
    ),
    note && p(null, note),
    renderComparison(fields, "Document in the index", "stored"),
    style.tone === "bad" &&
      p(
        { class: "muted" },
        "A write that is still in the pipeline shows as a difference too. If it stays, verify with repair.",
      ),
  ];
}
