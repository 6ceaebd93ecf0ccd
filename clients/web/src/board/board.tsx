import type { RefObject } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { Axes } from "./axes";
import { Flights } from "./flights";
import type { Layout } from "./layout";
import { Patterns } from "./patterns";
import { Row } from "./row";
import type { Frame } from "./stage";
import { isIn, type Span, useZoom } from "./zoom";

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
  /** In a review: the move that was made from this position. */
  played?: number | undefined;
  /** Squares that the server objects to. */
  faults?: readonly number[] | undefined;
  onPick?: (index: number) => void;
};

function numberingStep(side: number): number {
  if (side > MAX_DETAILED_SIDE) return 5;
  return side > MAX_COMFORTABLE_SIDE ? 2 : 1;
}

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

/**
 * This class changes on most of the board at every move. So it is set without rendering the squares again, and no style
 * may depend on it.
 */
function useLegalClass(board: RefObject<Element | null>, legal: readonly number[] | undefined): void {
  const wasSet = useRef(false);
  useLayoutEffect(() => {
    if (!legal && !wasSet.current) return;
    wasSet.current = Boolean(legal);
    const playable = new Set(legal);
    board.current?.querySelectorAll(".square").forEach((square, index) => {
      square.classList.toggle("legal", playable.has(index));
    });
  });
}

export function Board(props: Props) {
  const { layout, label, frame, names = [], legal, hint, pending, played, faults, onPick } = props;
  const lastMove = frame?.lastMove;
  const [focused, setFocused] = useState(0);
  const [hovered, setHovered] = useState<number>();
  const zoom = useZoom(layout, [lastMove, played, hint]);
  useLegalClass(zoom.pane, legal);
  const tabStop = layout.cellAt(Math.min(focused, layout.masses.length - 1));
  const side = Math.max(layout.rows, layout.cols);
  const zoomable = side > MAX_COMFORTABLE_SIDE;
  const zoomed = zoomable && zoom.zoomed;
  const tiny = side > MAX_DETAILED_SIDE && !zoomed;
  const ornate = layout.masses.length <= MAX_ORNATE_SQUARES;
  const look = tiny ? "tiny" : ornate ? "ornate" : "plain";
  const players = frame?.position.players ?? 0;
  const patterns = useMemo(() => look !== "ornate" && <Patterns players={players} />, [look === "ornate", players]);

  const pick = (event: Event) => {
    const index = indexUnder(event);
    if (index !== undefined) onPick?.(index);
  };

  const onKeyDown = (event: KeyboardEvent) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const target = indexAfterKey(event.key, indexUnder(event) ?? focused, layout);
    if (target !== undefined) zoom.pane.current?.querySelector<HTMLElement>(`[data-index="${target}"]`)?.focus();
    else if (event.key === "Enter" || event.key === " ") pick(event);
    else return;
    event.preventDefault();
  };

  const onFocusIn = (event: FocusEvent) => {
    const index = indexUnder(event) ?? focused;
    setFocused(index);
    zoom.remember(index);
  };

  const marks = layout.masses.map(() => "");
  const mark = (name: string, indices: readonly (number | undefined)[] = []) => {
    for (const index of indices) if (index !== undefined) marks[index] += marks[index] ? ` ${name}` : name;
  };
  if (hovered !== undefined && legal?.includes(hovered)) mark("hovered", [hovered]);
  mark("bursting", frame?.burst?.wave.bursts);
  mark("fault", faults);
  const singled = Object.entries({ last: lastMove, played, hint, pending });
  for (const [name, index] of singled) mark(name, [index]);

  const detailedIn = (row: number): Span | undefined => {
    if (!zoomed) return tiny ? undefined : [0, layout.cols - 1];
    return zoom.inView && isIn(zoom.inView.rows, row) ? zoom.inView.cols : undefined;
  };
  const rowOf = <T,>(all: readonly T[] = [], row: number) => all.slice(row * layout.cols, (row + 1) * layout.cols);
  const classes = ["board", layout.hex && "hex", ornate && "ornate", zoomed && "zoomed", tiny && "tiny"];
  return (
    <div class={`board-frame ${zoomable ? "zoomable" : ""}`}>
      <div
        ref={zoom.pane}
        class={`board-window ${zoomed ? "scrolling" : ""}`}
        tabIndex={zoomed ? -1 : undefined}
        onScroll={zoom.measure}
      >
        <div class={classes.filter(Boolean).join(" ")} style={layout.proportions}>
          <Axes
            layout={layout}
            step={zoomed ? 1 : numberingStep(side)}
            featured={faults?.[0] ?? pending ?? hint ?? played ?? lastMove}
          />
          <div class="cells">
            {/* biome-ignore lint/a11y/useSemanticElements: a table cannot lay out hexagons */}
            <div
              role="grid"
              aria-label={label}
              onClick={pick}
              onKeyDown={onKeyDown}
              onFocusIn={onFocusIn}
              onPointerOver={(event) => setHovered(event.pointerType === "touch" ? undefined : indexUnder(event))}
              onPointerLeave={() => setHovered(undefined)}
            >
              {Array.from({ length: layout.rows }, (_, row) => (
                <Row
                  key={row}
                  layout={layout}
                  row={row}
                  orbs={rowOf(frame?.position.orbs, row)}
                  owners={rowOf(frame?.position.owners, row)}
                  marks={rowOf(marks, row)}
                  names={names}
                  tabStop={row === tabStop.row ? tabStop.col : undefined}
                  detailed={detailedIn(row)}
                  look={look}
                />
              ))}
            </div>
            {patterns}
            {singled.map(([name, index]) => {
              if (index === undefined) return null;
              const { x, y } = layout.centre(index);
              return <i key={name} class={`ring of-${name}`} style={{ "--x": x, "--y": y }} />;
            })}
            {frame?.burst && !tiny && <Flights key={frame.burst.number} layout={layout} burst={frame.burst} />}
          </div>
        </div>
      </div>
      {zoomable && (
        <button type="button" class="small" onClick={zoom.toggle}>
          {zoomed ? "Show the whole board" : "Zoom in"}
        </button>
      )}
    </div>
  );
}
