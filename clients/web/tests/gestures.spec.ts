import type { Locator, Page } from "@playwright/test";
import { SeatKind } from "@proto/game";
import { expect, test } from "./harness/fixtures";
import { button, cell, expectCell, heading, hostGame, setUpGame, startHotSeat } from "./harness/games";
import { openAsHost } from "./harness/seated";

const PRESS_MS = 60;

/** Presses carry the times that the test gives them, so it may wait for the page between the halves of a double tap. */
async function handOn(page: Page, device: "mouse" | "touch" | "keyboard") {
  const session = await page.context().newCDPSession(page);
  let point = { x: 0, y: 0 };
  let ms = 0;
  const send = async (down: boolean, autoRepeat = false) => {
    const timestamp = ms / 1000;
    if (device === "mouse") {
      const type = down ? "mousePressed" : "mouseReleased";
      await session.send("Input.dispatchMouseEvent", { type, ...point, button: "left", clickCount: 1, timestamp });
    } else if (device === "touch") {
      const type = down ? "touchStart" : "touchEnd";
      await session.send("Input.dispatchTouchEvent", { type, touchPoints: down ? [point] : [], timestamp });
    } else {
      const enter = { key: "Enter", windowsVirtualKeyCode: 13, text: "\r", autoRepeat, timestamp };
      await session.send("Input.dispatchKeyEvent", { type: down ? "keyDown" : "keyUp", ...enter });
    }
  };
  const pressAgain = async (afterMs: number) => {
    ms += afterMs;
    await send(true);
    ms += PRESS_MS;
    await send(false);
  };
  const aim = async (target: Locator) => {
    if (device === "keyboard") return target.focus();
    await target.scrollIntoViewIfNeeded();
    const { x = 0, y = 0, width = 0, height = 0 } = (await target.boundingBox()) ?? {};
    point = { x: x + width / 2, y: y + height / 2 };
  };
  return {
    aim,
    pressAgain,
    async press(target: Locator) {
      await aim(target);
      ms = Math.max(ms, Date.now()) + 1000;
      await pressAgain(0);
    },
    /** Proves that the next press is a test of something. */
    async expectOverLegalCell() {
      const isOver = ({ x, y }: typeof point) => Boolean(document.elementFromPoint(x, y)?.closest(".legal"));
      await expect.poll(() => page.evaluate(isOver, point)).toBe(true);
    },
    async repeatKey(afterMs: number) {
      ms += afterMs;
      await send(true, true);
    },
  };
}

function countMoves(page: Page): () => number {
  const sent = new Set<string | null>();
  page.on("request", (request) => request.url().endsWith("/Move") && sent.add(request.postData()));
  return () => sent.size;
}

for (const device of ["mouse", "touch"] as const) {
  test.describe(`by ${device}`, () => {
    test.use({ viewport: { width: 390, height: 844 }, hasTouch: device === "touch" });

    test("a double press plays no move after a navigation, a dialog, a move or a skip", async ({ page, server }) => {
      const moves = countMoves(page);
      const hand = await handOn(page, device);
      const seats = [{ kind: SeatKind.OPEN }, {}];
      const invited = await hostGame(server, { seats });
      await page.goto(`/#/join/${invited.joinCodes[0]}`);
      await hand.press(button(page, "Take the seat"));
      await hand.expectOverLegalCell();
      await hand.pressAgain(250);

      await hand.press(button(page, "Resign"));
      await hand.press(button(page, "Not now"));
      await hand.expectOverLegalCell();
      await hand.pressAgain(150);
      await hand.pressAgain(150);
      await hand.press(cell(page, 0, 5));
      await expect(heading(page)).toHaveText("Blue to move");
      expect(moves()).toBe(1);

      // A corner that bursts is empty again, so the next person could play there.
      await page.goto("about:blank");
      await openAsHost(page, server, { notation: "3x4 1A..1B/..../1A..1B turn=A" });
      await page.locator(".legal").first().waitFor();
      await hand.press(cell(page, 0, 0));
      await expect(heading(page)).toHaveText("Blue to move");
      await hand.expectOverLegalCell();
      await hand.pressAgain(200);

      // Quick play is another matter: somewhere else at once, or in the same place after a moment.
      await hand.aim(cell(page, 0, 3));
      await hand.pressAgain(100);
      await expect(heading(page)).toHaveText("Red to move");
      await hand.expectOverLegalCell();
      await hand.pressAgain(400);
      await expectCell(page, 0, 3, "1 orb, Red");
      expect(moves()).toBe(4);

      await page.getByLabel("Slow").check();
      await hand.press(cell(page, 2, 3));
      await expect(button(page, "Skip")).toBeEnabled();
      await hand.press(cell(page, 1, 1));
      await expect(heading(page)).toHaveText("Red to move");
      await hand.expectOverLegalCell();
      await hand.pressAgain(200);
      await hand.press(cell(page, 0, 0));
      await expectCell(page, 0, 0, "1 orb, Red");
      expect(moves()).toBe(6);
    });
  });
}

test("a button can be pressed quickly, but a double click on Start plays no move", async ({ page }) => {
  await page.setViewportSize({ width: 390, height: 844 });
  const moves = countMoves(page);
  const hand = await handOn(page, "mouse");
  await setUpGame(page, [9, 6], "Person here");
  for (let added = 0; added < 8; added++) await button(page, "Add a player").click();
  await hand.press(button(page, "Remove Red"));
  await hand.pressAgain(150);
  await expect(page.getByLabel("Who plays")).toHaveCount(8);

  // In a low window, the button is where the board will be.
  await page.setViewportSize({ width: 390, height: 400 });
  await hand.press(button(page, "Start the game"));
  await hand.expectOverLegalCell();
  await hand.pressAgain(200);
  await hand.press(cell(page, 0, 0));
  await expectCell(page, 0, 0, "1 orb, Red");
  expect(moves()).toBe(1);
});

test("a doubled or held Enter plays one move, and a dialog passes none on to the board", async ({ page }) => {
  const moves = countMoves(page);
  const hand = await handOn(page, "keyboard");
  await startHotSeat(page);
  await hand.press(cell(page, 1, 1));
  await expect(page.locator(".legal")).toHaveCount(8);
  await hand.pressAgain(200);
  await hand.repeatKey(600);

  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("?");
  await hand.press(button(page, "Close"));
  await expect(cell(page, 0, 1)).toBeFocused();
  await hand.pressAgain(200);

  await page.keyboard.press("ArrowLeft");
  await hand.pressAgain(50);
  await expectCell(page, 0, 0, "1 orb, Bo");
  expect(moves()).toBe(2);
});

test.describe("a tap that comes just too late", () => {
  test.use({ viewport: { width: 390, height: 844 }, hasTouch: true });

  test("for an animation, a dialog or a turn plays nothing for the next person", async ({ page, server }) => {
    const moves = countMoves(page);
    await page.clock.install({ time: 0 });
    const game = await openAsHost(page, server, { notation: "3x4 1A..1B/..../1C..1D players=4 turn=A" });
    await page.getByLabel("Normal").check();
    await page.clock.pauseAt(3_600_000);
    const tapLate = async (next: string) => {
      await expect(heading(page)).toHaveText(`${next} to move`);
      await cell(page, 1, 2).tap();
      await page.clock.runFor(1000);
    };

    await game.move(0, 0);
    await expect(button(page, "Skip")).toBeEnabled();
    await page.clock.runFor(700);
    await tapLate("Blue");
    await button(page, "Resign").tap();
    await game.resign(2);
    await tapLate("Gold");

    await cell(page, 1, 1).tap();
    await expect(page).toHaveTitle(/^Green to move/);
    expect((await server.games.getGame({ gameId: game.gameId })).game?.lastMove).toMatchObject({ row: 1, col: 1 });
    expect(moves()).toBe(1);
  });
});

test("a click that is aimed after an animation is played at once", async ({ page, server }) => {
  await page.clock.install({ time: 0 });
  const game = await openAsHost(page, server, { notation: "3x4 1A..1B/..../1A..1B turn=A" });
  await page.getByLabel("Normal").check();
  await page.clock.pauseAt(3_600_000);
  await game.move(0, 0);
  await expect(button(page, "Skip")).toBeEnabled();
  await page.clock.runFor(700);
  await expect(heading(page)).toHaveText("Blue to move");
  const box = await cell(page, 1, 2).boundingBox();

  await page.mouse.click((box?.x ?? 0) + 10, (box?.y ?? 0) + 10);

  await expect(page).toHaveTitle(/^Red to move/);
});
