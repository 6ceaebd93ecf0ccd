import type { TournamentGame } from "@proto/tournament";
import { tournaments } from "../api/clients";
import { call } from "../api/retry";
import { links } from "../routes";
import { PagedList } from "../ui/paged-list";
import { Player } from "../ui/player";
import { counted } from "../words";

const PAGE_SIZE = 20;

async function loadGames(tournamentId: string, bot: string, pageToken: string, signal: AbortSignal) {
  const request = { tournamentId, bot, pageSize: PAGE_SIZE, pageToken };
  const answer = await call(tournaments.listTournamentGames, request, { signal });
  return { items: answer.games, next: answer.nextPageToken };
}

function outcomeOf(game: TournamentGame, winner: string | undefined): string {
  if (game.replayedAs) return `Replayed as game ${game.replayedAs}`;
  if (game.aborted) return game.correction ? "Struck" : "Aborted";
  return winner ? `${winner} won` : "Live";
}

function Row({ game }: { game: TournamentGame }) {
  const winner = game.bots[game.places.indexOf(1)];
  const isLive = !winner && !game.aborted;
  return (
    <li>
      <a href={winner ? links.review(game.gameId) : links.game(game.gameId)}>
        <span class="lineup">
          {game.bots.map((name, index) => (
            <Player key={name} player={index + 1} name={name} />
          ))}
        </span>
        <span class={`tag ${isLive ? "live" : ""}`}>{outcomeOf(game, winner)}</span>
        <small>
          Game {game.number} · round {game.round}
          {winner && ` · ${counted(game.plies, "move")}`}
          {game.replayOf > 0 && ` · replay of game ${game.replayOf}`}
          {game.correctionReason && (
            <>
              {" · "}
              <bdi class="reason">{game.correctionReason}</bdi>
            </>
          )}
        </small>
      </a>
    </li>
  );
}

type Props = { tournamentId: string; bot: string; ended: boolean; corrections: number };

/** A tournament's games, or those of `bot`. */
export function TournamentGames({ tournamentId, bot, ended, corrections }: Props) {
  return (
    <PagedList
      key={bot}
      title={bot ? `Games of ${bot}` : "Games"}
      empty="No games to show."
      settled={ended}
      revision={corrections}
      load={(pageToken, signal) => loadGames(tournamentId, bot, pageToken, signal)}
      row={(game) => <Row key={game.number} game={game} />}
    />
  );
}
