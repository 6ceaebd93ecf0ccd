import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Layout, Point } from "./layout";

/** In pixels, as in styles/board.css. */
const ZOOMED_CELL = 40;
const AXIS = 20;
/** The part that is drawn in full moves by this many cells at a time, and not with each pixel of scrolling. */
const STRIDE = 2;

/** The first and the last of a run of rows or columns. */
export type Span = readonly [first: number, last: number];

export const isIn = ([first, last]: Span, number: number) => number >= first && number <= last;

function spanAround(middle: number, length: number): Span {
  return [Math.floor((middle - length / 2 - 1) / STRIDE) * STRIDE, Math.ceil((middle + length / 2) / STRIDE) * STRIDE];
}

/** What a scrolled window shows of a zoomed board, in cell widths. */
function viewOf(pane: Element) {
  const [width, height] = [(pane.clientWidth - AXIS) / ZOOMED_CELL, (pane.clientHeight - AXIS) / ZOOMED_CELL];
  return { x: pane.scrollLeft / ZOOMED_CELL + width / 2, y: pane.scrollTop / ZOOMED_CELL + height / 2, width, height };
}

/** Unlike `scrollIntoView`, this leaves the page where it is. */
function centreOn(pane: Element, { x, y }: Point): void {
  const view = viewOf(pane);
  pane.scrollBy((x - view.x) * ZOOMED_CELL, (y - view.y) * ZOOMED_CELL);
}

function reveal(pane: Element, point: Point): void {
  const { x, y, width, height } = viewOf(pane);
  if (Math.abs(point.x - x) > (width - 1) / 2 || Math.abs(point.y - y) > (height - 1) / 2) centreOn(pane, point);
}

/**
 * Zooms in on the place that mattered last: where the window was left, a cell that was given the focus, or one of
 * `followed`. Each of those is brought into view when it changes, and a later one outranks an earlier.
 */
export function useZoom(layout: Layout, followed: readonly (number | undefined)[]) {
  const pane = useRef<HTMLDivElement>(null);
  const [zoomed, setZoomed] = useState(false);
  const place = useRef<Point | undefined>(undefined);
  const seen = useRef<typeof followed>([]);

  const [inView, setInView] = useState<{ rows: Span; cols: Span }>();

  const measure = () => {
    if (!zoomed || !pane.current) return;
    const { x, y, width, height } = viewOf(pane.current);
    const [rows, cols] = [spanAround(y / layout.rowPitch, height / layout.rowPitch), spanAround(x, width)];
    setInView((old) => (`${old?.rows},${old?.cols}` === `${rows},${cols}` ? old : { rows, cols }));
  };
  const remember = (index: number) => {
    place.current = layout.centre(index);
  };
  useLayoutEffect(() => {
    const index = followed.findLast((index, rank) => index !== undefined && index !== seen.current[rank]);
    seen.current = followed;
    if (index === undefined) return;
    remember(index);
    if (zoomed && pane.current) reveal(pane.current, layout.centre(index));
    measure();
  }, followed);
  useLayoutEffect(() => {
    if (!zoomed || !pane.current) return;
    if (place.current) centreOn(pane.current, place.current);
    measure();
    const resizes = new ResizeObserver(measure);
    resizes.observe(pane.current);
    return () => resizes.disconnect();
  }, [zoomed, layout.rowPitch]);

  const toggle = () => {
    if (zoomed && pane.current) place.current = viewOf(pane.current);
    setZoomed(!zoomed);
  };
  return { pane, zoomed, inView, toggle, remember, measure };
}
