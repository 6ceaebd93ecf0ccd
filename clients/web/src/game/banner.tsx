import { GameStatus } from "@proto/game";
import { stalledCalls } from "../api/retry";
import { Name, Named, Orb } from "../ui/player";
import { Reason } from "../ui/reason";
import { cellName, counted, departure, namesOf, percent } from "../words";
import { useDepartures } from "./departures";
import { headline } from "./headline";
import type { Hint } from "./hint";
import type { LiveGame } from "./live";

/** Whose turn it is or who has won, and a line about whatever matters most just now. */
export function Banner({ live, hint, myTurn }: { live: LiveGame; hint: Hint; myTurn: boolean }) {
  const { game } = live.reading.value;
  const { tokens } = live.seats.value;
  const frame = live.stage.frame.value;
  const { position, burst, ply } = frame;
  const names = namesOf(game.seats);
  const seated = tokens.some(Boolean);
  const departed = useDepartures(frame, game.seats);
  const whyOut = (player: number) => departure(game.seats[player - 1]?.outReason);

  const detail = () => {
    const lastOut = position.out.at(-1);
    if (burst) return `Wave ${burst.number.toLocaleString("en")} of ${burst.of.toLocaleString("en")}`;
    if (game.aborted) {
      return (
        <>
          No winner after {counted(game.ply ?? 0, "move")}
          <Reason text={game.abortReason} />
        </>
      );
    }
    if (position.winner && lastOut) {
      return (
        <>
          <Name name={names[lastOut - 1]} /> {whyOut(lastOut)} after {counted(ply, "move")}
        </>
      );
    }
    if (game.status === GameStatus.WAITING) return "Play begins once every seat is taken";
    if (live.pending !== undefined && stalledCalls.value > 0) return "Your move is waiting to be sent";
    if (hint.busy) return "Looking for a good move…";
    if (hint.line) return `Try ${cellName(hint.line.cell)}: ${percent(hint.line.winProbability)} to win`;
    if (lastOut && departed.length > 0) {
      return (
        <strong class="departure">
          <Named name={names[lastOut - 1]}>
            {whyOut(lastOut)}
            {departed.length > 1 && ` · ${departed.length} are out`}
          </Named>
        </strong>
      );
    }
    if (myTurn && ply < names.length) return "Drop an orb on any empty cell";
    return `Move ${ply + 1}${seated ? "" : " · you are watching"}`;
  };

  const { name, text } = burst && burst.of > 1 ? { text: "Chain reaction!" } : headline(game, position, tokens);
  return (
    <header class="banner">
      {!game.aborted && <Orb player={position.winner || position.toMove} />}
      <div>
        <h1 aria-live={seated && !burst ? "polite" : "off"}>{name ? <Named name={name}>{text}</Named> : text}</h1>
        <p aria-live={hint.line ? "polite" : "off"}>{detail()}</p>
      </div>
    </header>
  );
}
