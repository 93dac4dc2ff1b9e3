import { h } from "preact";
import { useState } from "preact/hooks";
import { formatTablePath } from "../api.js";
import { ConfirmDialog } from "../components/dialog.js";
import {
  CopyButton,
  renderCard,
  renderCode,
  renderError,
  renderResult,
} from "../components/widgets.js";
import { tags } from "../elements.js";
import { useRequest } from "../hooks.js";
import { ActionButton } from "./actions.js";
import { renderComparison } from "./comparison.js";
import { renderDefinitionForm } from "./definition-form.js";
import { renderPlan } from "./plan.js";

const { button, div, p, pre, span, textarea } = tags;

/** The pauses in typing after which the YAML, and then the servers, are consulted. */
const CONVERSION_DELAY_MILLIS = 150;
const PLAN_DELAY_MILLIS = 600;

export function DefinitionTab(context) {
  const { table, detail } = context;
  const lastJobEnd = detail.jobs.find((job) => job.table === table)?.ended;
  const result = useRequest(formatTablePath(table, "definition"), { version: lastJobEnd });
  const description = result.data;
  if (result.error || !description) {
    return div({ class: "card" }, renderResult(result));
  }
  if (detail.readOnly) {
    return renderCard(
      { title: "YAML", aside: h(CopyButton, { text: description.yaml }) },
      pre({ tabIndex: 0 }, description.yaml),
    );
  }
  return [
    h(DefinitionEditor, { ...context, description, key: description.yaml }),
    detail.status && renderLifecycle(context, description),
  ];
}

/** `draft` is the form that was edited last, `{definition}` or `{yaml}`; the console derives the other. */
function DefinitionEditor({ table, detail, description, startJob }) {
  const [draft, setDraft] = useState({ definition: description.definition });
  const [confirmation, setConfirmation] = useState(null);
  const converted = useRequest(formatTablePath(table, "draft"), {
    body: draft,
    delayMillis: CONVERSION_DELAY_MILLIS,
  });
  const serverOptions = {
    body: draft,
    version: description.revision,
    delayMillis: PLAN_DELAY_MILLIS,
  };
  const preview = useRequest(formatTablePath(table, "preview"), serverOptions);
  const plan = useRequest(formatTablePath(table, "plan"), serverOptions);
  const { definition, yaml } = { ...description, ...converted.data, ...draft };

  const verb = detail.overview.health === "off" ? "Enable" : "Apply";
  const canApply = plan.isCurrent && !plan.error && !plan.data.upToDate;
  async function applyDraft() {
    await startJob("apply", { ...confirmation.draft, revision: description.revision });
    location.hash = `#/${formatTablePath(table)}`;
  }
  return div(
    { class: "editor" },
    div(
      { class: "stack" },
      renderDefinitionForm(description.columns, definition, (changed) =>
        setDraft({ definition: changed }),
      ),
    ),
    div(
      { class: "stack" },
      renderCard(
        {
          title: "Preview of a real row",
          className: "preview",
          aside:
            preview.data?.documentId &&
            span({ class: "muted" }, "id ", renderCode(preview.data.documentId)),
        },
        div(
          { class: "stack", "aria-busy": !preview.isCurrent },
          renderResult(preview, renderPreview),
        ),
      ),
      renderCard(
        { title: "YAML", aside: h(CopyButton, { text: yaml }) },
        textarea({
          name: "yaml",
          "aria-label": "YAML",
          spellcheck: false,
          wrap: "off",
          rows: Math.max(4, yaml.split("\n").length),
          value: yaml,
          onInput: (event) => setDraft({ yaml: event.target.value }),
        }),
        renderError(converted.error),
        p(
          { class: "muted" },
          description.declared
            ? "The config file declares this table too. Copy changes there, or the next cdc apply reverts them."
            : "Edit it for mappings, renames and derived fields. It fits a config file as it is.",
        ),
      ),
      renderCard(
        { title: "Plan" },
        div({ "aria-busy": !plan.isCurrent }, renderResult(plan, renderPlan)),
        div(
          { class: "actions" },
          button(
            {
              type: "button",
              class: "button primary",
              disabled: !canApply,
              onClick: () => setConfirmation({ draft, plan: plan.data }),
            },
            `${verb} ${table}`,
          ),
        ),
      ),
    ),
    confirmation &&
      h(
        ConfirmDialog,
        {
          title: `${verb} ${table}?`,
          confirmText: verb,
          isDestructive: verb === "Apply",
          onConfirm: applyDraft,
          onClose: () => setConfirmation(null),
        },
        renderPlan(confirmation.plan),
      ),
  );
}

function renderPreview({ fields, notes }) {
  return [
    notes.map((note) => p({ class: "muted" }, note)),
    renderComparison(fields, "Its document", "expected"),
  ];
}

function renderLifecycle({ table, startJob }, { generation, standbyGeneration }) {
  const renderAction = (action) => h(ActionButton, { action, table, startJob });
  const hasStandby = standbyGeneration !== null;
  return renderCard(
    { title: "Index generations and capture" },
    generation !== null &&
      p(
        { class: "muted" },
        `Readers search generation ${generation}.`,
        hasStandby && ` Generation ${standbyGeneration} is the standby, which the sink writes too.`,
      ),
    div(
      { class: "actions" },
      hasStandby && standbyGeneration < generation && renderAction("rollback"),
      hasStandby && renderAction("delete-standby"),
      renderAction("disable"),
    ),
  );
}
