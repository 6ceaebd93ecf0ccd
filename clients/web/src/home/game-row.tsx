import { GameStatus, type GameSummary } from "@proto/game";
import { games } from "../api/clients";
import { reasonOf } from "../api/errors";
import { present } from "../api/present";
import { call } from "../api/retry";
import { seatsIn } from "../game/seats";
import { GameLink } from "../ui/game-link";
import { ago, boardName, counted, namesOf } from "../words";

/** What ListGames and GetGame both tell of a game, and what only one of them does. */
export type ListedGame = Pick<
  GameSummary,
  | "id"
  | "status"
  | "board"
  | "seats"
  | "ply"
  | "winner"
  | "createTime"
  | "updateTime"
  | "aborted"
  | "abortReason"
  | "ladder"
  | "struckReason"
> & { toMove?: number };

/** Games that the server no longer has. Until a reload, lists do not ask for them again each time they refresh. */
const missing = new Set<string>();

/** Those of these games that the server has. */
export async function readGames(gameIds: readonly string[], signal: AbortSignal): Promise<ListedGame[]> {
  const found: ListedGame[] = [];
  // One at a time, because connections are few.
  for (const gameId of gameIds.filter((id) => !missing.has(id))) {
    try {
      const { game, struckReason } = await call(games.getGame, { gameId }, { signal });
      const { board, winner, toMove } = present(game?.position);
      found.push({ ...present(game), board, winner, toMove, struckReason });
    } catch (error) {
      // Its tokens stay: this address may lead to the game's database again.
      if (reasonOf(error) !== "GAME_NOT_FOUND") throw error;
      missing.add(gameId);
    }
  }
  return found;
}

function stateOf(game: ListedGame): string {
  if (game.aborted) return "Aborted";
  if (game.struckReason !== undefined) return "Struck";
  if (game.status === GameStatus.WAITING) return "Waiting";
  return game.toMove && seatsIn(game.id).tokens[game.toMove - 1] ? "Your turn" : "Live";
}

function GameRow({ game }: { game: ListedGame }) {
  const endTime = game.status === GameStatus.FINISHED && game.updateTime;
  return (
    <GameLink
      gameId={game.id}
      names={namesOf(game.seats)}
      winner={game.struckReason === undefined ? game.winner : 0}
      state={stateOf(game)}
      isLive={game.status === GameStatus.RUNNING}
      hasReview={game.winner > 0}
      outReasons={game.seats.map((seat) => seat.outReason)}
      facts={[
        boardName(game.board),
        counted(game.ply ?? 0, "move"),
        endTime ? `ended ${ago(endTime)}` : ago(game.createTime),
        game.ladder && "ladder",
      ]}
      reason={game.abortReason || game.struckReason}
    />
  );
}

/** A row grows when its game ends, so from then on it counts as another. */
export const gameKey = (game: ListedGame) => `${game.id} ${game.status} ${game.struckReason}`;

export const gameRows = (listed: readonly ListedGame[]) => (
  <ul class="rows">
    {listed.map((game) => (
      <GameRow key={game.id} game={game} />
    ))}
  </ul>
);
