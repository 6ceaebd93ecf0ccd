import { useEffect, useState } from "preact/hooks";
import { apiKey } from "../api/key";
import { pause } from "../waiting";
import { useLoad } from "./tasks";

export const REFRESH_MS = 4000;

/** Like `useLoad`, and loads again while the tab is in view: `delay` after each answer, unless that is 0. */
export function useRefreshed<T>(
  load: (signal: AbortSignal) => Promise<T>,
  inputs: readonly unknown[],
  delay: (value: T) => number = () => REFRESH_MS,
) {
  const [refreshes, setRefreshes] = useState(0);
  const outcome = useLoad(load, [...inputs, refreshes, apiKey.value]);
  const ms = outcome.value === undefined ? 0 : delay(outcome.value);
  useEffect(() => {
    if (ms === 0) return;
    const waiting = new AbortController();
    void (async () => {
      do await pause(ms, waiting.signal);
      while (document.hidden && !waiting.signal.aborted);
      if (!waiting.signal.aborted) setRefreshes((count) => count + 1);
    })();
    return () => waiting.abort();
  }, [outcome.value, ms]);
  return outcome;
}
