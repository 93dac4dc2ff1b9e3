import { h } from "preact";
import { useState } from "preact/hooks";
import { formatTablePath, requestJson } from "../api.js";
import { JobCard } from "../components/job.js";
import { Shell } from "../components/shell.js";
import {
  HEALTH_STYLES,
  renderBadge,
  renderEmptyState,
  renderSkeleton,
} from "../components/widgets.js";
import { tags } from "../elements.js";
import { formatCount } from "../format.js";
import { useStatus } from "../hooks.js";
import { ActionBar } from "../table/actions.js";
import { DeadLettersTab } from "../table/dead-letters.js";
import { DefinitionTab } from "../table/definition.js";
import { LookupTab } from "../table/lookup.js";
import { PipelineTab } from "../table/pipeline.js";
import { TailTab } from "../table/tail.js";

const { a, div, h1, nav, span } = tags;

/** How long the result of a table's latest job stays on its page. */
const JOB_DISPLAY_MILLIS = 600_000;

const TABS = [
  { id: "", text: "Pipeline", component: PipelineTab },
  { id: "tail", text: "Live tail", component: TailTab },
  { id: "dead-letters", text: "Dead letters", component: DeadLettersTab },
  { id: "lookup", text: "Look up", component: LookupTab },
  { id: "definition", text: "Definition", component: DefinitionTab },
];

export function TablePage({ table, tab }) {
  const status = useStatus(formatTablePath(table));
  const detail = status.error ? removeFigures(status.data) : status.data;
  const selectedTab = TABS.find((candidate) => candidate.id === tab) ?? TABS[0];
  async function startJob(action, body = {}) {
    await requestJson(formatTablePath(table, action), { body });
    status.reload();
    window.scrollTo(0, 0);
  }
  const context = { table, detail, startJob };
  const health = detail?.overview?.health;
  return h(
    Shell,
    { title: table, section: "tables", status },
    div(
      { class: "page-heading" },
      div({ class: "table-title" }, h1(null, table), health && renderBadge(HEALTH_STYLES[health])),
      detail?.status && !detail.readOnly && h(ActionBar, context),
    ),
    detail && h(RecentJobs, context),
    health
      ? [renderTabs(context, selectedTab), h(selectedTab.component, context)]
      : div({ class: "card" }, renderPlaceholder(status)),
  );
}

/** A console that does not respond must not leave the last good figures on the page. */
function removeFigures(detail) {
  return (
    detail && {
      ...detail,
      status: null,
      jobs: [],
      overview: detail.overview && { health: "unknown" },
    }
  );
}

function RecentJobs({ table, detail }) {
  const [dismissedId, setDismissedId] = useState(null);
  const isRecent = (job) =>
    job.id !== dismissedId && Date.parse(detail.now) - Date.parse(job.ended) < JOB_DISPLAY_MILLIS;
  return detail.jobs
    .filter((job) => job.table === table)
    .filter((job, index) => job.state === "running" || (index === 0 && isRecent(job)))
    .map((job) =>
      h(JobCard, { key: job.id, job, state: detail, onDismiss: () => setDismissedId(job.id) }),
    );
}

function renderTabs({ table, detail }, selectedTab) {
  const deadLetterCount = detail.status?.deadLetters;
  return nav(
    { class: "tabs", "aria-label": "Views of the table" },
    TABS.map((tab) =>
      a(
        {
          href: `#/${formatTablePath(table, tab.id)}`,
          "aria-current": tab === selectedTab ? "page" : undefined,
        },
        tab.text,
        tab.id === "dead-letters" &&
          deadLetterCount > 0 &&
          span({ class: "count bad" }, formatCount(deadLetterCount)),
      ),
    ),
  );
}

function renderPlaceholder({ data, error }) {
  if (error || data?.errors.length > 0) {
    return renderEmptyState(
      "unknown",
      "This table cannot be read",
      "It appears as soon as the servers respond.",
    );
  }
  return data?.time
    ? renderEmptyState(
        "search",
        "Cassandra has no such table",
        "It may have been dropped.",
        a({ class: "button", href: "#/" }, "All tables"),
      )
    : renderSkeleton(7);
}
