import type { ReviewGameResponse } from "@proto/analysis_service";
import type { Game } from "@proto/game";
import { useState } from "preact/hooks";
import { analysis } from "../api/clients";
import { explain, wantsKey } from "../api/errors";
import { follow } from "../api/follow";
import { askForKey } from "../api/key";
import { useLoad } from "../ui/tasks";

/** A whole review searches about this many positions, so that a long game does not take much longer than a short one. */
const NODES_PER_GAME = 3_000_000;
const MAX_NODES_PER_MOVE = 50_000;
const MIN_NODES_PER_MOVE = 1000;
/** Opening a review again loses its place behind other searches, so it gets longer than other streams. */
const MAX_SILENCE_MS = 300_000;

export type Verdict = ReviewGameResponse;

export function nodesPerMove(game: Game): bigint {
  const share = Math.floor(NODES_PER_GAME / (game.ply || 1));
  return BigInt(Math.max(MIN_NODES_PER_MOVE, Math.min(share, MAX_NODES_PER_MOVE)));
}

/** The engine's verdicts so far, in order of ply. The turning points come once it has judged every move. */
export function useVerdicts(game: Game) {
  const [verdicts, setVerdicts] = useState<Verdict[]>([]);
  const review = async (signal: AbortSignal) => {
    const request = {
      subject: { case: "gameId", value: game.id } as const,
      nodes: nodesPerMove(game),
      heartbeats: true,
    };
    const judged: Verdict[] = [];
    await follow(
      {
        open: (options) => analysis.reviewGame({ ...request, afterPly: judged.length, earlier: [...judged] }, options),
        receive: (verdict) => {
          if (verdict.heartbeat) return;
          judged.push(verdict);
          // A running game may have gone on.
          if (verdict.ply <= (game.ply ?? 0)) setVerdicts([...judged]);
        },
        maxSilenceMs: MAX_SILENCE_MS,
      },
      { signal, quiet: true },
    );
    return judged.slice(0, game.ply ?? 0).filter(({ ply }) => judged.at(-1)?.turningPoints.includes(ply));
  };
  const { value: turningPoints, error, retry } = useLoad(review, [game.id]);
  const retryWithKey = async () => {
    if (!wantsKey(error) || (await askForKey(explain(error)))) retry();
  };
  return { verdicts, turningPoints, error, retry: retryWithKey };
}
