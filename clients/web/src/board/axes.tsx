import type { Layout } from "./layout";

type Props = {
  layout: Layout;
  /** Only every so many rows and columns have room for a number. */
  step: number;
  /** The square that the text beside the board is likely to name. Its row and column always have theirs. */
  featured: number | undefined;
};

/** The numbers of the rows and columns. Each cell's label has them too, for screen readers. */
export function Axes({ layout, step, featured }: Props) {
  const cell = featured === undefined ? undefined : layout.cellAt(featured);
  const numbers = (count: number, chosen: number | undefined, offsetOf: (number: number) => number) =>
    Array.from({ length: count }, (_, number) => {
      const isCrowded = chosen !== undefined && Math.abs(number - chosen) < step;
      if (number !== chosen && (number % step > 0 || isCrowded)) return null;
      return (
        <span key={number} class={number === chosen ? "featured" : undefined} style={{ "--at": offsetOf(number) }}>
          {number}
        </span>
      );
    });
  return (
    <>
      <div class="board-axis of-columns" aria-hidden="true">
        {numbers(layout.cols, cell?.col, (col) => layout.centre(col).x)}
      </div>
      <div class="board-axis of-rows" aria-hidden="true">
        {numbers(layout.rows, cell?.row, (row) => layout.centre(row * layout.cols).y)}
      </div>
    </>
  );
}
