import { type Board, type Cell, Topology } from "@proto/position";

export type Point = { x: number; y: number };

const HEX_ROW_PITCH = Math.sqrt(3) / 2;
const HEX_HEIGHT = 2 / Math.sqrt(3);

/** Where squares are drawn, in cell widths. */
export class Layout {
  readonly rows: number;
  readonly cols: number;
  readonly hex: boolean;
  /** From one row to the next. */
  readonly rowPitch: number;
  /** The size of the whole board, for the style sheet. */
  readonly proportions: { "--width": number; "--height": number };

  /** `masses` has each square's critical mass, as the server gave it: 0 for a hole. */
  constructor(
    board: Pick<Board, "rows" | "cols" | "topology">,
    readonly masses: readonly number[],
  ) {
    this.rows = board.rows;
    this.cols = board.cols;
    this.hex = board.topology === Topology.HEX;
    this.rowPitch = this.hex ? HEX_ROW_PITCH : 1;
    this.proportions = {
      "--width": this.cols + (this.hex ? 0.5 : 0),
      "--height": this.hex ? (this.rows - 1) * HEX_ROW_PITCH + HEX_HEIGHT : this.rows,
    };
  }

  indexOf(cell: Cell | undefined): number | undefined {
    return cell && (cell.row ?? 0) * this.cols + (cell.col ?? 0);
  }

  cellAt(index: number): { row: number; col: number } {
    return { row: Math.floor(index / this.cols), col: index % this.cols };
  }

  centre(index: number): Point {
    const { row, col } = this.cellAt(index);
    if (!this.hex) return { x: col + 0.5, y: row + 0.5 };
    return { x: col + 0.5 + (row % 2) / 2, y: row * HEX_ROW_PITCH + HEX_HEIGHT / 2 };
  }

  /** Those of `candidates` that are drawn right beside a square. */
  beside(index: number, candidates: ReadonlySet<number>): number[] {
    const from = this.centre(index);
    return [-this.cols, 0, this.cols]
      .flatMap((rowOffset) => [-1, 0, 1].map((colOffset) => index + rowOffset + colOffset))
      .filter((other, place, all) => {
        if (!candidates.has(other) || all.indexOf(other) !== place) return false;
        const to = this.centre(other);
        return Math.abs(Math.hypot(to.x - from.x, to.y - from.y) - 1) < 0.01;
      });
  }
}
