import { timestampDate } from "@bufbuild/protobuf/wkt";
import type { RatingChange } from "@proto/tournament";
import { useMemo, useState } from "preact/hooks";
import { present } from "../api/present";
import { links } from "../routes";
import { dateName, ordinal } from "../words";
import { eloName, ratingName } from "./status";

const STEPS = [10, 20, 50, 100, 200, 500, 1000, 2000];
const MAX_STEPS = 4;

const eloOf = (change: RatingChange) => change.rating?.elo ?? 0;
const marginOf = (change: RatingChange) => change.rating?.margin ?? 0;
const timeOf = ({ time }: RatingChange) => (time ? dateName(timestampDate(time)) : "");
const numberOf = ({ games }: RatingChange) => `Game ${games.toLocaleString("en")}`;

/** Round ratings, highest first, around every rating and the latest margin. Early margins would flatten the line. */
function ticksFor(changes: readonly RatingChange[]): number[] {
  const latest = present(changes.at(-1));
  const elos = [...changes.map(eloOf), eloOf(latest) - marginOf(latest), eloOf(latest) + marginOf(latest)];
  const [low, high] = [Math.min(...elos), Math.max(...elos)];
  const step = STEPS.find((size) => high - low <= size * MAX_STEPS) ?? Math.ceil((high - low) / MAX_STEPS);
  const [bottom, top] = [Math.floor(low / step), Math.floor(high / step) + 1];
  return Array.from({ length: top - bottom + 1 }, (_, below) => (top - below) * step);
}

/** Positions are percentages of the plot. */
function plot(changes: readonly RatingChange[]) {
  const ticks = ticksFor(changes);
  const [top, bottom] = [present(ticks[0]), present(ticks.at(-1))];
  const x = (place: number) => (changes.length > 1 ? (100 * place) / (changes.length - 1) : 100);
  const y = (elo: number) => (100 * (top - elo)) / (top - bottom);
  const edge = (margins: number) => {
    const heights = changes.map((change) => y(eloOf(change) + margins * marginOf(change)));
    return [`0,${heights[0]}`, ...heights.map((height, place) => `${x(place)},${height}`)];
  };
  return { ticks, x, y, line: edge(0).join(" "), band: [...edge(1), ...edge(-1).reverse()].join(" ") };
}

/** A rating and its margin after each game. The text is outside the drawing, so that it does not shrink with it. */
export function Chart({ changes }: { changes: readonly RatingChange[] }) {
  const { ticks, x, y, line, band } = useMemo(() => plot(changes), [changes]);
  // By the game's number, which stays the same as newer games come.
  const [picked, setPicked] = useState<number>();
  const last = changes.length - 1;
  const found = changes.findIndex((change) => change.games === picked);
  const place = found < 0 ? last : found;
  const [first, shown, latest] = [present(changes[0]), present(changes[place]), present(changes[last])];
  const pick = (other: number) => setPicked(other < last ? changes[other]?.games : undefined);

  return (
    <figure class="chart">
      <div class="ticks" aria-hidden="true">
        {ticks.map((tick) => (
          <span key={tick}>{eloName(tick)}</span>
        ))}
      </div>
      <div class="plot">
        <svg
          viewBox="0 0 100 100"
          preserveAspectRatio="none"
          role="img"
          aria-label={`The rating game by game, from ${eloName(eloOf(first))} to ${eloName(eloOf(latest))}`}
        >
          <polygon points={band} />
          {ticks.map((tick) => (
            <line key={tick} x2="100" y1={y(tick)} y2={y(tick)} />
          ))}
          <polyline points={line} />
        </svg>
        <input
          type="range"
          aria-label="Game"
          aria-valuetext={`${numberOf(shown)}: ${ratingName(shown.rating)}`}
          max={last}
          value={place}
          onInput={(event) => pick(event.currentTarget.valueAsNumber)}
        />
        <i style={{ left: `${x(place)}%`, top: `${y(eloOf(shown))}%` }} />
      </div>
      <div class="span">
        {(last > 0 ? [first, latest] : [latest]).map((change) => (
          <span key={change.games}>
            {numberOf(change)}
            <br />
            {timeOf(change)}
          </span>
        ))}
      </div>
      <figcaption>
        <strong>{ratingName(shown.rating)}</strong> after{" "}
        {shown.gameId ? (
          <>
            <a href={links.review(shown.gameId)}>{numberOf(shown).toLowerCase()}</a>{" "}
            <span class="muted">
              {shown.place === 1 ? "Won" : `Came ${ordinal(shown.place)}`} · {timeOf(shown)}
            </span>
          </>
        ) : (
          numberOf(shown).toLowerCase()
        )}
      </figcaption>
    </figure>
  );
}
