import { timestampDate } from "@bufbuild/protobuf/wkt";
import { SeatKind } from "@proto/game";
import type { Bot } from "@proto/tournament";
import { games, tournaments } from "../api/clients";
import { filtered, type Loader } from "../api/paging";
import { call } from "../api/retry";
import { gameKey, gameRows, type ListedGame, readGames } from "../home/game-row";
import { absolute, links } from "../routes";
import { CopyField } from "../ui/copy-field";
import { PagedList } from "../ui/paged-list";
import { Placeholder } from "../ui/problem";
import { useTitle } from "../ui/tasks";
import { counted, dateName } from "../words";
import { RatingHistory } from "./history";
import { availability, BotTag, levelOf, ratingName, takesChallenges } from "./status";
import { useBot } from "./use-bot";

const PAGE_SIZE = 50;
/** Shorter, because each game takes a call. */
const RATED_PAGE_SIZE = 10;

/** A person may sit down under any name, so the kind of seat counts too. */
function loadGames(name: string): Loader<ListedGame> {
  const load: Loader<ListedGame> = async (pageToken, signal) => {
    const page = await call(games.listGames, { player: name, pageToken, pageSize: PAGE_SIZE }, { signal });
    return { items: page.games, next: page.nextPageToken };
  };
  const isOwn = (game: ListedGame) => game.seats.some((seat) => seat.kind === SeatKind.BOT && seat.name === name);
  return filtered(load, isOwn, PAGE_SIZE);
}

/** A level plays under whatever name a tournament gives it, so only its rating's history knows its games. */
function loadRatedGames(name: string): Loader<ListedGame> {
  return async (pageToken, signal) => {
    const page = await call(tournaments.listRatingHistory, { name, pageToken, pageSize: RATED_PAGE_SIZE }, { signal });
    const gameIds = new Set(page.changes.map((change) => change.gameId).filter(Boolean));
    return { items: await readGames([...gameIds], signal), next: page.nextPageToken };
  };
}

function ladderState({ restEndTime, ladder }: Bot): string {
  if (restEndTime) return ` · rested from the ladder until ${dateName(timestampDate(restEndTime))}, for its forfeits`;
  return ladder ? " · playing the ladder" : "";
}

export function BotPage({ name }: { name: string }) {
  const { value: bot, error, retry } = useBot(name);
  useTitle(bot?.name ?? "Bot");
  if (!bot) return <Placeholder error={error} retry={retry} />;

  const isLevel = levelOf(bot) > 0;
  return (
    <div class="report stack">
      <header class="stack">
        <h1>
          <bdi>{bot.name}</bdi> <BotTag bot={bot} />
        </h1>
        <p class="muted">
          Rated <strong>{ratingName(bot.rating)}</strong> after {counted(bot.games, "game")}
          {ladderState(bot)}
        </p>
      </header>
      <div class="profile">
        <RatingHistory bot={bot} />
        <section class="card" aria-label="Challenges">
          <h2>Challenges</h2>
          <p>{availability(bot)}</p>
          <a class={`button ${takesChallenges(bot) ? "primary" : ""}`} href={links.challenge(bot.name)}>
            Challenge
          </a>
          <CopyField label="Lasting link to challenge it" text={absolute(links.challenge(bot.name))} />
        </section>
      </div>
      <PagedList
        title={isLevel ? "Rated games" : "Games"}
        empty="No games to show."
        load={isLevel ? loadRatedGames(bot.name) : loadGames(bot.name)}
        keyOf={gameKey}
      >
        {gameRows}
      </PagedList>
    </div>
  );
}
