const TOKEN_KEY = "wakeline.token";
const TOKEN_FRAGMENT = "#token=";

/** The event on `window` that follows each change of the stored token. */
export const TOKEN_EVENT = "wakeline-token";

/**
 * Returns the access token, or null. It is in local storage and not in a cookie, which a browser
 * would also send to every other port of the host.
 */
export function getToken() {
  return localStorage.getItem(TOKEN_KEY);
}

/** Stores `token`, or removes the stored one if it is null. */
export function setToken(token) {
  if (token === null) {
    localStorage.removeItem(TOKEN_KEY);
  } else {
    localStorage.setItem(TOKEN_KEY, token);
  }
  window.dispatchEvent(new Event(TOKEN_EVENT));
}

/** Moves the token of a sign-in link from the address bar to storage. */
export function consumeLinkToken() {
  if (location.hash.startsWith(TOKEN_FRAGMENT)) {
    const token = new URLSearchParams(location.hash.slice(1)).get("token");
    history.replaceState(null, "", "#/");
    setToken(/^[!-~]+$/.test(token) ? token : null);
  }
}

/**
 * Sends a request to the JSON API: a POST if there is a `body`, and otherwise a GET. A failure
 * throws an Error whose message is for the operator.
 */
export async function requestJson(
  path,
  { body, token = getToken(), timeoutMillis = 120_000 } = {},
) {
  let response;
  let json;
  try {
    response = await fetch(`api/v1/${path}`, {
      method: body ? "POST" : "GET",
      headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(timeoutMillis),
    });
    json = await response.json();
  } catch (cause) {
    throw new Error("The console does not respond. Check that ./cdc console is running.", {
      cause,
    });
  }
  if (response.status === 401) {
    if (token === getToken()) {
      setToken(null);
    }
    throw new Error("This is not the console's token.");
  }
  if (!response.ok) {
    throw new Error(json.error ?? `The console returned HTTP ${response.status}.`);
  }
  return json;
}

/** Returns the path of `table`, or of its `resource`, in the API and in page addresses alike. */
export function formatTablePath(table, resource) {
  return `tables/${encodeURIComponent(table)}${resource ? `/${resource}` : ""}`;
}
