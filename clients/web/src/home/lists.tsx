import type { Game, GameStatus } from "@proto/game";
import { games, tournaments } from "../api/clients";
import { reasonOf } from "../api/errors";
import { present } from "../api/present";
import { call } from "../api/retry";
import { keptGames, seatsIn } from "../game/seats";
import { links } from "../routes";
import { progressName, StatusTag } from "../tournament/progress";
import { type Page, PagedList } from "../ui/paged-list";
import { ago } from "../words";
import { GameRow } from "./game-row";

const PAGE_SIZE = 6;

/** Games that the server no longer has. Until a reload, the list does not ask for them again each time it refreshes. */
const missing = new Set<string>();

async function loadYourGames(pageToken: string, signal: AbortSignal): Promise<Page<Game>> {
  const kept = keptGames();
  const items: Game[] = [];
  let place = Number(pageToken);
  // One at a time, because connections are few.
  for (; place < kept.length && items.length < PAGE_SIZE; place++) {
    const { gameId } = present(kept[place]);
    if (missing.has(gameId)) continue;
    try {
      const { game } = await call(games.getGame, { gameId }, { signal });
      if (game) items.push(game);
    } catch (error) {
      // Its tokens stay: this address may lead to the game's database again.
      if (reasonOf(error) !== "GAME_NOT_FOUND") throw error;
      missing.add(gameId);
    }
  }
  return { items, next: place < kept.length ? String(place) : "" };
}

export function YourGames() {
  return (
    <PagedList
      title="Your games"
      empty="Games that you start or join in this browser appear here."
      load={loadYourGames}
      row={(game) => (
        <GameRow
          key={game.id}
          game={{ ...game, board: game.position?.board, winner: game.position?.winner ?? 0 }}
          yourTurn={Boolean(seatsIn(game.id).tokens[(game.position?.toMove ?? 0) - 1])}
        />
      )}
    />
  );
}

export function ListedGames({ title, empty, status }: { title: string; empty: string; status: GameStatus }) {
  return (
    <PagedList
      title={title}
      empty={empty}
      load={async (pageToken, signal) => {
        const page = await call(games.listGames, { status, pageToken, pageSize: PAGE_SIZE }, { signal });
        return { items: page.games, next: page.nextPageToken };
      }}
      row={(game) => <GameRow key={game.id} game={game} />}
    />
  );
}

export function Tournaments() {
  return (
    <PagedList
      title="Tournaments"
      empty="None yet. Bots meet here when somebody runs a tournament on this server."
      load={async (pageToken, signal) => {
        const page = await call(tournaments.listTournaments, { pageToken, pageSize: PAGE_SIZE }, { signal });
        return { items: page.tournaments, next: page.nextPageToken };
      }}
      row={({ id, name, progress, createTime }) => (
        <li key={id}>
          <a href={links.tournament(id)}>
            <bdi class="lineup">{name}</bdi>
            <StatusTag progress={progress} />
            <small>
              {progressName(progress)} · {ago(createTime)}
            </small>
          </a>
        </li>
      )}
    />
  );
}
