import type { MessageInitShape } from "@bufbuild/protobuf";
import type { ImportGameRequestSchema } from "@proto/game_service";
import { games } from "../api/clients";
import { present } from "../api/present";
import { newRequestId } from "../api/request-id";
import { call } from "../api/retry";
import { keepSeats } from "../game/seats";

/** Creates a game from a record, keeps its secrets and returns its id. */
export async function importGame(request: MessageInitShape<typeof ImportGameRequestSchema>, signal: AbortSignal) {
  const answer = await call(games.importGame, { ...request, requestId: newRequestId() }, { signal });
  const gameId = present(answer.game).id;
  keepSeats({ gameId, hostToken: answer.hostToken, tokens: answer.seatTokens, joinCodes: [] });
  return gameId;
}
