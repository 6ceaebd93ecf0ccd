import type { Game } from "@proto/game";
import { absolute, links } from "../routes";
import { CopyField } from "../ui/copy-field";
import { Player } from "../ui/player";
import { namesOf } from "../words";

const LOOPBACK = /^(localhost|127\..*|\[::1\])$/;

export function Invitations({ game, joinCodes }: { game: Game; joinCodes: readonly string[] }) {
  const names = namesOf(game.seats);
  const open = joinCodes.flatMap((code, index) => (code && game.seats[index]?.vacant ? [{ code, index }] : []));
  if (open.length === 0 || game.aborted) return null;
  return (
    <section class="card invitations">
      <h2>Send an invitation</h2>
      {open.map(({ code, index }) => (
        <div key={code} class="stack">
          {open.length > 1 && <Player player={index + 1} name={names[index]} />}
          <CopyField label={`Invitation link for ${names[index]}`} text={absolute(links.join(code, game.id))} />
          <CopyField label="Join code, for chain-reaction play" text={code} />
        </div>
      ))}
      <p class="muted">
        The first person to accept takes the seat.
        {LOOPBACK.test(location.hostname) && ` A link to ${location.hostname} works only on this computer.`}
      </p>
    </section>
  );
}
