import { type Game, GameStatus, type Seat, SeatKind } from "@proto/game";
import { games } from "../api/clients";
import { reasonOf } from "../api/errors";
import { present } from "../api/present";
import { call } from "../api/retry";
import { forgetSeats, type Seats } from "../game/seats";
import { links } from "../routes";
import { Toast } from "../ui/problem";
import { useAction } from "../ui/tasks";
import { importGame } from "./import";
import { readHistory, recordOf } from "./steps";

/** How long deleting the old game is tried for. After that it stays among "Your games". */
const DISCARD_MS = 600_000;

const isPerson = (seat: Seat | undefined) => seat?.kind === SeatKind.HOST;

/** It outlives the game's page, which would report the deletion as a failure. */
async function discard({ gameId, hostToken }: Seats): Promise<void> {
  try {
    await call(
      games.deleteGame,
      { gameId, token: hostToken },
      { signal: AbortSignal.timeout(DISCARD_MS), quiet: true },
    );
  } catch (error) {
    if (reasonOf(error) !== "GAME_NOT_FOUND") return;
  }
  forgetSeats(gameId);
}

/** A game's log only grows, so a shorter copy takes its place. A finished game is kept, for its result. */
async function takeBack(seats: Seats, signal: AbortSignal): Promise<void> {
  const game = present((await call(games.getGame, { gameId: seats.gameId }, { signal })).game);
  const { start, steps } = await readHistory(game, signal);
  const kept = steps.findLastIndex(({ player, dealt }) => !dealt && isPerson(game.seats[player - 1]));
  if (kept < 0) throw new Error("there is no move of yours to take back");
  const request = {
    record: recordOf(start, steps.slice(0, kept)),
    seats: game.seats.map(({ name, kind, level }) => ({ name, kind, level })),
    unlisted: game.unlisted,
  };
  location.replace(links.game(await importGame(request, signal)));
  if (game.status !== GameStatus.FINISHED) void discard(seats);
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
        onClick={() => possible && action.run((signal) => takeBack(seats, signal))}
      >
        Take back
      </button>
      <Toast error={action.error} />
    </>
  );
}
