import type { Game } from "@proto/game";
import type { Line } from "@proto/game_service";
import type { Position } from "@proto/position";
import type { ComponentChildren } from "preact";
import { Name, Named, Orb } from "../ui/player";
import { cellName, counted, departure, namesOf, percent } from "../words";
import { faultOf, gradeOf } from "./grades";
import type { Opinion } from "./opinion";
import type { PlayedStep } from "./steps";
import type { TriedMove } from "./variation";
import type { Verdict } from "./verdicts";

type Props = { player: number; title: ComponentChildren; children: ComponentChildren };

function Banner({ player, title, children }: Props) {
  return (
    <>
      <Orb player={player} />
      <h1>{title}</h1>
      <p>{children}</p>
    </>
  );
}

const chance = (line: Line | undefined) => percent(line?.winProbability);

function advice({ played, better }: Verdict): string {
  if (!better) return "";
  if (chance(better) === chance(played)) return ` Slightly better was ${cellName(better.cell)}.`;
  return ` Better was ${cellName(better.cell)}: ${chance(better)}.`;
}

type StepProps = { game: Game; step: PlayedStep; verdict: Verdict | undefined; turning: boolean };

/** What was done on the board on show. */
export function StepBanner({ game, step, verdict, turning }: StepProps) {
  const { player, cell, ply } = step;
  const name = <Name name={namesOf(game.seats)[player - 1]} />;
  if (!cell) {
    return (
      <Banner player={player} title={`After ${counted(ply, "move")}`}>
        {name} {departure(step.left)}
      </Banner>
    );
  }
  if (step.dealt) {
    return (
      <Banner player={player} title={`Move ${ply}: dealt`}>
        The opening dealt {cellName(cell)} to {name}. Nobody chose it.
      </Banner>
    );
  }
  const faulty = verdict && (turning || gradeOf(verdict));
  return (
    <Banner player={player} title={faulty ? faultOf(verdict) : `Move ${ply} of ${game.ply}`}>
      {name} played {cellName(cell)}
      {verdict && `: ${chance(verdict.played)} to win.${advice(verdict)}`}
    </Banner>
  );
}

export function EndBanner({ game, position }: { game: Game; position: Position }) {
  const names = namesOf(game.seats);
  const { winner, toMove } = position;
  const lastOut = position.out.at(-1) ?? 0;
  if (!winner) {
    return (
      <Banner player={toMove} title={`After ${counted(game.ply ?? 0, "move")}`}>
        {game.aborted ? "The game was aborted here" : "The game had come this far"}
      </Banner>
    );
  }
  return (
    <Banner player={winner} title={<Named name={names[winner - 1]}>wins</Named>}>
      <Name name={names[lastOut - 1]} /> {departure(game.seats[lastOut - 1]?.outReason)}
    </Banner>
  );
}

export function TrialBanner({ game, move, opinion }: { game: Game; move: TriedMove; opinion: Opinion | undefined }) {
  const name = (player: number) => <Name name={namesOf(game.seats)[player - 1]} />;
  const { winner, toMove } = move.position;
  const grade = gradeOf(opinion?.verdict);
  return (
    <Banner player={move.player} title={grade ? `Trying ${grade.phrase}` : `Trying move ${move.ply}`}>
      {name(move.player)} tries {cellName(move.cell)}
      {winner ? ", and wins." : opinion?.verdict && `: ${chance(opinion.verdict.played)} to win.`}
      {opinion?.reply && (
        <>
          {" "}
          Best for {name(toMove)} is {cellName(opinion.reply.cell)}.
        </>
      )}
    </Banner>
  );
}
