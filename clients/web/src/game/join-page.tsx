import { type Game, GameStatus } from "@proto/game";
import { useEffect, useState } from "preact/hooks";
import { games } from "../api/clients";
import { reasonOf } from "../api/errors";
import { present } from "../api/present";
import { call } from "../api/retry";
import { playerName } from "../preferences";
import { links, parseFragment } from "../routes";
import { Player } from "../ui/player";
import { Problem } from "../ui/problem";
import { Reason } from "../ui/reason";
import { useAction, useLoad, useTitle } from "../ui/tasks";
import { boardName, namesOf, timeControl } from "../words";
import { isWholeCode, join, keptJoin } from "./joins";
import { seatsIn } from "./seats";

/** The refusals that no retry can mend. */
const FINAL_REASONS = ["JOIN_CODE_NOT_FOUND", "GAME_NOT_FOUND", "SEAT_TAKEN", "GAME_OVER"];

/** The seat that a join code is for. */
type Invitation = { code: string; game: Game; player: number };

/** It asks for an API key if need be, because nobody should take a seat without seeing its clock. */
async function lookUp(code: string, signal: AbortSignal): Promise<Invitation> {
  const { game, player } = await call(games.getGame, { joinCode: code }, { signal });
  return { code, game: present(game), player };
}

const isHeld = ({ game, player }: Invitation) => Boolean(seatsIn(game.id).tokens[player - 1]);
const isVacant = ({ game, player }: Invitation) => Boolean(game.seats[player - 1]?.vacant);
/** A join that was sent from here may be what took the seat, with an answer that was lost. */
const mayBeOurs = (invitation: Invitation) =>
  !isVacant(invitation) && (isHeld(invitation) || Boolean(keptJoin(invitation.code)));

function whyClosed(invitation: Invitation): string | undefined {
  if (mayBeOurs(invitation)) return undefined;
  if (invitation.game.aborted) return "This game was aborted.";
  if (invitation.game.status === GameStatus.FINISHED) return "This game is over.";
  return isVacant(invitation) ? undefined : "Somebody has already taken this seat.";
}

/** People paste the whole invitation as often as its code. */
function codeIn(text: string): string {
  const link = text.match(/#\/join\/\S+/)?.[0];
  return link ? (parseFragment(link).path[1] ?? "") : text.trim();
}

function Terms({ invitation: { game, player }, isOpen }: { invitation: Invitation; isOpen: boolean }) {
  const nameAt = (index: number) => {
    if (!game.seats[index]?.vacant) return namesOf(game.seats)[index];
    return isOpen && index + 1 === player ? "Your seat" : "Open seat";
  };
  const clock = isOpen ? game.clock : undefined;
  const hasOdds = game.seats.some((seat) => seat.clock);
  return (
    <>
      <ol class="terms">
        {game.seats.map((seat, index) => (
          <li key={index}>
            <Player player={index + 1} name={nameAt(index)} />
            {clock && hasOdds && <small>{timeControl(seat.clock ?? clock)}</small>}
          </li>
        ))}
      </ol>
      <p>
        Board: {boardName(game.position?.board)}.
        {clock && ` The clocks start once every seat is taken${hasOdds ? "" : `: ${timeControl(clock, " each")}`}.`}
      </p>
      {isOpen && seatsIn(game.id).joinCodes[player - 1] && (
        <p class="muted">
          This is your own invitation: send it to the other player. If you take the seat, this browser plays it too.
        </p>
      )}
    </>
  );
}

export function JoinPage({ invitedCode }: { invitedCode: string | undefined }) {
  const [text, setText] = useState("");
  const [name, setName] = useState(playerName.value);
  useTitle("Join a game");
  const code = invitedCode ?? codeIn(text);
  const needsLookUp = Boolean(invitedCode) || isWholeCode(code);
  const found = useLoad(async (signal) => (needsLookUp ? lookUp(code, signal) : undefined), [code]);
  const invitation = found.value?.code === code ? found.value : undefined;

  const joining = useAction();
  useEffect(joining.dismiss, [code]);
  const enter = (as: string) =>
    joining.run(async (signal) => {
      const isBack = invitation && mayBeOurs(invitation) && isHeld(invitation);
      const gameId = isBack ? invitation.game.id : await join(code, as, signal);
      // Replacing the address takes the code out of the history too.
      location.replace(links.game(gameId));
    });
  // Without a click the page only goes back to a seat: it never takes a vacant one.
  useEffect(() => {
    if (invitedCode && invitation && mayBeOurs(invitation)) void enter(keptJoin(code)?.name ?? "");
  }, [invitation]);

  const closed = invitation && whyClosed(invitation);
  const problem = closed ?? found.error ?? joining.error;
  const isRefused = FINAL_REASONS.includes(reasonOf(problem));
  const isDead = Boolean(closed) || isRefused;
  const isOpen = invitation !== undefined && isVacant(invitation) && !isDead;
  const isReady = Boolean(invitation) || !needsLookUp;
  const hasForm = !invitedCode || (invitation && !isDead);
  const title = () => {
    if (invitedCode && isDead) return "This invitation is not open";
    return invitedCode && isOpen ? "You are invited to play" : "Join a game";
  };

  return (
    <form
      class="card narrow"
      onSubmit={(event) => {
        event.preventDefault();
        if (isReady) void enter(name.trim());
      }}
    >
      <h1>{title()}</h1>
      {!invitedCode && (
        <label class="field">
          Join code
          <input required autocomplete="off" value={text} onInput={(event) => setText(event.currentTarget.value)} />
        </label>
      )}
      {invitation && !isRefused && <Terms invitation={invitation} isOpen={isOpen} />}
      {hasForm && (
        <label class="field">
          Your name
          <input
            placeholder="Optional"
            autocomplete="nickname"
            dir="auto"
            value={name}
            onInput={(event) => setName(event.currentTarget.value)}
          />
        </label>
      )}
      <Problem error={problem} retry={found.error && !isDead ? found.retry : undefined} />
      {invitation?.game.abortReason && (
        <p>
          The reason given
          <Reason text={invitation.game.abortReason} />
        </p>
      )}
      <div class="actions">
        {hasForm && (
          <button type="submit" class="primary" aria-disabled={joining.busy || !isReady}>
            Take the seat
          </button>
        )}
        {invitation && (
          <a class="button" href={links.game(invitation.game.id)}>
            {seatsIn(invitation.game.id).tokens.some(Boolean) ? "Back to your game" : "Just watch"}
          </a>
        )}
        {invitedCode && isDead && (
          <a class="button" href={links.invite}>
            Start your own game
          </a>
        )}
      </div>
    </form>
  );
}
