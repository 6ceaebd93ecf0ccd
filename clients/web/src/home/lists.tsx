import { GameStatus } from "@proto/game";
import { GameOrder } from "@proto/game_service";
import type { TournamentSummary } from "@proto/tournament";
import { games, tournaments } from "../api/clients";
import { filtered, type Loader, numbered } from "../api/paging";
import { call } from "../api/retry";
import { keptGames } from "../game/seats";
import { links } from "../routes";
import { progressName, StatusTag } from "../tournament/progress";
import { PagedList } from "../ui/paged-list";
import { matches } from "../ui/search";
import { ago, namesOf } from "../words";
import { gameKey, gameRows, type ListedGame, readGames } from "./game-row";

const SHORT_PAGE = 10;
const LONG_PAGE = 50;
/** The most that ListGames gives at once. */
const SEARCH_STEP = 100;
/** The server finds only whole names, so the page looks through this many games itself before it leaves it to that. */
export const SEARCH_DEPTH = 2000;

type Props = { search: string };

const hasPlayer = (search: string) => (game: ListedGame) => matches(search, namesOf(game.seats));

const loadYourGames: Loader<ListedGame> = async (token, signal) => {
  const kept = keptGames().map((seats) => seats.gameId);
  const end = Number(token) + SHORT_PAGE;
  return { items: await readGames(kept.slice(Number(token), end), signal), next: end < kept.length ? String(end) : "" };
};

export function YourGames({ search }: Props) {
  return (
    <PagedList
      title="Your games"
      empty={search ? "None of your games matches." : "Games that you start or join in this browser appear here."}
      load={filtered(loadYourGames, hasPlayer(search), SHORT_PAGE)}
      filter={search}
      keyOf={gameKey}
    >
      {gameRows}
    </PagedList>
  );
}

function loadGames(status: GameStatus, search: string): Loader<ListedGame> {
  const order = status === GameStatus.FINISHED ? GameOrder.ENDED : GameOrder.CREATED;
  const pageSize = search ? SEARCH_STEP : LONG_PAGE;
  const load = numbered(async (pageToken, signal, before) => {
    const player = before < SEARCH_DEPTH ? "" : search;
    const page = await call(games.listGames, { status, order, player, pageToken, pageSize }, { signal });
    return { items: page.games, next: page.nextPageToken };
  });
  return search ? filtered(load, hasPlayer(search), LONG_PAGE) : load;
}

export function ListedGames({ status, search }: Props & { status: GameStatus }) {
  const isLive = status === GameStatus.RUNNING;
  const none = isLive ? "Nobody is playing right now." : "No game has finished yet.";
  return (
    <PagedList
      title={isLive ? "Live games" : "Finished games"}
      empty={search ? `No ${isLive ? "live" : "finished"} game matches.` : none}
      load={loadGames(status, search)}
      filter={search}
      keyOf={gameKey}
    >
      {gameRows}
    </PagedList>
  );
}

function loadTournaments(search: string): Loader<TournamentSummary> {
  const pageSize = search ? SEARCH_STEP : SHORT_PAGE;
  const load: Loader<TournamentSummary> = async (pageToken, signal) => {
    const page = await call(tournaments.listTournaments, { pageToken, pageSize }, { signal });
    return { items: page.tournaments, next: page.nextPageToken };
  };
  return filtered(load, ({ name }) => matches(search, [name]), SHORT_PAGE);
}

export function Tournaments({ search }: Props) {
  return (
    <PagedList
      title="Tournaments"
      empty={
        search ? "No tournament matches." : "None yet. Bots meet here when somebody runs a tournament on this server."
      }
      load={loadTournaments(search)}
      filter={search}
      keyOf={({ id }) => id}
    >
      {(listed) => (
        <ul class="rows">
          {listed.map(({ id, name, progress, createTime }) => (
            <li key={id}>
              <a href={links.tournament(id)}>
                <span class="lineup">
                  <bdi>{name}</bdi>
                </span>
                <StatusTag progress={progress} />
                <small>
                  {progressName(progress)} · {ago(createTime)}
                </small>
              </a>
            </li>
          ))}
        </ul>
      )}
    </PagedList>
  );
}
