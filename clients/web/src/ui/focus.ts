import { useEffect, useRef } from "preact/hooks";

/** A ref for the button that gets the focus when a change of `state` removes the one that had it. */
export function useFallbackFocus(state: unknown) {
  const fallback = useRef<HTMLButtonElement>(null);
  const before = useRef(state);
  useEffect(() => {
    const isLost = before.current !== state && document.activeElement === document.body;
    if (isLost) fallback.current?.focus({ preventScroll: true });
    before.current = state;
  }, [state]);
  return fallback;
}
