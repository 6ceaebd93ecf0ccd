import { Code } from "@connectrpc/connect";
import type { Page } from "@playwright/test";
import { ReviewGameRequestSchema, ReviewGameResponseSchema } from "@proto/analysis_service";
import { fulfilStream, refuse, requestOf } from "./harness/answers";
import { expect, test } from "./harness/fixtures";
import {
  button,
  cell,
  expectCell,
  gameIdOf,
  heading,
  hostGame,
  play,
  pliesOf,
  seat,
  setHidden,
  startHotSeat,
} from "./harness/games";

/** The server carries out the next such call, but the page never hears so. */
async function loseNextAnswer(page: Page, method: string): Promise<void> {
  await page.route(
    `**/${method}`,
    async (route) => {
      await route.fetch();
      await route.abort();
    },
    { times: 1 },
  );
}

test("a reload in mid-game keeps the board, the last move and the seats", async ({ page }) => {
  await startHotSeat(page);
  await play(page, 1, 1);
  await expect(heading(page)).toHaveText("Bo to move");
  await page.reload();
  await expectCell(page, 1, 1, "1 orb, Ada, last move");
  await play(page, 2, 2);
  await expectCell(page, 2, 2, "1 orb, Bo");
});

test("the last move is marked when others have left since, and once the game is over", async ({ page, server }) => {
  const game = await hostGame(server, { seats: [{ name: "Ada" }, { name: "Bo" }, { name: "Cy" }, { name: "Di" }] });
  await game.move(0, 0);
  await game.move(1, 1);
  await game.resign(4);
  await page.goto(game.link);
  await expectCell(page, 1, 1, "1 orb, Bo, last move");
  await expect(seat(page, "Di")).toContainText("resigned");

  await game.resign(3);
  await game.resign(1);
  await page.reload();
  await expect(heading(page)).toHaveText("Bo wins");
  await expectCell(page, 1, 1, "1 orb, Bo, last move");
});

test("a game survives a server restart, with a move made while it was away", async ({ page, server }) => {
  await startHotSeat(page);
  await play(page, 1, 1);
  await expect(page.locator(".legal")).toHaveCount(8);
  await server.kill();
  await expect(page.getByRole("status")).toHaveText("Reconnecting…");
  await cell(page, 2, 2).click();

  await server.start();
  await expectCell(page, 2, 2, "1 orb, Bo");
  await expect(page.getByRole("status")).toHaveText("Connected");
  await play(page, 1, 1);
  await expectCell(page, 1, 1, "2 orbs, Ada");
});

test("a lost answer makes neither a second game nor a second move", async ({ page, server }) => {
  await loseNextAnswer(page, "NewGame");
  await startHotSeat(page);
  expect((await server.games.listGames({})).games).toHaveLength(1);

  await loseNextAnswer(page, "Move");
  const repeated = page.waitForResponse("**/Move");
  await play(page, 1, 1);
  await repeated;
  await expect(page.locator(".legal")).toHaveCount(8);
  await expect(page.getByRole("alert")).toHaveCount(0);
  expect(await pliesOf(server, gameIdOf(page))).toBe(1);
});

test("a review asks for heartbeats, and resumes after its last verdict", async ({ page, server }) => {
  const game = await hostGame(server, { notation: "3x3" });
  await game.move(0, 0);
  await game.move(2, 2);
  await game.resign(1);
  const messages = [{ ply: 1, player: 1, played: { cell: { row: 0, col: 0 } } }, { heartbeat: {} }];
  const asked: [number, boolean][] = [];
  await page.route("**/ReviewGame", (route) => {
    const request = requestOf(route, ReviewGameRequestSchema);
    asked.push([request.afterPly, request.heartbeats]);
    return asked.length > 1 ? route.continue() : fulfilStream(route, ReviewGameResponseSchema, messages, "cut");
  });
  await page.goto(`${game.link}/review`);
  await expect(page.getByText(/The engine found .* in 2 moves/)).toBeVisible();
  expect(asked).toEqual([
    [0, true],
    [1, true],
  ]);
});

test("a move whose deadline ran out on the server is sent again", async ({ page }) => {
  await startHotSeat(page);
  await page.route("**/Move", (route) => refuse(route, Code.DeadlineExceeded, "DEADLINE_EXCEEDED"), { times: 1 });
  await play(page, 1, 1);
  await expectCell(page, 1, 1, "1 orb, Ada");
});

test("a hidden tab lets go of its stream, keeps its title true, and catches up", async ({ page, server }) => {
  const game = await hostGame(server, { players: 3 });
  const opened = page.waitForResponse("**/StreamEvents");
  await page.goto(game.link);
  const stream = (await opened).request();
  const dropped = page.waitForEvent("requestfailed", (request) => request === stream);
  await setHidden(page, true);
  await dropped;

  for (let row = 0; row < 8; row++) await game.move(row, 2);
  await expect(page).toHaveTitle(/Gold to move/);
  await setHidden(page, false);
  await expectCell(page, 7, 2, "1 orb, Blue, last move");
  await game.move(8, 2);
  await expectCell(page, 8, 2, "1 orb, Gold");
});

test("without storage it warns, and still plays", async ({ page }) => {
  await page.addInitScript(() => {
    Object.defineProperty(window, "localStorage", {
      get() {
        throw new DOMException("denied", "SecurityError");
      },
    });
  });
  await startHotSeat(page);
  await expect(page.getByRole("alert")).toContainText("not saving anything");
  await play(page, 1, 1);
  await expectCell(page, 1, 1, "1 orb, Ada");
});

test("storage keeps the newest 200 games, and damage in it is ignored", async ({ page }) => {
  await page.goto("/#/new");
  await page.evaluate(() => {
    const old = Array.from({ length: 200 }, (_, age) => ({ gameId: `old${age}`, tokens: [], joinCodes: [] }));
    localStorage.setItem("chain-reaction.games", JSON.stringify([null, { gameId: 7 }, ...old]));
    localStorage.setItem("chain-reaction.level", "{");
  });
  await page.reload();
  await button(page, "Start the game").click();
  await expect(heading(page)).toHaveText("Your turn");
  const kept: { gameId: string }[] = await page.evaluate(() => JSON.parse(localStorage["chain-reaction.games"]));
  expect([kept.length, kept[0]?.gameId, kept.at(-1)?.gameId]).toEqual([200, gameIdOf(page), "old198"]);
});

test("the home page asks only once for a game that the server has lost", async ({ page }) => {
  await startHotSeat(page);
  await page.evaluate(() => {
    const kept = JSON.parse(localStorage["chain-reaction.games"]);
    localStorage["chain-reaction.games"] = JSON.stringify([
      { gameId: "lost-game", tokens: [], joinCodes: [] },
      ...kept,
    ]);
  });
  const gameId = gameIdOf(page);
  const asked: string[] = [];
  page.on("request", (request) => asked.push(request.postData() ?? ""));
  const timesAsked = (id: string) => asked.filter((body) => body.includes(id)).length;
  await page.goto("about:blank");
  asked.length = 0;
  await page.goto("/");
  await expect.poll(() => timesAsked(gameId)).toBeGreaterThan(1);
  expect(timesAsked("lost-game")).toBe(1);
});
