import { signal } from "@preact/signals";
import { useState } from "preact/hooks";
import { parseFragment } from "./routes";

/** Browsers keep no more entries than this for a tab. */
const MAX_ENTRIES = 100;

/** How far down each entry of the tab's history was left. */
const scrolls = new Map<number, number>();

function replaceEntry(state: unknown, link?: string): void {
  try {
    history.replaceState(state, "", link);
  } catch {
    // Safari refuses more than ten changes a second, and only Back is the worse for it.
  }
}

/** Changes the address, with no new page and no new entry for Back. */
export const replaceLink = (link: string) => replaceEntry(history.state, link);

/** Keeps a value with this entry of the history, where Back and a reload find it. */
export const remember = (key: string, value: unknown) => replaceEntry({ ...history.state, [key]: value });

export const recall = <T>(key: string): T | undefined => history.state?.[key];

function arrive(number: number) {
  const entry = recall<number>("entry") ?? Math.random();
  remember("entry", entry);
  return { number, entry, address: location.hash, scroll: scrolls.get(entry) ?? 0 };
}

/** The latest navigation. */
export const visit = signal(arrive(0));

// The browser would scroll before the page has its rows.
history.scrollRestoration = "manual";
addEventListener("popstate", () => {
  scrolls.set(visit.value.entry, scrollY);
  for (const old of [...scrolls.keys()].slice(0, -MAX_ENTRIES)) scrolls.delete(old);
  visit.value = arrive(visit.value.number + 1);
});

/** Scrolls to `top` as soon as the page has grown that long, unless the person acts first. Returns a way to give up. */
export function restoreScroll(top: number): () => void {
  const done = new AbortController();
  const growth = new ResizeObserver(() => {
    scrollTo(0, top);
    if (scrollY >= top - 1 && !document.querySelector("[aria-busy=true]")) done.abort();
  });
  done.signal.addEventListener("abort", () => growth.disconnect());
  scrollTo(0, top);
  if (top > 0) growth.observe(document.body);
  for (const act of ["wheel", "pointerdown", "keydown"]) addEventListener(act, () => done.abort(), done);
  return () => done.abort();
}

/** State that is part of the address, so that Back, a reload and a copied link all keep it. */
export function useQuery(name: string): [string, (value: string) => void] {
  const [value, setValue] = useState(() => parseFragment(location.hash).query.get(name) ?? "");
  const change = (next: string) => {
    const { query } = parseFragment(location.hash);
    if (next) query.set(name, next);
    else query.delete(name);
    replaceLink(`${location.hash.split("?")[0] || "#/"}${query.size > 0 ? `?${query}` : ""}`);
    setValue(next);
  };
  return [value, change];
}
