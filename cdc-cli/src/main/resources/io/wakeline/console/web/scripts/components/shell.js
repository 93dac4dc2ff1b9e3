import { Fragment, h } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { setToken } from "../api.js";
import { tags } from "../elements.js";
import { formatAge } from "../format.js";
import { renderIcon } from "./icons.js";
import { renderBadge, renderCallout } from "./widgets.js";

const { a, button, div, header, img, main, nav, p, span, strong } = tags;

const THEME_KEY = "wakeline.theme";

/** Applies the theme that the operator has chosen. Without one, the system's applies. */
export function applyStoredTheme() {
  document.documentElement.dataset.theme = localStorage.getItem(THEME_KEY) ?? "system";
}

function toggleTheme() {
  const isSystemDark = matchMedia("(prefers-color-scheme: dark)").matches;
  if (localStorage.getItem(THEME_KEY) === null) {
    localStorage.setItem(THEME_KEY, isSystemDark ? "light" : "dark");
  } else {
    localStorage.removeItem(THEME_KEY);
  }
  applyStoredTheme();
}

/** The frame of every page. `status` is a `useStatus` result, whose errors become the banner. */
export function Shell({ title, section, status, children }) {
  useEffect(() => {
    document.title = `${title} · Wakeline`;
  }, [title]);
  // Each page mounts its own shell, and the focus would otherwise be lost with the previous page.
  const content = useRef(null);
  useLayoutEffect(() => {
    window.scrollTo(0, 0);
    content.current.focus({ preventScroll: true });
  }, []);
  const errors = status.error ? [status.error] : (status.data?.errors ?? []);
  const runningCount = status.data?.jobs.filter((job) => job.state === "running").length ?? 0;
  const renderLink = (name, href, ...content) =>
    a({ href, "aria-current": section === name ? "page" : undefined }, ...content);
  return h(
    Fragment,
    null,
    header(
      { class: "top-bar" },
      div(
        null,
        a(
          { class: "brand", href: "#/" },
          img({ src: "icon.svg", alt: "Wakeline" }),
          span({ "aria-hidden": true }, "Wakeline"),
        ),
        nav(
          { "aria-label": "Main" },
          renderLink("tables", "#/", "Tables"),
          renderLink(
            "jobs",
            "#/jobs",
            "Jobs",
            runningCount > 0 && span({ class: "count info" }, runningCount),
          ),
        ),
        status.data?.readOnly && renderBadge({ text: "Read-only", tone: "neutral", icon: "lock" }),
        renderFreshness(status, errors),
        renderIconButton("theme", "Switch between light and dark", toggleTheme),
        renderIconButton("exit", "Sign out", () => setToken(null)),
      ),
    ),
    main(
      { ref: content, tabIndex: -1 },
      errors.length > 0 &&
        div(
          { id: "outage" },
          renderCallout(
            "bad",
            strong(null, "The current state cannot be read in full"),
            errors.map((error) => p(null, error)),
          ),
        ),
      children,
    ),
  );
}

export function renderIconButton(icon, name, onClick) {
  return button(
    { type: "button", class: "icon-button", "aria-label": name, title: name, onClick },
    renderIcon(icon),
  );
}

function renderFreshness({ data, error }, errors) {
  if (error) {
    return span({ class: "freshness bad" }, span(null, "Disconnected"));
  }
  if (!data?.time) {
    return span({ class: "freshness unknown" }, span(null, "Connecting"));
  }
  return span(
    { class: `freshness ${errors.length > 0 ? "bad" : "good"}` },
    span(null, `Polled ${formatAge(data.time, data.now)}`),
  );
}
