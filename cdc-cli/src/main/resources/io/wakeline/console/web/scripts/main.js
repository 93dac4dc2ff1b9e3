import { h, render } from "preact";
import { useEffect, useState } from "preact/hooks";
import { consumeLinkToken, getToken, TOKEN_EVENT } from "./api.js";
import { applyStoredTheme, Shell } from "./components/shell.js";
import { renderSkeleton } from "./components/widgets.js";
import { useWindowEvent } from "./hooks.js";
import { JobsPage } from "./pages/jobs.js";
import { OverviewPage } from "./pages/overview.js";
import { SignInPage } from "./pages/sign-in.js";

/** Loads the modules of a table's page on first use, so that the overview does not wait for them. */
function LazyTablePage(props) {
  const [outcome, setOutcome] = useState({});
  useEffect(() => {
    import("./pages/table.js").then(
      (module) => setOutcome({ module }),
      () => setOutcome({ error: "The console does not respond. Reload this page once it runs." }),
    );
  }, []);
  return outcome.module
    ? h(outcome.module.TablePage, props)
    : h(
        Shell,
        { title: props.table, section: "tables", status: outcome },
        !outcome.error && renderSkeleton(7),
      );
}

/** Selects the page from the fragment: `#/`, `#/jobs` or `#/tables/KS.TABLE/TAB`. */
function App() {
  const [fragment, setFragment] = useState(location.hash);
  const [token, setCurrentToken] = useState(getToken());
  useWindowEvent(TOKEN_EVENT, () => setCurrentToken(getToken()));
  useWindowEvent("storage", () => setCurrentToken(getToken()));
  useWindowEvent("hashchange", () => {
    consumeLinkToken();
    setFragment(location.hash);
  });
  const [, section, table, tab] = fragment.split("/");

  if (token === null) {
    return h(SignInPage);
  }
  if (section === "tables" && table) {
    return h(LazyTablePage, { key: table, table, tab });
  }
  return h(section === "jobs" ? JobsPage : OverviewPage);
}

applyStoredTheme();
consumeLinkToken();
render(h(App), document.getElementById("app"));
