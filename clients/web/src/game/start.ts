import type { MessageInitShape } from "@bufbuild/protobuf";
import type { NewGameRequestSchema } from "@proto/game_service";
import { games } from "../api/clients";
import { present } from "../api/present";
import { newRequestId } from "../api/request-id";
import { call } from "../api/retry";
import { links } from "../routes";
import { keepSeats } from "./seats";

/** Creates a game, keeps its secrets and opens it. */
export async function startGame(request: MessageInitShape<typeof NewGameRequestSchema>, signal: AbortSignal) {
  const answer = await call(games.newGame, { ...request, requestId: newRequestId() }, { signal });
  const gameId = present(answer.game).id;
  keepSeats({ gameId, hostToken: answer.hostToken, tokens: answer.seatTokens, joinCodes: answer.joinCodes });
  location.assign(links.game(gameId));
}
