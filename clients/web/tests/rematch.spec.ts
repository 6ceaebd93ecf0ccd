import type { Page } from "@playwright/test";
import { SeatKind } from "@proto/game";
import { expect, test } from "./harness/fixtures";
import {
  acceptInvitation,
  button,
  expectCell,
  gameIdOf,
  heading,
  hostGame,
  play,
  resign,
  seat,
  setUpGame,
  startHotSeat,
} from "./harness/games";

const news = (page: Page) => page.locator(".offer");

/** Ada invites Bo, who resigns. */
async function finishGame(page: Page, guest: Page): Promise<void> {
  await setUpGame(page, [3, 3], "Invite by link");
  await button(page, "Start the game").click();
  await acceptInvitation(guest, await page.getByLabel("Invitation link").inputValue(), "Bo");
  await resign(guest);
  await expect(button(guest, "Rematch")).toBeVisible();
}

/** Skips the waits between polls until the page has the news. */
async function expectNews(page: Page, text: string): Promise<void> {
  await expect(async () => {
    await page.clock.fastForward(2000);
    expect(await news(page).textContent()).toContain(text);
  }).toPass({ intervals: [100], timeout: 40_000 });
}

test("a rematch is offered, withdrawn, declined and accepted, from the review too", async ({ page, guest }) => {
  for (const each of [page, guest]) await each.clock.install();
  await finishGame(page, guest);
  const first = gameIdOf(page);
  await guest.getByRole("link", { name: "Review the game" }).click();
  await guest.getByRole("region", { name: "Steps" }).waitFor();
  await guest.setViewportSize({ width: 320, height: 640 });

  await button(page, "Rematch").dblclick({ delay: 100 });
  await expect(news(page)).toHaveText("Rematch offered. Waiting for Bo.");
  await expectNews(guest, "A rematch is offered by Ada.");
  await expect(button(guest, "Accept")).toBeInViewport();
  await button(page, "Withdraw").click();
  await expectNews(guest, "no longer on offer");

  await button(guest, "Rematch").click();
  await expectNews(page, "A rematch is offered by Bo.");
  await button(page, "Decline").click();
  await expect(news(guest)).toHaveText("The rematch was declined.");

  await button(guest, "Rematch").click();
  await expect(button(guest, "Withdraw")).toBeVisible();
  await guest.reload();
  await expectNews(guest, "Waiting for Ada.");
  await expectNews(page, "A rematch is offered by Bo.");
  await button(page, "Accept").click();
  await expect(heading(page)).toHaveText("Bo to move");
  await play(guest, 0, 0);
  await page.reload();
  await play(page, 2, 2);
  await expectCell(guest, 2, 2, "1 orb, Ada");
  expect(gameIdOf(page)).not.toBe(first);
  const kept = await guest.evaluate(() => JSON.parse(localStorage.getItem("chain-reaction.games") ?? ""));
  expect(kept).toHaveLength(2);

  await page.goBack();
  await expect(page.getByRole("link", { name: "Go to the rematch" })).toBeVisible();
});

test("offers that cross start the game, and one withdrawn too late leads into it", async ({ page, guest }) => {
  await finishGame(page, guest);
  for (const each of [page, guest]) await each.route("**/GetRematch", () => {});
  await button(page, "Rematch").click();
  await expect(button(page, "Withdraw")).toBeVisible();
  await button(guest, "Rematch").click();
  await expect(heading(guest)).toHaveText("Your turn");

  await page.route("**/DeclineRematch", async (route) => {
    await page.route("**/GetRematch", (poll) => poll.continue());
    await route.continue();
  });
  await button(page, "Withdraw").click();
  await expect(heading(page)).toHaveText("Bo to move");
  expect(gameIdOf(page)).toBe(gameIdOf(guest));
});

test("in hot seat and against the engine, a rematch starts at once with the seats swapped", async ({ page }) => {
  await startHotSeat(page);
  await resign(page);
  await button(page, "Rematch").click();
  await expect(heading(page)).toHaveText("Bo to move");
  await play(page, 0, 0);
  await play(page, 2, 2);
  await expectCell(page, 2, 2, "1 orb, Ada");

  await setUpGame(page, [3, 3], "Engine");
  await button(page, "Start the game").click();
  await resign(page);
  await page.getByRole("link", { name: "Review the game" }).click();
  await page.getByRole("region", { name: "Steps" }).waitFor();
  await button(page, "Rematch").click();
  await expect(heading(page)).toHaveText("Your turn");
  await expect(seat(page, "Ada")).toHaveClass(/p2/);
});

test("a spectator can follow to the rematch, and polls modestly until it begins", async ({ page, server }) => {
  const game = await hostGame(server, { notation: "3x3", seats: [{ name: "Ada" }, { kind: SeatKind.OPEN }] });
  const { gameId, hostToken } = game;
  const { seatToken } = await server.games.joinGame({ joinCode: game.joinCodes[1], name: "Bo" });
  await game.resign(1);
  let polls = 0;
  page.on("request", (request) => request.url().endsWith("/GetRematch") && polls++);
  await page.clock.install({ time: 0 });
  await page.goto(game.link);
  await server.games.offerRematch({ gameId, token: seatToken });
  await expectNews(page, "A rematch is offered by Bo.");
  await expect(page.getByRole("button", { name: /Rematch|Accept|Decline/ })).toHaveCount(0);

  const rematch = await server.games.offerRematch({ gameId, token: hostToken });
  await page.clock.fastForward(2000);
  const follow = page.getByRole("link", { name: "Watch the rematch" });
  await expect(follow).toBeVisible();
  expect(polls).toBeLessThanOrEqual(1 + (await page.evaluate(() => Date.now())) / 2000);
  const total = polls;
  await page.clock.fastForward(60_000);
  await follow.click();
  await expect(heading(page)).toHaveText("Bo to move");
  expect([gameIdOf(page), polls]).toEqual([rematch.game?.id, total]);
});
