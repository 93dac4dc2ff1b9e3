import { formatTablePath, requestJson } from "../api.js";
import { tags } from "../elements.js";
import { formatAge, formatPercent } from "../format.js";
import { useSubmission } from "../hooks.js";
import { renderIconButton } from "./shell.js";
import { renderBadge, renderError, renderProgress } from "./widgets.js";

const { a, article, button, details, div, p, pre, span, strong, summary } = tags;

const STATE_STYLES = {
  running: { text: "Running", tone: "info" },
  succeeded: { text: "Succeeded", tone: "good" },
  failed: { text: "Failed", tone: "bad" },
  cancelled: { text: "Cancelled", tone: "neutral" },
};

const ACTION_TITLES = {
  apply: "Apply definition",
  "delete-standby": "Delete standby index",
  retry: "Retry dead letters",
};

/** One job of the console's `state`, with its progress or its result. */
export function JobCard({ job, state, showsTable, onDismiss }) {
  const cancellation = useSubmission(() => requestJson(`jobs/${job.id}/cancel`, { body: {} }));
  const isRunning = job.state === "running";
  const title = ACTION_TITLES[job.action] ?? job.action[0].toUpperCase() + job.action.slice(1);
  const progressText = [
    job.phase ?? "Working",
    job.done !== null && formatPercent(job.done),
    job.detail,
  ]
    .filter(Boolean)
    .join(" · ");
  return article(
    { class: "card job", "data-action": job.action, "data-state": job.state },
    div(
      { class: "job-heading" },
      span({ role: "status" }, renderBadge(STATE_STYLES[job.state])),
      strong(null, title),
      showsTable && a({ href: `#/${formatTablePath(job.table)}` }, job.table),
      span(
        { class: "muted job-time" },
        isRunning
          ? `started ${formatAge(job.started, state.now)}`
          : formatAge(job.ended, state.now),
      ),
      isRunning &&
        job.cancellable &&
        !state.readOnly &&
        button(
          { type: "button", class: "button small", onClick: cancellation.submit },
          "Cancel job",
        ),
      !isRunning && onDismiss && renderIconButton("close", "Dismiss", onDismiss),
    ),
    isRunning && renderProgress(title, job.done),
    p({ class: "job-message" }, isRunning ? progressText : job.message),
    job.log.length > 0 &&
      details(
        { open: job.state === "failed" },
        summary(null, "Log"),
        pre({ tabIndex: 0 }, job.log.join("\n")),
      ),
    renderError(cancellation.error),
  );
}
