import { renderIcon } from "../components/icons.js";
import { renderBadge, renderCallout } from "../components/widgets.js";
import { tags } from "../elements.js";
import { formatClock, formatCompact, formatDuration, formatQuantity } from "../format.js";

const { div, p, small, span, strong } = tags;

const STAGE_STYLES = {
  behind: { text: "Behind", tone: "bad" },
  problem: { text: "Problem", tone: "bad" },
  unknown: { text: "Unknown", tone: "unknown" },
  paused: { text: "Paused", tone: "warning", icon: "pause" },
  waiting: { text: "Waiting", tone: "neutral", icon: "clock" },
  warning: { text: "Warning", tone: "warning" },
  ok: { text: "OK", tone: "good" },
};

/**
 * Lists the stages that consume a topic: the engine first, and then the consumers of its data
 * topic. Each has the `subject` of its findings, its `figures`, and the `output` that it writes.
 */
export function listConsumerStages(status) {
  const stages = [{ subject: "engine", name: "Engine", icon: "engine", figures: status.engine }];
  const sinks = status.sinks.length > 0 ? status.sinks : [status.sink];
  for (const sink of status.indexed ? sinks : []) {
    const output = {
      name: "Index",
      icon: "search",
      text: sink.index ?? "No sink",
      deadLetters: sink.deadLetters,
    };
    stages.push({ subject: "sink", name: "Sink", icon: "download", figures: sink, output });
  }
  if (status.rowFunction) {
    const text = status.rowFunction.diffTopic ? "Rows and diffs" : "Rows";
    stages.push({
      subject: "row-function",
      name: "Row function",
      icon: "rows",
      figures: status.rowFunction,
      output: { name: "Topics", icon: "layers", text },
    });
  }
  return stages;
}

/** Draws the stages from Cassandra to each output, with the backlog between them. */
export function renderStages(status) {
  const [engine, ...consumers] = listConsumerStages(status);
  const agentLags = status.agents
    .filter((agent) => !agent.down && agent.lagMillis !== null)
    .map((agent) => agent.lagMillis);
  const agents = {
    subject: "agent",
    name: "Agents",
    icon: "database",
    figures: { lagMillis: agentLags.length > 0 ? Math.max(...agentLags) : null },
    text: `on ${formatQuantity(status.agents.length, "Cassandra node")}`,
  };
  return div(
    { class: "stages" },
    renderStage(agents, status),
    renderLink("log topic", engine.figures.backlog),
    renderStage(engine, status),
    consumers.map((stage) => [
      renderLink("data topic", stage.figures.backlog, "branch"),
      renderStage(stage, status),
      div({ class: "link short" }),
      renderOutput(stage),
    ]),
  );
}

/** Lists the causes that the diagnosis has found, each with its fix. */
export function renderFindings(findings) {
  return findings
    .filter((finding) => finding.severity !== "ok")
    .map((finding) =>
      renderCallout(
        finding.severity === "problem" ? "bad" : "warning",
        p({ class: "finding" }, strong(null, `${finding.subject}: `), finding.text),
        finding.fix && p(null, strong(null, "Fix: "), finding.fix),
      ),
    );
}

function getStageState({ subject, figures }, status) {
  const severities = status.findings
    .filter((finding) => finding.subject === subject)
    .map((finding) => finding.severity);
  if (severities.includes("problem")) {
    return status.behind === subject ? "behind" : "problem";
  }
  if (status.unreachable.length > 0) {
    return "unknown";
  }
  if (status.paused && subject !== "agent") {
    return "paused";
  }
  if (severities.includes("warning")) {
    return "warning";
  }
  // The diagnosis does not judge the lag of a stage whose upstream stage is behind.
  const isUpstreamBehind =
    subject !== "agent" && (["agent", "engine"].includes(status.behind) || status.definitionLost);
  return isUpstreamBehind || figures.lagMillis === null ? "waiting" : "ok";
}

function renderStage(stage, status) {
  const state = getStageState(stage, status);
  const text = stage.text ?? (stage.figures.connectors.join(", ") || "No connector");
  return div(
    { class: "stage", "data-stage": stage.subject, "data-state": state },
    div(
      { class: "stage-name" },
      renderIcon(stage.icon),
      stage.name,
      renderBadge(STAGE_STYLES[state]),
    ),
    p(
      null,
      strong(null, formatDuration(stage.figures.lagMillis)),
      span({ class: "muted" }, " lag"),
    ),
    small({ title: text }, text),
  );
}

function renderOutput({ output, figures }) {
  return div(
    { class: "stage output" },
    div(
      { class: "stage-name" },
      renderIcon(output.icon),
      output.name,
      output.deadLetters > 0 && renderBadge({ text: "Incomplete", tone: "bad" }),
    ),
    p(null, span({ class: "muted" }, "up to "), strong(null, formatClock(figures.completeUpTo))),
    small({ title: output.text }, output.text),
  );
}

function renderLink(topic, backlog, className = "") {
  return div(
    { class: `link ${className}` },
    span(null, topic),
    span(null, `backlog ${formatCompact(backlog)}`),
  );
}
