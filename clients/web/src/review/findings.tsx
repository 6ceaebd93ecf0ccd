import { Orb } from "../ui/player";
import { counted, percent } from "../words";
import { faultOf, GRADES, gradeOf } from "./grades";
import type { Verdict } from "./verdicts";

type Props = {
  verdicts: readonly Verdict[];
  /** Undefined until every move has been judged. */
  turningPoints: readonly Verdict[] | undefined;
  names: readonly string[];
  plies: number;
  /** The move on show. */
  ply: number | undefined;
  onPick: (ply: number) => void;
};

function tally(verdicts: readonly Verdict[]): string {
  const counts = GRADES.flatMap(({ grade, one, many }) => {
    const count = verdicts.filter((verdict) => verdict.grade === grade).length;
    return count > 0 ? [`${count} ${count === 1 ? one : many}`] : [];
  });
  return new Intl.ListFormat("en-GB").format(counts) || "no clear mistake";
}

function fall({ played, better = played }: Verdict): string {
  const [from, to] = [percent(better?.winProbability), percent(played?.winProbability)];
  return from === to ? "under 1% lost" : `${from} to ${to}`;
}

/** The turning points and the graded moves, each of which leads to its board. */
export function Findings({ verdicts, turningPoints, names, plies, ply, onPick }: Props) {
  const graded = verdicts.filter(gradeOf);
  const leadTo = (verdict: Verdict) => ({ "aria-pressed": verdict.ply === ply, onClick: () => onPick(verdict.ply) });
  return (
    <>
      {turningPoints && turningPoints.length > 0 && (
        <section class="turning-points" aria-label="Turning points">
          <h2>Turning points</h2>
          {turningPoints.map((verdict) => (
            <button key={verdict.ply} type="button" {...leadTo(verdict)}>
              <Orb player={verdict.player} />
              <span>Move {verdict.ply}</span> <bdi>{names[verdict.player - 1]}</bdi> <span>{fall(verdict)}</span>
            </button>
          ))}
        </section>
      )}
      <p class="muted">
        {turningPoints
          ? `The engine found ${tally(verdicts)} in ${counted(plies, "move")}.`
          : `The engine has judged ${verdicts.length} of ${counted(plies, "move")}…`}
      </p>
      {graded.length > 0 && (
        <section class="graded" aria-label="Graded moves">
          {graded.map((verdict) => {
            const label = `${faultOf(verdict)} by ${names[verdict.player - 1]}`;
            return (
              <button
                key={verdict.ply}
                type="button"
                class="small"
                aria-label={label}
                title={label}
                {...leadTo(verdict)}
              >
                <Orb player={verdict.player} />
                {verdict.ply}
                {gradeOf(verdict)?.sign}
              </button>
            );
          })}
        </section>
      )}
    </>
  );
}
