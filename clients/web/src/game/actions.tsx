import { type Game, GameStatus, SeatKind } from "@proto/game";
import { useState } from "preact/hooks";
import { links } from "../routes";
import { Dialog } from "../ui/dialog";
import { Problem } from "../ui/problem";
import { useAction } from "../ui/tasks";
import { namesOf } from "../words";
import type { LiveGame } from "./live";
import { startGame } from "./start";

async function callOff(live: LiveGame): Promise<void> {
  await live.delete();
  location.replace(links.home);
}

function playAgain(game: Game, signal: AbortSignal): Promise<void> {
  // Somebody else may accept the new invitation, so an open seat drops its name.
  const seats = game.seats.map(({ name, kind, level, clock }) => ({
    name: kind === SeatKind.OPEN ? "" : name,
    kind,
    level,
    clock,
  }));
  return startGame({ board: game.position?.board, seats, clock: game.clock, unlisted: game.unlisted }, signal);
}

/** What can be done besides moving. Each is offered only to a browser that has the token for it. */
export function Actions({ live, onHint }: { live: LiveGame; onHint: (() => void) | undefined }) {
  const { game } = live.reading.value;
  const { position } = live.stage.frame.value;
  const action = useAction();
  const [resigning, setResigning] = useState<number>();
  const isHost = Boolean(live.seats.hostToken);
  const isOver = position.winner > 0 || game.aborted;
  // In a hot-seat game, it is the player to move who resigns.
  const resigner = [position.toMove, ...game.seats.map((_, index) => index + 1)].find(
    (player) => live.holds(player) && !position.out.includes(player),
  );

  return (
    <>
      <div class="actions">
        {game.status === GameStatus.WAITING && isHost && (
          <button type="button" onClick={() => action.run(() => callOff(live))}>
            Call off this game
          </button>
        )}
        {game.status !== GameStatus.WAITING && !isOver && resigner && (
          <>
            <button type="button" aria-disabled={!onHint} aria-keyshortcuts="H" onClick={onHint}>
              Hint
            </button>
            <button type="button" onClick={() => setResigning(resigner)}>
              Resign
            </button>
          </>
        )}
        {(position.winner > 0 || (game.aborted && Boolean(game.ply))) && (
          <a class="button primary" href={links.review(game.id)}>
            Review the game
          </a>
        )}
        {isOver && isHost && (
          <button type="button" onClick={() => action.run((signal) => playAgain(game, signal))}>
            Play again
          </button>
        )}
      </div>
      <Problem error={action.error} />
      {resigning && (
        <Dialog
          title="Resign?"
          confirm="Resign"
          onCancel={() => setResigning(undefined)}
          onConfirm={() => {
            setResigning(undefined);
            void action.run(() => live.resign(resigning));
          }}
        >
          <p>
            This takes <bdi>{namesOf(game.seats)[resigning - 1]}</bdi> out of the game for good.
          </p>
        </Dialog>
      )}
    </>
  );
}
