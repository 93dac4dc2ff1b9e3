import { formatTablePath } from "../api.js";
import { HEALTH_STYLES, renderBadge } from "../components/widgets.js";
import { tags } from "../elements.js";
import {
  formatAge,
  formatCompact,
  formatCount,
  formatDuration,
  formatPercent,
  formatQuantity,
  UNKNOWN,
} from "../format.js";

const { a, path, small, span, svg, td, th, tr } = tags;

const SPARKLINE_WIDTH = 72;
const SPARKLINE_HEIGHT = 20;

/** Returns the sum of the stages' backlogs, or undefined without a `sample`. */
export function getBacklog(sample) {
  return sample ? (sample.engineBacklog ?? 0) + (sample.sinkBacklog ?? 0) : undefined;
}

export function OverviewRow({ row, state }) {
  const [keyspace, name] = row.table.split(".");
  const note = formatNote(row);
  return tr(
    { "data-table": row.table },
    th(
      { scope: "row", class: "name" },
      a(
        { href: `#/${formatTablePath(row.table)}` },
        span({ class: "muted" }, `${keyspace}.`),
        name,
      ),
      note && small({ title: note }, note),
    ),
    td({ class: "health" }, renderBadge(HEALTH_STYLES[row.health])),
    row.health === "off" ? renderEnableCell(row, state) : renderFigures(row, state),
  );
}

function formatNote(row) {
  if (row.cause && row.health !== "healthy") {
    return row.behind ? `${row.behind}: ${row.cause}` : row.cause;
  }
  if (row.reindex) {
    return `Reindexing to generation ${row.reindex.generation}`;
  }
  return typeof row.snapshotDone === "number"
    ? `Snapshot ${formatPercent(row.snapshotDone)} done`
    : row.cause;
}

function renderEnableCell(row, state) {
  const href = `#/${formatTablePath(row.table, "definition")}`;
  return td(
    { colSpan: 5, class: "enable" },
    !state.readOnly &&
      a({ class: "button small", href, "aria-label": `Enable ${row.table}` }, "Enable"),
  );
}

function renderFigures({ sample, rates, validation }, state) {
  return [
    td({ class: "lag number", "data-label": "Lag" }, formatDuration(sample?.lagMillis)),
    td(
      { class: "rate number", "data-label": "Events/s" },
      renderSparkline(rates),
      span(null, formatCompact(sample?.eventsPerSecond)),
    ),
    td({ class: "backlog number", "data-label": "Backlog" }, formatCount(getBacklog(sample))),
    td(
      { class: `letters number ${sample?.deadLetters > 0 ? "bad-text" : ""}` },
      formatCount(sample?.deadLetters),
    ),
    td(
      { class: `validation ${validation?.differences > 0 ? "bad-text" : "muted"}` },
      sample ? formatValidation(validation, state.now) : UNKNOWN,
    ),
  ];
}

function formatValidation(validation, now) {
  if (!validation) {
    return "Off";
  }
  if (validation.differences > 0) {
    return formatQuantity(validation.differences, "difference");
  }
  return validation.equalSince ? `Equal ${formatAge(validation.equalSince, now)}` : "First pass";
}

function renderSparkline(rates) {
  const maxRate = Math.max(0, ...rates);
  if (maxRate === 0) {
    return null;
  }
  const segments = rates.map((rate, index) => {
    const x = (index * SPARKLINE_WIDTH) / Math.max(1, rates.length - 1);
    const y = SPARKLINE_HEIGHT * (1 - rate / maxRate);
    return rate === null
      ? ""
      : `${typeof rates[index - 1] === "number" ? "L" : "M"}${x.toFixed(1)} ${y.toFixed(1)}`;
  });
  return svg(
    { class: "sparkline", width: SPARKLINE_WIDTH, height: SPARKLINE_HEIGHT, "aria-hidden": true },
    path({ d: segments.join("") }),
  );
}
