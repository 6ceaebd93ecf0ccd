import { type Game, GameStatus } from "@proto/game";
import { links } from "../routes";
import { Named } from "../ui/player";
import { useTitle } from "../ui/tasks";
import { namesOf } from "../words";

/** A rematch has no invitations: its players accept it on the old game's page. */
export function AwaitedPlayers({ game }: { game: Game }) {
  if (game.status !== GameStatus.WAITING) return null;
  const awaited = namesOf(game.seats).filter((_, index) => game.seats[index]?.vacant);
  return (
    <section class="card invitations">
      <h2>A rematch is on offer</h2>
      {awaited.map((name) => (
        <p key={name}>
          <Named name={name}>has yet to accept</Named>
        </p>
      ))}
      <p class="muted">
        It is accepted or withdrawn on the page of <a href={links.game(game.rematchOf)}>the last game</a>.
      </p>
    </section>
  );
}

export function RematchOff({ game }: { game: Game }) {
  useTitle("No rematch");
  return (
    <section class="card narrow">
      <h1>No rematch</h1>
      <p role="alert">The offer was declined or withdrawn.</p>
      <a href={links.game(game.rematchOf)}>Back to the last game</a>
    </section>
  );
}
