import { type Game, GameStatus, type Seat, SeatKind } from "@proto/game";
import { games } from "../api/clients";
import { reasonOf } from "../api/errors";
import { present } from "../api/present";
import { call } from "../api/retry";
import { forgetSeats, type Seats } from "../game/seats";
import { importGame } from "../game/start";
import { links } from "../routes";
import { Toast } from "../ui/problem";
import { useAction } from "../ui/tasks";
import { readHistory, recordOf } from "./steps";

/** How long deleting the old game is tried for. After that it stays among "Your games". */
const DISCARD_MS = 600_000;

const isPerson = (seat: Seat | undefined) => seat?.kind === SeatKind.HOST;

/** The game as it stands, unless a person has done something in it since it was `seen`, as in another tab. */
async function readUntouched(seen: Game, signal: AbortSignal) {
  const game = present((await call(games.getGame, { gameId: seen.id }, { signal })).game);
  const { start, steps } = await readHistory(game, signal);
  const latest = steps.findLastIndex(({ player, dealt }) => !dealt && isPerson(game.seats[player - 1]));
  if (latest < 0) throw new Error("there is no move of yours to take back");
  if (present(steps[latest]).sequence > seen.lastSequence)
    throw new Error("the game has moved on, so nothing was taken back");
  return { game, record: recordOf(start, steps.slice(0, latest)) };
}

/** Deletes a game, unless it has a result. The engine may still be replying in it. */
async function discard(game: Game, token: string, signal: AbortSignal): Promise<void> {
  if (game.status === GameStatus.FINISHED) return;
  try {
    await call(games.deleteGame, { gameId: game.id, token, lastSequence: game.lastSequence }, { signal, quiet: true });
  } catch (error) {
    if (reasonOf(error) === "GAME_CHANGED") return discard((await readUntouched(game, signal)).game, token, signal);
    // This is how a retry is answered.
    if (reasonOf(error) !== "GAME_NOT_FOUND") throw error;
  }
  forgetSeats(game.id);
}

/** A game's log only grows, so a shorter copy takes its place. */
async function takeBack(seen: Game, hostToken: string, signal: AbortSignal): Promise<void> {
  const { game, record } = await readUntouched(seen, signal);
  const seats = game.seats.map(({ name, kind, level }) => ({ name, kind, level }));
  location.replace(links.game(await importGame({ record, seats, unlisted: game.unlisted }, signal)));
  // This outlives the old game's page, which would report the deletion as a failure.
  discard(game, hostToken, AbortSignal.timeout(DISCARD_MS)).catch(() => {});
}

/** Goes back to the last turn of a person, in an untimed game that nobody elsewhere plays in. */
export function Takeback({ game, seats }: { game: Game; seats: Seats }) {
  const action = useAction();
  const isLocal = game.seats.every((seat) => isPerson(seat) || seat.kind === SeatKind.ENGINE);
  const firstPerson = game.seats.findIndex(isPerson);
  if (!seats.hostToken || !isLocal || firstPerson < 0 || game.clock || game.aborted) return null;
  const possible = (game.ply ?? 0) > Math.max(firstPerson, game.openingMoves);
  return (
    <>
      <button
        type="button"
        aria-disabled={!possible || action.busy}
        onClick={() => possible && action.run((signal) => takeBack(game, seats.hostToken, signal))}
      >
        Take back
      </button>
      <Toast error={action.error} />
    </>
  );
}
