import { renderCode, renderHiddenValue } from "../components/widgets.js";
import { tags } from "../elements.js";

const { small, span, table, tbody, td, th, thead, tr } = tags;

/**
 * Draws a row beside a document. `documentProperty` selects the values of the latter: `stored`
 * for the index's, or `expected` for those that the sink would send.
 */
export function renderComparison(fields, documentHeading, documentProperty) {
  const headings = ["Field", "Row in Cassandra", documentHeading];
  return table(
    { class: "data-table comparison" },
    thead(
      null,
      tr(
        null,
        headings.map((text) => th({ scope: "col" }, text)),
      ),
    ),
    tbody(
      null,
      fields.map((field) =>
        tr(
          { "data-field": field.name, class: field.differs ? "differs" : undefined },
          th(
            { scope: "row" },
            field.name,
            small(null, [field.type ?? "no column", field.key && " · key"]),
          ),
          td({ "data-label": "Row" }, renderValue(field.row, field.columnHidden, "–")),
          td(
            { "data-label": "Document" },
            renderValue(
              field[documentProperty],
              field.fieldHidden,
              field.key && field.row !== null ? "part of the id" : "–",
            ),
            field.differs && small({ class: "bad-text" }, formatExpectation(field)),
          ),
        ),
      ),
    ),
  );
}

function renderValue(text, isHidden, absentText) {
  if (isHidden) {
    return renderHiddenValue();
  }
  return text === null ? span({ class: "muted" }, absentText) : renderCode(text);
}

function formatExpectation({ fieldHidden, expected }) {
  return fieldHidden ? "≠ differs" : `≠ expected ${expected ?? "no such field"}`;
}
