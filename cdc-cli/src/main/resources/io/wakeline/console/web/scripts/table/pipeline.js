import { h } from "preact";
import { formatTablePath } from "../api.js";
import { TimeChart } from "../components/chart.js";
import {
  renderCard,
  renderCode,
  renderDataTable,
  renderEmptyState,
  renderProgress,
} from "../components/widgets.js";
import { tags } from "../elements.js";
import {
  formatBytes,
  formatCompact,
  formatCount,
  formatDuration,
  formatPercent,
  formatQuantity,
  formatTime,
  UNKNOWN,
} from "../format.js";
import { listConsumerStages, renderFindings, renderStages } from "./stages.js";
import { ValidationCard } from "./validation.js";

const { a, div, p, span, strong, td, th, tr } = tags;

const CHARTS = [
  {
    title: "Latency",
    formatValue: formatDuration,
    minRange: 1000,
    series: [
      ["source", "sourceLatencyMillis"],
      ["target", "targetLatencyMillis"],
    ],
  },
  {
    title: "Throughput",
    formatValue: formatCompact,
    minRange: 4,
    series: [["events a second", "eventsPerSecond"]],
  },
  {
    title: "Backlog",
    formatValue: formatCompact,
    minRange: 4,
    series: [
      ["engine", "engineBacklog"],
      ["sink", "sinkBacklog"],
    ],
  },
  {
    title: "Remaining cdc_raw",
    formatValue: formatBytes,
    tickSteps: Array.from({ length: 50 }, (_, power) => 2 ** power),
    minRange: 4,
    series: [["on the fullest node", "cdcRawRemainingBytes"]],
  },
];

export function PipelineTab({ table, detail }) {
  const { overview, status, history } = detail;
  if (overview.health === "off") {
    const link =
      !detail.readOnly &&
      a({ class: "button primary", href: `#/${formatTablePath(table, "definition")}` }, "Enable");
    return div(
      { class: "card" },
      renderEmptyState(
        "database",
        "CDC is off for this table",
        "Enable it to index its rows and follow every change.",
        link,
      ),
    );
  }
  return [
    status
      ? div(
          { class: "card" },
          renderStages(status),
          renderFindings(status.findings),
          renderRunningWork(status.scans, overview.reindex),
        )
      : div(
          { class: "card" },
          renderEmptyState(
            "unknown",
            "The pipeline's state is unknown",
            overview.error ?? "It appears as soon as the servers respond.",
          ),
        ),
    div(
      { class: "charts" },
      CHARTS.map((chart) => h(TimeChart, { ...chart, samples: history, latest: overview.sample })),
    ),
    status?.unreachable.length === 0 && h(ValidationCard, { table, detail }),
    status && renderCheckpoints(status),
  ];
}

function renderRunningWork(snapshots, reindex) {
  const renderTask = (name, text, { done, rows }) =>
    div(
      { class: "task" },
      p(
        null,
        strong(null, name),
        span({ class: "muted" }, text),
        done !== null && span(null, `${formatPercent(done)} · ${formatQuantity(rows, "row")}`),
      ),
      renderProgress(name, done),
    );
  return [
    reindex &&
      renderTask(
        "Reindex",
        `building generation ${reindex.generation} beside the live index`,
        reindex,
      ),
    snapshots.map((snapshot) => renderTask("Snapshot", snapshot.reason, snapshot)),
  ];
}

function renderCheckpoints(status) {
  const renderRow = (name, { checkpoint, completeUpTo, lagMillis }, pendingText) =>
    tr(
      null,
      th({ scope: "row" }, name),
      td(null, checkpoint ? renderCode(checkpoint) : UNKNOWN),
      td(null, formatTime(completeUpTo)),
      td(null, formatDuration(lagMillis)),
      td(null, pendingText),
    );
  return renderCard(
    { title: "Checkpoints", className: "checkpoints" },
    renderDataTable(
      "Checkpoints",
      ["Stage", "Checkpoint", "Complete up to", "Lag", "Pending"],
      [
        status.agents.map((agent) =>
          renderRow(
            `Agent ${agent.node}${agent.down ? " (down)" : ""}`,
            agent,
            `${formatBytes(agent.cdcRawBytes)} of ${formatBytes(agent.cdcRawLimitBytes)} in cdc_raw`,
          ),
        ),
        listConsumerStages(status).map(({ name, figures }) =>
          renderRow(name, figures, `${formatCount(figures.backlog)} in the backlog`),
        ),
      ],
    ),
  );
}
