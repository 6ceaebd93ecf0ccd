import { signal } from "@preact/signals";
import { GameStatus, type GameSummary } from "@proto/game";
import type { GetStandingsResponse } from "@proto/tournament_service";
import { engine, games, tournaments } from "../api/clients";
import { follow } from "../api/follow";
import { present } from "../api/present";
import { call } from "../api/retry";
import { coalesced, pause } from "../waiting";

/** A tournament can finish hundreds of games a second. */
const MIN_REFRESH_MS = 1000;
/** The most that ListGames gives at once. Any further running games are in the list of all games. */
const MAX_RUNNING_GAMES = 100;

type Table = GetStandingsResponse & { running: GameSummary[] };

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

  let afterSequence = tournament.lastSequence;
  follow(
    {
      // Events are only a cue to read the table again, so those that were missed need not be fetched.
      catchUp: async (options) => {
        const { lastSequence } = present((await tournaments.getTournament({ tournamentId }, options)).tournament);
        if (lastSequence !== afterSequence) refresh();
        afterSequence = lastSequence;
      },
      open: (options) => tournaments.streamTournament({ tournamentId, afterSequence }, options),
      receive: ({ item }) => item.case === "event" && refresh(),
    },
    { signal: stop },
  ).then(() => {
    ended.value = true;
  }, fail);
  return { settings, board: start?.board, table, ended, failure };
}
