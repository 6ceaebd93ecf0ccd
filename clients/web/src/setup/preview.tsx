import { ConnectError } from "@connectrpc/connect";
import { useMemo } from "preact/hooks";
import { explain } from "../api/errors";
import { Board } from "../board/board";
import { Layout } from "../board/layout";
import { Problem } from "../ui/problem";
import { cellName } from "../words";
import type { BoardPlan } from "./plan";

/** How the server's messages name a cell. */
const NAMED_CELL = /\((\d+),(\d+)\)/g;

/** The preview needs only to tell cells from holes, even on a board that the server would refuse. */
function layoutOf(board: BoardPlan): Layout {
  const squares = Array<number>(board.rows * board.cols).fill(1);
  for (const { row, col } of board.holes) squares[row * board.cols + col] = 0;
  return new Layout(board, squares);
}

/** The first cell that a refusal names, with the holes beside it. If it names none, all the holes are at fault. */
function faultsIn(refusal: unknown, layout: Layout): number[] {
  const holes = layout.masses.flatMap((mass, index) => (mass === 0 ? [index] : []));
  const [named] = ConnectError.from(refusal).rawMessage.matchAll(NAMED_CELL);
  if (!named) return holes;
  const index = Number(named[1]) * layout.cols + Number(named[2]);
  return [index, ...layout.beside(index, new Set(holes))];
}

const reworded = (refusal: unknown) =>
  explain(refusal).replace(NAMED_CELL, (_, row, col) => `at ${cellName({ row: Number(row), col: Number(col) })}`);

type Props = { board: BoardPlan; refusal: unknown; onChange: (board: BoardPlan) => void };

export function Preview({ board, refusal, onChange }: Props) {
  const layout = useMemo(() => layoutOf(board), [board]);
  const toggleHole = (index: number) => {
    const cell = layout.cellAt(index);
    const others = board.holes.filter(({ row, col }) => row !== cell.row || col !== cell.col);
    onChange({ ...board, holes: others.length < board.holes.length ? others : [...others, cell] });
  };
  return (
    <div class="preview stack">
      <Board
        layout={layout}
        label="Holes"
        faults={refusal ? faultsIn(refusal, layout) : undefined}
        onPick={toggleHole}
      />
      <Problem error={refusal && reworded(refusal)} />
      <p class="muted">Pick a cell to make it a hole, and again to fill it.</p>
      {board.holes.length > 0 && (
        <button type="button" class="small" onClick={() => onChange({ ...board, holes: [] })}>
          Fill every hole
        </button>
      )}
    </div>
  );
}
