import { type Game, GameStatus } from "@proto/game";

/** A game as it was read. Times are by `performance.now()`. */
export type Reading = {
  game: Game;
  struckReason: string | undefined;
  /** When it was read: its clocks run on from then. */
  at: number;
  /** When the server went away, if it has since: its clocks stop there. */
  lostAt?: number;
};

/** The player whose time the game is using, or 0. */
export const onTheClock = (game: Game) =>
  game.clock && game.status === GameStatus.RUNNING ? (game.position?.toMove ?? 0) : 0;

/** Whether an outage, or the server's grace after one, holds the clocks. */
export const clocksPaused = ({ game, at, lostAt }: Reading) =>
  lostAt !== undefined || performance.now() < at + game.clockPauseMs;

export function timeLeft({ game, at, lostAt }: Reading, player: number): number {
  const usedMs = onTheClock(game) === player ? (lostAt ?? performance.now()) - at - game.clockPauseMs : 0;
  return Math.max(0, (game.timeLeftMs[player - 1] ?? 0) - Math.max(0, usedMs));
}
