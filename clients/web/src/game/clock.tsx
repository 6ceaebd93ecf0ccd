import { GameStatus } from "@proto/game";
import { useEffect, useState } from "preact/hooks";
import { clockFace } from "../words";
import type { Reading } from "./live";

const TICK_MS = 100;
const LOW_MS = 10_000;

/** Only a display: the server alone decides when time has run out. */
export function Clock({ reading: { game, at }, player }: { reading: Reading; player: number }) {
  const running = game.status === GameStatus.RUNNING && game.position?.toMove === player;
  const [, tick] = useState(0);
  useEffect(() => {
    if (!running) return;
    const timer = setInterval(() => tick(performance.now()), TICK_MS);
    return () => clearInterval(timer);
  }, [running]);
  const leftMs = Math.max(0, (game.timeLeftMs[player - 1] ?? 0) - (running ? performance.now() - at : 0));
  return (
    <span role="timer" class={`clock ${running ? "running" : ""} ${running && leftMs < LOW_MS ? "low" : ""}`}>
      {clockFace(leftMs)}
    </span>
  );
}
