import { Component } from "preact";
import type { Layout } from "./layout";

/** A finished game can leave more in a cell. Its label has the true count. */
export const MAX_DRAWN_ORBS = 6;

export type SquareProps = {
  layout: Layout;
  index: number;
  orbs: number;
  owner: number;
  ownerName: string;
  /** Further classes, such as "last hint". */
  marks: string;
  tabStop: boolean;
  /** Too small for a cluster, or out of view: the tile's depth of colour says how full it is. */
  flat: boolean;
  /** Whether it draws its own orbs. Otherwise its row does. */
  ornate: boolean;
};

function labelOf({ layout, index, orbs, ownerName, marks }: SquareProps, primed: boolean): string {
  const { row, col } = layout.cellAt(index);
  const contents = orbs > 0 ? `${orbs} ${orbs === 1 ? "orb" : "orbs"}, ${ownerName}` : "empty";
  return [
    `Row ${row}, column ${col}: ${layout.masses[index] === 0 ? "hole" : contents}`,
    primed && "about to burst",
    marks.includes("last") && "last move",
    marks.includes("hint") && "suggested",
    marks.includes("played") && "played next",
    marks.includes("fault") && "not allowed",
    marks.includes("pending") && "your move, being sent",
  ]
    .filter(Boolean)
    .join(", ");
}

/** A class, so that a wave on a board of thousands redraws only the squares that it touches. */
export class Square extends Component<SquareProps> {
  override shouldComponentUpdate(next: SquareProps): boolean {
    return (Object.keys(next) as (keyof SquareProps)[]).some((key) => next[key] !== this.props[key]);
  }

  override render(props: SquareProps) {
    const { layout, index, orbs, owner, marks, tabStop, flat, ornate } = props;
    const mass = layout.masses[index] ?? 0;
    const primed = orbs > 0 && orbs >= mass - 1;
    const drawn = ornate && !flat ? Math.min(orbs, MAX_DRAWN_ORBS) : 0;
    const classes = [
      "square",
      mass === 0 && "hole",
      owner > 0 && `owned p${owner}`,
      primed && "primed",
      flat && "flat",
      marks,
    ];
    return (
      // biome-ignore lint/a11y/useSemanticElements: a table cannot lay out hexagons
      <div
        role="gridcell"
        class={classes.filter(Boolean).join(" ")}
        style={flat && orbs > 0 ? { "--fullness": Math.min(orbs / (mass - 1), 1) } : undefined}
        data-index={index}
        tabIndex={tabStop ? 0 : -1}
        aria-label={labelOf(props, primed)}
      >
        {drawn > 0 && (
          <span key={drawn} class={`cluster of${drawn}`}>
            {Array.from({ length: drawn }, (_, place) => (
              <i key={place} class="orb" />
            ))}
          </span>
        )}
      </div>
    );
  }
}
