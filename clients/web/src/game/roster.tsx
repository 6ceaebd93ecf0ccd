import { type Seat, SeatKind } from "@proto/game";
import type { Position } from "@proto/position";
import { links } from "../routes";
import { Orb } from "../ui/player";
import { departure, namesOf, ordinal } from "../words";
import { Clock } from "./clock";
import type { Reading } from "./reading";

/** With more players than this, the list is drawn in two columns. */
const MAX_ROOMY_PLAYERS = 6;

type Props = {
  seats: readonly Seat[];
  position: Position;
  /** For the clocks. */
  reading?: Reading;
  isHere?: (player: number) => boolean;
};

function standingOf(player: number, seat: Seat, position: Position, here: boolean) {
  if (position.winner === player) return "Winner";
  if (position.out.includes(player))
    return `${ordinal(position.places[player - 1] ?? 0)} · ${departure(seat.outReason)}`;
  if (seat.vacant) return "Invited";
  if (seat.kind === SeatKind.ENGINE) return `Level ${seat.level}`;
  if (seat.kind === SeatKind.BOT) return <a href={links.bot(seat.name)}>Bot</a>;
  return here ? "Playing here" : "";
}

export function Roster({ seats, position, reading, isHere }: Props) {
  const names = namesOf(seats);
  const orbs = seats.map(() => 0);
  for (const [index, owner] of position.owners.entries()) {
    if (owner > 0) orbs[owner - 1] = (orbs[owner - 1] ?? 0) + (position.orbs[index] ?? 0);
  }
  const inPlay = !seats.some((seat) => seat.vacant) && !reading?.game.aborted;
  return (
    <div class="roster">
      <ol aria-label="Players" class={seats.length > MAX_ROOMY_PLAYERS ? "crowded" : ""}>
        {seats.map((seat, index) => {
          const player = index + 1;
          const state = position.out.includes(player) ? "out" : position.winner === player ? "won" : "";
          return (
            <li key={player} class={`p${player} ${state}`} aria-current={inPlay && position.toMove === player}>
              <Orb player={player} />
              <span class="who">
                <bdi title={names[index]}>{names[index]}</bdi>
                <small>{standingOf(player, seat, position, isHere?.(player) ?? false)}</small>
              </span>
              <span class="tally">
                {orbs[index]} <small>{orbs[index] === 1 ? "orb" : "orbs"}</small>
              </span>
              {reading?.game.clock && <Clock reading={reading} player={player} />}
            </li>
          );
        })}
      </ol>
      <div class="shares" aria-hidden="true">
        {orbs.map((count, index) => count > 0 && <i key={index} class={`p${index + 1}`} style={{ flexGrow: count }} />)}
      </div>
    </div>
  );
}
