import { h } from "preact";
import { formatTablePath } from "../api.js";
import { renderCard, renderCode, renderEmptyState, renderResult } from "../components/widgets.js";
import { tags } from "../elements.js";
import { formatCount, formatTime } from "../format.js";
import { useRequest } from "../hooks.js";
import { ActionButton } from "./actions.js";

const { div, li, ol, p, span } = tags;

const POLL_INTERVAL_MILLIS = 5000;

export function DeadLettersTab({ table, detail, startJob }) {
  const totalCount = detail.status?.deadLetters;
  const letters = useRequest(formatTablePath(table, "dead-letters"), {
    version: totalCount,
    intervalMillis: POLL_INTERVAL_MILLIS,
  });
  const canRetry = letters.data?.length > 0 && !detail.readOnly;
  return renderCard(
    {
      title: "Dead letters",
      aside: canRetry && h(ActionButton, { action: "retry", table, startJob }),
    },
    renderResult(letters, (list) => renderLetters(list, totalCount)),
  );
}

function renderLetters(letters, totalCount) {
  if (letters.length === 0) {
    return renderEmptyState(
      "check",
      "No dead letters",
      "A row that a stage refuses would be listed here, with the reason.",
    );
  }
  return [
    p(
      { class: "muted" },
      "The index lacks these rows. Remove the cause, then retry.",
      totalCount > letters.length &&
        ` These are the oldest ${letters.length} of ${formatCount(totalCount)}.`,
    ),
    ol(
      { class: "dead-letters" },
      letters.map((letter) =>
        li(
          null,
          div(
            null,
            renderCode(letter.key ?? "(no key)"),
            span({ class: "muted" }, `${letter.stage} · ${formatTime(letter.time)}`),
          ),
          p(null, letter.reason),
        ),
      ),
    ),
  ];
}
