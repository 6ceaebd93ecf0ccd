import { GameStatus, type GameSummary } from "@proto/game";
import { links } from "../routes";
import { Player } from "../ui/player";
import { ago, boardName, counted, namesOf } from "../words";

const MAX_NAMED_PLAYERS = 3;

type Props = {
  game: Pick<
    GameSummary,
    | "id"
    | "status"
    | "board"
    | "seats"
    | "ply"
    | "winner"
    | "createTime"
    | "aborted"
    | "abortReason"
    | "ladder"
    | "struckReason"
  >;
  yourTurn?: boolean;
};

export function GameRow({ game, yourTurn }: Props) {
  const names = namesOf(game.seats);
  const state = () => {
    if (game.aborted) return "Aborted";
    if (game.struckReason !== undefined) return "Struck";
    if (game.winner) return `${names[game.winner - 1]} won`;
    if (game.status === GameStatus.WAITING) return "Waiting";
    return yourTurn ? "Your turn" : "Live";
  };
  const reason = game.abortReason || game.struckReason;
  return (
    <li>
      <a href={game.winner ? links.review(game.id) : links.game(game.id)}>
        <span class="lineup">
          {names.slice(0, MAX_NAMED_PLAYERS).map((name, index) => (
            <Player key={name} player={index + 1} name={name} />
          ))}
          {names.length > MAX_NAMED_PLAYERS && <span class="muted">+{names.length - MAX_NAMED_PLAYERS}</span>}
        </span>
        <span class={`tag ${game.status === GameStatus.RUNNING ? "live" : ""}`}>{state()}</span>
        <small>
          {boardName(game.board)} · {counted(game.ply ?? 0, "move")} · {ago(game.createTime)}
          {game.ladder && " · ladder"}
          {reason && (
            <>
              {" · "}
              <bdi class="reason">{reason}</bdi>
            </>
          )}
        </small>
      </a>
    </li>
  );
}
