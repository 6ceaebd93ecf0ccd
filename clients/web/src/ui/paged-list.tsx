import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Loader } from "../api/paging";
import { recall, remember } from "../history";
import { Problem } from "./problem";
import { REFRESH_MS, useRefreshed } from "./refreshed";
import { useSteady } from "./steady";

/** The tokens of the pages up to the one on show. Back finds them again, and another `filter` starts afresh. */
function useTrail(list: string, filter: string): [string[], (tokens: string[]) => void] {
  const [trail, setTrail] = useState(() => recall<{ filter: string; tokens: string[] }>(list));
  const change = (tokens: string[]) => {
    remember(list, { filter, tokens });
    setTrail({ filter, tokens });
  };
  return [trail?.filter === filter ? trail.tokens : [""], change];
}

type Props<T> = {
  title: string;
  /** The title as it is drawn, if that is more than text. */
  heading?: ComponentChildren;
  /** What to say if the whole list is empty. */
  empty: string;
  load: Loader<T>;
  /** Tells items apart, and also the states of one that take different room. */
  keyOf: (item: T) => string;
  /** Whatever `load` chooses its items by. */
  filter?: string;
  /** Whether it no longer changes. Otherwise the page on show is read again every few seconds. */
  settled?: boolean;
  /** The page on show is read again at once when this changes. */
  revision?: number;
  children: (items: readonly T[]) => ComponentChildren;
};

export function PagedList<T>(props: Props<T>) {
  const { title, load, filter = "", settled, revision } = props;
  const [tokens, setTokens] = useTrail(title, filter);
  const token = tokens.at(-1) ?? "";
  const view = JSON.stringify([filter, token]);
  const loading = useRefreshed(
    async (signal) => ({ ...(await load(token, signal)), view }),
    [view, settled, revision],
    ({ reads = 1 }) => (settled ? 0 : REFRESH_MS * reads),
  );
  const page = loading.value;
  const { area, items, held, release } = useSteady(page?.items ?? [], props.keyOf, page?.view);

  const isLoaded = page?.view === view;
  const next = isLoaded ? page.next : "";
  const turnTo = (trail: string[]) => {
    setTokens(trail);
    if (area.current && area.current.getBoundingClientRect().top < 0) area.current.scrollIntoView();
  };
  const whyEmpty = () => {
    if (!isLoaded) return "Loading…";
    if (held) return "Update the list to see what is new.";
    if (next) return "Nothing so far. The next page looks further.";
    return tokens.length > 1 ? "Nothing is left on this page." : props.empty;
  };

  return (
    <section ref={area} class="card list" aria-label={title} aria-busy={!isLoaded && !loading.error}>
      <header>
        <h2>{props.heading ?? title}</h2>
        {held && (
          <button type="button" class="small" onClick={release}>
            Update
          </button>
        )}
        {(tokens.length > 1 || page?.next) && (
          <div class="pager">
            <Turn label="Previous" sign="‹" onTurn={tokens.length > 1 && (() => turnTo(tokens.slice(0, -1)))} />
            <span class="muted" aria-live="polite">
              <span>Page </span>
              {tokens.length}
            </span>
            <Turn label="Next" sign="›" onTurn={next !== "" && (() => turnTo([...tokens, next]))} />
          </div>
        )}
      </header>
      <Problem error={loading.error} retry={loading.retry} />
      {items.length > 0 ? props.children(items) : !loading.error && <p class="muted">{whyEmpty()}</p>}
      {isLoaded && items.length === 0 && tokens.length > 1 && (
        <button type="button" class="small" onClick={() => turnTo([""])}>
          Back to the first page
        </button>
      )}
    </section>
  );
}

function Turn({ label, sign, onTurn }: { label: string; sign: string; onTurn: (() => void) | false }) {
  return (
    <button type="button" class="small" aria-label={label} aria-disabled={!onTurn} onClick={onTurn || undefined}>
      {sign}
    </button>
  );
}
