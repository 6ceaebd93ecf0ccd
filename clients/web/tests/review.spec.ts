import type { MessageInitShape } from "@bufbuild/protobuf";
import type { Page } from "@playwright/test";
import { Grade, ReviewGameRequestSchema, ReviewGameResponseSchema } from "@proto/analysis_service";
import { SeatKind } from "@proto/game";
import { fulfilStream, requestOf } from "./harness/answers";
import { expect, test } from "./harness/fixtures";
import { button, cell, confirm, expectCell, gameIdOf, heading, hostGame, play, seat } from "./harness/games";
import type { Server } from "./harness/server";

const banner = (page: Page) => page.locator(".banner");
const turningPoints = (page: Page) => page.getByRole("region", { name: "Turning points" }).getByRole("button");

/** Ada could win at once in the corner, and loses instead. */
async function blunderedGame(server: Server) {
  const seats = [{ name: "Ada" }, { name: "Bo" }];
  const game = await hostGame(server, { notation: "3x3 1A2B./.../... turn=A", seats });
  await game.move(1, 0);
  await game.move(0, 1);
  return game;
}

async function importGame(server: Server, lines: string): Promise<string> {
  const { game } = await server.games.importGame({ record: `chain-reaction record 1\n${lines}` });
  return `/#/games/${game?.id}/review`;
}

test("a turning point shows the better move on the board from which it was chosen", async ({ page, server }) => {
  const game = await blunderedGame(server);
  await page.goto(game.link);
  await page.getByRole("link", { name: "Review the game" }).click();
  await expect(page.getByText("The engine found 1 blunder in 2 moves.")).toBeVisible();
  await expect(heading(page)).toHaveText("Bo wins");
  await expect(page.locator(".graph .divide")).toHaveAttribute("points", "0,110 180,110 360,110");
  await expect(turningPoints(page)).toHaveText(["Move 1 Ada 100% to 0%"]);

  await page.locator(".graph .turning").click();
  await expect(heading(page)).toHaveText("Move 1: a blunder");
  await expect(banner(page)).toContainText("Ada played row 1, column 0: 0% to win. Better was row 0, column 0: 100%.");
  await expectCell(page, 0, 0, "1 orb, Ada, about to burst, suggested");
  await expectCell(page, 1, 0, "empty, played next");

  await button(page, "Play").click();
  await expect(heading(page)).toHaveText("Bo wins");
  await turningPoints(page).click();
  await expect(heading(page)).toHaveText("Move 1: a blunder");
  await button(page, "Help").click();
  await expect(page.getByRole("dialog")).toContainText("How to play");
});

test("a resumed review grades every move, and has the turning points of them all", async ({ page, server }) => {
  const link = await importGame(server, "start 5x5\n0,0 4,4 0,1 4,3 0,2 4,2 0,3 4,1 1,0 3,4\nresign A");
  const losses = [0.01, 0.5, 0.1, 0, 0.25, 0, 0.04, 0, 0.02, 0];
  const grades = [0, Grade.BLUNDER, Grade.MISTAKE, 0, Grade.BLUNDER, 0, Grade.INACCURACY];
  const messages = losses.map(
    (loss, index): MessageInitShape<typeof ReviewGameResponseSchema> => ({
      ply: index + 1,
      player: (index % 2) + 1,
      loss,
      grade: grades[index] ?? Grade.UNSPECIFIED,
      played: { winProbability: 0.4 },
      better: loss ? { cell: { row: 2, col: 2 }, winProbability: 0.4 + loss } : undefined,
      turningPoints: index === 9 ? [3, 5, 7] : [],
    }),
  );
  await page.route("**/ReviewGame", (route) => {
    const { earlier, afterPly } = requestOf(route, ReviewGameRequestSchema);
    if (earlier.length !== afterPly) return route.abort();
    if (afterPly === 0) return fulfilStream(route, ReviewGameResponseSchema, messages.slice(0, 6), "cut");
    return fulfilStream(route, ReviewGameResponseSchema, messages.slice(afterPly), "whole");
  });
  await page.goto(link);
  await expect(page.getByText("The engine found 2 blunders, 1 mistake and 1 inaccuracy in 10 moves.")).toBeVisible();
  await expect(turningPoints(page)).toHaveText([/Move 3 /, /Move 5 /, /Move 7 /]);
  await button(page, "Move 7: an inaccuracy by Red").click();
  await expect(heading(page)).toHaveText("Move 7: an inaccuracy");

  await button(page, "Start").click();
  await expect(banner(page)).toContainText("Move 1 of 10Red played row 0, column 0: 40% to win. Better was row 2");
  await expectCell(page, 2, 2, "empty, suggested");
});

test("dealt moves are blamed on nobody, in a game that is played on from them too", async ({ page, server }) => {
  await page.goto(await importGame(server, "start 3x3 1A2B./.../... turn=A\nlabel opening_moves 1\n1,0 0,1"));
  await expect(page.getByText("The engine found no clear mistake in 2 moves.")).toBeVisible();
  await expect(turningPoints(page)).toHaveCount(0);
  await page.keyboard.press("Home");
  await expect(banner(page)).toHaveText("Move 1: dealtThe opening dealt row 1, column 0 to Red. Nobody chose it.");
  await expect(page.getByRole("gridcell", { name: "suggested" })).toHaveCount(0);

  await page.keyboard.press("ArrowRight");
  await expect(heading(page)).toHaveText("Move 2 of 2");
  await button(page, "Play on from here").click();
  await confirm(page, "Play");
  await expect(heading(page)).toHaveText("Your turn");
  expect((await server.games.getGame({ gameId: gameIdOf(page) })).game?.openingMoves).toBe(1);
});

test("other moves are tried, judged, taken back and played on from", async ({ page, server }) => {
  const game = await blunderedGame(server);
  await page.goto(`${game.link}/review?step=1`);
  await expect(heading(page)).toHaveText("Move 1: a blunder");
  await button(page, "Try the better move").click();
  await expect(banner(page)).toContainText("Ada tries row 0, column 0, and wins.");
  await expect(button(page, "Play on from here")).toBeDisabled();
  await button(page, "Back to the game").click();
  await expect(button(page, "Try the better move")).toBeFocused();

  await cell(page, 0, 1).click();
  await expect(page.getByRole("alert")).toContainText("another player's");
  await cell(page, 2, 2).click();
  await expect(banner(page)).toContainText(/Ada tries row 2, column 2: \d+% to win. Best for Bo is row \d/);
  await expect(page.getByRole("alert")).toHaveCount(0);
  await play(page, 2, 0);
  await expectCell(page, 2, 0, "1 orb, Bo");
  await page.keyboard.press("Backspace");
  await expectCell(page, 2, 0, "empty");
  await expectCell(page, 2, 2, "1 orb, Ada");
  expect((await server.games.listGames({})).games).toHaveLength(1);

  await button(page, "Play on from here").click();
  await expect(page.getByRole("combobox", { name: "Bo" })).toHaveValue("0");
  await page.getByRole("combobox", { name: "Ada" }).selectOption("Engine, level 3");
  await confirm(page, "Play");
  await expect(heading(page)).toHaveText("Your turn");
  await expect(seat(page, "Engine")).toContainText("Level 3");
  const gameId = gameIdOf(page);
  expect((await server.games.exportGame({ gameId })).record).toMatch(/\n1\. 2,2\n$/);
  expect((await server.games.getGame({ gameId })).game?.seats[1]).toMatchObject({ kind: SeatKind.HOST, name: "" });
});

test("a step's link follows the stepping, adds no history, and survives a bad number", async ({ page, server }) => {
  const link = await importGame(server, "start 3x3 players=3\n0,0 2,2\nforfeit C timeout\n1,1\nresign B");
  await page.goto(link);
  await expect(heading(page)).toHaveText("Red wins");
  const entries = await page.evaluate(() => history.length);
  for (const key of ["Home", "ArrowRight", "ArrowRight"]) await page.keyboard.press(key);
  await expect(page).toHaveURL(`${link}?step=3`);
  expect(await page.evaluate(() => history.length)).toBe(entries);
  await page.reload();
  await expect(banner(page)).toHaveText("After 2 movesGold ran out of time");
  await expect(page.getByLabel("Link to this step")).toHaveValue(page.url());

  for (const step of ["0", "7", "2.5", "x"]) {
    await page.goto(`${link}?step=4`);
    await expect(heading(page)).toHaveText(/^Move 3/);
    await page.goto(`${link}?step=${step}`);
    await expect(page.getByRole("alert")).toContainText("not among 1 to 6");
    await expect(heading(page)).toHaveText("Red wins");
  }
  await button(page, "Back").click();
  await expect(page.getByRole("alert")).toHaveCount(0);

  await button(page, "Play on from here").click();
  await expect(page.getByRole("dialog").getByRole("combobox")).toHaveCount(2);
  await confirm(page, "Play");
  await expect(seat(page, "Gold")).toContainText("ran out of time");
});

test("a review fetches far-off steps as they are needed, and shows a resignation as one", async ({ page, server }) => {
  const moves = Array.from({ length: 20 }, (_, col) => `1,${col + 1}`).join(" ");
  await page.route("**/ReviewGame", () => {});
  await page.goto(await importGame(server, `start 64x64\n${moves}\nresign A`));
  const owned = page.locator(".square.owned");
  await expect(banner(page)).toHaveText("Blue winsRed resigned");
  await page.keyboard.press("Home");
  await expect(owned).toHaveCount(0);
  await page.locator("[type=range]").fill("14");
  await expect(owned).toHaveCount(13);
});

test("on a phone, a long name gives way to the verdict, and the steps are in view", async ({ page, server }) => {
  const seats = [{ name: "W".repeat(53) }, { name: "لاعب ".repeat(10) }];
  const game = await hostGame(server, { notation: "3x3 1A2B./.../... turn=A", seats });
  await game.move(1, 0);
  await game.move(0, 1);
  await page.setViewportSize({ width: 320, height: 640 });
  await page.goto(`${game.link}/review?step=1`);
  await expect(turningPoints(page)).toHaveCount(1);
  for (const name of ["Forward", "Help"]) await expect(button(page, name)).toBeInViewport({ ratio: 1 });
  await turningPoints(page).click();
  await expect(banner(page)).toBeInViewport({ ratio: 1 });
  const overflowing = page.locator("html, h1, .banner p, .turning-points button");
  expect(await overflowing.evaluateAll((all) => all.filter((one) => one.scrollWidth > one.clientWidth))).toEqual([]);
});
