import type { Bot } from "@proto/tournament";
import { tournaments } from "../api/clients";
import { filtered, type Loader, numbered } from "../api/paging";
import { call } from "../api/retry";
import { links } from "../routes";
import { PagedList } from "../ui/paged-list";
import { matches } from "../ui/search";
import { counted } from "../words";
import { BotAction, ratingName } from "./status";

/** The most that ListBots gives at once. */
const SEARCH_STEP = 500;
const PAGE_SIZE = 10;

export type RankedBot = Bot & { rank: number };

export function loadLadder(pageSize = SEARCH_STEP): Loader<RankedBot> {
  return numbered(async (pageToken, signal, before) => {
    const page = await call(tournaments.listBots, { pageToken, pageSize }, { signal });
    return { items: page.bots.map((bot, place) => ({ ...bot, rank: before + place + 1 })), next: page.nextPageToken };
  });
}

/** The bots that are online, or all that match a search. */
export function Bots({ search }: { search: string }) {
  const isWanted = (bot: Bot) => (search ? matches(search, [bot.name]) : bot.connected);
  return (
    <PagedList<Bot>
      title={search ? "Bots" : "Bots online"}
      empty={search ? "No bot matches." : "No bot is online right now."}
      load={filtered(loadLadder(), isWanted, PAGE_SIZE)}
      filter={search}
      keyOf={(bot) => bot.name}
    >
      {(bots) => (
        <ul class="rows">
          {bots.map((bot) => (
            <li key={bot.name} class="bot">
              <a href={links.bot(bot.name)}>
                <span class="lineup">
                  <bdi>{bot.name}</bdi>
                </span>
                <small>
                  {ratingName(bot.rating)} · {counted(bot.games, "game")}
                </small>
              </a>
              <BotAction bot={bot} />
            </li>
          ))}
        </ul>
      )}
    </PagedList>
  );
}
