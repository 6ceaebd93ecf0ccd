import { type Game, GameStatus, SeatKind } from "@proto/game";
import type { Position } from "@proto/position";
import { counted, namesOf } from "../words";

/** How a game stands, for somebody who holds `tokens`. "You" needs exactly one seat: a hot-seat game uses names. */
export function headline(game: Game, position: Position, tokens: readonly string[]): string {
  if (game.aborted) return "Game aborted";
  if (game.status === GameStatus.WAITING) {
    return `Waiting for ${counted(game.seats.filter((seat) => seat.vacant).length, "player")}`;
  }
  const player = position.winner || position.toMove;
  const name = namesOf(game.seats)[player - 1];
  const isYou = Boolean(tokens[player - 1]) && tokens.filter(Boolean).length === 1;
  if (position.winner) return isYou ? "You win!" : `${name} wins`;
  if (isYou) return "Your turn";
  return game.seats[player - 1]?.kind === SeatKind.ENGINE ? `${name} is thinking` : `${name} to move`;
}
