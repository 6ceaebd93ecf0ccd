import type { TournamentGame } from "@proto/tournament";
import { tournaments } from "../api/clients";
import { call } from "../api/retry";
import { links } from "../routes";
import { type Page, PagedList } from "../ui/paged-list";
import { Player } from "../ui/player";
import { counted } from "../words";

const PAGE_SIZE = 20;
/** The API cannot list one bot's games, so a page of them is sifted from this many calls at most, of this many games. */
const MAX_SIFTING_CALLS = 10;
const SIFTING_PAGE_SIZE = 100;

async function loadGames(tournamentId: string, bot: string, pageToken: string, signal: AbortSignal) {
  const page: Page<TournamentGame> = { items: [], next: pageToken };
  const pageSize = bot ? SIFTING_PAGE_SIZE : PAGE_SIZE;
  for (let calls = 0; calls < MAX_SIFTING_CALLS && page.items.length < PAGE_SIZE; calls++) {
    const request = { tournamentId, pageSize, pageToken: page.next };
    const answer = await call(tournaments.listTournamentGames, request, { signal });
    page.items.push(...answer.games.filter((game) => !bot || game.bots.includes(bot)));
    page.next = answer.nextPageToken;
    if (!page.next) break;
  }
  return page;
}

function Row({ game }: { game: TournamentGame }) {
  const winner = game.bots[game.places.indexOf(1)];
  return (
    <li>
      <a href={winner ? links.review(game.gameId) : links.game(game.gameId)}>
        <span class="lineup">
          {game.bots.map((name, index) => (
            <Player key={name} player={index + 1} name={name} />
          ))}
        </span>
        <span class={`tag ${winner ? "" : "live"}`}>{winner ? `${winner} won` : "Live"}</span>
        <small>
          Game {game.number} · round {game.round}
          {winner && ` · ${counted(game.plies, "move")}`}
        </small>
      </a>
    </li>
  );
}

/** A tournament's games, or those of `bot`. */
export function TournamentGames({ tournamentId, bot, ended }: { tournamentId: string; bot: string; ended: boolean }) {
  return (
    <PagedList
      key={bot}
      title={bot ? `Games of ${bot}` : "Games"}
      empty="No games to show."
      settled={ended}
      load={(pageToken, signal) => loadGames(tournamentId, bot, pageToken, signal)}
      row={(game) => <Row key={game.number} game={game} />}
    />
  );
}
