import { useEffect, useReducer, useRef } from "preact/hooks";

const RECHECK_MS = 400;

/** The rows that somebody may be about to open. A finger gives no warning, so it may land on any link in view. */
function rowsAimedAt(): Element[] {
  const all = (selector: string) => [...document.querySelectorAll(selector)];
  const isInView = (row: Element) => {
    const { top, bottom } = row.getBoundingClientRect();
    return bottom > 0 && top < innerHeight;
  };
  const focused = all(".rows > li:focus-within, tbody > tr:has(:focus-visible)");
  if (matchMedia("(hover: none)").matches) return [...focused, ...all(".rows > li").filter(isInView)];
  return [...focused, ...all(":is(.rows > li, tbody > tr):hover")];
}

/** Whether a row that is aimed at, in `area` or below it, would move if the keys of its rows changed so. */
function wouldDisturb(area: Element, before: readonly string[], after: readonly string[]): boolean {
  const shifts = before.some((key, place) => key !== after[place]);
  const resizes = before.length !== after.length || before.some((key) => !after.includes(key));
  if (!shifts && !resizes) return false;
  const { bottom } = area.getBoundingClientRect();
  return rowsAimedAt().some((row) =>
    area.contains(row) ? shifts : resizes && row.getBoundingClientRect().top >= bottom,
  );
}

/**
 * The items to draw in `area`: the latest, but in their old places for as long as a change would move a row from under
 * the pointer or the focus. Another `view`, such as the next page, is drawn at once.
 */
export function useSteady<T>(latest: readonly T[], keyOf: (item: T) => string, view = "") {
  const area = useRef<HTMLElement>(null);
  const drawn = useRef<{ view: string; items: readonly T[] }>(undefined);
  const [, redraw] = useReducer<number, void>((count) => count + 1, 0);

  const old = drawn.current?.view === view ? drawn.current.items : latest;
  const held = area.current !== null && wouldDisturb(area.current, old.map(keyOf), latest.map(keyOf));
  const items = held ? old.map((item) => latest.find((other) => keyOf(other) === keyOf(item)) ?? item) : latest;
  drawn.current = { view, items };

  useEffect(() => {
    if (!held) return;
    const timer = setInterval(redraw, RECHECK_MS);
    return () => clearInterval(timer);
  }, [held]);
  const release = () => {
    drawn.current = undefined;
    redraw();
  };
  return { area, items, held, release };
}
