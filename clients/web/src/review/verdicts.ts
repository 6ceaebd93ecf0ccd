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

/** The engine's verdicts so far, in order of ply. */
export function useVerdicts(game: Game) {
  const [verdicts, setVerdicts] = useState<Verdict[]>([]);
  const review = async (signal: AbortSignal) => {
    const share = Math.floor(NODES_PER_GAME / (game.ply || 1));
    const nodes = BigInt(Math.max(MIN_NODES_PER_MOVE, Math.min(share, MAX_NODES_PER_MOVE)));
    let afterPly = 0;
    await follow(
      {
        open: (options) =>
          analysis.reviewGame(
            { subject: { case: "gameId", value: game.id }, nodes, afterPly, heartbeats: true },
            options,
          ),
        receive: (verdict) => {
          if (verdict.heartbeat) return;
          afterPly = verdict.ply;
          // A running game may have gone on, and a review that is tried again by hand starts from the first move.
          if (verdict.ply > (game.ply ?? 0)) return;
          setVerdicts((known) => (verdict.ply > known.length ? [...known, verdict] : known));
        },
        maxSilenceMs: MAX_SILENCE_MS,
      },
      { signal, quiet: true },
    );
    return true;
  };
  const { value: done, error, retry } = useLoad(review, [game.id]);
  const retryWithKey = async () => {
    if (!wantsKey(error) || (await askForKey(explain(error)))) retry();
  };
  return { verdicts, done, error, retry: retryWithKey };
}
