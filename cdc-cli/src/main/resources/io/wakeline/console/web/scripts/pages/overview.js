import { h } from "preact";
import { useRef, useState } from "preact/hooks";
import { renderIcon } from "../components/icons.js";
import { Shell } from "../components/shell.js";
import { HEALTH_STYLES, renderEmptyState, renderSkeleton } from "../components/widgets.js";
import { tags } from "../elements.js";
import { formatCompact, formatCount, formatQuantity, UNKNOWN } from "../format.js";
import { useStatus, useWindowEvent } from "../hooks.js";
import { getBacklog, OverviewRow } from "./overview-row.js";

const { button, div, h1, input, kbd, label, p, span, strong, table, tbody, th, thead, tr } = tags;

/** Bounds the size of the page. Search, filters and sorting apply to all tables. */
const PAGE_ROW_COUNT = 250;

const FILTERS = [
  { text: "All tables", tone: "info", healths: Object.keys(HEALTH_STYLES) },
  { text: "Healthy", tone: "good", healths: ["healthy"] },
  { text: "Need attention", tone: "bad", healths: ["unhealthy", "unknown"] },
  { text: "Paused", tone: "warning", healths: ["paused"] },
  { text: "CDC off", tone: "neutral", healths: ["off"] },
];

/** `direction` is that of the first click: 1 for ascending, -1 for descending. */
const COLUMNS = [
  { text: "Table", className: "name", direction: 1, getValue: (row) => row.table },
  {
    text: "Health",
    className: "health",
    direction: 1,
    getValue: (row) => HEALTH_STYLES[row.health].rank,
  },
  { text: "Lag", className: "lag number", direction: -1, getValue: (row) => row.sample?.lagMillis },
  {
    text: "Events/s",
    className: "rate number",
    direction: -1,
    getValue: (row) => row.sample?.eventsPerSecond,
  },
  {
    text: "Backlog",
    className: "backlog number",
    direction: -1,
    getValue: (row) => getBacklog(row.sample),
  },
  {
    text: "Dead letters",
    className: "letters number",
    direction: -1,
    getValue: (row) => row.sample?.deadLetters,
  },
  {
    text: "Validation",
    className: "validation",
    direction: -1,
    getValue: (row) => row.validation?.differences,
  },
];

export function OverviewPage() {
  const status = useStatus("overview");
  const [query, setQuery] = useState("");
  const [filter, setFilter] = useState(FILTERS[0]);
  const [order, setOrder] = useState({ column: COLUMNS[1], direction: 1 });
  const [rowLimit, setRowLimit] = useState(PAGE_ROW_COUNT);
  const searchInput = useRef(null);
  useWindowEvent("keydown", (event) => {
    if (event.key === "/" && event.target !== searchInput.current) {
      event.preventDefault();
      searchInput.current.focus();
    }
  });

  const rows = listRows(status);
  const needle = query.trim().toLowerCase();
  const matches = rows
    ?.filter(
      (row) => filter.healths.includes(row.health) && row.table.toLowerCase().includes(needle),
    )
    .sort(createComparator(order));
  return h(
    Shell,
    { title: "Tables", section: "tables", status },
    div(
      { class: "page-heading" },
      div(null, h1(null, "Tables"), p({ class: "muted" }, formatSummary(rows))),
      label(
        { class: "search" },
        renderIcon("search"),
        input({
          ref: searchInput,
          type: "search",
          placeholder: "Search tables",
          "aria-label": "Search tables",
          onInput: (event) => setQuery(event.target.value),
        }),
        kbd({ "aria-hidden": true }, "/"),
      ),
    ),
    div(
      { class: "tiles", role: "group", "aria-label": "Filter by health" },
      FILTERS.map((tile) => renderTile(tile, rows, tile === filter, () => setFilter(tile))),
    ),
    div(
      { class: "card flush" },
      matches?.length > 0
        ? table(
            { class: "overview" },
            renderHead(order, setOrder),
            tbody(
              null,
              matches
                .slice(0, rowLimit)
                .map((row) => h(OverviewRow, { key: row.table, row, state: status.data })),
            ),
          )
        : renderPlaceholder(status, rows),
      matches?.length > rowLimit &&
        div(
          { class: "table-footer muted" },
          `${formatCount(rowLimit)} of ${formatCount(matches.length)} tables`,
          button(
            {
              type: "button",
              class: "button small",
              onClick: () => setRowLimit(rowLimit + PAGE_ROW_COUNT),
            },
            "Show more",
          ),
        ),
    ),
  );
}

/** Returns undefined while nothing is known. If the console does not respond, only the names remain. */
function listRows({ data, error }) {
  if (!data?.time || (data.tables.length === 0 && data.errors.length > 0)) {
    return undefined;
  }
  return error
    ? data.tables.map((row) => ({ table: row.table, health: "unknown", rates: [] }))
    : data.tables;
}

/** Rows without a value come last in both directions. Ties keep the server's order by name. */
function createComparator({ column, direction }) {
  return (first, second) => {
    const firstValue = column.getValue(first) ?? null;
    const secondValue = column.getValue(second) ?? null;
    if (firstValue === null || secondValue === null) {
      return Number(firstValue === null) - Number(secondValue === null);
    }
    return direction * (Number(firstValue > secondValue) - Number(firstValue < secondValue));
  };
}

function formatSummary(rows) {
  const rates = rows?.map((row) => row.sample?.eventsPerSecond).filter(Number.isFinite) ?? [];
  if (rates.length === 0) {
    return "Every table of the Cassandra cluster, with CDC on or off.";
  }
  const totalRate = rates.reduce((sum, rate) => sum + rate, 0);
  return `${formatCompact(totalRate)} events a second, over ${formatQuantity(rates.length, "table")}.`;
}

function renderTile({ text, tone, healths }, rows, isSelected, onClick) {
  const count = rows?.filter((row) => healths.includes(row.health)).length;
  return button(
    {
      type: "button",
      class: `tile ${count > 0 ? tone : "neutral"}`,
      "aria-pressed": isSelected,
      onClick,
    },
    span(null, text),
    strong(null, rows ? formatCount(count) : UNKNOWN),
  );
}

function renderHead(order, setOrder) {
  const sortName = order.direction === 1 ? "ascending" : "descending";
  return thead(
    null,
    tr(
      null,
      COLUMNS.map((column) => {
        const isSorted = column === order.column;
        const onClick = () =>
          setOrder({ column, direction: isSorted ? -order.direction : column.direction });
        return th(
          { scope: "col", class: column.className, "aria-sort": isSorted ? sortName : undefined },
          button({ type: "button", onClick }, column.text),
        );
      }),
    ),
  );
}

function renderPlaceholder({ data, error }, rows) {
  if (rows?.length > 0) {
    return renderEmptyState("search", "No table matches", "Change the search or the filter.");
  }
  if (error || data?.errors.length > 0) {
    return renderEmptyState(
      "unknown",
      "The tables cannot be listed",
      "They appear as soon as the servers respond.",
    );
  }
  return rows
    ? renderEmptyState(
        "database",
        "Cassandra has no tables yet",
        "Create one, and it appears here, ready to be enabled.",
      )
    : renderSkeleton(7);
}
