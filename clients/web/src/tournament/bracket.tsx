import type { KnockoutMatch } from "@proto/tournament_service";
import { counted, score } from "../words";
import type { Table } from "./live";
import { roundName } from "./progress";
import { DepartureTag, WatchLink } from "./tags";

function noteOn({ bots, points, decided, winner, tieBreaks }: KnockoutMatch, { standings }: Table): string {
  const extra = tieBreaks > 0 ? counted(tieBreaks, "tie-break") : "";
  if (!decided || !bots.every(Boolean)) return extra;
  const lead = (points[0] ?? 0) - (points[1] ?? 0);
  const leader = lead === 0 ? "" : bots[lead > 0 ? 0 : 1];
  const hasLeaver = standings.some(({ name, withdrawn }) => withdrawn && bots.includes(name));
  const how = lead === 0 && !hasLeaver ? "The higher seed goes on" : "Not decided by the score";
  const outcome = winner ? how : "Neither goes on";
  return [extra, (!winner || winner !== leader) && outcome].filter(Boolean).join(" · ");
}

function Match({ match, table }: { match: KnockoutMatch; table: Table }) {
  const { bots, points, decided, winner } = match;
  const vacancy = decided ? (winner ? "Bye" : "Nobody") : "To be decided";
  const line = (side: number) => {
    const name = bots[side];
    if (!name) return <p class="muted">{vacancy}</p>;
    return (
      <p class={decided ? (name === winner ? "won" : "lost") : ""}>
        <span>
          <bdi>{name}</bdi> <DepartureTag standing={table.standings.find((standing) => standing.name === name)} />
          {name === winner && <span class="unseen">goes through</span>}
        </span>{" "}
        {points.length > 0 && <b>{score(points[side])}</b>}
      </p>
    );
  };
  return (
    <li>
      <div class="match">
        {line(0)} {line(1)}
        <small>
          {noteOn(match, table)}{" "}
          {!decided && points.length > 0 && <WatchLink bot={bots[0] ?? ""} running={table.running} />}
        </small>
      </div>
    </li>
  );
}

export function Bracket({ table }: { table: Table }) {
  const rounds = table.bracket.at(-1)?.round ?? 0;
  if (rounds === 0) return null;
  return (
    <section class="card" aria-label="Bracket">
      <h2>Bracket</h2>
      <div class="bracket">
        {Array.from({ length: rounds }, (_, index) => index + 1).map((round) => (
          <div key={round}>
            <h3>{roundName(round, rounds)}</h3>
            <ol aria-label={roundName(round, rounds)}>
              {table.bracket
                .filter((match) => match.round === round)
                .map((match, place) => (
                  <Match key={place} match={match} table={table} />
                ))}
            </ol>
          </div>
        ))}
      </div>
    </section>
  );
}
