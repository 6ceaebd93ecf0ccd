import type { Game } from "@proto/game";
import { links } from "../routes";
import { Reason } from "../ui/reason";
import { boardName } from "../words";

export function Facts({ game, struckReason }: { game: Game; struckReason: string | undefined }) {
  return (
    <>
      {struckReason !== undefined && !game.aborted && (
        <p>
          This result was struck, and counts for nobody
          <Reason text={struckReason} />
        </p>
      )}
      <p class="muted">
        Board: {boardName(game.position?.board)}
        {game.unlisted && " · unlisted"}
        {game.ladder && (
          <>
            {" · "}
            <a href={links.ladder}>ladder game</a>
          </>
        )}
        {game.tournamentId && !game.ladder && (
          <>
            {" · "}
            <a href={links.tournament(game.tournamentId)}>Tournament standings</a>
          </>
        )}
      </p>
    </>
  );
}
