import type { Line } from "@proto/game_service";
import { analysis, games } from "../api/clients";
import { call, persist } from "../api/retry";
import { useLoad } from "../ui/tasks";
import type { Replay } from "./replay";
import type { TriedMove } from "./variation";
import { nodesPerMove, type Verdict } from "./verdicts";

/** What the engine makes of a tried move, and what it would play next. */
export type Opinion = { move: TriedMove; verdict: Verdict | undefined; reply: Line | undefined };

/** The move is reviewed as the game's own were, so that their figures can be compared. */
async function opinionOf(replay: Replay, move: TriedMove, signal: AbortSignal): Promise<Opinion> {
  const nodes = nodesPerMove(replay.game);
  const review = { subject: { case: "record", value: replay.record() } as const, nodes, afterPly: move.ply - 1 };
  const verdict = await persist(
    async () => {
      let last: Verdict | undefined;
      for await (const message of analysis.reviewGame(review, { signal })) last = message;
      return last;
    },
    { signal, quiet: true },
  );
  if (move.position.winner) return { move, verdict, reply: undefined };
  const search = { subject: { case: "position", value: move.position } as const, nodes };
  const { lines } = await call(games.suggestMove, search, { signal, quiet: true, slow: true });
  return { move, verdict, reply: lines[0] };
}

/** Of the move that was tried last, once it has come. */
export function useOpinion(replay: Replay) {
  const move = replay.variation.last;
  const { value, error, retry } = useLoad(async (signal) => move && opinionOf(replay, move, signal), [move]);
  return { opinion: move && value?.move === move ? value : undefined, error: move && error, retry };
}
