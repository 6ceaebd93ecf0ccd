import { type SprtResult, SprtVerdict, TournamentFormat } from "@proto/tournament";
import { useState } from "preact/hooks";
import { Placeholder } from "../ui/problem";
import { useLoad, useTitle } from "../ui/tasks";
import { boardName, counted } from "../words";
import { Corrections } from "./corrections";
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
  const [bot, setBot] = useState("");
  useTitle(live?.settings.name ?? "Tournament");
  const failure = error ?? live?.failure.value;
  if (!live || failure) return <Placeholder error={failure} retry={retry} />;

  const { name, format, bots } = live.settings;
  const { standings, progress, sprt, running } = live.table.value;
  const corrections = live.corrections.value;
  return (
    <div class="tournament stack">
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
      <section class="card">
        <div class="scroller">
          <Standings standings={standings} running={running} chosen={bot} onChoose={setBot} />
        </div>
        {sprt && <p>{sprtSummary(sprt)}</p>}
        <p class="muted">Pick a bot to list only its games.</p>
      </section>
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
