import type { GameSummary } from "@proto/game";
import type { Rating, Standing } from "@proto/tournament";
import { links } from "../routes";

/** With more bots than this, the cross-table is left out. */
const MAX_CROSS_TABLE_BOTS = 12;

type Props = {
  standings: readonly Standing[];
  running: readonly GameSummary[];
  chosen: string;
  onChoose: (bot: string) => void;
};

function Elo({ rating }: { rating: Rating | undefined }) {
  if (rating?.elo === undefined) return null;
  const elo = Math.round(rating.elo);
  return (
    <>
      {elo < 0 ? `−${-elo}` : `+${elo}`} <small>±{Math.round(rating.margin)}</small>
    </>
  );
}

export function Standings({ standings, running, chosen, onChoose }: Props) {
  const crossed = standings.length <= MAX_CROSS_TABLE_BOTS ? standings : [];
  return (
    <table class="standings" aria-label="Standings">
      <thead>
        <tr>
          <th scope="col">Rank</th>
          <th scope="col">Bot</th>
          <th scope="col">Points</th>
          <th scope="col">Games</th>
          <th scope="col" class="minor">
            Wins
          </th>
          <th scope="col" class="minor">
            Forfeits
          </th>
          <th scope="col">Elo</th>
          {crossed.map(({ name }, place) => (
            <th key={name} scope="col" class="cross" title={name} aria-label={`Points against ${name}`}>
              v {place + 1}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {standings.map((standing) => {
          const { name } = standing;
          const playing = running.find((game) => game.seats.some((seat) => seat.name === name));
          return (
            <tr key={name}>
              <td>{standing.rank}</td>
              <th scope="row">
                <button
                  type="button"
                  class="link"
                  title="List this bot's games"
                  aria-pressed={name === chosen}
                  onClick={() => onChoose(name === chosen ? "" : name)}
                >
                  <bdi>{name}</bdi>
                </button>
                {standing.withdrawn && <span class="tag">{standing.disqualified ? "Disqualified" : "Withdrawn"}</span>}
                {playing && (
                  <a class="tag live" href={links.game(playing.id)} aria-label={`Watch ${name}`}>
                    Watch
                  </a>
                )}
              </th>
              <td class="points">{standing.points}</td>
              <td>{standing.games}</td>
              <td class="minor">{standing.wins}</td>
              <td class="minor">{standing.forfeits}</td>
              <td>
                <Elo rating={standing.rating} />
              </td>
              {crossed.map((other, place) => (
                <td key={other.name} class="cross">
                  {standing.gamesAgainst[place] ? standing.pointsAgainst[place] : "·"}
                </td>
              ))}
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}
