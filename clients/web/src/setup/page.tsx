import { SeatKind } from "@proto/game";
import { useEffect, useState } from "preact/hooks";
import { engine } from "../api/clients";
import { reasonOf } from "../api/errors";
import { apiKey } from "../api/key";
import { call } from "../api/retry";
import { startGame } from "../game/start";
import { playerName } from "../preferences";
import { Problem } from "../ui/problem";
import { useAction, useLoad, useTitle } from "../ui/tasks";
import { BoardForm } from "./board-form";
import { type BoardPlan, CLOCKS, defaultPlan, keepPlan, keptPlan, type Plan } from "./plan";
import { Preview } from "./preview";
import { SeatsForm, seatRequest } from "./seats-form";

/** The server says whether these many can play on this board, and if not, why. */
function check(board: BoardPlan, players: number, signal: AbortSignal) {
  const empty = Array<number>(board.rows * board.cols).fill(0);
  const position = { board, players, orbs: empty, owners: empty, toMove: 1 };
  return call(engine.describePosition, { subject: { case: "position", value: position } }, { signal, quiet: true });
}

export function SetupPage({ inviting }: { inviting: boolean }) {
  useTitle("New game");
  const [plan, setPlan] = useState(() => keptPlan(inviting));
  const { board, seats, clock, unlisted } = plan;
  const edit = (change: Partial<Plan>) => {
    const edited = { ...plan, ...change };
    setPlan(edited);
    keepPlan(edited);
  };
  const checked = useLoad((signal) => check(board, seats.length, signal), [board, seats.length, apiKey.value]);
  const starting = useAction();
  useEffect(starting.dismiss, [board, seats]);
  const problem = checked.error ?? starting.error;
  const isBadBoard = reasonOf(problem) === "INVALID_BOARD";

  const start = (event: Event) => {
    event.preventDefault();
    // On a phone the board and its refusal are far above the button.
    if (isBadBoard) (event.currentTarget as Element).querySelector(".preview")?.scrollIntoView({ block: "nearest" });
    const request = { board, seats: seats.map(seatRequest), clock: CLOCKS[clock], unlisted };
    void starting.run(async (signal) => {
      await startGame(request, signal);
      // Only a name that the server took: the home page sends it without showing it.
      playerName.value = seats.find((seat) => seat.kind === SeatKind.HOST)?.name ?? playerName.value;
    });
  };

  return (
    <form class="setup" onSubmit={start}>
      <header>
        <h1>New game</h1>
        <button type="button" class="small" onClick={() => edit(defaultPlan(inviting))}>
          Reset
        </button>
      </header>
      <BoardForm board={board} onChange={(board) => edit({ board })} />
      <Preview board={board} refusal={isBadBoard && problem} onChange={(board) => edit({ board })} />
      <SeatsForm seats={seats} onChange={(seats) => edit({ seats })} />
      <section class="card">
        <div class="fields">
          <label class="field">
            Clock
            <select value={clock} onChange={(event) => edit({ clock: event.currentTarget.value as typeof clock })}>
              {Object.keys(CLOCKS).map((name) => (
                <option key={name}>{name}</option>
              ))}
            </select>
          </label>
          <label class="check">
            <input type="checkbox" checked={unlisted} onChange={() => edit({ unlisted: !unlisted })} />
            Keep out of the public lists
          </label>
        </div>
        <Problem error={!isBadBoard && problem} />
        <button type="submit" class="primary" aria-disabled={starting.busy}>
          Start the game
        </button>
      </section>
    </form>
  );
}
