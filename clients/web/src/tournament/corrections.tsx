import { type Correction, CorrectionKind } from "@proto/tournament";
import { Reason } from "../ui/reason";
import { ago, counted } from "../words";

function Change({ correction: { kind, bot, version, games } }: { correction: Correction }) {
  switch (kind) {
    case CorrectionKind.WITHDRAWAL:
      return (
        <>
          <bdi>{bot}</bdi> was withdrawn
        </>
      );
    case CorrectionKind.DISQUALIFICATION:
      return (
        <>
          <bdi>{bot}</bdi> was disqualified
        </>
      );
    case CorrectionKind.REPLACEMENT:
      return (
        <>
          <bdi>{bot}</bdi> was replaced
          {version && (
            <>
              {" "}
              by version <bdi>{version}</bdi>
            </>
          )}
        </>
      );
    case CorrectionKind.REPLAY:
      return `${counted(games, "game")} struck, to be played again`;
    case CorrectionKind.ABORT:
      return `${counted(games, "game")} struck`;
    default:
      return "A correction was made";
  }
}

export function Corrections({ corrections }: { corrections: readonly Correction[] }) {
  if (corrections.length === 0) return null;
  return (
    <section class="card" aria-label="Corrections">
      <h2>Corrections</h2>
      <ol>
        {corrections.map((correction) => (
          <li key={correction.number}>
            <Change correction={correction} />
            <Reason text={correction.reason} /> <span class="muted">{ago(correction.time)}</span>
          </li>
        ))}
      </ol>
    </section>
  );
}
