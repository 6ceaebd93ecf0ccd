import type { MessageInitShape } from "@bufbuild/protobuf";
import type { Page } from "@playwright/test";
import type { NewGameRequestSchema } from "@proto/game_service";
import { hostGame } from "./games";
import type { Server } from "./server";

/** Opens a game made over the API, with the host's seats kept as if this browser had made it. */
export async function openAsHost(page: Page, server: Server, request: MessageInitShape<typeof NewGameRequestSchema>) {
  const game = await hostGame(server, request);
  const { gameId, hostToken, seatTokens: tokens, joinCodes } = game;
  const seats = JSON.stringify([{ gameId, hostToken, tokens, joinCodes }]);
  await page.addInitScript((value) => localStorage.setItem("chain-reaction.games", value), seats);
  await page.goto(game.link);
  await page.locator(".board").waitFor();
  return game;
}
