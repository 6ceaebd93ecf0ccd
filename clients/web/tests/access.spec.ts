import type { Page } from "@playwright/test";
import { expect, test } from "./harness/fixtures";
import { button, cell, expectCell, heading, hostGame, startHotSeat } from "./harness/games";

async function press(page: Page, ...keys: string[]): Promise<void> {
  for (const key of keys) await page.keyboard.press(key);
}

test("a game is played by keyboard, and narrated", async ({ page }) => {
  await startHotSeat(page);
  await press(page, "Tab");
  await expect(cell(page, 0, 0)).toBeFocused();
  await press(page, "ArrowUp", "ArrowDown", "ArrowRight", "Enter");
  await expectCell(page, 1, 1, "1 orb, Ada");
  await expect(page.locator(".legal")).toHaveCount(8);
  await press(page, "End", "PageDown", "ArrowRight", "Space");
  await expectCell(page, 2, 2, "1 orb, Bo");
  await expect(page.getByRole("log")).toContainText("Bo played row 2, column 2.");

  await press(page, "Tab");
  await expect(button(page, "Hint")).toBeFocused();
  await press(page, "Shift+Tab");
  await expect(cell(page, 2, 2)).toBeFocused();
  await press(page, "h");
  await expect(page.getByRole("gridcell", { name: "suggested" })).toBeVisible();
});

test("sixteen players each have a colour and a mark of their own", async ({ page, server }) => {
  await page.goto((await hostGame(server, { players: 16 })).link);
  const orbs = page.getByRole("list", { name: "Players" }).locator(".orb");
  await expect(orbs).toHaveCount(16);
  const colours = await orbs.evaluateAll((all) => all.map((orb) => getComputedStyle(orb).backgroundImage));
  const marks = await orbs.evaluateAll((all) => all.map((orb) => getComputedStyle(orb, "::after").clipPath));
  expect([new Set(colours).size, new Set(marks).size]).toEqual([16, 16]);
});

test("the theme follows the system until it is switched", async ({ page }) => {
  await page.emulateMedia({ colorScheme: "dark" });
  await page.goto("/#/new");
  await expect(page.locator("body")).toHaveCSS("background-color", "rgb(11, 14, 26)");
  await button(page, "Switch between light and dark").click();
  await page.reload();
  await expect(page.locator("body")).toHaveCSS("background-color", "rgb(243, 244, 249)");
});

test.describe("on a small phone", () => {
  test.use({ viewport: { width: 320, height: 640 }, hasTouch: true });
  const pageWidth = (page: Page) => page.evaluate(() => document.documentElement.scrollWidth);

  test("no page scrolls sideways, whatever the names", async ({ page, server }) => {
    const bots = Array.from({ length: 16 }, (_, index) => ({ name: `${"W".repeat(60)}${index}`, level: 1 }));
    const seats = bots.map(({ name }) => ({ name }));
    const game = await hostGame(server, { notation: "12x14 hex players=16", seats, clock: { initialMs: 7_200_000 } });
    const { tournament } = await server.tournaments.createTournament({
      settings: { name: "W".repeat(64), bots: bots.slice(0, 8) },
    });
    const pages = {
      "/": ".rows a",
      "/#/new": ".presets button",
      [game.link]: ".clock",
      [`${game.link}/review`]: ".graph",
      [`/#/tournaments/${tournament?.id}`]: ".standings",
    };
    for (const [link, landmark] of Object.entries(pages)) {
      await page.goto(link);
      await page.locator(landmark).first().waitFor();
      expect(await pageWidth(page), link).toBe(320);
    }
  });

  test("a large board zooms until its cells can be tapped", async ({ page }) => {
    await startHotSeat(page, [30, 30]);
    await button(page, "Zoom in").tap();
    await expect(cell(page, 29, 29)).toHaveCSS("width", "40px");
    await cell(page, 29, 29).tap();
    await expect(heading(page)).toHaveText("Bo to move");
    await expectCell(page, 29, 29, "1 orb, Ada");
    expect(await pageWidth(page)).toBe(320);
  });
});
