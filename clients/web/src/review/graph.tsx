import { Grade } from "@proto/analysis_service";
import { faultOf, gradeOf } from "./grades";
import type { Verdict } from "./verdicts";

const WIDTH = 360;
const HEIGHT = 110;

type Props = {
  verdicts: readonly Verdict[];
  turningPoints: readonly Verdict[] | undefined;
  names: readonly string[];
  plies: number;
  /** How many of the first moves were dealt. */
  dealt: number;
  ply: number;
  onPick: (ply: number) => void;
};

/** Each player's chance of winning. Two players' chances add up to one, so they share a line that divides the area. */
export function Graph({ verdicts, turningPoints = [], names, plies, dealt, ply, onPick }: Props) {
  const duel = names.length === 2;
  const x = (atPly: number) => (atPly / Math.max(plies, 1)) * WIDTH;
  const y = ({ player, played }: Verdict) => {
    const chance = played?.winProbability ?? 0;
    return (duel && player === 2 ? chance : 1 - chance) * HEIGHT;
  };
  const points = (some: readonly Verdict[]) => some.map((verdict) => `${x(verdict.ply)},${y(verdict)}`).join(" ");
  const line = verdicts[0] ? `0,${y(verdicts[0])} ${points(verdicts)}` : "";
  const end = x(verdicts.at(-1)?.ply ?? 0);

  const pick = (event: PointerEvent) => {
    if (event.buttons !== 1) return;
    const { left, width } = (event.currentTarget as Element).getBoundingClientRect();
    // In a long game a mark is wider than a move.
    const marked = (event.target as Element).closest<SVGElement>("[data-ply]")?.dataset.ply;
    const nearest = Math.round(((event.clientX - left) / width) * plies);
    onPick(marked ? Number(marked) : Math.max(1, Math.min(plies, nearest)));
  };

  return (
    <div class="graph">
      <svg
        viewBox={`0 0 ${WIDTH} ${HEIGHT}`}
        role="img"
        aria-label="Each player's chance of winning, move by move"
        onPointerDown={pick}
        onPointerMove={pick}
      >
        <rect class="paper" width={WIDTH} height={HEIGHT} />
        {duel && line && <polygon class="area p1" points={`0,${HEIGHT} ${line} ${end},${HEIGHT}`} />}
        {duel && line && <polygon class="area p2" points={`0,0 ${line} ${end},0`} />}
        <line class="even" x2={WIDTH} y1={HEIGHT / 2} y2={HEIGHT / 2} />
        {duel ? (
          <polyline class="divide" points={line} />
        ) : (
          names.map((name, index) => (
            <polyline
              key={name}
              class={`p${index + 1} ${verdicts[ply - 1]?.player === index + 1 ? "mover" : ""}`}
              points={points(verdicts.filter((v) => v.player === index + 1))}
            >
              <title>{name}</title>
            </polyline>
          ))
        )}
        {dealt > 0 && (
          <rect class="dealt" width={x(Math.min(dealt, plies))} height={HEIGHT}>
            <title>Dealt as the opening</title>
          </rect>
        )}
        <line class="cursor" x1={x(ply)} x2={x(ply)} y2={HEIGHT} />
        {verdicts
          .filter(({ grade }) => grade >= Grade.MISTAKE)
          .map((verdict) => (
            <circle key={verdict.ply} class={`p${verdict.player}`} cx={x(verdict.ply)} cy={y(verdict)} r="3" />
          ))}
        {turningPoints.map((verdict) => (
          <g
            key={verdict.ply}
            class={`turning p${verdict.player}`}
            data-ply={verdict.ply}
            transform={`translate(${points([verdict])})`}
          >
            <title>{`${faultOf(verdict)} by ${names[verdict.player - 1]}`}</title>
            <circle r="7" />
            <text y="3.4">{gradeOf(verdict)?.sign}</text>
          </g>
        ))}
      </svg>
      <bdi aria-hidden="true">{duel ? names[1] : "100%"}</bdi>
      <bdi aria-hidden="true">{duel ? names[0] : "0%"}</bdi>
    </div>
  );
}
