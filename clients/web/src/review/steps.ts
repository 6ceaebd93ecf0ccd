import type { Event } from "@proto/event";
import { type Game, OutReason } from "@proto/game";
import type { Cell, Position } from "@proto/position";
import { engine, games } from "../api/clients";
import { present } from "../api/present";
import { call, persist } from "../api/retry";

/** A move, or a player leaving without one. */
export type Step = { player: number; cell?: Cell | undefined; left?: OutReason; dealt?: boolean };

/** `ply` counts the moves up to this step and including it. */
export type PlayedStep = Step & { sequence: number; ply: number };

/** `start` is the first position, in notation. */
export type History = { start: string; steps: readonly PlayedStep[] };

/** Reads events up to `last`, and hangs up: the stream of a running game would go on. */
export function readEvents(
  request: { gameId: string; afterSequence: number; omitPositions?: boolean; waveEffects?: boolean },
  last: number,
  receive: (event: Event) => void,
  stop: AbortSignal,
): Promise<void> {
  let { afterSequence } = request;
  const attempt = async () => {
    const done = new AbortController();
    const signal = AbortSignal.any([stop, done.signal]);
    try {
      for await (const { item } of games.streamEvents({ ...request, afterSequence }, { signal })) {
        if (item.case !== "event") continue;
        receive(item.value);
        afterSequence = item.value.sequence;
        if (afterSequence >= last) return;
      }
    } finally {
      done.abort();
    }
  };
  return persist(attempt, { signal: stop });
}

export async function readHistory(game: Game, signal: AbortSignal): Promise<History> {
  let first: Position | undefined;
  const steps: PlayedStep[] = [];
  const note = ({ sequence, kind }: Event) => {
    if (kind.case === "gameStarted") first = kind.value.position;
    if (kind.case === "movePlayed") {
      const { ply, player, cell, opening } = kind.value;
      steps.push({ sequence, ply, player, cell, dealt: opening });
    }
    if (kind.case === "playerOut" && kind.value.reason !== OutReason.ELIMINATED) {
      steps.push({ sequence, ply: steps.at(-1)?.ply ?? 0, player: kind.value.player, left: kind.value.reason });
    }
  };
  await readEvents({ gameId: game.id, afterSequence: 0, omitPositions: true }, game.lastSequence, note, signal);
  const subject = { case: "position", value: present(first) } as const;
  return { start: (await call(engine.describePosition, { subject }, { signal })).notation, steps };
}

const FORFEITS: Partial<Record<OutReason, string>> = {
  [OutReason.TIMEOUT]: "timeout",
  [OutReason.ABSENT]: "absent",
  [OutReason.CRASHED]: "crashed",
  [OutReason.ILLEGAL_MOVE]: "illegal-move",
};

function lineOf({ player, cell, left }: Step): string {
  if (cell) return `${cell.row},${cell.col}`;
  const forfeit = left && FORFEITS[left];
  return forfeit ? `forfeit ${player} ${forfeit}` : `resign ${player}`;
}

/** A text record, as ImportGame and ReviewGame take it. */
export function recordOf(start: string, steps: readonly Step[]): string {
  const dealt = steps.filter((step) => step.dealt).length;
  const labels = dealt > 0 ? [`label opening_moves ${dealt}`] : [];
  return ["chain-reaction record 1", `start ${start}`, ...labels, ...steps.map(lineOf)].join("\n");
}
