import { renderCard, renderCheckbox, renderField } from "../components/widgets.js";
import { tags } from "../elements.js";

const { div, input, li, option, select, small, span, ul } = tags;

const TREATMENTS = {
  include: { text: "Include" },
  hash: { text: "Hash in the index", field: { hash: "sha256" } },
  drop: { text: "Drop from the index", field: { drop: true } },
  exclude: { text: "Exclude everywhere" },
};

/** Returns `object` with `name` set to `value`, or without `name` if `value` is undefined. */
function withProperty(object, name, value) {
  return Object.fromEntries(
    Object.entries({ ...object, [name]: value }).filter(([, entry]) => entry !== undefined),
  );
}

function withIndexProperty(definition, name, value) {
  return { ...definition, index: withProperty(definition.index, name, value) };
}

/** Returns a key of `TREATMENTS`, or `custom` for a use of `column` that only YAML can express. */
function getTreatment(definition, column) {
  if (definition.excludeColumns?.includes(column)) {
    return "exclude";
  }
  const uses = Object.entries(definition.index?.fields ?? {}).filter(
    ([name, field]) => name === column || field.from === column,
  );
  if (uses.length === 0) {
    return "include";
  }
  const fieldJson = JSON.stringify(uses[0][1]);
  const treatment = Object.keys(TREATMENTS).find(
    (name) => JSON.stringify(TREATMENTS[name].field) === fieldJson,
  );
  return uses.length === 1 && treatment ? treatment : "custom";
}

function withTreatment(definition, column, treatment) {
  const excluded = (definition.excludeColumns ?? []).filter((name) => name !== column);
  if (treatment === "exclude") {
    excluded.push(column);
  }
  const updated = withProperty(
    definition,
    "excludeColumns",
    excluded.length > 0 ? excluded : undefined,
  );
  if (definition.index === false) {
    return updated;
  }
  const fields = withProperty(definition.index?.fields, column, TREATMENTS[treatment].field);
  return withIndexProperty(updated, "fields", Object.keys(fields).length > 0 ? fields : undefined);
}

/** Draws the common keys of `definition`. The keys without a control pass through `onChange` unchanged. */
export function renderDefinitionForm(columns, definition, onChange) {
  const hasIndex = definition.index !== false;
  const { validation } = definition;
  const renderSwitch = (
    name,
    text,
    hint,
    { checked = Boolean(definition[name]), onValue = true, offValue } = {},
  ) =>
    renderCheckbox(text, hint, {
      name,
      checked,
      onChange: (event) =>
        onChange(withProperty(definition, name, event.target.checked ? onValue : offValue)),
    });
  const renderIndexInput = (name, placeholder) =>
    input({
      name,
      placeholder,
      spellcheck: false,
      autocomplete: "off",
      value: definition.index?.[name] ?? "",
      onInput: (event) =>
        onChange(withIndexProperty(definition, name, event.target.value || undefined)),
    });
  const setValidation = (name, value) =>
    onChange({ ...definition, validation: withProperty(validation, name, value) });
  return [
    renderCard(
      { title: "Columns" },
      ul(
        { class: "column-list" },
        columns.map((column) => renderColumn(column, definition, onChange)),
      ),
    ),
    renderCard(
      { title: "Outputs" },
      renderSwitch("index", "Search index", "One document for each row.", {
        checked: hasIndex,
        onValue: {},
        offValue: false,
      }),
      hasIndex &&
        div(
          { class: "nested" },
          renderField("Index name", renderIndexInput("name", "The table's name")),
          renderField(
            "Filter",
            renderIndexInput("filter", "Every row"),
            "A CEL expression, such as row.price > 0.0",
          ),
        ),
      renderSwitch(
        "validation",
        "Continuous validation",
        "Compares the index with the table, all the time.",
        { onValue: { interval: "24h" } },
      ),
      validation &&
        div(
          { class: "nested" },
          renderField(
            "Check each row every",
            input({
              name: "interval",
              value: validation.interval ?? "",
              placeholder: "24h",
              onInput: (event) => setValidation("interval", event.target.value || undefined),
            }),
          ),
          renderCheckbox("Repair what differs", null, {
            name: "repair",
            checked: Boolean(validation.repair),
            onChange: (event) => setValidation("repair", event.target.checked),
          }),
        ),
      renderSwitch(
        "rowTopic",
        "Row topic",
        "A compacted copy of the table, for Pulsar's stock sinks.",
      ),
      renderSwitch("diffTopic", "Diff topic", "Each change with the row before and after."),
    ),
  ];
}

function renderColumn({ name, type, role }, definition, onChange) {
  const label = span(null, name, small(null, role === "static" ? `${type} · static` : type));
  if (role === "partition" || role === "clustering") {
    return li(null, label, span({ class: "muted" }, `${role} key`));
  }
  const treatment = getTreatment(definition, name);
  const options = Object.entries(TREATMENTS).filter(
    ([, { field }]) => !field || definition.index !== false,
  );
  return li(
    null,
    label,
    treatment === "custom"
      ? span({ class: "muted" }, "defined in the YAML")
      : select(
          {
            "aria-label": `Column ${name}`,
            value: treatment,
            onChange: (event) => onChange(withTreatment(definition, name, event.target.value)),
          },
          options.map(([value, { text }]) => option({ value }, text)),
        ),
  );
}
