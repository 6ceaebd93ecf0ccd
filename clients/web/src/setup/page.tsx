import { SeatKind } from "@proto/game";
import { useEffect, useMemo, useState } from "preact/hooks";
import { engine } from "../api/clients";
import { apiKey } from "../api/key";
import { call } from "../api/retry";
import { Board } from "../board/board";
import { Layout } from "../board/layout";
import { startGame } from "../game/start";
import { playerName } from "../preferences";
import { Problem } from "../ui/problem";
import { useAction, useLoad, useTitle } from "../ui/tasks";
import { BoardForm, type BoardPlan, FIRST_BOARD } from "./board-form";
import { newSeat, SeatsForm, seatRequest } from "./seats-form";

const MINUTE = 60_000;
const CLOCKS = {
  "No clock": undefined,
  "1 min + 1 s a move": { initialMs: MINUTE, incrementMs: 1000 },
  "3 min + 2 s a move": { initialMs: 3 * MINUTE, incrementMs: 2000 },
  "10 min + 5 s a move": { initialMs: 10 * MINUTE, incrementMs: 5000 },
  "10 seconds a move": { moveMs: 10_000 },
  "30 seconds a move": { moveMs: 30_000 },
  "A day a move": { moveMs: 24 * 60 * MINUTE },
};

/** The preview needs only to tell cells from holes, even on a board that the server would refuse. */
function previewOf(board: BoardPlan): Layout {
  const squares = Array<number>(board.rows * board.cols).fill(1);
  for (const { row, col } of board.holes) squares[row * board.cols + col] = 0;
  return new Layout(board, squares);
}

/** The server says whether these many can play on this board, and if not, why. */
function check(board: BoardPlan, players: number, signal: AbortSignal) {
  const empty = Array<number>(board.rows * board.cols).fill(0);
  const position = { board, players, orbs: empty, owners: empty, toMove: 1 };
  return call(engine.describePosition, { subject: { case: "position", value: position } }, { signal, quiet: true });
}

export function SetupPage({ inviting }: { inviting: boolean }) {
  useTitle("New game");
  const [board, setBoard] = useState(FIRST_BOARD);
  const [seats, setSeats] = useState([
    newSeat(SeatKind.HOST, playerName.value),
    newSeat(inviting ? SeatKind.OPEN : SeatKind.ENGINE),
  ]);
  const [clock, setClock] = useState<keyof typeof CLOCKS>("No clock");
  const [unlisted, setUnlisted] = useState(false);
  const preview = useMemo(() => previewOf(board), [board]);
  const checked = useLoad((signal) => check(board, seats.length, signal), [board, seats.length, apiKey.value]);
  const starting = useAction();
  useEffect(starting.dismiss, [board, seats]);

  const toggleHole = (index: number) => {
    const cell = preview.cellAt(index);
    const others = board.holes.filter(({ row, col }) => row !== cell.row || col !== cell.col);
    setBoard({ ...board, holes: others.length < board.holes.length ? others : [...others, cell] });
  };

  const start = (event: Event) => {
    event.preventDefault();
    const request = { board, seats: seats.map(seatRequest), clock: CLOCKS[clock], unlisted };
    void starting.run(async (signal) => {
      await startGame(request, signal);
      // Only a name that the server took: the home page sends it without showing it.
      playerName.value = seats.find((seat) => seat.kind === SeatKind.HOST)?.name ?? playerName.value;
    });
  };

  return (
    <form class="setup" onSubmit={start}>
      <h1>New game</h1>
      <BoardForm board={board} onChange={setBoard} />
      <div class="preview stack">
        <Board layout={preview} label="Holes" onPick={toggleHole} />
        <p class="muted">Pick a cell to make it a hole, and again to fill it.</p>
        {board.holes.length > 0 && (
          <button type="button" class="small" onClick={() => setBoard({ ...board, holes: [] })}>
            Fill every hole
          </button>
        )}
      </div>
      <SeatsForm seats={seats} onChange={setSeats} />
      <section class="card">
        <div class="fields">
          <label class="field">
            Clock
            <select value={clock} onChange={(event) => setClock(event.currentTarget.value as typeof clock)}>
              {Object.keys(CLOCKS).map((name) => (
                <option key={name}>{name}</option>
              ))}
            </select>
          </label>
          <label class="check">
            <input type="checkbox" checked={unlisted} onChange={() => setUnlisted(!unlisted)} />
            Keep out of the public lists
          </label>
        </div>
        <Problem error={checked.error ?? starting.error} />
        <button type="submit" class="primary" aria-disabled={starting.busy}>
          Start the game
        </button>
      </section>
    </form>
  );
}
