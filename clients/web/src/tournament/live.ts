import { signal } from "@preact/signals";
import { GameStatus, type GameSummary } from "@proto/game";
import type { TournamentEvent } from "@proto/tournament";
import type { GetStandingsResponse, GetTournamentResponse } from "@proto/tournament_service";
import { engine, games, tournaments } from "../api/clients";
import { follow } from "../api/follow";
import { present } from "../api/present";
import { call } from "../api/retry";
import { coalesced, pause } from "../waiting";

/** A tournament can finish hundreds of games a second. */
const MIN_REFRESH_MS = 1000;
const ENDED_POLL_MS = 4000;
/** The most that ListGames gives at once. Any further running games are in the list of all games. */
const MAX_RUNNING_GAMES = 100;

export type Table = GetStandingsResponse & { running: GameSummary[] };

async function readTable(tournamentId: string, signal: AbortSignal): Promise<Table> {
  const standings = await call(tournaments.getStandings, { tournamentId }, { signal });
  const filter = { status: GameStatus.RUNNING, labels: { tournament: tournamentId }, pageSize: MAX_RUNNING_GAMES };
  return { ...standings, running: (await call(games.listGames, filter, { signal })).games };
}

/** Opens a tournament, and keeps its table up to date until `stop`. */
export async function openTournament(tournamentId: string, stop: AbortSignal) {
  const answer = await call(tournaments.getTournament, { tournamentId }, { signal: stop });
  const tournament = present(answer.tournament);
  const settings = present(tournament.settings);
  const subject = { case: "notation", value: settings.board } as const;
  const { position: start } = await call(engine.describePosition, { subject }, { signal: stop });
  const table = signal(await readTable(tournamentId, stop));
  const ended = signal(false);
  const failure = signal<unknown>(undefined);
  const fail = (error: unknown) => {
    failure.value = error;
  };
  const refresh = coalesced(async () => {
    table.value = await readTable(tournamentId, stop);
    await pause(MIN_REFRESH_MS, stop);
  }, fail);

  const corrections = signal(tournament.corrections);
  let afterSequence = tournament.lastSequence;
  // Events are only a cue to read the table again, so those that were missed need not be fetched.
  const catchUp = (answer: GetTournamentResponse) => {
    const now = present(answer.tournament);
    if (now.lastSequence !== afterSequence) refresh();
    afterSequence = now.lastSequence;
    corrections.value = now.corrections;
  };
  const receive = ({ sequence, kind }: TournamentEvent) => {
    afterSequence = sequence;
    if (kind.case === "corrected") corrections.value = [...corrections.value, kind.value];
    refresh();
  };
  const watch = async () => {
    while (!stop.aborted) {
      await follow(
        {
          catchUp: async (options) => catchUp(await tournaments.getTournament({ tournamentId }, options)),
          open: (options) => tournaments.streamTournament({ tournamentId, afterSequence }, options),
          receive: ({ item }) => item.case === "event" && receive(item.value),
        },
        { signal: stop },
      );
      ended.value = true;
      // The stream ends with the tournament, but a correction can come later, and even open it again.
      for (const last = afterSequence; afterSequence === last && !stop.aborted; ) {
        await pause(ENDED_POLL_MS, stop);
        if (!document.hidden) catchUp(await call(tournaments.getTournament, { tournamentId }, { signal: stop }));
      }
      ended.value = false;
    }
  };
  watch().catch(fail);
  return { settings, board: start?.board, table, corrections, ended, failure };
}
