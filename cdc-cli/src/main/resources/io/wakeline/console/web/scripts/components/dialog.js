import { useLayoutEffect, useRef } from "preact/hooks";
import { tags } from "../elements.js";
import { useSubmission } from "../hooks.js";
import { renderError } from "./widgets.js";

const { button, dialog, footer, form, h2 } = tags;

/**
 * A modal form that asks before an action. The focus starts on its first field or on Cancel, so a
 * repeated Enter confirms nothing destructive. `onConfirm` receives the form's values; if it
 * throws, the dialog stays open and shows the error.
 */
export function ConfirmDialog({ title, confirmText, isDestructive, onConfirm, onClose, children }) {
  const element = useRef(null);
  useLayoutEffect(() => element.current.showModal(), []);
  const { submit, isPending, error } = useSubmission(async (event) => {
    await onConfirm(Object.fromEntries(new FormData(event.target)));
    element.current?.close();
  });
  return dialog(
    { ref: element, onClose, "aria-labelledby": "dialog-title" },
    form(
      { onSubmit: submit },
      h2({ id: "dialog-title" }, title),
      children,
      renderError(error),
      footer(
        null,
        button(
          {
            type: "button",
            class: "button",
            autofocus: isDestructive,
            onClick: () => element.current.close(),
          },
          "Cancel",
        ),
        button(
          { class: `button ${isDestructive ? "danger" : "primary"}`, "aria-busy": isPending },
          confirmText,
        ),
      ),
    ),
  );
}
