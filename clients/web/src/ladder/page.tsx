import { filtered } from "../api/paging";
import { useQuery } from "../history";
import { links } from "../routes";
import { PagedList } from "../ui/paged-list";
import { type Column, RankTable } from "../ui/rank-table";
import { matches, useSearch } from "../ui/search";
import { useTitle } from "../ui/tasks";
import { loadLadder, type RankedBot } from "./bots";
import { BotAction, eloName } from "./status";

const PAGE_SIZE = 100;

const COLUMNS: Column<RankedBot>[] = [
  { title: "Rating", value: ({ rating }) => eloName(rating?.elo) },
  { title: "Margin", value: ({ rating }) => `±${Math.round(rating?.margin ?? 0)}` },
  { title: "At least", value: ({ rating }) => eloName((rating?.elo ?? 0) - (rating?.margin ?? 0)) },
  { title: "Games", value: ({ games }) => games.toLocaleString("en") },
];

export function LadderPage() {
  useTitle("Ladder");
  const { search, field } = useSearch("Search bots");
  const [online, setOnline] = useQuery("online");
  const isFiltered = Boolean(search || online);
  const isWanted = (bot: RankedBot) => matches(search, [bot.name]) && (bot.connected || !online);
  return (
    <div class="browse stack">
      <h1>Ladder</h1>
      <p class="muted">
        Ratings come from ladder and tournament games. Bots are ranked by what they are worth at least: the rating less
        its 95% margin, which narrows as they play.
      </p>
      <search>
        {field}
        <label class="check">
          <input type="checkbox" checked={Boolean(online)} onChange={() => setOnline(online ? "" : "1")} />
          Only bots that are online
        </label>
      </search>
      <PagedList
        title="Ratings"
        empty={isFiltered ? "No bot matches." : "No bot has come to this server yet."}
        load={isFiltered ? filtered(loadLadder(), isWanted, PAGE_SIZE) : loadLadder(PAGE_SIZE)}
        filter={`${online} ${search}`}
        keyOf={(bot) => bot.name}
      >
        {(bots) => (
          <RankTable
            label="Ladder"
            rows={bots}
            columns={COLUMNS}
            bot={({ name }) => (
              <a href={links.bot(name)}>
                <bdi>{name}</bdi>
              </a>
            )}
            status={(bot) => <BotAction bot={bot} />}
          />
        )}
      </PagedList>
    </div>
  );
}
