import type { Page } from "@playwright/test";
import { SeatKind } from "@proto/game";
import { expect, test } from "./harness/fixtures";
import { button, enterKey, heading, hostGame, seat } from "./harness/games";

const OPEN = { kind: SeatKind.OPEN };
const TIMED_GAME = { seats: [{ name: "Ada" }, OPEN], clock: { initialMs: 3_600_000, incrementMs: 2000 } };

const keptKey = (page: Page) => page.evaluate(() => JSON.parse(localStorage["chain-reaction.api-key"]));

test("with keys, an invitation shows its clock first, and a refused join is never replayed", async ({
  page,
  context,
  server,
}) => {
  const game = await hostGame(server, TIMED_GAME);
  const [watchKey, playKey] = [server.addKey("watch"), server.addKey("play")];
  await server.start("--keys", server.keysFile);
  let joins = 0;
  page.on("request", (request) => request.url().endsWith("/JoinGame") && joins++);
  await page.goto(`/#/join/${game.joinCodes[1]}`);
  await button(page, "Not now").click();
  await expect(button(page, "Take the seat")).toHaveCount(0);
  await button(page, "Try again").click();
  await enterKey(page, watchKey);
  await expect(page.getByText("1:00:00 each, plus 2 s a move")).toBeVisible();
  await page.getByLabel("Your name").fill("Old");
  await button(page, "Take the seat").click();
  await expect(page.getByRole("dialog")).toContainText("does not allow that");

  // A typo leaves the key as it was. A good key closes the other tab's question, and takes no seat there.
  const other = await context.newPage();
  await other.goto("/#/join");
  await button(other, "API key").click();
  await expect(other.getByLabel("Key", { exact: true })).toBeFocused();
  await enterKey(other, `${playKey}x`);
  await expect(other.getByRole("dialog").getByRole("alert")).toContainText("does not know this API key");
  await enterKey(other, "");
  expect(await keptKey(other)).toBe(watchKey);
  await enterKey(other, playKey);
  await expect(page.getByRole("dialog")).toHaveCount(0);
  expect(await keptKey(page)).toBe(playKey);

  await page.reload();
  await page.getByLabel("Your name").fill("New");
  expect(joins).toBe(1);
  await button(page, "Take the seat").click();
  await expect(seat(page, "New")).toContainText("Playing here");
});

test("a code finds its own seat however it is spelled, also after a lost answer", async ({ page, server }) => {
  const game = await hostGame(server, TIMED_GAME);
  const code = game.joinCodes[1] ?? "";
  await page.route("**/JoinGame", async (route) => {
    await route.fetch();
    await route.abort();
  });
  await page.goto("/#/join");
  await page.getByLabel("Join code").fill(code.toLowerCase().replaceAll("-", " ").replaceAll("0", "o"));
  await expect(page.getByText("1:00:00 each")).toBeVisible();
  const lost = page.waitForEvent("requestfailed", (request) => request.url().endsWith("/JoinGame"));
  await button(page, "Take the seat").click();
  await lost;
  await page.goto("about:blank");
  await page.unrouteAll({ behavior: "ignoreErrors" });

  for (const spelling of [code, code.replaceAll("-", "").replaceAll("1", "L")]) {
    await page.goto(`/#/join/${spelling}`);
    await expect(seat(page, "Blue")).toContainText("Playing here");
  }
});

test("a dead invitation says why, and invites nobody", async ({ page, server }) => {
  const game = await hostGame(server, { seats: [{}, OPEN, OPEN, OPEN] });
  const linkTo = (player: number) => `/#/join/${game.joinCodes[player - 1]}?game=${game.gameId}`;
  const expectDead = async (why: string) => {
    await expect(page.getByRole("alert")).toContainText(why);
    await expect(heading(page)).toHaveText("This invitation is not open");
    await expect(button(page, "Take the seat")).toHaveCount(0);
  };
  await page.goto(linkTo(2));
  await expect(heading(page)).toHaveText("You are invited to play");
  await server.games.joinGame({ joinCode: game.joinCodes[1] });
  await button(page, "Take the seat").click();
  await expectDead("already taken");
  await page.reload();
  await expectDead("already taken");

  await server.games.abortGame({ gameId: game.gameId, token: game.hostToken, reason: "rain" });
  await page.goto(linkTo(3));
  await expectDead("aborted");
  await server.games.deleteGame({ gameId: game.gameId, token: game.hostToken });
  await page.goto(linkTo(4));
  await expectDead("No seat has this join code");
});
