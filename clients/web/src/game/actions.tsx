import { type Game, GameStatus, SeatKind } from "@proto/game";
import { useEffect } from "preact/hooks";
import { HelpButton } from "../help/button";
import { Rematch } from "../rematch/rematch";
import { Takeback } from "../review/takeback";
import { links } from "../routes";
import { Problem } from "../ui/problem";
import { useAction } from "../ui/tasks";
import type { LiveGame } from "./live";
import { ResignButton } from "./resign";
import { startGame } from "./start";
import { WaitingActions } from "./waiting-actions";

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
  const seats = live.seats.value;
  const { position, ply } = live.stage.frame.value;
  const action = useAction();
  const isWaiting = game.status === GameStatus.WAITING;
  const isOver = position.winner > 0 || game.aborted;
  const isPlaying = live.players.some((player) => !position.out.includes(player));
  useEffect(action.dismiss, [ply, isOver]);

  return (
    <div class="game-actions stack">
      <Problem error={action.error} />
      <div class="actions">
        {isWaiting && !game.rematchOf && <WaitingActions live={live} busy={action.busy} run={action.run} />}
        {!isWaiting && !isOver && isPlaying && (
          <>
            <button type="button" aria-disabled={!onHint} aria-keyshortcuts="H" onClick={onHint}>
              Hint
            </button>
            <ResignButton live={live} busy={action.busy} onResign={(player) => action.run(() => live.resign(player))} />
          </>
        )}
        {(position.winner > 0 || (game.aborted && Boolean(game.ply))) && (
          <a class="button primary" href={links.review(game.id)}>
            Review the game
          </a>
        )}
        {isOver && seats.hostToken && (
          <button type="button" onClick={() => action.run((signal) => playAgain(game, signal))}>
            Play again
          </button>
        )}
        {isOver && <Rematch game={game} seats={seats} />}
        <Takeback game={game} seats={seats} />
        <HelpButton />
      </div>
    </div>
  );
}
