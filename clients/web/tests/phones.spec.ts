import type { Locator } from "@playwright/test";
import { expect, test } from "./harness/fixtures";
import { button, cell, heading } from "./harness/games";
import { openAsHost } from "./harness/seated";

const NAMES = ["W".repeat(53), "连锁反应".repeat(13), "عبد الرحمن بن محمد ".repeat(3).trim()];

/** Wholly on the screen, cut off by nothing, and with nothing on top. */
async function expectInView(...targets: Locator[]): Promise<void> {
  for (const target of targets) {
    await expect(target).toBeInViewport({ ratio: 0.99 });
    const covered = await target.evaluate((element) => {
      const box = element.getBoundingClientRect();
      return [...document.querySelectorAll(".toast, .game-actions")].some((cover) => {
        const { top, bottom, left, right } = cover.getBoundingClientRect();
        return !cover.contains(element) && top < box.bottom && bottom > box.top && left < box.right && right > box.left;
      });
    });
    expect(covered, String(target)).toBe(false);
  }
}

for (const viewport of [
  { width: 320, height: 570 },
  { width: 390, height: 660 },
]) {
  test(`at ${viewport.width} px, long names give way and the actions are in view`, async ({ page, server }) => {
    await page.setViewportSize(viewport);
    await page.addInitScript(() => localStorage.setItem("chain-reaction.api-key", '"unused"'));
    const game = await openAsHost(page, server, {
      seats: NAMES.map((name) => ({ name })),
      clock: { initialMs: 3_600_000 },
    });
    const said = (text: string) => heading(page).getByText(text, { exact: true });
    await expectInView(
      said("to move"),
      cell(page, 8, 5),
      button(page, "Hint"),
      button(page, "Resign"),
      button(page, "Help"),
    );

    await button(page, "Resign").click();
    const dialog = page.getByRole("dialog");
    expect(await dialog.evaluate((element) => element.scrollWidth - element.clientWidth)).toBe(0);
    await dialog.getByRole("button", { name: "Resign" }).click();
    await expectInView(page.locator(".banner").getByText("resigned", { exact: true }));

    await page.route("**/Move", (route) => route.abort());
    await cell(page, 4, 2).click();
    await expect(page.getByRole("alert")).toBeVisible();
    await expectInView(button(page, "API key"));
    await page.unroute("**/Move");
    await expect(page.getByRole("alert")).toHaveCount(0);

    await game.resign(2);
    await expectInView(said("wins"), button(page, "Play again"), page.getByRole("link", { name: "Review the game" }));
    await expect(page).toHaveTitle(/^.{1,16} wins/);
  });
}
