import { useLayoutEffect, useRef } from "preact/hooks";
import { ignoreCellsFor } from "../ui/gestures";

/** How long a press that is under way still takes to land, and a press at something that has gone without warning. */
const REFLEX_MS = 250;
const SURPRISE_MS = 600;

type Scene = { animating: boolean; waiting: boolean; playersOut: number; sharesBrowser: boolean };

/** A press may be meant for what was there a moment ago: an animation to skip, a dialog, or a turn that has timed out. */
export function useNoLateMoves(scene: Scene): void {
  const before = useRef(scene);
  const { animating, waiting, playersOut, sharesBrowser } = scene;
  useLayoutEffect(() => {
    // Whoever has just run out of time may be taking aim, and would move for the next person at this browser.
    if (playersOut !== before.current.playersOut) ignoreCellsFor(SURPRISE_MS, { untilAimed: !sharesBrowser });
    else if (waiting !== before.current.waiting) ignoreCellsFor(SURPRISE_MS, { untilAimed: true });
    else if (before.current.animating && !animating) ignoreCellsFor(REFLEX_MS, { untilAimed: true });
    before.current = scene;
  }, [animating, waiting, playersOut]);
}
