import { type Game, GameStatus, SeatKind } from "@proto/game";
import type { Position } from "@proto/position";
import { counted, namesOf } from "../words";

/** A tab shows little of its title. */
const MAX_TITLE_NAME = 16;

/** A sentence, or a player's name and the rest of one. */
export type Headline = { name?: string | undefined; text: string };

/** How a game stands, for somebody who holds `tokens`. "You" needs exactly one seat: a hot-seat game uses names. */
export function headline(game: Game, position: Position, tokens: readonly string[]): Headline {
  if (game.aborted) return { text: "Game aborted" };
  if (game.status === GameStatus.WAITING) {
    return { text: `Waiting for ${counted(game.seats.filter((seat) => seat.vacant).length, "player")}` };
  }
  const player = position.winner || position.toMove;
  const name = namesOf(game.seats)[player - 1];
  const isYou = Boolean(tokens[player - 1]) && tokens.filter(Boolean).length === 1;
  if (position.winner) return isYou ? { text: "You win!" } : { name, text: "wins" };
  if (isYou) return { text: "Your turn" };
  return { name, text: game.seats[player - 1]?.kind === SeatKind.ENGINE ? "is thinking" : "to move" };
}

export function tabTitle({ name, text }: Headline): string {
  if (!name) return text;
  const letters = [...name];
  return `${letters.length > MAX_TITLE_NAME ? `${letters.slice(0, MAX_TITLE_NAME - 1).join("")}…` : name} ${text}`;
}
