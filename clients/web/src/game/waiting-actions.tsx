import { SeatKind } from "@proto/game";
import { useState } from "preact/hooks";
import { links } from "../routes";
import { Dialog } from "../ui/dialog";
import { Named } from "../ui/player";
import { namesOf } from "../words";
import type { LiveGame } from "./live";

async function callOff(live: LiveGame, lastSequence: number): Promise<void> {
  await live.delete(lastSequence);
  location.replace(links.home);
}

async function leave(live: LiveGame, players: number[]): Promise<void> {
  for (const player of players) await live.leave(player);
  if (!live.seats.value.hostToken) location.replace(links.home);
}

type Props = { live: LiveGame; busy: boolean; run: (action: () => Promise<void>) => void };

/** The ways out of a game that has not begun. */
export function WaitingActions({ live, busy, run }: Props) {
  const { game } = live.reading.value;
  const { hostToken } = live.seats.value;
  const [askedAt, setAskedAt] = useState<number>();
  const names = namesOf(game.seats);
  const joined = game.seats.flatMap((seat, index) => (seat.kind === SeatKind.OPEN && !seat.vacant ? [index + 1] : []));
  const joinedHere = joined.filter((player) => live.holds(player));
  const guests = joined.filter((player) => !live.holds(player));
  const button = (label: string, onClick: () => void) => (
    <button type="button" aria-disabled={busy} onClick={() => busy || onClick()}>
      {label}
    </button>
  );

  const confirm = () => {
    setAskedAt(undefined);
    run(() => callOff(live, game.lastSequence));
  };
  return (
    <>
      {hostToken && button("Call off this game", guests.length > 0 ? () => setAskedAt(game.lastSequence) : confirm)}
      {joinedHere.length > 0 && button("Leave this game", () => run(() => leave(live, joinedHere)))}
      {askedAt === game.lastSequence && (
        <Dialog
          title="Call off this game?"
          confirm="Call it off"
          onCancel={() => setAskedAt(undefined)}
          onConfirm={confirm}
        >
          {guests.map((player) => (
            <p key={player}>
              <Named name={names[player - 1]}>has joined.</Named>
            </p>
          ))}
          <p>This deletes the game for everybody.</p>
        </Dialog>
      )}
    </>
  );
}
