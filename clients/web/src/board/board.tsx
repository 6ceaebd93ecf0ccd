import { useRef, useState } from "preact/hooks";
import { Flights } from "./flights";
import type { Layout } from "./layout";
import { Square } from "./square";
import type { Frame } from "./stage";

/** Above this many squares, the board drops its costlier effects. */
const MAX_ORNATE_SQUARES = 400;
/** With more rows or columns than this, cells can be too small to tap, and the board offers to zoom. */
const MAX_COMFORTABLE_SIDE = 14;
/** With more rows or columns than this, orbs are drawn only when zoomed in. */
const MAX_DETAILED_SIDE = 32;

type Props = {
  layout: Layout;
  label: string;
  frame?: Frame;
  names?: readonly string[];
  /** Where the person here may play. */
  legal?: readonly number[] | undefined;
  hint?: number | undefined;
  /** A move that has been chosen, and that the server has yet to confirm. */
  pending?: number | undefined;
  /** Squares that the server objects to. */
  faults?: readonly number[] | undefined;
  onPick?: (index: number) => void;
};

function indexAfterKey(key: string, index: number, layout: Layout): number | undefined {
  const { row, col } = layout.cellAt(index);
  const [lastRow, lastCol] = [layout.rows - 1, layout.cols - 1];
  const targets: Record<string, [number, number]> = {
    ArrowUp: [Math.max(row - 1, 0), col],
    ArrowDown: [Math.min(row + 1, lastRow), col],
    ArrowLeft: [row, Math.max(col - 1, 0)],
    ArrowRight: [row, Math.min(col + 1, lastCol)],
    Home: [row, 0],
    End: [row, lastCol],
    PageUp: [0, col],
    PageDown: [lastRow, col],
  };
  const target = targets[key];
  return target && target[0] * layout.cols + target[1];
}

function indexUnder(event: Event): number | undefined {
  const square = (event.target as Element).closest<HTMLElement>("[data-index]");
  return square ? Number(square.dataset.index) : undefined;
}

export function Board({ layout, label, frame, names = [], legal, hint, pending, faults, onPick }: Props) {
  const grid = useRef<HTMLDivElement>(null);
  const [focused, setFocused] = useState(0);
  const [zoomed, setZoomed] = useState(false);
  const tabStop = Math.min(focused, layout.masses.length - 1);
  const playable = new Set(legal);
  const bursting = new Set(frame?.burst?.wave.bursts);
  const side = Math.max(layout.rows, layout.cols);
  const zoomable = side > MAX_COMFORTABLE_SIDE;
  const tiny = side > MAX_DETAILED_SIDE && !zoomed;

  const pick = (event: Event) => {
    const index = indexUnder(event);
    if (index !== undefined) onPick?.(index);
  };

  const onKeyDown = (event: KeyboardEvent) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const target = indexAfterKey(event.key, indexUnder(event) ?? tabStop, layout);
    if (target !== undefined) grid.current?.querySelector<HTMLElement>(`[data-index="${target}"]`)?.focus();
    else if (event.key !== "Enter" && event.key !== " ") return;
    else if (!event.repeat) pick(event);
    event.preventDefault();
  };

  const square = (index: number) => {
    const owner = frame?.position.owners[index] ?? 0;
    const marks = [
      playable.has(index) && "legal",
      bursting.has(index) && "bursting",
      index === frame?.lastMove && "last",
      index === hint && "hint",
      index === pending && "pending",
      faults?.includes(index) && "fault",
    ];
    return (
      <Square
        key={index}
        layout={layout}
        index={index}
        orbs={frame?.position.orbs[index] ?? 0}
        owner={owner}
        ownerName={names[owner - 1] ?? ""}
        marks={marks.filter(Boolean).join(" ")}
        tabStop={index === tabStop}
        tiny={tiny}
      />
    );
  };

  const classes = [
    "board",
    layout.hex && "hex",
    layout.masses.length <= MAX_ORNATE_SQUARES && "ornate",
    zoomable && zoomed && "zoomed",
    tiny && "tiny",
  ];
  return (
    <div class="board-frame">
      <div class="board-window">
        <div class={classes.filter(Boolean).join(" ")} style={layout.proportions}>
          {/* biome-ignore lint/a11y/useSemanticElements: a table cannot lay out hexagons */}
          <div
            ref={grid}
            role="grid"
            aria-label={label}
            onClick={pick}
            onKeyDown={onKeyDown}
            onFocusIn={(event) => setFocused(indexUnder(event) ?? tabStop)}
          >
            {Array.from({ length: layout.rows }, (_, row) => (
              // biome-ignore lint/a11y/useSemanticElements lint/a11y/useFocusableInteractive: its cells take the focus
              <div key={row} role="row">
                {Array.from({ length: layout.cols }, (_, col) => square(row * layout.cols + col))}
              </div>
            ))}
          </div>
          {frame?.burst && !tiny && <Flights key={frame.burst.number} layout={layout} burst={frame.burst} />}
        </div>
      </div>
      {zoomable && (
        <button type="button" class="small" onClick={() => setZoomed(!zoomed)}>
          {zoomed ? "Show the whole board" : "Zoom in"}
        </button>
      )}
    </div>
  );
}
