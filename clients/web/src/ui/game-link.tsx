import { OutReason } from "@proto/game";
import { links } from "../routes";
import { departure } from "../words";
import { Named, Orb, Player } from "./player";

const MAX_NAMED_PLAYERS = 4;

type Props = {
  gameId: string;
  names: readonly string[];
  /** The player who won, if that counts. Otherwise the row shows `state`. */
  winner: number;
  state: string;
  isLive: boolean;
  hasReview: boolean;
  outReasons: readonly OutReason[];
  /** Those that are false or empty are left out. */
  facts: readonly (string | false)[];
  /** Why it was aborted or struck. */
  reason: string | undefined;
};

function Said({ player, name, words }: { player: number; name: string | undefined; words: string }) {
  return (
    <span class="said">
      <Orb player={player} />
      <Named name={name}>{words}</Named>{" "}
    </span>
  );
}

/** Why each loser is out. Several who simply lost their cells share a line. */
function Losses({ names, outReasons }: Pick<Props, "names" | "outReasons">) {
  const eliminated = outReasons.filter((reason) => reason === OutReason.ELIMINATED).length;
  const hasLine = (reason: OutReason) =>
    reason === OutReason.ELIMINATED ? eliminated === 1 : reason !== OutReason.UNSPECIFIED;
  return (
    <small class="losses">
      {outReasons.map(
        (reason, index) =>
          hasLine(reason) && <Said key={index} player={index + 1} name={names[index]} words={departure(reason)} />,
      )}
      {eliminated > 1 && `${eliminated} players ${departure(OutReason.ELIMINATED)}`}
    </small>
  );
}

/** A game as a row of a list. */
export function GameLink({ gameId, names, winner, state, isLive, hasReview, outReasons, facts, reason }: Props) {
  return (
    <li>
      <a class="game" href={hasReview ? links.review(gameId) : links.game(gameId)}>
        <span class="lineup">
          {names.slice(0, MAX_NAMED_PLAYERS).map((name, index) => (
            <Player key={name} player={index + 1} name={name} />
          ))}
          {names.length > MAX_NAMED_PLAYERS && <span class="muted">+{names.length - MAX_NAMED_PLAYERS}</span>}
        </span>
        <span class={`tag ${isLive ? "live" : ""}`}>
          {winner ? <Said player={winner} name={names[winner - 1]} words="won" /> : state}
        </span>
        <small class="facts">{facts.filter(Boolean).join(" · ")}</small>{" "}
        {winner > 0 && <Losses names={names} outReasons={outReasons} />}
        {reason && (
          <small>
            <bdi class="reason">{reason}</bdi>
          </small>
        )}
      </a>
    </li>
  );
}
