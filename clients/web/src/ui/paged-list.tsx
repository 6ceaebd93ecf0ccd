import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { apiKey } from "../api/key";
import { pause } from "../waiting";
import { Problem } from "./problem";
import { useLoad } from "./tasks";

const REFRESH_MS = 4000;

export type Page<T> = { items: T[]; next: string };

type Props<T> = {
  title: string;
  empty: string;
  load: (pageToken: string, signal: AbortSignal) => Promise<Page<T>>;
  row: (item: T) => ComponentChildren;
  /** Whether it no longer changes. Otherwise the page on show is read again every few seconds. */
  settled?: boolean;
  /** The page on show is read again at once when this changes. */
  revision?: number;
};

export function PagedList<T>({ title, empty, load, row, settled, revision }: Props<T>) {
  const [tokens, setTokens] = useState([""]);
  const [refreshes, setRefreshes] = useState(0);
  const token = tokens.at(-1) ?? "";
  const loadPage = async (signal: AbortSignal) => ({ ...(await load(token, signal)), token });
  const { value: page, error, retry } = useLoad(loadPage, [token, refreshes, settled, revision, apiKey.value]);

  useEffect(() => {
    if (!page || settled) return;
    const waiting = new AbortController();
    void (async () => {
      do await pause(REFRESH_MS, waiting.signal);
      while (document.hidden && !waiting.signal.aborted);
      if (!waiting.signal.aborted) setRefreshes((count) => count + 1);
    })();
    return () => waiting.abort();
  }, [page, settled]);

  const next = page?.token === token ? page.next : "";
  return (
    <section class="card" aria-label={title}>
      <h2>{title}</h2>
      <Problem error={error} retry={retry} />
      {!error && !page?.items.length && <p class="muted">{page ? empty : "Loading…"}</p>}
      <ul class="rows">{page?.items.map(row)}</ul>
      {(tokens.length > 1 || page?.next) && (
        <div class="pager">
          <button
            type="button"
            class="small"
            aria-disabled={tokens.length === 1}
            onClick={() => tokens.length > 1 && setTokens(tokens.slice(0, -1))}
          >
            Previous
          </button>
          <span class="muted">Page {tokens.length}</span>
          <button
            type="button"
            class="small"
            aria-disabled={!next}
            onClick={() => next && setTokens([...tokens, next])}
          >
            Next
          </button>
        </div>
      )}
    </section>
  );
}
