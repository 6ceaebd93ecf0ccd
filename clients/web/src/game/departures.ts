import type { Seat } from "@proto/game";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { Frame } from "../board/stage";

/** A round of engines is over in a moment. */
const LINGER_MS = 5000;

/** Who has gone out lately: until everybody left has had a turn to see it, and a little longer. */
export function useDepartures({ position, ply }: Frame, seats: readonly Seat[]): number[] {
  const gone = position.out.length;
  const [told, setTold] = useState(gone);
  const since = useMemo(() => ply, [gone]);
  const roundOver = ply >= since + seats.length - gone;
  useEffect(() => {
    if (!roundOver) return;
    const timer = setTimeout(() => setTold(gone), LINGER_MS);
    return () => clearTimeout(timer);
  }, [roundOver, gone]);
  return position.out.slice(told);
}
