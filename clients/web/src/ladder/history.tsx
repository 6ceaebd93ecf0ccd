import type { Bot, RatingChange } from "@proto/tournament";
import { useState } from "preact/hooks";
import { tournaments } from "../api/clients";
import { call } from "../api/retry";
import { Problem } from "../ui/problem";
import { useLoad } from "../ui/tasks";
import { counted } from "../words";
import { Chart } from "./chart";

/** The most that ListRatingHistory gives at once. */
const RECENT_GAMES = 500;
const MAX_GAMES = 10_000;

/** Its latest `limit` changes, oldest first. */
async function readHistory(name: string, limit: number, signal: AbortSignal) {
  const changes: RatingChange[] = [];
  let pageToken = "";
  do {
    const page = await call(tournaments.listRatingHistory, { name, pageToken, pageSize: RECENT_GAMES }, { signal });
    changes.push(...page.changes);
    pageToken = page.nextPageToken;
  } while (pageToken && changes.length < limit);
  return { changes: changes.reverse(), hasEarlier: Boolean(pageToken) };
}

export function RatingHistory({ bot }: { bot: Bot }) {
  const [isLong, setLong] = useState(false);
  // The long history takes too many calls to be read again after every game.
  const revision = isLong || `${bot.games} ${bot.rating?.elo}`;
  const read = (signal: AbortSignal) => readHistory(bot.name, isLong ? MAX_GAMES : RECENT_GAMES, signal);
  const { value, error, retry } = useLoad(read, [bot.name, revision]);
  return (
    <section class="card" aria-label="Rating">
      <h2>Rating</h2>
      <Problem error={error} retry={retry} />
      {value?.changes.length ? (
        <Chart changes={value.changes} />
      ) : (
        !error && <p class="muted">{value ? "It has played no rated game yet." : "Loading…"}</p>
      )}
      {(isLong || value?.hasEarlier) && (
        <button type="button" class="small" onClick={() => setLong(!isLong)}>
          {isLong ? `Follow the latest ${counted(RECENT_GAMES, "game")}` : `Show up to ${counted(MAX_GAMES, "game")}`}
        </button>
      )}
    </section>
  );
}
