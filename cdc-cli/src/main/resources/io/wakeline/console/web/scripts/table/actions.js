import { h } from "preact";
import { useState } from "preact/hooks";
import { ConfirmDialog } from "../components/dialog.js";
import { renderIcon } from "../components/icons.js";
import { renderCheckbox, renderField } from "../components/widgets.js";
import { tags } from "../elements.js";

const { button, div, input, option, p, select, textarea } = tags;

/**
 * The actions on a table. `text` says what one does and costs, `renderFields` draws its options,
 * and `createBody` converts their values to the request.
 */
const ACTIONS = {
  verify: {
    name: "Verify",
    icon: "shield",
    text: "Reads every row and compares it with its document. It is safe under live writes.",
    renderFields: () =>
      renderCheckbox("Repair what differs", "The engine sends those rows again.", {
        name: "repair",
      }),
    createBody: (values) => ({ repair: "repair" in values }),
  },
  backfill: {
    name: "Backfill",
    icon: "download",
    text: "Sends the rows again, and removes documents that have no row. The index stays searchable.",
    renderFields: () =>
      renderField(
        "Only these partitions",
        textarea({ name: "partitions", rows: 3, spellcheck: false }),
        "One key a line; a key of several columns is a JSON array. Empty for the whole table.",
      ),
    createBody: (values) => ({ partitions: values.partitions.split(/\r?\n/).filter(Boolean) }),
  },
  reindex: {
    name: "Reindex",
    icon: "layers",
    isDestructive: true,
    text: "Builds a new index beside the live one, verifies it, and then moves the readers. It reads every row, and needs disk space for both.",
    renderFields: () =>
      renderCheckbox(
        "Delete the old index afterwards",
        "Otherwise it is kept up to date, for a rollback.",
        { name: "deleteOld" },
      ),
    createBody: (values) => ({ deleteOld: "deleteOld" in values }),
  },
  rewind: {
    name: "Rewind",
    icon: "rewind",
    isDestructive: true,
    text: "Restarts a stage from an earlier point. Its connector stops meanwhile, for every table that it serves.",
    renderFields: () => [
      renderField(
        "Stage",
        select(
          { name: "stage" },
          option({ value: "engine" }, "Engine: read the changed rows again"),
          option({ value: "sink" }, "Sink: replay the events"),
        ),
      ),
      renderField(
        "Back to",
        input({ name: "target", required: true, autocomplete: "off" }),
        "A span ago such as 15m, a time with a zone, a checkpoint, or earliest.",
      ),
    ],
    createBody: ({ stage, target }) => ({
      stage,
      [/@|earliest/i.test(target) ? "position" : "time"]: target,
    }),
  },
  pause: {
    name: "Pause",
    icon: "pause",
    isDestructive: true,
    text: "The index falls behind until you resume. Changes wait in Pulsar meanwhile.",
  },
  resume: {
    name: "Resume",
    icon: "play",
    text: "The connectors continue with the changes that have waited.",
  },
  retry: {
    name: "Retry all",
    icon: "rewind",
    isDestructive: true,
    title: (table) => `Retry the dead letters of ${table}?`,
    text: "The engine reads those rows as they are now, and the letters are closed. A row that is refused again makes a new one.",
  },
  rollback: {
    name: "Roll back",
    icon: "rewind",
    isDestructive: true,
    text: "Readers switch back to the previous generation, which the sink has kept up to date.",
  },
  "delete-standby": {
    name: "Delete standby",
    icon: "close",
    isDestructive: true,
    title: (table) => `Delete the standby index of ${table}?`,
    text: "Deletes every generation that is not live. No rollback is possible afterwards.",
  },
  disable: {
    name: "Disable",
    icon: "off",
    isDestructive: true,
    text: "Turns CDC off. The index and the topics remain, and are no longer updated.",
  },
};

/** A button that asks for confirmation, and then starts the job `action`. */
export function ActionButton({ action, table, startJob }) {
  // The open dialog keeps its action, also if a poll replaces Pause with Resume meanwhile.
  const [openAction, setOpenAction] = useState(null);
  const { icon, name } = ACTIONS[action];
  return [
    button(
      { type: "button", class: "button", onClick: () => setOpenAction(action) },
      renderIcon(icon),
      name,
    ),
    openAction && renderDialog(openAction, table, startJob, () => setOpenAction(null)),
  ];
}

function renderDialog(action, table, startJob, onClose) {
  const { name, title, text, isDestructive, renderFields, createBody } = ACTIONS[action];
  return h(
    ConfirmDialog,
    {
      title: title?.(table) ?? `${name} ${table}?`,
      confirmText: name,
      isDestructive,
      onClose,
      onConfirm: (values) => startJob(action, createBody?.(values)),
    },
    p({ class: "muted" }, text),
    renderFields?.(),
  );
}

export function ActionBar({ table, detail, startJob }) {
  const { paused, indexed } = detail.status;
  const renderAction = (action) => h(ActionButton, { action, table, startJob });
  return div(
    { class: "actions", role: "group", "aria-label": "Actions" },
    renderAction(paused ? "resume" : "pause"),
    indexed && renderAction("verify"),
    renderAction("backfill"),
    indexed && renderAction("reindex"),
    renderAction("rewind"),
  );
}
