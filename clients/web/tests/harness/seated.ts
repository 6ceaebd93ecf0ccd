import type { MessageInitShape } from "@bufbuild/protobuf";
import type { Page } from "@playwright/test";
import type { NewGameRequestSchema } from "@proto/game_service";
import { hostGame } from "./games";
import type { Server } from "./server";

/** Opens a game made over the API, with the host's seats kept as if this browser had made it. */
export async function openAsHost(page: Page, server: Server, request: MessageInitShape<typeof NewGameRequestSchema>) {
  const game = await hostGame(server, request);
  const { gameId, hostToken, seatTokens: tokens, joinCodes } = game;
  await page.addInitScript(
    (seats) => {
      if (location.protocol === "about:") return;
      const kept: { gameId: string }[] = JSON.parse(localStorage.getItem("chain-reaction.games") ?? "[]");
      if (kept.some(({ gameId }) => gameId === seats.gameId)) return;
      localStorage.setItem("chain-reaction.games", JSON.stringify([seats, ...kept]));
    },
    { gameId, hostToken, tokens, joinCodes },
  );
  await page.goto(game.link);
  await page.locator(".board").waitFor();
  return game;
}
