import { isText, load, save } from "../storage";

/** Beyond this many games, the browser forgets its seats in the oldest. */
const MAX_KEPT_GAMES = 200;

const KEY = "games";

/** The secrets that this browser holds for one game. */
export type Seats = {
  gameId: string;
  hostToken: string;
  /** One for each player, in order; empty where the seat is somebody else's. */
  tokens: string[];
  joinCodes: string[];
};

const isTexts = (value: unknown) => Array.isArray(value) && value.every(isText);
const isSeats = (seats: Partial<Seats> | null) =>
  isText(seats?.gameId) && isTexts(seats.tokens) && isTexts(seats.joinCodes);

/** Newest first. It is read afresh each time, because other tabs write to it too. */
export const keptGames = (): Seats[] => (load(KEY, Array.isArray) ?? []).filter(isSeats);

const allBut = (gameId: string) => keptGames().filter((seats) => seats.gameId !== gameId);

export function seatsIn(gameId: string): Seats {
  return keptGames().find((seats) => seats.gameId === gameId) ?? { gameId, hostToken: "", tokens: [], joinCodes: [] };
}

export function keepSeats(seats: Seats): void {
  save(KEY, [seats, ...allBut(seats.gameId)].slice(0, MAX_KEPT_GAMES));
}

export function forgetSeats(gameId: string): void {
  save(KEY, allBut(gameId));
}

/** Forgets one seat, and the game too if that was this browser's only part in it. */
export function giveUpSeat(gameId: string, player: number): void {
  const seats = seatsIn(gameId);
  const tokens = seats.tokens.map((token, index) => (index + 1 === player ? "" : token));
  if (seats.hostToken || tokens.some(Boolean)) keepSeats({ ...seats, tokens });
  else forgetSeats(gameId);
}
