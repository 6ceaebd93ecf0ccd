import { GameStatus } from "@proto/game";
import { GameOrder } from "@proto/game_service";
import { expect, test } from "./harness/fixtures";
import { hostGame } from "./harness/games";
import { afterRefresh, region } from "./harness/lists";
import type { Server } from "./harness/server";

const gameOf = (server: Server, ...names: string[]) =>
  hostGame(server, { notation: "3x3", seats: names.map((name) => ({ name })) });

test("finished games come by their end, and Back finds the search, the page and the place", async ({
  page,
  server,
}) => {
  const early = await gameOf(server, "Zoë Early", "Bo");
  await Promise.all(Array.from({ length: 120 }, async (_, at) => (await gameOf(server, `Ada ${at}`, "Bo")).resign(2)));
  await early.resign(2);
  await page.goto("/");
  const finished = region(page, "Finished games");
  const rows = finished.getByRole("link");
  await expect(rows).toHaveCount(50);
  await expect(rows.first()).toContainText(/Zoë Early won.*Bo resigned/);

  const search = page.getByRole("searchbox");
  await search.fill("bo zoe");
  await expect(rows).toHaveText([/Zoë Early/]);
  await expect(region(page, "Live games")).toContainText("No live game matches");
  await search.fill("ADA");
  await expect(rows).toHaveCount(50);
  for (const turn of [2, 3]) {
    await expect(finished.getByRole("button", { name: "Next" })).toBeEnabled();
    await finished.getByRole("button", { name: "Next" }).click();
    await expect(finished).toContainText(`Page ${turn}`);
  }
  await expect(rows).toHaveCount(20);
  const { games } = await server.games.listGames({
    status: GameStatus.FINISHED,
    order: GameOrder.ENDED,
    pageSize: 100,
  });
  for (const { id } of games) expect(await finished.innerHTML()).not.toContain(id);

  await rows.last().click();
  await expect(page).toHaveURL(/review$/);
  await page.goBack();
  await expect(search).toHaveValue("ADA");
  await expect(finished).toContainText("Page 3");
  await expect(rows).toHaveCount(20);
  await expect(rows.last()).toBeInViewport();
  await page.reload();
  await expect(rows).toHaveCount(20);
  await page.getByRole("link", { name: "Chain Reaction" }).click();
  await expect(search).toHaveValue("");
  await expect(rows).toHaveCount(50);
});

test("a page that has emptied does not say that nobody is playing", async ({ page, server }) => {
  const oldest = await gameOf(server, "Oldest", "Bo");
  await Promise.all(Array.from({ length: 50 }, () => gameOf(server, "Ada", "Bo")));
  await page.clock.install();
  await page.goto("/");
  const live = region(page, "Live games");
  await live.getByRole("button", { name: "Next" }).click();
  await expect(live.getByRole("link")).toHaveText([/Oldest/]);
  await oldest.resign(2);
  await afterRefresh(page, (soon) => soon(live).toContainText("Nothing is left on this page"));
  await live.getByRole("button", { name: "Back to the first page" }).click();
  await expect(live.getByRole("link")).toHaveCount(50);
});

test("no row moves from under the pointer or the focus, whichever list changes", async ({ page, server }) => {
  const first = await gameOf(server, "First", "Bo");
  await page.clock.install();
  await page.goto("/");
  const live = region(page, "Live games");
  const rows = live.getByRole("link");
  const isHeld = (list: string) =>
    afterRefresh(page, (soon) => soon(region(page, list).getByRole("button", { name: "Update" })).toBeVisible());
  await rows.hover();
  const box = await rows.boundingBox();
  await gameOf(server, "Second", "Bo");
  for (const name of ["One", "Two", "Three"]) {
    await server.tournaments.createTournament({
      settings: { name, bots: ["a", "b"].map((name) => ({ name, level: 1 })) },
    });
  }
  await first.move(0, 0);
  await isHeld("Live games");
  await isHeld("Tournaments");
  await afterRefresh(page, (soon) => soon(rows).toHaveText([/First.*1 move/]));
  expect(await rows.boundingBox()).toEqual(box);
  await page.mouse.move(0, 0);
  await expect(rows).toHaveText([/Second/, /First/]);

  await rows.last().focus();
  await first.resign(1);
  await isHeld("Live games");
  await expect(rows.filter({ hasText: "First" })).toBeFocused();
  await live.getByRole("button", { name: "Update" }).click();
  await expect(rows).toHaveText([/Second/]);
});

test.describe("on a touch screen", () => {
  test.use({ viewport: { width: 390, height: 700 }, hasTouch: true, isMobile: true });

  test("rows that are in view wait to be updated", async ({ page, server }) => {
    await gameOf(server, "First", "Bo");
    await page.clock.install();
    await page.goto("/#/?show=live");
    const live = region(page, "Live games");
    await live.getByRole("link").scrollIntoViewIfNeeded();
    await gameOf(server, "Second", "Bo");
    await afterRefresh(page, (soon) => soon(live.getByRole("button", { name: "Update" })).toBeVisible());
    await expect(live.getByRole("link")).toHaveText([/First/]);
    await live.getByRole("button", { name: "Update" }).tap();
    await expect(live.getByRole("link")).toHaveText([/Second/, /First/]);
  });
});
