import { useEffect, useState } from "preact/hooks";
import { requestJson } from "./api.js";

const STATUS_INTERVAL_MILLIS = 2000;
const STATUS_TIMEOUT_MILLIS = 8000;

/**
 * Requests `path`, and again whenever it, `body` or `version` changes. A null `path` sends nothing.
 *
 * Returns the latest successful `data`, the `error` message of the latest request, `isCurrent`,
 * which is false until the present arguments have a response, and `reload`.
 */
export function useRequest(
  path,
  { body, version, delayMillis = 0, intervalMillis, timeoutMillis } = {},
) {
  const [reloadCount, setReloadCount] = useState(0);
  const [result, setResult] = useState({});
  const requestKey = JSON.stringify([path, body, version, reloadCount, intervalMillis]);
  useEffect(() => {
    let isActive = true;
    let timer = path === null ? undefined : setTimeout(sendRequest, delayMillis);
    async function sendRequest() {
      const outcome = await requestJson(path, { body, timeoutMillis }).then(
        (data) => ({ data, error: undefined }),
        (error) => ({ error: error.message }),
      );
      if (isActive) {
        setResult((previous) => ({ ...previous, ...outcome, requestKey }));
        if (intervalMillis) {
          timer = setTimeout(sendRequest, intervalMillis);
        }
      }
    }
    return () => {
      isActive = false;
      clearTimeout(timer);
    };
  }, [requestKey]);
  return {
    data: result.data,
    error: result.error,
    isCurrent: result.requestKey === requestKey,
    reload: () => setReloadCount((count) => count + 1),
  };
}

/** Polls a route that serves the console's shared status, and so costs the servers nothing. */
export function useStatus(path) {
  return useRequest(path, {
    intervalMillis: STATUS_INTERVAL_MILLIS,
    timeoutMillis: STATUS_TIMEOUT_MILLIS,
  });
}

/** Calls `listener` for each `eventName` on `window`, while the component is mounted. */
export function useWindowEvent(eventName, listener) {
  useEffect(() => {
    window.addEventListener(eventName, listener);
    return () => window.removeEventListener(eventName, listener);
  }, [eventName, listener]);
}

/** Wraps the async function `action` in `submit`, and tracks whether it is pending or has failed. */
export function useSubmission(action) {
  const [state, setState] = useState({ isPending: false });
  async function submit(event) {
    event.preventDefault();
    if (state.isPending) {
      return;
    }
    setState({ isPending: true });
    try {
      await action(event);
      setState({ isPending: false });
    } catch (error) {
      setState({ isPending: false, error: error.message });
    }
  }
  return { ...state, submit };
}
