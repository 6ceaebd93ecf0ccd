import { GameStatus } from "@proto/game";
import { expect, test } from "./harness/fixtures";
import { button, expectCell, gameIdOf, heading, play, pliesOf, seat, setUpGame, startHotSeat } from "./harness/games";
import { openAsHost } from "./harness/seated";

test("a takeback undoes the engine's reply too, and leaves one live game", async ({ page, server }) => {
  await setUpGame(page, [5, 5], "Engine");
  await page.getByLabel("Level for Blue").selectOption("1");
  await button(page, "Start the game").click();
  await expect(button(page, "Take back")).toBeDisabled();
  await play(page, 2, 2);
  await play(page, 2, 2);
  await expect.poll(() => pliesOf(server, gameIdOf(page))).toBe(4);
  const entries = await page.evaluate(() => history.length);

  await button(page, "Take back").click();
  await expectCell(page, 2, 2, "1 orb, Ada");
  await expect(heading(page)).toHaveText("Your turn");
  await expect(seat(page, "Engine")).toContainText("Level 1");
  expect(await pliesOf(server, gameIdOf(page))).toBe(2);
  await expect.poll(async () => (await server.games.listGames({})).games.map(({ id }) => id)).toEqual([gameIdOf(page)]);
  expect(await page.evaluate(() => history.length)).toBe(entries);
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("in hot seat a takeback undoes one move, and a finished game keeps its result", async ({ page, server }) => {
  await startHotSeat(page, [2, 2]);
  await play(page, 0, 0);
  await play(page, 0, 1);
  await play(page, 0, 0);
  await expect(heading(page)).toHaveText("Ada wins");
  const gameId = gameIdOf(page);
  await button(page, "Take back").click();
  await expect(heading(page)).toHaveText("Ada to move");
  await play(page, 1, 0);
  await expect(heading(page)).toHaveText("Bo to move");
  expect((await server.games.getGame({ gameId })).game?.status).toBe(GameStatus.FINISHED);
});

test("a timed game, or one with somebody elsewhere, has no takeback", async ({ page }) => {
  for (const [opponent, clock] of [
    ["Person here", "A day a move"],
    ["Invite by link", "No clock"],
  ] as const) {
    await setUpGame(page, [3, 3], opponent);
    await page.getByRole("combobox", { name: "Clock" }).selectOption(clock);
    await button(page, "Start the game").click();
    await expect(seat(page, "Ada")).toBeVisible();
    await expect(button(page, "Take back")).toHaveCount(0);
  }
});

test("a move that is made elsewhere during a takeback is not deleted", async ({ page, server }) => {
  const game = await openAsHost(page, server, { notation: "3x3" });
  await play(page, 0, 0);
  await expect(heading(page)).toHaveText("Blue to move");
  await page.route("**/DeleteGame", async (route) => {
    await game.move(2, 2);
    await route.continue();
  });
  const answered = page.waitForResponse("**/DeleteGame");
  await button(page, "Take back").click();
  await expect(heading(page)).toHaveText("Red to move");
  await answered;
  expect(await pliesOf(server, game.gameId)).toBe(2);
});
