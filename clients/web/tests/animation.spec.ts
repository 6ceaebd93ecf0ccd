import type { MessageInitShape } from "@bufbuild/protobuf";
import type { Page } from "@playwright/test";
import type { EventSchema } from "@proto/event";
import { StreamEventsResponseSchema } from "@proto/game_service";
import { fulfilStream } from "./harness/answers";
import { expect, test } from "./harness/fixtures";
import { button, cell, expectCell, heading, hostGame } from "./harness/games";
import type { Server } from "./harness/server";

/** Red's move at the top left runs along the top row, one cell a wave. */
const FUSE = "2x5 1A2A2A2A./....1B turn=A";

/** Opens a game and stops the page's clock, so that an animation moves only when the test says. */
async function watchFrozen(page: Page, server: Server, notation: string) {
  const game = await hostGame(server, { notation });
  await page.clock.install({ time: 0 });
  const streaming = page.waitForResponse("**/StreamEvents");
  await page.goto(game.link);
  await streaming;
  await page.clock.pauseAt(3_600_000);
  return game;
}

const expectAnimating = (page: Page) => expect(button(page, "Skip")).toBeEnabled();

/** Lets the animation run out, and returns each different sight that `look` saw. */
async function film(page: Page, stepMs: number, maxSteps: number, look: () => Promise<string>): Promise<string[]> {
  const sights = new Set<string>();
  await expectAnimating(page);
  for (let step = 0; step < maxSteps && (await button(page, "Skip").isEnabled()); step++) {
    await page.clock.runFor(stepMs);
    sights.add(await look());
  }
  await expect(button(page, "Skip")).toBeDisabled();
  return [...sights].filter(Boolean);
}

const wavesSeen = (page: Page) => () =>
  page.evaluate(() => {
    const cells = [...document.querySelectorAll<HTMLElement>(".bursting")].map((square) => square.dataset.index);
    return cells.length ? `${cells} throws ${document.querySelectorAll(".blast .orb").length}` : "";
  });

test("with reduced motion a cascade is not animated, unless that is asked for", async ({ page, server }) => {
  const game = await watchFrozen(page, server, FUSE);
  await game.move(0, 0);
  await expectCell(page, 0, 4, "1 orb, Red");
  await page.getByLabel("Slow").check();
  await game.move(1, 4);
  await expectAnimating(page);
});

test.describe("with motion", () => {
  test.use({ contextOptions: { reducedMotion: "no-preference" } });

  test("a cascade is shown wave by wave", async ({ page, server }) => {
    await (await watchFrozen(page, server, FUSE)).move(0, 0);
    const waves = await film(page, 150, 30, wavesSeen(page));
    expect(waves).toEqual(["0 throws 2", "1 throws 3", "2 throws 3", "3 throws 3"]);
    await expectCell(page, 0, 4, "1 orb, Red");
    await expect(heading(page)).toHaveText("Blue to move");
  });

  test("the speed control sets the pace, and is remembered", async ({ page, server }) => {
    const game = await watchFrozen(page, server, FUSE);
    await page.getByLabel("Fast").check();
    await game.move(0, 0);
    await expectAnimating(page);
    await page.clock.runFor(1000);
    await expectCell(page, 0, 4, "1 orb, Red");
    await page.clock.resume();
    await page.reload();
    await expect(page.getByLabel("Fast")).toBeChecked();
  });

  test("Skip ends a cascade, whose winner is not given away before", async ({ page, server }) => {
    await (await watchFrozen(page, server, "2x5 1A2A2A2A1B/..... turn=A")).move(0, 0);
    await expect(page).toHaveTitle(/Red wins/);
    await expectAnimating(page);
    await expect(heading(page)).toHaveText("Red to move");
    await button(page, "Skip").click();
    await expect(heading(page)).toHaveText("Red wins");
  });

  test("a click on the board skips a cascade, in a review too", async ({ page, server }) => {
    const game = await hostGame(server, { notation: FUSE });
    await game.move(0, 0);
    await page.clock.install({ time: 0 });
    await page.goto(`${game.link}/review`);
    await button(page, "Start").click();
    await expectCell(page, 0, 4, "empty");
    await page.clock.pauseAt(3_600_000);
    await button(page, "Forward").click();
    await expectAnimating(page);
    await cell(page, 1, 2).click();
    await expectCell(page, 0, 4, "1 orb, Red");
  });

  test("moves do not pile up behind an animation", async ({ page, server }) => {
    const game = await watchFrozen(page, server, "9x6");
    for (let row = 0; row < 9; row++) await game.move(row, 2);
    await game.move(0, 4);
    await expectCell(page, 0, 4, "1 orb, Blue");
  });

  test("a cascade across the largest board ends within eight seconds of animation", async ({ page, server }) => {
    const row = (end: string, middle: string) => end + middle.repeat(62) + end;
    const rows = [row("1A", "2A"), ...Array(62).fill(row("2A", "3A")), row("1A", "2A").replace(/A$/, "B")];
    await (await watchFrozen(page, server, `64x64 ${rows.join("/")} turn=A`)).move(0, 0);
    await page.locator(".speed [aria-disabled=false]").waitFor();
    await page.clock.runFor(600);
    await expect(page.locator(".banner")).toContainText(/Wave \d+ of 126/);
    await page.clock.fastForward(7400);
    await expect(page.locator("h1")).toHaveText("Red wins");
  });

  test("an unknown kind of event is skipped, and a truncated cascade ends on the true position", async ({
    page,
    server,
  }) => {
    const game = await hostGame(server, { notation: FUSE });
    const after = (await (await hostGame(server, { notation: FUSE })).move(0, 0)).game?.position;
    const waves = [{ bursts: [0], changed: [0, 1, 5], orbs: [0, 3, 1] }, { bursts: [1] }];
    const move = {
      player: 1,
      cell: { row: 0, col: 0 },
      ply: 1,
      position: after,
      waves,
      waveCount: 4,
      wavesTruncated: true,
    };
    const events: MessageInitShape<typeof EventSchema>[] = [
      { sequence: 2 },
      { sequence: 3, kind: { case: "movePlayed", value: move } },
    ];
    const messages = events.map((value) => ({ item: { case: "event" as const, value } }));
    await page.route("**/StreamEvents", (route) => fulfilStream(route, StreamEventsResponseSchema, messages, "whole"));
    await page.goto(game.link);
    await expectCell(page, 0, 4, "1 orb, Red");
    await expect(heading(page)).toHaveText("Blue to move");
  });
});
