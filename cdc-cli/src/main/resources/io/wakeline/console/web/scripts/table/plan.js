import { renderCallout, renderCode } from "../components/widgets.js";
import { tags } from "../elements.js";

const { details, div, li, ol, p, pre, strong, summary } = tags;

/** Draws a plan: what changes, what that costs, and each step with its equivalent command. */
export function renderPlan({ upToDate, tables: [{ changes, costs, notes }], steps }) {
  return div(
    { class: "plan" },
    upToDate && p({ class: "muted" }, "Nothing to change. The table follows this definition."),
    changes.length > 0 && div({ class: "changes" }, changes.map(renderChange)),
    costs.map((cost) =>
      renderCallout("warning", p(null, strong(null, `Costs a ${cost.kind}: `), cost.reason)),
    ),
    notes.map((note) => renderCallout("info", p(null, note))),
    steps.length > 0 &&
      ol(
        { class: "steps" },
        steps.map(({ step, command }) =>
          li(null, details(null, summary(null, step), pre({ tabIndex: 0 }, command))),
        ),
      ),
  );
}

function renderChange({ path, from, to }) {
  return [
    from !== null && div({ class: "bad" }, renderCode(`- ${path}: ${JSON.stringify(from)}`)),
    to !== null && div({ class: "good" }, renderCode(`+ ${path}: ${JSON.stringify(to)}`)),
  ];
}
