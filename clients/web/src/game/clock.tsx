import { useEffect, useState } from "preact/hooks";
import { clockFace } from "../words";
import { clocksPaused, onTheClock, type Reading, timeLeft } from "./reading";

const TICK_MS = 100;
const LOW_MS = 10_000;

/** Only a display: the server alone decides when time has run out. */
export function Clock({ reading, player }: { reading: Reading; player: number }) {
  const inUse = onTheClock(reading.game) === player;
  const [, tick] = useState(0);
  useEffect(() => {
    if (!inUse) return;
    const timer = setInterval(() => tick(performance.now()), TICK_MS);
    return () => clearInterval(timer);
  }, [inUse]);
  const leftMs = timeLeft(reading, player);
  const paused = inUse && clocksPaused(reading);
  const state = paused ? "paused" : inUse && (leftMs < LOW_MS ? "running low" : "running");
  return (
    <span role="timer" class={`clock ${state || ""}`} title={paused ? "Stopped for an outage" : undefined}>
      {clockFace(leftMs)}
    </span>
  );
}
