import type { GameSummary } from "@proto/game";
import type { Standing } from "@proto/tournament";
import { links } from "../routes";

export function DepartureTag({ standing }: { standing: Standing | undefined }) {
  if (!standing?.withdrawn) return null;
  return <span class="tag">{standing.disqualified ? "Disqualified" : "Withdrawn"}</span>;
}

export function WatchLink({ bot, running }: { bot: string; running: readonly GameSummary[] }) {
  const playing = running.find((game) => game.seats.some((seat) => seat.name === bot));
  if (!playing) return null;
  return (
    <a class="tag live" href={links.game(playing.id)} aria-label={`Watch ${bot}`}>
      Watch
    </a>
  );
}
