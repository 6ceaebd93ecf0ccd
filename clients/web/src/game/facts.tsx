import type { Game } from "@proto/game";
import { links } from "../routes";
import { boardName } from "../words";

export function Facts({ game }: { game: Game }) {
  return (
    <p class="muted">
      Board: {boardName(game.position?.board)}
      {game.unlisted && " · unlisted"}
      {game.tournamentId && (
        <>
          {" · "}
          <a href={links.tournament(game.tournamentId)}>Tournament standings</a>
        </>
      )}
    </p>
  );
}
