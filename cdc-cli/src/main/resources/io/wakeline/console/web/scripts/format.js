/** The text of an unknown figure. */
export const UNKNOWN = "–";

const COUNT_FORMAT = new Intl.NumberFormat("en");
const COMPACT_FORMAT = new Intl.NumberFormat("en", {
  notation: "compact",
  maximumSignificantDigits: 3,
});
const CLOCK_FORMAT = new Intl.DateTimeFormat("en", { timeStyle: "medium", hourCycle: "h23" });
const TIME_FORMAT = new Intl.DateTimeFormat("en", {
  dateStyle: "medium",
  timeStyle: "long",
  hourCycle: "h23",
});
const BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB"];
const DURATION_UNITS = [
  ["d", 86_400_000],
  ["h", 3_600_000],
  ["min", 60_000],
  ["s", 1000],
  ["ms", 1],
];

function withUnknown(format) {
  return (value) => (value === null || value === undefined ? UNKNOWN : format(value));
}

function roundForDisplay(value) {
  return value < 10 ? Number(value.toFixed(1)) : Math.round(value);
}

export const formatCount = withUnknown((count) => COUNT_FORMAT.format(count));
export const formatCompact = withUnknown((value) => COMPACT_FORMAT.format(roundForDisplay(value)));
export const formatPercent = withUnknown((fraction) => `${Math.floor(fraction * 100)}%`);
export const formatClock = withUnknown((time) => CLOCK_FORMAT.format(new Date(time)));
export const formatTime = withUnknown((time) => TIME_FORMAT.format(new Date(time)));

export const formatDuration = withUnknown((millis) => {
  const [unit, size] = DURATION_UNITS.find(([, unitMillis]) => millis >= unitMillis) ?? ["ms", 1];
  return `${roundForDisplay(millis / size)} ${unit}`;
});

export const formatBytes = withUnknown((bytes) => {
  const power = Math.min(BYTE_UNITS.length - 1, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${roundForDisplay(bytes / 1024 ** power)} ${BYTE_UNITS[power]}`;
});

/** Formats `count` with `noun`: "1 row", "1,200 rows". */
export function formatQuantity(count, noun) {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** Formats the age of `time` at `now`, which is the console's clock and not the browser's. */
export function formatAge(time, now) {
  if (!time) {
    return "never";
  }
  const seconds = Math.round((Date.parse(now) - Date.parse(time)) / 1000);
  return seconds < 1 ? "just now" : `${formatDuration(seconds * 1000)} ago`;
}
