import type { Event } from "@proto/event";
import type { Game } from "@proto/game";
import type { Position } from "@proto/position";
import { cellName, colourOf, counted, departure, namesOf } from "../words";

/** An event as a sentence, for screen readers. */
export function narrate(kind: Event["kind"], names: string[]): string | undefined {
  switch (kind.case) {
    case "movePlayed": {
      const { player, cell, waveCount } = kind.value;
      return `${names[player - 1]} played ${cellName(cell)}${waveCount ? `: ${counted(waveCount, "wave")}` : ""}.`;
    }
    case "playerOut":
      return `${names[kind.value.player - 1]} ${departure(kind.value.reason)}.`;
    case "seatTaken":
      return `${kind.value.name || names[kind.value.player - 1]} joined.`;
    case "seatFreed":
      return `The seat of ${colourOf(kind.value.player)} is free again.`;
    case "gameEnded":
      return kind.value.aborted ? "The game was aborted." : undefined;
    default:
      return undefined;
  }
}

/** What matters most of the events that were missed between a position and `game`. */
export function narrateGap(from: { position: Position; ply: number }, game: Game): string {
  const names = namesOf(game.seats);
  const gone = game.position?.out.slice(from.position.out.length) ?? [];
  return [
    (game.ply ?? 0) > from.ply && `The last move was at ${cellName(game.lastMove)}.`,
    ...gone.map((player) => `${names[player - 1]} ${departure(game.seats[player - 1]?.outReason)}.`),
  ]
    .filter(Boolean)
    .join(" ");
}
