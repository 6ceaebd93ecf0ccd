import type { Verdict } from "./verdicts";

const WIDTH = 360;
const HEIGHT = 130;

type Props = {
  verdicts: readonly Verdict[];
  names: readonly string[];
  plies: number;
  ply: number;
  onPick: (ply: number) => void;
};

/** Each player's chance of winning. Two players' chances add up to one, so they share a line that divides the area. */
export function Graph({ verdicts, names, plies, ply, onPick }: Props) {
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
    onPick(Math.max(0, Math.min(plies, Math.round(((event.clientX - left) / width) * plies))));
  };

  return (
    <svg
      class="graph"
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
      <text x="5" y="13">
        {duel ? names[1] : "100%"}
      </text>
      <text x="5" y={HEIGHT - 6}>
        {duel ? names[0] : "0%"}
      </text>
      <line class="cursor" x1={x(ply)} x2={x(ply)} y2={HEIGHT} />
      {verdicts
        .filter((verdict) => verdict.blunder)
        .map((verdict) => (
          <g key={verdict.ply} class={`blunder p${verdict.player}`} transform={`translate(${points([verdict])})`}>
            <title>{`Move ${verdict.ply}: a blunder by ${names[verdict.player - 1]}`}</title>
            <circle r="6" />
            <text y="3.4">?</text>
          </g>
        ))}
    </svg>
  );
}
