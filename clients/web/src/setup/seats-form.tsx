import { SeatKind } from "@proto/game";
import { Orb } from "../ui/player";
import { colourOf } from "../words";
import { LevelSelect } from "./level-select";
import { MAX_PLAYERS, MIN_PLAYERS, newSeat, type SeatPlan } from "./plan";

/** A plan remembers a name and a level whatever its kind. The server gets only what applies. */
export const seatRequest = ({ kind, name, level }: SeatPlan) => ({
  kind,
  name: kind === SeatKind.HOST ? name.trim() : "",
  level: kind === SeatKind.ENGINE ? level : 0,
});

export function SeatsForm({ seats, onChange }: { seats: SeatPlan[]; onChange: (seats: SeatPlan[]) => void }) {
  return (
    <section class="card">
      <h2>Players</h2>
      {seats.map((seat, index) => {
        const colour = colourOf(index + 1);
        const edit = (change: Partial<SeatPlan>) => onChange(seats.with(index, { ...seat, ...change }));
        return (
          <div key={colour} class="seat">
            <Orb player={index + 1} />
            <select
              aria-label={`Who plays ${colour}`}
              value={seat.kind}
              onChange={(event) => edit({ kind: Number(event.currentTarget.value) })}
            >
              <option value={SeatKind.HOST}>Person here</option>
              <option value={SeatKind.OPEN}>Invite by link</option>
              <option value={SeatKind.ENGINE}>Engine</option>
            </select>
            {seat.kind === SeatKind.HOST && (
              <input
                aria-label={`Name for ${colour}`}
                placeholder="Name"
                value={seat.name}
                onInput={(event) => edit({ name: event.currentTarget.value })}
              />
            )}
            {seat.kind === SeatKind.OPEN && <small class="muted">You get the link next</small>}
            {seat.kind === SeatKind.ENGINE && (
              <LevelSelect label={`Level for ${colour}`} level={seat.level} onChange={(level) => edit({ level })} />
            )}
            <button
              type="button"
              aria-label={`Remove ${colour}`}
              disabled={seats.length <= MIN_PLAYERS}
              onClick={() => onChange(seats.toSpliced(index, 1))}
            >
              ×
            </button>
          </div>
        );
      })}
      <button
        type="button"
        disabled={seats.length >= MAX_PLAYERS}
        onClick={() => onChange([...seats, newSeat(seats.at(-1)?.kind ?? SeatKind.ENGINE)])}
      >
        Add a player
      </button>
    </section>
  );
}
