import { games } from "../api/clients";
import { explain, wantsKey } from "../api/errors";
import { askForKey } from "../api/key";
import { present } from "../api/present";
import { newRequestId } from "../api/request-id";
import { call } from "../api/retry";
import { playerName } from "../preferences";
import { isText, load, save } from "../storage";
import { keepSeats, seatsIn } from "./seats";

const MAX_KEPT_JOINS = 50;
const CODE_LENGTH = 16;

const KEY = "joins";

/** Kept from before it is sent: the same request id gets the same seat, should the answer be lost. */
type Join = { joinCode: string; name: string; requestId: string };

/** The server forgives case, dashes, spaces and look-alike letters. */
const canonical = (code: string) => code.toLowerCase().replace(/[\s-]/g, "").replace(/o/g, "0").replace(/[il]/g, "1");

export const isWholeCode = (code: string) => canonical(code).length === CODE_LENGTH;

const isJoin = (join: Partial<Join> | null) => [join?.joinCode, join?.name, join?.requestId].every(isText);
const keptJoins = (): Join[] => (load(KEY, Array.isArray) ?? []).filter(isJoin);
const allBut = (code: string) => keptJoins().filter(({ joinCode }) => canonical(joinCode) !== canonical(code));

export const keptJoin = (code: string) => keptJoins().find(({ joinCode }) => canonical(joinCode) === canonical(code));

/** Takes a seat, or finds again the one that this browser took with the same code. It returns the game's id. */
export async function join(joinCode: string, name: string, signal: AbortSignal): Promise<string> {
  const earlier = keptJoin(joinCode);
  const request = { joinCode, name, requestId: earlier?.requestId ?? newRequestId() };
  save(KEY, [request, ...allBut(joinCode)].slice(0, MAX_KEPT_JOINS));
  let mayHaveLanded = Boolean(earlier);
  const onStall = () => {
    mayHaveLanded = true;
  };
  try {
    const answer = await call(games.joinGame, request, { signal, quiet: true, urgent: true, onStall });
    const game = present(answer.game);
    const seats = seatsIn(game.id);
    const tokens = game.seats.map((_, index) => (index + 1 === answer.player ? answer.seatToken : seats.tokens[index]));
    keepSeats({ ...seats, tokens: tokens.map((token) => token ?? "") });
    playerName.value = name;
    return game.id;
  } catch (error) {
    signal.throwIfAborted();
    if (!mayHaveLanded) save(KEY, allBut(joinCode));
    // Joining may start a clock, so it does not go ahead while the person is in another tab.
    if (!wantsKey(error) || (await askForKey(explain(error))) !== "here") throw error;
    signal.throwIfAborted();
    return join(joinCode, name, signal);
  }
}
