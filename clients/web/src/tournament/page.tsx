import { type SprtResult, SprtVerdict, TournamentFormat } from "@proto/tournament";
import { useQuery } from "../history";
import { links } from "../routes";
import { Placeholder } from "../ui/problem";
import { useLoad, useTitle } from "../ui/tasks";
import { boardName, counted } from "../words";
import { Bracket } from "./bracket";
import { Corrections } from "./corrections";
import { CrossTable } from "./cross-table";
import { TournamentGames } from "./games";
import { openTournament } from "./live";
import { progressName, StatusTag } from "./progress";
import { Standings } from "./standings";

const FORMATS: Partial<Record<TournamentFormat, string>> = {
  [TournamentFormat.ROUND_ROBIN]: "Round robin",
  [TournamentFormat.GAUNTLET]: "Gauntlet",
  [TournamentFormat.SWISS]: "Swiss",
  [TournamentFormat.KNOCKOUT]: "Knockout",
};

function sprtSummary({ llr = 0, lowerBound, upperBound, verdict }: SprtResult): string {
  const outcome = verdict === SprtVerdict.UNSPECIFIED ? "no verdict" : `${SprtVerdict[verdict]} accepted`;
  return `SPRT: ${outcome}. The LLR is ${llr.toFixed(2)}, with bounds ${lowerBound.toFixed(2)} and ${upperBound.toFixed(2)}.`;
}

export function TournamentPage({ tournamentId }: { tournamentId: string }) {
  const { value: live, error, retry } = useLoad((signal) => openTournament(tournamentId, signal), [tournamentId]);
  const [chosen, setBot] = useQuery("bot");
  useTitle(live?.settings.name ?? "Tournament");
  const failure = error ?? live?.failure.value;
  if (!live || failure) return <Placeholder error={failure} retry={retry} />;

  const { name, format, bots } = live.settings;
  const table = live.table.value;
  const { standings, progress, sprt } = table;
  const bot = standings.some((standing) => standing.name === chosen) ? chosen : "";
  const entrant = bots.find((other) => other.name === bot);
  const corrections = live.corrections.value;
  return (
    <div class="tournament report stack">
      <header class="stack">
        <h1>
          <bdi>{name}</bdi> <StatusTag progress={progress} />
        </h1>
        <p class="muted">
          {FORMATS[format] ?? "Tournament"} · {counted(bots.length, "bot")} · {boardName(live.board)} ·{" "}
          {progressName(progress)}
        </p>
        <progress aria-label="Games played" value={progress?.gamesFinished ?? 0} max={progress?.gamesTotal || 1} />
      </header>
      <Bracket table={table} />
      <Standings format={format} table={table} chosen={bot} onChoose={setBot}>
        {sprt && <p>{sprtSummary(sprt)}</p>}
        {entrant && (
          <p>
            <a href={links.bot(entrant.level ? `level ${entrant.level}` : bot)}>
              The lasting rating of <bdi>{bot}</bdi>
            </a>
          </p>
        )}
      </Standings>
      {format !== TournamentFormat.KNOCKOUT && <CrossTable standings={standings} />}
      <Corrections corrections={corrections} />
      <TournamentGames
        tournamentId={tournamentId}
        bot={bot}
        ended={live.ended.value}
        corrections={corrections.length}
      />
    </div>
  );
}
