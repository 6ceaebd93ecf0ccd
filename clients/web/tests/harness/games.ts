import type { MessageInitShape } from "@bufbuild/protobuf";
import type { Page } from "@playwright/test";
import type { NewGameRequestSchema } from "@proto/game_service";
import { expect } from "./fixtures";
import type { Server } from "./server";

export const heading = (page: Page) => page.getByRole("heading", { level: 1 });
export const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
export const cell = (page: Page, row: number, col: number) =>
  page.locator(`[role=gridcell][aria-label^="Row ${row}, column ${col}:"]`);
export const seat = (page: Page, name: string) =>
  page.getByRole("list", { name: "Players" }).getByRole("listitem").filter({ hasText: name });

export const gameIdOf = (page: Page) => new URL(page.url()).hash.split("/")[2] ?? "";

export const confirm = (page: Page, name: string) => page.getByRole("dialog").getByRole("button", { name }).click();

export async function resign(page: Page): Promise<void> {
  await button(page, "Resign").click();
  await confirm(page, "Resign");
}

export async function enterKey(page: Page, key: string): Promise<void> {
  await page.getByLabel("Key", { exact: true }).fill(key);
  await button(page, "Continue").click();
}

/** Clicks a cell once the page offers it as a move. */
export async function play(page: Page, row: number, col: number): Promise<void> {
  await cell(page, row, col).and(page.locator(".legal")).click();
}

export async function expectCell(page: Page, row: number, col: number, contents: string): Promise<void> {
  await expect(cell(page, row, col)).toHaveAccessibleName(new RegExp(`: ${contents}`));
}

/** A game made over the API, in which the test holds every seat. */
export async function hostGame(server: Server, request: MessageInitShape<typeof NewGameRequestSchema>) {
  const { game, hostToken, seatTokens, joinCodes } = await server.games.newGame(request);
  const gameId = game?.id ?? "";
  return {
    gameId,
    hostToken,
    seatTokens,
    joinCodes,
    link: `/#/games/${gameId}`,
    move: (row: number, col: number) => server.games.move({ gameId, token: hostToken, cell: { row, col } }),
    resign: (player: number) => server.games.resign({ gameId, token: seatTokens[player - 1] }),
  };
}

export async function pliesOf(server: Server, gameId: string): Promise<number | undefined> {
  return (await server.games.getGame({ gameId })).game?.ply;
}

/** Fills in the form for a game of Ada, who plays here, and a second seat. */
export async function setUpGame(page: Page, size: [number, number], opponent: string): Promise<void> {
  await page.goto("/#/new");
  await page.getByRole("combobox", { name: "Rows" }).selectOption(String(size[0]));
  await page.getByRole("combobox", { name: "Columns" }).selectOption(String(size[1]));
  await page.getByLabel("Name for Red").fill("Ada");
  await page.getByLabel("Who plays Blue").selectOption(opponent);
}

export async function startHotSeat(page: Page, size: [number, number] = [3, 3]): Promise<void> {
  await setUpGame(page, size, "Person here");
  await page.getByLabel("Name for Blue").fill("Bo");
  await button(page, "Start the game").click();
  await expect(heading(page)).toHaveText("Ada to move");
}

export async function acceptInvitation(page: Page, link: string, name: string): Promise<void> {
  await page.goto(link);
  await page.getByLabel("Your name").fill(name);
  await button(page, "Take the seat").click();
}

export function setHidden(page: Page, hidden: boolean): Promise<void> {
  return page.evaluate((value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  }, hidden);
}
