import { present } from "../api/present";
import { Board } from "../board/board";
import { SpeedControl } from "../board/speed-control";
import { Facts } from "../game/facts";
import { Roster } from "../game/roster";
import { Orb } from "../ui/player";
import { Placeholder, Problem } from "../ui/problem";
import { Reason } from "../ui/reason";
import { useLoad, useTitle } from "../ui/tasks";
import { cellName, counted, departure, namesOf, percent } from "../words";
import { Graph } from "./graph";
import { Replay, type Step } from "./replay";
import { Transport } from "./transport";
import { useVerdicts, type Verdict } from "./verdicts";

export function ReviewPage({ gameId }: { gameId: string }) {
  useTitle("Review");
  const { value: replay, error, retry } = useLoad((signal) => Replay.open(gameId, signal), [gameId]);
  const failure = error ?? replay?.failure.value;
  return replay && !failure ? <Review replay={replay} /> : <Placeholder error={failure} retry={retry} />;
}

function commentOn(step: Step, name: string | undefined, verdict: Verdict | undefined): string {
  if (step.player === 0) return "Step through with the arrow keys";
  if (!step.cell) return `${name} ${departure(step.left)}`;
  const played = `${name} played ${cellName(step.cell)}`;
  if (!verdict) return played;
  const chance = `${played}: ${percent(verdict.played?.winProbability)} to win.`;
  if (!verdict.blunder) return chance;
  return `${chance} Better was ${cellName(verdict.better?.cell)}: ${percent(verdict.better?.winProbability)}.`;
}

function Review({ replay }: { replay: Replay }) {
  const { game, stage } = replay;
  const frame = stage.frame.value;
  const { winner } = frame.position;
  const step = present(replay.steps[replay.cursor.value]);
  const names = namesOf(game.seats);
  const plies = game.ply ?? 0;
  const { verdicts, done, error, retry } = useVerdicts(game);
  const verdict = step.cell && verdicts[step.ply - 1];
  const blunders = verdicts.filter(({ blunder }) => blunder);
  const featured = winner || step.player || frame.position.toMove;

  const title = () => {
    if (winner) return `${names[winner - 1]} wins`;
    if (step.player === 0) return "The start";
    return verdict?.blunder ? `Move ${step.ply}: a blunder` : `Move ${step.ply} of ${plies}`;
  };

  return (
    <div class={`table review p${featured}`} style={stage.layout.proportions}>
      <header class="banner" aria-live="polite">
        <Orb player={featured} />
        <div>
          <h1>{title()}</h1>
          <p>{commentOn(step, names[step.player - 1], verdict)}</p>
        </div>
      </header>
      <Board
        layout={stage.layout}
        label="Board"
        frame={frame}
        names={names}
        hint={verdict?.blunder ? stage.layout.indexOf(verdict.better?.cell) : undefined}
        onPick={() => stage.skip()}
      />
      <div class="panel">
        <section class="card" aria-label="Chance of winning">
          <Graph verdicts={verdicts} names={names} plies={plies} ply={step.ply} onPick={(ply) => replay.goToPly(ply)} />
          <Transport replay={replay} />
          <Problem error={error} retry={retry} />
          {!error && (
            <p class="muted">
              {done
                ? `The engine found ${counted(blunders.length, "blunder")} in ${counted(plies, "move")}.`
                : `The engine has judged ${verdicts.length} of ${counted(plies, "move")}…`}
            </p>
          )}
          {blunders.length > 0 && (
            <div class="blunders">
              {blunders.map(({ ply, player }) => (
                <button
                  key={ply}
                  type="button"
                  class="small"
                  aria-label={`Move ${ply}: a blunder by ${names[player - 1]}`}
                  aria-pressed={ply === verdict?.ply}
                  onClick={() => replay.goToPly(ply)}
                >
                  <Orb player={player} />
                  {ply}
                </button>
              ))}
            </div>
          )}
        </section>
        <Roster seats={game.seats} position={frame.position} />
        <div class="card">
          <SpeedControl stage={stage} />
          {game.aborted && (
            <p>
              This game was aborted
              <Reason text={game.abortReason} />
            </p>
          )}
          <Facts game={game} struckReason={replay.struckReason} />
        </div>
      </div>
    </div>
  );
}
