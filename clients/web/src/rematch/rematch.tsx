import { type Game, GameStatus, SeatKind } from "@proto/game";
import type { ComponentProps } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import type { Seats } from "../game/seats";
import { links } from "../routes";
import { useFallbackFocus } from "../ui/focus";
import { Name } from "../ui/player";
import { Toast } from "../ui/problem";
import { useAction, useLifetime } from "../ui/tasks";
import { counted, namesOf } from "../words";
import { canRematch, Offer } from "./offer";

type Props = { game: Game; seats: Seats };

/** Buttons and a line of news, for a row of actions. */
export function Rematch({ game, seats }: Props) {
  return canRematch(game) ? <Controls key={seats.tokens.join()} game={game} seats={seats} /> : null;
}

/** The people who have yet to agree, or those who have. Colours change in a rematch, so these are their new names. */
function People({ rematch, vacant }: { rematch: Game; vacant: boolean }) {
  const names = namesOf(rematch.seats).filter((_, index) => {
    const seat = rematch.seats[index];
    return seat?.vacant === vacant && seat.kind !== SeatKind.ENGINE && seat.kind !== SeatKind.BOT;
  });
  return (
    <>
      <Name name={names[0]} />
      {names.length > 1 && ` and ${counted(names.length - 1, "other")}`}
    </>
  );
}

function Controls({ game, seats }: Props) {
  const lifetime = useLifetime();
  const offer = useMemo(() => new Offer(game, seats, lifetime), [game.id]);
  const action = useAction();
  const { rematch, agreed, news } = offer.standing.value;
  const begun = offer.begun.value;
  useEffect(() => {
    if (begun) location.assign(links.game(begun));
  }, [begun]);

  const hasSay = offer.tokens.length > 0;
  const waiting = rematch?.status === GameStatus.WAITING;
  const mainButton = useFallbackFocus(`${waiting} ${agreed}`);
  // Each label has a button of its own, so that a double tap on one does not press the next.
  const button = (
    label: string,
    change: () => Promise<void>,
    props: ComponentProps<"button"> = { ref: mainButton },
  ) => (
    <button key={label} type="button" aria-disabled={action.busy} onClick={() => action.run(change)} {...props}>
      {label}
    </button>
  );
  const controls = () => {
    if (rematch && !waiting) {
      return (
        <a class="button" href={links.game(rematch.id)}>
          {hasSay ? "Go to the rematch" : "Watch the rematch"}
        </a>
      );
    }
    if (!hasSay) return null;
    if (!rematch) return button("Rematch", () => offer.agree());
    return agreed
      ? button("Withdraw", () => offer.refuse())
      : button("Accept", () => offer.agree(), { ref: mainButton, class: "primary" });
  };

  return (
    <>
      {controls()}
      {waiting && hasSay && !agreed && button("Decline", () => offer.refuse(), {})}
      <p role="status" class="offer">
        {waiting && agreed && (
          <>
            Rematch offered. Waiting for <People rematch={rematch} vacant />.
          </>
        )}
        {waiting && !agreed && (
          <>
            A rematch is offered by <People rematch={rematch} vacant={false} />.
          </>
        )}
        {waiting && game.clock && " The clocks start once it is accepted."}
        {news}
      </p>
      <Toast error={action.error} />
    </>
  );
}
