import type { MessageInitShape } from "@bufbuild/protobuf";
import type { Game } from "@proto/game";
import type { ImportGameRequestSchema, NewGameRequestSchema } from "@proto/game_service";
import { games } from "../api/clients";
import { present } from "../api/present";
import { newRequestId } from "../api/request-id";
import { call } from "../api/retry";
import { links } from "../routes";
import { keepSeats } from "./seats";

type Created = { game?: Game | undefined; hostToken: string; seatTokens: string[]; joinCodes?: string[] };

function keep({ game, hostToken, seatTokens, joinCodes = [] }: Created): string {
  const gameId = present(game).id;
  keepSeats({ gameId, hostToken, tokens: seatTokens, joinCodes });
  return gameId;
}

/** Creates a game, keeps its secrets and opens it. */
export async function startGame(request: MessageInitShape<typeof NewGameRequestSchema>, signal: AbortSignal) {
  const gameId = keep(await call(games.newGame, { ...request, requestId: newRequestId() }, { signal }));
  location.assign(links.game(gameId));
}

/** Creates a game from a record, keeps its secrets and returns its id. */
export async function importGame(request: MessageInitShape<typeof ImportGameRequestSchema>, signal: AbortSignal) {
  return keep(await call(games.importGame, { ...request, requestId: newRequestId() }, { signal }));
}
