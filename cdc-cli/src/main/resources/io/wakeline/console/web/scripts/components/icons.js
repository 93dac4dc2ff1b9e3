import { tags } from "../elements.js";

const { path, svg } = tags;

const CIRCLE = "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18z";

/** Stroked outlines on a grid of 24 by 24. */
const ICON_PATHS = {
  check: "M5 12.5 10 17.5 19 7",
  alert: "M12 4 21.5 20h-19zM12 10v4.5M12 17.3v.1",
  unknown: `${CIRCLE}M9.5 9.7a2.5 2.5 0 1 1 3.6 2.2c-.7.4-1.1.9-1.1 1.7M12 16.8v.1`,
  off: `${CIRCLE}M8 12h8`,
  clock: `${CIRCLE}M12 7.5V12l3 2`,
  pause: "M9 6v12M15 6v12",
  play: "M8 5.5v13L18.5 12z",
  search: "M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14zM16 16l4.5 4.5",
  database: "M5 6c0-3.5 14-3.5 14 0S5 9.5 5 6v12c0 3.5 14 3.5 14 0V6M5 12c0 3.5 14 3.5 14 0",
  engine: "M7 7h10v10H7zM10 3v4M14 3v4M10 17v4M14 17v4M3 10h4M3 14h4M17 10h4M17 14h4",
  download: "M12 4v11M7.5 10.5 12 15l4.5-4.5M5 19.5h14",
  rows: "M4 5h16v14H4zM4 10h16M4 14.5h16M10 5v14",
  shield: "M12 3 19.5 6v6c0 4.5-3 7.5-7.5 9-4.5-1.5-7.5-4.5-7.5-9V6zM9 12l2.2 2.2L15.2 10",
  layers: "M12 4 21 9l-9 5-9-5zM3 14.5l9 5 9-5",
  rewind: "M4 5v5h5M4.5 10A8 8 0 1 1 5 15.5",
  lock: "M6 11h12v9H6zM8.5 11V8a3.5 3.5 0 0 1 7 0v3",
  theme: `${CIRCLE}M12 3v18M12 8.5l4-4M12 13.5l7-7M12 18.5l8.5-8.5`,
  exit: "M10 4H5v16h5M15 8l4 4-4 4M19 12H9",
  pulse: "M3 12h4l3-7 4 14 3-7h4",
  close: "M6 6l12 12M18 6 6 18",
};

/** Renders a decorative icon. The adjacent text or label carries its meaning. */
export function renderIcon(name) {
  return svg(
    { class: "icon", viewBox: "0 0 24 24", "aria-hidden": true },
    path({ d: ICON_PATHS[name] }),
  );
}
