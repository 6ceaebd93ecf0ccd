import type { Standing } from "@proto/tournament";
import { score } from "../words";

/** With more bots than this, the cross-table is left out. */
const MAX_BOTS = 12;

export function CrossTable({ standings }: { standings: readonly Standing[] }) {
  if (standings.length > MAX_BOTS) return null;
  return (
    <section class="card cross" aria-label="Cross-table">
      <h2>Points against each bot</h2>
      <table class="standings">
        <thead>
          <tr>
            <th scope="col">No.</th>
            <th scope="col">Bot</th>
            {standings.map(({ name }, place) => (
              <th key={name} scope="col" title={name} aria-label={`Points against ${name}`}>
                v {place + 1}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {standings.map(({ name, gamesAgainst, pointsAgainst }, row) => (
            <tr key={name}>
              <th scope="row">{row + 1}</th>
              <td>
                <bdi>{name}</bdi>
              </td>
              {standings.map((other, place) => (
                <td key={other.name}>{gamesAgainst[place] ? score(pointsAgainst[place]) : "·"}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}
