import type { Page } from "@playwright/test";
import { expect, test } from "./harness/fixtures";
import { button, cell, expectCell, heading, play, setUpGame } from "./harness/games";
import { openAsHost } from "./harness/seated";

const scrollOf = (page: Page) => page.locator(".board-window").evaluate((pane) => [pane.scrollLeft, pane.scrollTop]);

test("help is one tap from a game and its review, whose rows and columns are numbered", async ({ page, server }) => {
  const game = await openAsHost(page, server, { notation: "3x4" });
  await play(page, 2, 1);
  await expectCell(page, 2, 1, "1 orb");
  for (const link of [game.link, `${game.link}/review`]) {
    await page.goto(link);
    await expect(page.locator(".review")).toHaveCount(link === game.link ? 0 : 1);
    await expect(page.locator(".of-rows span")).toHaveText(["0", "1", "2"]);
    await expect(page.locator(".of-columns span")).toHaveText(["0", "1", "2", "3"]);
    await expect(page.locator(".board .featured")).toHaveText(["1", "2"]);
    await button(page, "Help").click();
    await expect(page.getByRole("dialog")).toContainText(/last player left wins.*glows.*Skip the animation/);
    await page.keyboard.press("Escape");
    await expect(button(page, "Help")).toBeFocused();
  }
});

test("zoom starts at the last move, keeps its place, and follows moves and hints", async ({ page, server }) => {
  await page.setViewportSize({ width: 390, height: 844 });
  const rows = [`1A1B${".".repeat(19)}`, ...Array(20).fill(".".repeat(21))];
  const game = await openAsHost(page, server, { notation: `21x21 ${rows.join("/")} turn=B` });
  await game.move(17, 16);
  await expectCell(page, 17, 16, "1 orb");
  await button(page, "Zoom in").click();
  await expect(cell(page, 17, 16)).toBeInViewport({ ratio: 0.99 });
  await expect(page.locator(".of-rows .featured")).toBeInViewport();
  // The orb is drawn by its row, and must be over its own cell.
  const orb = await page.getByRole("row").nth(17).locator("path").boundingBox();
  expect(orb?.x).toBeCloseTo((await cell(page, 17, 16).boundingBox())?.x ?? 0, 0);

  await page.locator(".board-window").evaluate((pane) => pane.scrollTo(200, 100));
  await button(page, "Show the whole board").click();
  await button(page, "Zoom in").click();
  expect(await scrollOf(page)).toEqual([200, 100]);

  await game.move(18, 1);
  await expect(cell(page, 18, 1)).toBeInViewport({ ratio: 0.99 });
  await page.locator(".legal").first().waitFor();
  await page.locator(".board-window").evaluate((pane) => pane.scrollTo(1000, 1000));
  await page.keyboard.press("h");
  await expect(page.getByRole("gridcell", { name: "suggested" })).toBeInViewport({ ratio: 0.99 });
});

test("the form marks a bad hole, and remembers its settings unless they are damaged", async ({ page }) => {
  await setUpGame(page, [4, 5], "Person here");
  await page.getByLabel("Clock").selectOption("A day a move");
  await page.getByLabel("Keep out of the public lists").check();
  await cell(page, 2, 2).click();
  await cell(page, 0, 1).click();
  await expect(page.getByRole("alert")).toContainText("Cell at row 0, column 0 has fewer than two neighbours");
  await expect(page.getByRole("gridcell", { name: "not allowed" })).toHaveCount(2);
  await expectCell(page, 0, 1, "hole, not allowed");
  await cell(page, 0, 1).click();
  await expect(page.getByRole("gridcell", { name: "not allowed" })).toHaveCount(0);
  await button(page, "Start the game").click();
  await expect(heading(page)).toHaveText("Ada to move");

  await page.goto("/#/new");
  await page.reload();
  await expect(page.getByRole("gridcell")).toHaveCount(20);
  await expectCell(page, 2, 2, "hole");
  await expect(page.getByLabel("Clock")).toHaveValue("A day a move");
  await expect(page.getByLabel("Keep out of the public lists")).toBeChecked();
  await expect(page.getByLabel("Name for Blue")).toBeVisible();
  await page.goto("/#/new?invite");
  await expect(page.getByText("You get the link next")).toBeVisible();
  await expect(page.getByRole("gridcell")).toHaveCount(20);

  await page.evaluate(() => {
    localStorage["chain-reaction.setup"] = localStorage["chain-reaction.setup"].replace('"rows":4', '"rows":4000');
  });
  await page.reload();
  await expect(page.getByRole("gridcell")).toHaveCount(54);
  await cell(page, 2, 2).click();
  await button(page, "Reset").click();
  await expectCell(page, 2, 2, "empty");
});
