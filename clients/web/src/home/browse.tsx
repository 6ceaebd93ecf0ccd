import { GameStatus } from "@proto/game";
import { useQuery } from "../history";
import { Bots } from "../ladder/bots";
import { Choice } from "../ui/choice";
import { useSearch } from "../ui/search";
import { ListedGames, SEARCH_DEPTH, Tournaments, YourGames } from "./lists";

const VIEWS = [
  ["", "All"],
  ["live", "Live"],
  ["finished", "Finished"],
] as const;

/** The server's games, bots and tournaments, under one search. */
export function Browse() {
  const { search, field } = useSearch("Search players, bots and tournaments");
  const [asked, setView] = useQuery("show");
  const view = VIEWS.some(([name]) => name === asked) ? asked : "";
  return (
    <div class="browse stack">
      <search>
        {field}
        <Choice legend="Show" options={VIEWS} value={view} onChange={setView} />
      </search>
      {!view && (
        <div class="columns">
          <YourGames search={search} />
          <Bots search={search} />
          <Tournaments search={search} />
        </div>
      )}
      <div class="columns">
        {view !== "finished" && <ListedGames status={GameStatus.RUNNING} search={search} />}
        {view !== "live" && <ListedGames status={GameStatus.FINISHED} search={search} />}
      </div>
      {search && (
        <p class="muted">
          Part of a name finds the latest {SEARCH_DEPTH.toLocaleString("en")} games of a list. Older ones take the whole
          name, exactly.
        </p>
      )}
    </div>
  );
}
