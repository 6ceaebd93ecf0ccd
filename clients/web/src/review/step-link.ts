import { useEffect, useRef } from "preact/hooks";
import { replaceLink } from "../history";
import { links, parseFragment } from "../routes";
import type { Replay } from "./replay";

/** Browsers limit how often the address may change. */
const SETTLE_MS = 350;

/** The index that the address asks for: -1 if it is no number. Links count steps from 1, as moves are counted. */
export function linkedIndex(): number | undefined {
  const step = parseFragment(location.hash).query.get("step");
  if (step === null) return undefined;
  return /^\d+$/.test(step) ? Number(step) - 1 : -1;
}

/** Returns the link of the step that was asked for, and keeps the address on it once that has changed. */
export function useStepLink({ game, cursor }: Replay): string {
  const link = links.review(game.id, cursor.value + 1);
  const written = useRef(link);
  useEffect(() => {
    if (link === written.current) return;
    const timer = setTimeout(() => {
      // The address is ahead of the page when somebody has just left it.
      if (!location.hash.startsWith(links.review(game.id))) return;
      replaceLink(link);
      written.current = link;
    }, SETTLE_MS);
    return () => clearTimeout(timer);
  }, [link]);
  return link;
}
