import { GameStatus, type GameSummary } from "@proto/game";
import { links } from "../routes";
import { Player } from "../ui/player";
import { ago, boardName, counted, namesOf } from "../words";

const MAX_NAMED_PLAYERS = 3;

type Props = {
  game: Pick<GameSummary, "id" | "status" | "board" | "seats" | "ply" | "winner" | "createTime">;
  yourTurn?: boolean;
};

export function GameRow({ game, yourTurn }: Props) {
  const names = namesOf(game.seats);
  const finished = game.status === GameStatus.FINISHED;
  const state = () => {
    if (finished) return `${names[game.winner - 1]} won`;
    if (game.status === GameStatus.WAITING) return "Waiting";
    return yourTurn ? "Your turn" : "Live";
  };
  return (
    <li>
      <a href={finished ? links.review(game.id) : links.game(game.id)}>
        <span class="lineup">
          {names.slice(0, MAX_NAMED_PLAYERS).map((name, index) => (
            <Player key={name} player={index + 1} name={name} />
          ))}
          {names.length > MAX_NAMED_PLAYERS && <span class="muted">+{names.length - MAX_NAMED_PLAYERS}</span>}
        </span>
        <span class={`tag ${game.status === GameStatus.RUNNING ? "live" : ""}`}>{state()}</span>
        <small>
          {boardName(game.board)} · {counted(game.ply ?? 0, "move")} · {ago(game.createTime)}
        </small>
      </a>
    </li>
  );
}
