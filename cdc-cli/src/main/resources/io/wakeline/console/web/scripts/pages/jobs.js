import { h } from "preact";
import { JobCard } from "../components/job.js";
import { Shell } from "../components/shell.js";
import { renderEmptyState, renderSkeleton } from "../components/widgets.js";
import { tags } from "../elements.js";
import { useStatus } from "../hooks.js";

const { div, h1, p } = tags;

export function JobsPage() {
  const status = useStatus("overview");
  return h(
    Shell,
    { title: "Jobs", section: "jobs", status },
    div(
      null,
      h1(null, "Jobs"),
      p(
        { class: "muted" },
        "Jobs run in the console's process, and continue when you close this page.",
      ),
    ),
    !status.error && renderJobs(status.data),
  );
}

function renderJobs(state) {
  if (!state) {
    return div({ class: "card" }, renderSkeleton(3));
  }
  if (state.jobs.length === 0) {
    return div(
      { class: "card" },
      renderEmptyState(
        "clock",
        "No jobs yet",
        "Each action that you start on a table's page is listed here.",
      ),
    );
  }
  return state.jobs.map((job) => h(JobCard, { key: job.id, job, state, showsTable: true }));
}
