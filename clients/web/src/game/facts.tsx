import type { Game } from "@proto/game";
import { links } from "../routes";
import { boardName } from "../words";

export function Facts({ game }: { game: Game }) {
  const { tournament } = game.labels;
  return (
    <p class="muted">
      Board: {boardName(game.position?.board)}
      {game.unlisted && " · unlisted"}
      {tournament && (
        <>
          {" · "}
          <a href={links.tournament(tournament)}>Tournament standings</a>
        </>
      )}
    </p>
  );
}
