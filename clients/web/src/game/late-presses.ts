import { useLayoutEffect, useRef } from "preact/hooks";
import { ignoreCellsFor } from "../ui/gestures";

/** How long a press that is under way still takes to land, and a press at something that has gone without warning. */
const REFLEX_MS = 250;
const SURPRISE_MS = 600;

/**
 * A press may be meant for what was there a moment ago: an animation to skip, a dialog, or a turn that has timed out.
 * `phase` changes when play begins or somebody goes out.
 */
export function useNoLateMoves(animating: boolean, phase: string): void {
  const before = useRef({ animating, phase });
  useLayoutEffect(() => {
    if (phase !== before.current.phase) ignoreCellsFor(SURPRISE_MS);
    else if (before.current.animating && !animating) ignoreCellsFor(REFLEX_MS);
    before.current = { animating, phase };
  }, [animating, phase]);
}
