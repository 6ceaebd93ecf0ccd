import { Component } from "preact";
import type { Layout } from "./layout";
import { PatternedRow } from "./patterns";
import { Square } from "./square";
import { isIn, type Span } from "./zoom";

type Props = {
  layout: Layout;
  row: number;
  /** These three have an entry for each column. */
  orbs: readonly number[];
  owners: readonly number[];
  marks: readonly string[];
  names: readonly string[];
  /** The column that Tab leads to, if it is in this row. */
  tabStop: number | undefined;
  /** The columns whose tiles are drawn in full, if any are. */
  detailed: Span | undefined;
  /** How the orbs are shown: each as an element, as patterns, or by their owner's mark alone. */
  look: "ornate" | "plain" | "tiny";
};

const cells = (count: number) => `calc(var(--cell) * ${count})`;

const isSame = (one: unknown, other: unknown) =>
  one === other ||
  (Array.isArray(one) &&
    Array.isArray(other) &&
    one.length === other.length &&
    one.every((item, place) => item === other[place]));

/** A class, so that a move on a board of thousands redraws only the rows that it touches. */
export class Row extends Component<Props> {
  override shouldComponentUpdate(next: Props): boolean {
    return (Object.keys(next) as (keyof Props)[]).some((key) => !isSame(next[key], this.props[key]));
  }

  override render({ layout, row, orbs, owners, marks, names, tabStop, detailed, look }: Props) {
    const first = row * layout.cols;
    const { x, y } = layout.centre(first);
    return (
      // biome-ignore lint/a11y/useSemanticElements lint/a11y/useFocusableInteractive: its cells take the focus
      <div role="row" style={{ left: cells(x - 0.5), top: cells(y - 0.5), width: cells(layout.cols) }}>
        {marks.map((mark, col) => (
          <Square
            key={col}
            layout={layout}
            index={first + col}
            orbs={orbs[col] ?? 0}
            owner={owners[col] ?? 0}
            ownerName={names[(owners[col] ?? 0) - 1] ?? ""}
            marks={mark}
            tabStop={col === tabStop}
            ornate={look === "ornate"}
            flat={!detailed || !isIn(detailed, col)}
          />
        ))}
        {look !== "ornate" && (
          <PatternedRow
            owners={owners.map((owner, col) => (look === "plain" && marks[col]?.includes("bursting") ? 0 : owner))}
            orbs={look === "tiny" ? undefined : orbs}
          />
        )}
      </div>
    );
  }
}
