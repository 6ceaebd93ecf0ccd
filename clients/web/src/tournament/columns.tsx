import { type Standing, TournamentFormat } from "@proto/tournament";
import type { KnockoutMatch } from "@proto/tournament_service";
import type { Column } from "../ui/rank-table";
import { score } from "../words";
import { roundName } from "./progress";

/** What a format ranks by first, and how to say that. */
type Ranking = { by: Column<Standing>[]; words: string };

const POINTS: Column<Standing> = { title: "Points", value: ({ points }) => score(points) };
const BYES: Column<Standing> = { title: "Byes", value: ({ byes }) => byes };
const BUCHHOLZ: Column<Standing> = {
  title: "Buchholz",
  meaning: "The sum of its opponents' points",
  value: ({ buchholz }) => score(buchholz),
};
const POINTS_A_GAME: Column<Standing> = {
  title: "Per game",
  meaning: "Points for each game",
  value: ({ points = 0, games }) => score(games ? points / games : 0),
};
const SONNEBORN_BERGER: Column<Standing> = {
  title: "S-B",
  meaning: "Sonneborn-Berger: each opponent's points, once for each point taken from them",
  value: ({ sonnebornBerger }) => score(sonnebornBerger),
};

function Elo({ rating }: Pick<Standing, "rating">) {
  if (rating?.elo === undefined) return "–";
  const elo = Math.round(rating.elo);
  return (
    <>
      {elo < 0 ? `−${-elo}` : `+${elo}`} <small>±{Math.round(rating.margin)}</small>
    </>
  );
}

const RECORD: Column<Standing>[] = [
  { title: "Wins", value: ({ wins }) => score(wins) },
  { title: "Games", value: ({ games }) => score(games) },
  { title: "Forfeits", value: ({ forfeits }) => score(forfeits) },
  { title: "Elo", value: ({ rating }) => <Elo rating={rating} /> },
];

function roundReached(bracket: readonly KnockoutMatch[]): Column<Standing> {
  const final = bracket.at(-1);
  // The bracket shows who goes on at once, but the ranks count a round only when it has begun.
  const latest = bracket.findLast((match) => match.points.length > 0)?.round ?? 1;
  const value = ({ name }: Standing) => {
    const round = bracket.findLast((match) => match.round <= latest && match.bots.includes(name))?.round ?? 1;
    return name === final?.winner ? "Winner" : roundName(round, final?.round ?? 0);
  };
  return { title: "Reached", value };
}

function rankingOf(format: TournamentFormat, bracket: readonly KnockoutMatch[]): Ranking {
  switch (format) {
    case TournamentFormat.GAUNTLET:
      return { by: [POINTS_A_GAME], words: "points for each game" };
    case TournamentFormat.SWISS:
      return { by: [POINTS, BUCHHOLZ], words: "points, byes included, then Buchholz (the sum of opponents' points)" };
    case TournamentFormat.KNOCKOUT:
      return { by: [roundReached(bracket), POINTS], words: "the round reached, then points" };
    default:
      return { by: [POINTS], words: "points" };
  }
}

/** A bot's points against those that are level with it in the columns `by`. */
function headToHead(standings: readonly Standing[], by: readonly Column<Standing>[]): Column<Standing> {
  const merits = standings.map((standing) => by.map(({ value }) => value(standing)).join(" "));
  const value = (standing: Standing) => {
    const own = merits[standings.findIndex(({ name }) => name === standing.name)];
    const amongLevel = standing.pointsAgainst.filter((_, place) => merits[place] === own);
    return amongLevel.length > 1 ? score(amongLevel.reduce((sum, points) => sum + points)) : "–";
  };
  return { title: "Head-to-head", meaning: "Its points against the bots that it is level with", value };
}

/** The columns in the order in which they decide the ranks, and a sentence that says so. */
export function columnsFor(
  format: TournamentFormat,
  standings: readonly Standing[],
  bracket: readonly KnockoutMatch[],
) {
  const { by, words } = rankingOf(format, bracket);
  const hasTieBreaks = standings.length > 2;
  const hasByes = format === TournamentFormat.SWISS || format === TournamentFormat.KNOCKOUT;
  const columns = [
    ...by,
    ...(by.includes(POINTS) ? [] : [POINTS]),
    ...(hasByes ? [BYES] : []),
    ...(hasTieBreaks ? [headToHead(standings, by), SONNEBORN_BERGER] : []),
    ...RECORD,
  ];
  const tieBreaks =
    " Level bots are parted by their games against one another, then Sonneborn-Berger (S-B), then wins.";
  return { columns, explanation: `Ranked by ${words}.${hasTieBreaks ? tieBreaks : ""}` };
}
