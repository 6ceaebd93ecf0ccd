import { type TournamentProgress, TournamentStatus } from "@proto/tournament";
import { counted } from "../words";

const STATUSES: Partial<Record<TournamentStatus, string>> = {
  [TournamentStatus.CREATED]: "Not started",
  [TournamentStatus.RUNNING]: "Live",
  [TournamentStatus.PAUSED]: "Paused",
  [TournamentStatus.FINISHED]: "Finished",
  [TournamentStatus.CANCELLED]: "Cancelled",
};

export function StatusTag({ progress }: { progress: TournamentProgress | undefined }) {
  const status = progress?.status ?? TournamentStatus.UNSPECIFIED;
  return <span class={`tag ${status === TournamentStatus.RUNNING ? "live" : ""}`}>{STATUSES[status]}</span>;
}

export const progressName = (progress: TournamentProgress | undefined) =>
  `${(progress?.gamesFinished ?? 0).toLocaleString("en")} of ${counted(progress?.gamesTotal ?? 0, "game")}`;

/** Of a knockout. */
export const roundName = (round: number, rounds: number) => ["Final", "Semi-final"][rounds - round] ?? `Round ${round}`;
