import { useEffect, useState } from "preact/hooks";
import { games } from "../api/clients";
import { isTransient, reasonOf, wantsKey } from "../api/errors";
import { present } from "../api/present";
import { newRequestId } from "../api/request-id";
import { call } from "../api/retry";
import { playerName } from "../preferences";
import { links } from "../routes";
import { load, save } from "../storage";
import { Player } from "../ui/player";
import { Problem } from "../ui/problem";
import { Reason } from "../ui/reason";
import { useAction, useLoad, useTitle } from "../ui/tasks";
import { boardName, namesOf, timeControls } from "../words";
import { keepSeats, seatsIn } from "./seats";

const MAX_KEPT_JOINS = 50;

/** Kept from before it is sent: repeating it gets the same seat after a lost answer, or when the link is opened again. */
type JoinRequest = { joinCode: string; name: string; requestId: string };

const keptJoins = (): (JoinRequest | null)[] => load("joins", Array.isArray) ?? [];
const keptJoin = (code: string) => keptJoins().find((request) => request?.joinCode === code);

function keepJoin(code: string, request?: JoinRequest): void {
  const others = keptJoins().filter((other) => other?.joinCode !== code);
  save("joins", (request ? [request, ...others] : others).slice(0, MAX_KEPT_JOINS));
}

async function join(joinCode: string, name: string, signal: AbortSignal): Promise<void> {
  const request = keptJoin(joinCode) ?? { joinCode, name, requestId: newRequestId() };
  keepJoin(joinCode, request);
  const answer = await call(games.joinGame, request, { signal }).catch((error) => {
    // A refused key says nothing of whether an earlier attempt took the seat.
    if (reasonOf(error) && !isTransient(error) && !wantsKey(error)) keepJoin(joinCode);
    throw error;
  });
  playerName.value = request.name;
  const game = present(answer.game);
  const seats = seatsIn(game.id);
  const tokens = game.seats.map((_, index) => (index + 1 === answer.player ? answer.seatToken : seats.tokens[index]));
  keepSeats({ ...seats, tokens: tokens.map((token) => token ?? "") });
  // Replacing the address takes the code out of the history too.
  location.replace(links.game(game.id));
}

/** People paste the whole invitation as often as its code. */
const codeIn = (text: string) => text.match(/#\/join\/([^?\s]+)/)?.[1] ?? text.trim();

export function JoinPage({ invitedCode, gameId }: { invitedCode: string | undefined; gameId: string | null }) {
  const [code, setCode] = useState(invitedCode ?? "");
  const [name, setName] = useState(playerName.value);
  useTitle("Join a game");
  const joining = useAction();
  const accept = () => void joining.run((signal) => join(codeIn(code), name.trim(), signal));
  const { value: game } = useLoad(
    async (signal) => (gameId ? (await call(games.getGame, { gameId }, { signal, quiet: true })).game : undefined),
    [gameId],
  );
  useEffect(() => {
    if (keptJoin(code)) accept();
  }, []);

  return (
    <form
      class="card narrow"
      onSubmit={(event) => {
        event.preventDefault();
        accept();
      }}
    >
      <h1>{invitedCode ? "You are invited to play" : "Join a game"}</h1>
      {!invitedCode && (
        <label class="field">
          Join code
          <input required autocomplete="off" value={code} onInput={(event) => setCode(event.currentTarget.value)} />
        </label>
      )}
      {game && (
        <p class="lineup">
          {namesOf(game.seats).map((name, index) => (
            <Player key={name} player={index + 1} name={game.seats[index]?.vacant ? "Open seat" : name} />
          ))}
          <span class="muted">{boardName(game.position?.board)}</span>
        </p>
      )}
      {game?.aborted && (
        <p>
          This game was aborted
          <Reason text={game.abortReason} />
        </p>
      )}
      {game?.clock && !game.aborted && (
        <p>The clocks start once every seat is taken: {timeControls(game.clock, game.seats)}.</p>
      )}
      <label class="field">
        Your name
        <input
          placeholder="Optional"
          autocomplete="nickname"
          value={name}
          onInput={(event) => setName(event.currentTarget.value)}
        />
      </label>
      {game && seatsIn(game.id).joinCodes.includes(code) && (
        <p class="muted">
          This is your own invitation: send it to the other player. If you take the seat, this browser plays it too.
        </p>
      )}
      <Problem error={joining.error} />
      <div class="actions">
        <button type="submit" class="primary" aria-disabled={joining.busy}>
          Take the seat
        </button>
        {game && (
          <a class="button" href={links.game(game.id)}>
            {seatsIn(game.id).tokens.some(Boolean) ? "Back to your game" : "Just watch"}
          </a>
        )}
      </div>
    </form>
  );
}
