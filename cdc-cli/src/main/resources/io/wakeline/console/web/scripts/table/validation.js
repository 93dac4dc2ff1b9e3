import { useState } from "preact/hooks";
import { formatTablePath } from "../api.js";
import { renderBadge, renderCard, renderCode, renderDataTable } from "../components/widgets.js";
import { tags } from "../elements.js";
import { formatAge, formatDuration, formatQuantity } from "../format.js";

const { a, details, div, p, span, summary, td, tr } = tags;

/** The token ranges of continuous validation, and when each was last found equal. */
export function ValidationCard({ table, detail }) {
  const [isExpanded, setExpanded] = useState(false);
  const { now } = detail;
  const { validation } = detail.status;
  if (!validation) {
    return renderCard(
      { title: "Continuous validation", aside: renderBadge({ text: "Off", tone: "neutral" }) },
      p(
        { class: "muted" },
        "Turn it on in the ",
        a({ href: `#/${formatTablePath(table, "definition")}` }, "definition"),
        " to compare the index with the table, range by range, all the time.",
      ),
    );
  }
  const { ranges } = validation;
  return renderCard(
    {
      title: "Continuous validation",
      aside: renderBadge(describeState(validation, now)),
      className: "validation-card",
    },
    p(
      { class: "muted" },
      `Each token range is compared every ${formatDuration(validation.intervalMillis)}. `,
      validation.repair
        ? `Differences are repaired: ${formatQuantity(validation.repaired, "document")} so far.`
        : "Differences are reported, and not repaired.",
    ),
    div(
      { class: "ranges", "aria-hidden": true },
      ranges.map((range) =>
        span({
          class: getRangeTone(range),
          title: `Tokens from ${range.firstToken}: last equal ${formatAge(range.equal, now)}`,
        }),
      ),
    ),
    ranges.length > 0 &&
      details(
        { onToggle: (event) => setExpanded(event.target.open) },
        summary(
          null,
          `${ranges.filter((range) => getRangeTone(range) === "good").length} of ${ranges.length} ranges are equal`,
        ),
        isExpanded &&
          renderDataTable(
            "Token ranges",
            ["First token", "Last found equal", "Last checked", "Differences"],
            ranges.map((range) => renderRange(range, now)),
          ),
      ),
  );
}

function describeState({ differences, error, running, equalSince }, now) {
  if (differences > 0) {
    return { text: formatQuantity(differences, "difference"), tone: "bad" };
  }
  if (error || !running) {
    return { text: error ? "Failing" : "Not running", tone: "warning" };
  }
  return equalSince
    ? { text: `All equal ${formatAge(equalSince, now)}`, tone: "good" }
    : { text: "First pass", tone: "info" };
}

function getRangeTone(range) {
  if (range.differences > 0) {
    return "bad";
  }
  return range.equal ? "good" : "unchecked";
}

function renderRange(range, now) {
  return tr(
    null,
    td(null, renderCode(range.firstToken)),
    td(null, formatAge(range.equal, now)),
    td(null, formatAge(range.checked, now)),
    td(
      { class: range.differences > 0 ? "bad-text" : "muted" },
      range.differences > 0 ? `${range.differences}: ${range.examples.join("; ")}` : "None",
    ),
  );
}
