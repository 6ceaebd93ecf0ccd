import { Code } from "@connectrpc/connect";
import type { Page } from "@playwright/test";
import { SeatKind } from "@proto/game";
import { refuse } from "./harness/answers";
import { expect, test } from "./harness/fixtures";
import { button, cell, expectCell, heading, play, pliesOf, seat, setHidden } from "./harness/games";
import { openAsHost } from "./harness/seated";

const OPEN_SEATS = [{ name: "Ada" }, { kind: SeatKind.OPEN }];
const HOT_SEATS = [{ name: "Ada" }, { name: "Bo" }, { name: "Cy" }];

const status = (page: Page) => page.getByRole("banner").getByRole("status");

/** Stops the page's clock, so that from then on the page has only the time that the test gives it. */
async function freeze(page: Page): Promise<void> {
  const reopened = page.waitForRequest("**/StreamEvents");
  await page.clock.pauseAt(3_600_000);
  await reopened;
}

const openFrozen: typeof openAsHost = async (page, server, request) => {
  await page.clock.install({ time: 0 });
  const opened = page.waitForRequest("**/StreamEvents");
  const game = await openAsHost(page, server, request);
  await opened;
  await freeze(page);
  return game;
};

test("a move made in an outage is resent at once when it ends, and the clocks wait", async ({ page, server }) => {
  const game = await openFrozen(page, server, { notation: "3x3", seats: OPEN_SEATS, clock: { moveMs: 10_000 } });
  await server.games.joinGame({ joinCode: game.joinCodes[1], name: "Bo" });
  await expect(heading(page)).toHaveText("Your turn");
  await server.kill();

  let attempts = 0;
  page.on("requestfailed", (request) => request.url().endsWith("/Move") && attempts++);
  await cell(page, 1, 1).click();
  await expectCell(page, 1, 1, "empty.*being sent");
  const clock = (name: string) => seat(page, name).getByRole("timer");
  await expect(clock("Ada")).toHaveClass(/paused/);
  const stopped = await clock("Ada").innerText();
  for (let step = 0; step < 30; step++) {
    const before = attempts;
    await page.clock.runFor(400);
    await expect.poll(() => attempts, { intervals: [10] }).toBeGreaterThan(before);
  }
  await expect(clock("Ada")).toHaveText(stopped);

  await server.start("--outage-grace", "60s");
  await page.clock.runFor(400);
  await expect(page).toHaveTitle(/^Bo to move/);
  await page.clock.runFor(1000);
  await expect(heading(page)).toHaveText("Bo to move");
  await expect(page.locator(".pending")).toHaveCount(0);
  await expect(clock("Bo")).toHaveClass(/paused/);
  await page.clock.runFor(1500);
  await expect(clock("Bo")).toHaveText("0:10");
});

test("with a silent stream, the page says so and plays on by its calls' answers", async ({ page, server }) => {
  await page.route("**/StreamEvents", () => {});
  const game = await openFrozen(page, server, { notation: "3x3 players=3", seats: HOT_SEATS });
  await expect(status(page)).toHaveText("Reconnecting…");

  await play(page, 1, 1);
  await expect(page).toHaveTitle(/^Bo to move/);
  await page.clock.runFor(1000);
  await expectCell(page, 1, 1, "1 orb, Ada, last move");

  await game.resign(2);
  const reopened = page.waitForRequest("**/StreamEvents");
  await page.clock.runFor(2000);
  await reopened;
  await page.clock.runFor(1000);
  await expect(heading(page)).toHaveText("Cy to move");
  await expect(page.getByRole("log")).toContainText("Bo resigned.");
  await expect(status(page)).toHaveText("Reconnecting…");

  await page.unroute("**/StreamEvents");
  await page.clock.resume();
  await page.clock.fastForward(3000);
  await expect(status(page)).toHaveText("Connected");
});

test("neither a call that hangs nor a proxy's answer ends the retries", async ({ page, server }) => {
  const proxyAnswers = async (method: string, codes: number[]) =>
    page.route(`**/${method}`, (route) => {
      const code = codes.shift();
      return code
        ? route.fulfill({ status: code, contentType: "text/html", body: "<h1>Sorry</h1>" })
        : route.continue();
    });
  await proxyAnswers("GetGame", [404]);
  await proxyAnswers("StreamEvents", [404, 403, 200]);
  await proxyAnswers("Move", [401, 404, 200]);
  await page.clock.install({ time: 0 });
  const game = await openAsHost(page, server, {
    notation: "3x3 players=3",
    seats: HOT_SEATS,
    clock: { initialMs: 3_600_000 },
  });
  await play(page, 1, 1);
  await expect(heading(page)).toHaveText("Bo to move");
  await expect(status(page)).toHaveText("Connected");

  await freeze(page);
  await page.route("**/Move", () => {}, { times: 1 });
  const hung = page.waitForRequest("**/Move");
  await play(page, 0, 0);
  await hung;
  await page.clock.runFor(2000);
  await expect.poll(() => pliesOf(server, game.gameId)).toBe(2);
});

test("hidden tabs that wait for a guest keep two streams between them", async ({ context, server }) => {
  const tabs = [];
  const streaming = new Set<unknown>();
  context.on("response", (response) => response.url().endsWith("/StreamEvents") && streaming.add(response.request()));
  context.on("requestfailed", (request) => streaming.delete(request));
  for (let count = 0; count < 3; count++) {
    const page = await context.newPage();
    const opened = page.waitForResponse("**/StreamEvents");
    const game = await openAsHost(page, server, { notation: "2x2", seats: OPEN_SEATS });
    await opened;
    const kept = page.waitForResponse("**/StreamEvents");
    await setHidden(page, true);
    await kept;
    tabs.push({ page, game });
  }
  await expect.poll(() => streaming.size).toBe(2);
  for (const { page, game } of tabs) {
    await server.games.joinGame({ joinCode: game.joinCodes[1] });
    await expect(page).toHaveTitle(/^Your turn/);
  }
});

test("a page that is behind neither calls off a joined game nor hints at another position", async ({
  page,
  server,
}) => {
  await page.route("**/StreamEvents", () => {});
  const waiting = await openFrozen(page, server, { notation: "2x2", seats: OPEN_SEATS });
  await server.games.joinGame({ joinCode: waiting.joinCodes[1], name: "Bo" });
  await button(page, "Call off this game").click();
  await expect(page.getByText("the game was not called off")).toBeVisible();
  await expect(heading(page)).toHaveText("Your turn");

  await waiting.move(0, 0);
  await button(page, "Hint").click();
  await expect(page.getByRole("gridcell", { name: "empty, suggested" })).toBeVisible();
});

test("a key that is withheld from a move is not asked for again, and the game stays on show", async ({
  page,
  server,
}) => {
  await openFrozen(page, server, { notation: "3x3" });
  const refused: string[] = [];
  await page.route(/\/(Move|GetGame)$/, (route) => {
    refused.push(route.request().url());
    return refuse(route, Code.Unauthenticated, "API_KEY_MISSING");
  });
  await play(page, 1, 1);
  await button(page, "Not now").click();
  await expect(page.getByRole("alert").filter({ hasText: "needs an API key" })).toBeVisible();
  await play(page, 0, 0);
  await expect(page.getByRole("dialog")).toBeVisible();
  expect(refused.filter((url) => url.endsWith("GetGame"))).toEqual([]);
});
