import type { TournamentGame } from "@proto/tournament";
import { tournaments } from "../api/clients";
import { call } from "../api/retry";
import { GameLink } from "../ui/game-link";
import { PagedList } from "../ui/paged-list";
import { counted } from "../words";

const PAGE_SIZE = 50;

async function loadGames(tournamentId: string, bot: string, pageToken: string, signal: AbortSignal) {
  const request = { tournamentId, bot, pageSize: PAGE_SIZE, pageToken };
  const answer = await call(tournaments.listTournamentGames, request, { signal });
  return { items: answer.games, next: answer.nextPageToken };
}

function stateOf(game: TournamentGame): string {
  if (game.replayedAs) return `Replayed as game ${game.replayedAs}`;
  if (game.aborted) return game.correction ? "Struck" : "Aborted";
  return "Live";
}

function Row({ game }: { game: TournamentGame }) {
  const winner = game.places.indexOf(1) + 1;
  return (
    <GameLink
      gameId={game.gameId}
      names={game.bots}
      winner={winner}
      state={stateOf(game)}
      isLive={!winner && !game.aborted}
      hasReview={winner > 0}
      outReasons={game.outReasons}
      facts={[
        `Game ${game.number}`,
        `round ${game.round}`,
        winner > 0 && counted(game.plies, "move"),
        game.replayOf > 0 && `replay of game ${game.replayOf}`,
      ]}
      reason={game.correctionReason}
    />
  );
}

type Props = { tournamentId: string; bot: string; ended: boolean; corrections: number };

/** A tournament's games, or those of `bot`. */
export function TournamentGames({ tournamentId, bot, ended, corrections }: Props) {
  return (
    <PagedList
      title={bot ? `Games of ${bot}` : "Games"}
      heading={
        bot ? (
          <>
            Games of <bdi>{bot}</bdi>
          </>
        ) : undefined
      }
      empty="No games to show."
      filter={bot}
      settled={ended}
      revision={corrections}
      load={(pageToken, signal) => loadGames(tournamentId, bot, pageToken, signal)}
      keyOf={(game) => `${game.number} ${game.places} ${game.correction}`}
    >
      {(games) => (
        <ul class="rows">
          {games.map((game) => (
            <Row key={game.number} game={game} />
          ))}
        </ul>
      )}
    </PagedList>
  );
}
