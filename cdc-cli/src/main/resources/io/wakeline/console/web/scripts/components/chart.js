import { useEffect, useRef, useState } from "preact/hooks";
import uPlot from "uplot";
import { tags } from "../elements.js";
import { formatClock } from "../format.js";
import { renderCard } from "./widgets.js";

const { div, span, strong } = tags;

/** A canvas cannot use the style sheet's variables, so these colours suit both themes. */
const SERIES_COLORS = ["#4a7df0", "#d9822b"];
const AXIS_COLOR = "#7d8798";
const GRID_COLOR = "#7d879826";
const HEIGHT_PIXELS = 140;

/**
 * A time chart of `samples`. Each of `series` is `[label, property]`, and a null value is a gap.
 * The legend shows the values under the pointer, or else those of `latest`. `tickSteps`
 * replaces the decimal steps of the value axis.
 */
export function TimeChart({ title, series, samples, latest, formatValue, minRange, tickSteps }) {
  const container = useRef(null);
  const plot = useRef(null);
  const [cursorIndex, setCursorIndex] = useState(null);
  useEffect(() => {
    plot.current = new uPlot(
      createOptions({ series, formatValue, minRange, tickSteps }, setCursorIndex),
      [],
      container.current,
    );
    const observer = new ResizeObserver(([entry]) =>
      plot.current.setSize({ width: entry.contentRect.width, height: HEIGHT_PIXELS }),
    );
    observer.observe(container.current);
    return () => {
      observer.disconnect();
      plot.current.destroy();
    };
  }, []);
  useEffect(() => {
    plot.current.setData([
      samples.map((sample) => Date.parse(sample.time) / 1000),
      ...series.map(([, property]) => samples.map((sample) => sample[property])),
    ]);
  }, [samples]);

  const pointedSample = samples[cursorIndex];
  return renderCard(
    {
      title,
      aside: span({ class: "muted" }, pointedSample && formatClock(pointedSample.time)),
      className: "chart",
    },
    div(
      { class: "legend" },
      series.map(([label, property], index) =>
        div(
          null,
          strong(null, formatValue((pointedSample ?? latest)?.[property])),
          span({ style: { "--series": SERIES_COLORS[index] } }, label),
        ),
      ),
    ),
    div({ ref: container, class: "plot", role: "img", "aria-label": `${title} over time` }),
  );
}

function createOptions({ series, formatValue, minRange, tickSteps }, onCursorMoved) {
  const axis = {
    stroke: AXIS_COLOR,
    font: "11px Inter, system-ui, sans-serif",
    ticks: { show: false },
  };
  return {
    width: 0,
    height: HEIGHT_PIXELS,
    padding: [10, 22, 0, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: false }, sync: { key: "table" } },
    scales: {
      x: { range: (_plot, min, max) => [Math.min(min, max - 60), max] },
      y: { range: (_plot, _min, max) => [0, Math.max(minRange, (max ?? 0) * 1.15)] },
    },
    axes: [
      {
        ...axis,
        size: 26,
        space: 90,
        grid: { show: false },
        values: (_plot, ticks) => ticks.map((seconds) => formatClock(seconds * 1000)),
      },
      {
        ...axis,
        size: 58,
        space: 24,
        ...(tickSteps && { incrs: tickSteps }),
        grid: { stroke: GRID_COLOR, width: 1 },
        values: (_plot, ticks) => ticks.map(formatValue),
      },
    ],
    series: [
      {},
      ...series.map((_entry, index) => ({
        stroke: SERIES_COLORS[index],
        fill: `${SERIES_COLORS[index]}1c`,
        width: 1.75,
        points: { show: false },
      })),
    ],
    hooks: { setCursor: [(plot) => onCursorMoved(plot.cursor.idx)] },
  };
}
