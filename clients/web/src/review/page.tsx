import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { Board } from "../board/board";
import { SpeedControl } from "../board/speed-control";
import { Facts } from "../game/facts";
import { Roster } from "../game/roster";
import { seatsIn } from "../game/seats";
import { Rematch } from "../rematch/rematch";
import { absolute } from "../routes";
import { CopyField } from "../ui/copy-field";
import { useFallbackFocus } from "../ui/focus";
import { Placeholder, Problem, Toast } from "../ui/problem";
import { Reason } from "../ui/reason";
import { useAction, useLoad, useTitle } from "../ui/tasks";
import { namesOf } from "../words";
import { EndBanner, StepBanner, TrialBanner } from "./banner";
import { Findings } from "./findings";
import { Graph } from "./graph";
import { useOpinion } from "./opinion";
import { PlayOn } from "./play-on";
import { Replay } from "./replay";
import { linkedIndex, useStepLink } from "./step-link";
import { Transport } from "./transport";
import { useVerdicts } from "./verdicts";

export function ReviewPage({ gameId }: { gameId: string }) {
  useTitle("Review");
  const { value: replay, error, retry } = useLoad((signal) => Replay.open(gameId, linkedIndex(), signal), [gameId]);
  const failure = error ?? replay?.failure.value;
  return replay && !failure ? <Review replay={replay} /> : <Placeholder error={failure} retry={retry} />;
}

function Review({ replay }: { replay: Replay }) {
  const { game, stage, variation } = replay;
  const { layout } = stage;
  const frame = stage.frame.value;
  const { position } = frame;
  const animating = stage.playing.value;
  const names = namesOf(game.seats);
  const plies = game.ply ?? 0;
  const seats = useMemo(() => seatsIn(game.id), [game.id]);
  const link = useStepLink(replay);
  const [badLink, setBadLink] = useState(() => !replay.has(linkedIndex() ?? 0));

  const { verdicts, turningPoints, error, retry } = useVerdicts(game);
  const tried = variation.last;
  const trial = useOpinion(replay);
  // While a move's cascade runs, the words stay with that move.
  const step = replay.history.steps[replay.shown.value - (animating && !tried ? 1 : 0)];
  const verdict = step?.cell && verdicts[step.ply - 1];
  const better = animating ? undefined : layout.indexOf((tried ? trial.opinion?.reply : verdict?.better)?.cell);

  const trying = useAction();
  const tryMove = (square: number) => void trying.run((signal) => replay.tryMove(square, signal));
  const pick = (square: number) => {
    if (animating) stage.skip();
    else if (!position.winner && layout.masses[square]) tryMove(square);
  };
  useEffect(trying.dismiss, [frame]);
  useEffect(() => setBadLink((bad) => bad && replay.cursor.value === replay.end), [link]);

  const tryBetter = useFallbackFocus(tried);

  const banner = () => {
    if (tried) return <TrialBanner game={game} move={tried} opinion={trial.opinion} />;
    if (!step) return <EndBanner game={game} position={position} />;
    const turning = turningPoints?.some(({ ply }) => ply === step.ply) ?? false;
    return <StepBanner game={game} step={step} verdict={verdict} turning={turning} />;
  };
  const featured = tried?.player ?? step?.player ?? (position.winner || position.toMove);
  const moves = { verdicts, turningPoints, names, plies };
  const header = useRef<HTMLElement>(null);
  // On a phone the findings are a screen below the board.
  const showFinding = (ply: number) => {
    replay.goToMove(ply);
    header.current?.scrollIntoView({ block: "nearest" });
  };

  return (
    <div class={`table review p${featured} ${tried ? "trying" : ""}`} style={layout.proportions}>
      <header ref={header} class="banner" aria-live="polite">
        {banner()}
      </header>
      <Board
        layout={layout}
        label="Board"
        frame={frame}
        names={names}
        legal={animating ? undefined : tried?.legal}
        played={animating || tried ? undefined : layout.indexOf(step?.cell)}
        hint={better}
        onPick={pick}
      />
      <div class="panel">
        <Problem
          error={badLink && `the link names a step that is not among 1 to ${replay.end + 1}, so this is the end`}
        />
        <section class="card" aria-label="Steps">
          <Transport replay={replay} />
          <div class="actions trials">
            <button
              ref={tryBetter}
              type="button"
              aria-disabled={better === undefined}
              onClick={() => better !== undefined && tryMove(better)}
            >
              {tried ? "Try the best reply" : "Try the better move"}
            </button>
            <PlayOn replay={replay} />
            {tried && (
              <>
                <button type="button" aria-keyshortcuts="Backspace" onClick={() => variation.takeBack()}>
                  Take back
                </button>
                <button type="button" onClick={() => variation.leave()}>
                  Back to the game
                </button>
              </>
            )}
          </div>
          {!tried && <p class="muted">Each step shows the board before its move. Pick a cell to try another.</p>}
          <Problem error={!error && trial.error} retry={trial.retry} />
          <Graph {...moves} dealt={game.openingMoves} ply={step?.ply ?? plies} onPick={(ply) => replay.goToMove(ply)} />
          <Problem error={error} retry={retry} />
          {!error && <Findings {...moves} ply={verdict?.ply} onPick={showFinding} />}
        </section>
        <div class="actions">
          <Rematch game={game} seats={seats} />
        </div>
        <Roster seats={game.seats} position={position} />
        <div class="card">
          <SpeedControl stage={stage} />
          <CopyField label="Link to this step" text={absolute(link)} />
          {game.aborted && (
            <p>
              This game was aborted
              <Reason text={game.abortReason} />
            </p>
          )}
          <Facts game={game} struckReason={replay.struckReason} />
        </div>
      </div>
      <Toast error={trying.error} />
    </div>
  );
}
