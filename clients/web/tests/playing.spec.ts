import { SeatKind } from "@proto/game";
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
  resign,
  seat,
  setUpGame,
  startHotSeat,
} from "./harness/games";

test("a newcomer starts against the engine in one click, and it replies", async ({ page }) => {
  await page.goto("/");
  await button(page, "Play the engine").click();
  await expect(heading(page)).toHaveText("Your turn");
  await expect(page.getByRole("gridcell")).toHaveCount(54);
  await play(page, 4, 2);
  await expectCell(page, 4, 2, "1 orb, Red");
  await expect(page.getByRole("gridcell", { name: "1 orb, Engine" })).toHaveAccessibleName(/last move/);
  await expect(heading(page)).toHaveText("Your turn");
});

test("a person plays the engine to the end, and starts again", async ({ page, server }) => {
  await setUpGame(page, [2, 3], "Engine");
  await page.getByLabel("Level for Blue").selectOption("1");
  await button(page, "Start the game").click();
  const [legal, again] = [page.locator(".legal").first(), button(page, "Play again")];
  for (let ply = 0; ; ply += 2) {
    await expect(legal.or(again)).toBeVisible();
    if (await again.isVisible()) break;
    await legal.click();
    await expect.poll(() => pliesOf(server, gameIdOf(page))).toBeGreaterThan(ply);
    await expect(page.getByText(`Move ${ply + 3}`, { exact: true }).or(again)).toBeVisible();
  }
  const { game } = await server.games.getGame({ gameId: gameIdOf(page) });
  await expect(heading(page)).toHaveText(game?.position?.winner === 1 ? "You win!" : "Engine wins");

  await again.click();
  await expect(heading(page)).toHaveText("Your turn");
  await expect(page.getByRole("gridcell", { name: "empty" })).toHaveCount(6);
  await expect(seat(page, "Engine")).toContainText("Level 1");
});

test("a move on another player's cell says why, until a good one is played", async ({ page }) => {
  await startHotSeat(page);
  await play(page, 1, 1);
  await expect(page.locator(".legal")).toHaveCount(8);
  await cell(page, 1, 1).click();
  await expect(page.getByRole("alert")).toContainText("another player's");
  await play(page, 0, 0);
  await expectCell(page, 0, 0, "1 orb, Bo, about to burst");
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("a hint marks the winning move, and goes once it is played", async ({ page }) => {
  await startHotSeat(page, [2, 2]);
  await play(page, 0, 0);
  await play(page, 0, 1);
  await expectCell(page, 0, 1, "1 orb, Bo");
  await button(page, "Hint").click();
  await expect(page.getByText("Try row 0, column 0: 100% to win")).toBeVisible();
  await page.getByRole("gridcell", { name: "suggested" }).click();
  await expect(heading(page)).toHaveText("Ada wins");
  await expect(page.getByRole("gridcell", { name: "suggested" })).toHaveCount(0);
});

test("resigning asks first", async ({ page }) => {
  await startHotSeat(page);
  await button(page, "Resign").click();
  await button(page, "Not now").click();
  await play(page, 1, 1);
  await expect(heading(page)).toHaveText("Bo to move");
  await resign(page);
  await expect(heading(page)).toHaveText("Ada wins");
  await expect(seat(page, "Bo")).toContainText("2nd · resigned");
});

test("a hex board with a hole is checked by the server, and played with its masses", async ({ page }) => {
  await setUpGame(page, [4, 4], "Person here");
  await page.getByLabel("Hex").check();
  await cell(page, 0, 1).click();
  await expect(page.getByRole("alert")).toContainText(/neighbour/);
  await button(page, "Fill every hole").click();
  await cell(page, 1, 2).click();
  await expect(page.getByRole("alert")).toHaveCount(0);
  await button(page, "Start the game").click();

  await expect(page.getByText("4×4 hex with 1 hole")).toBeVisible();
  await expectCell(page, 1, 2, "hole");
  // On a grid, one orb would fill either corner. Here the second has three neighbours.
  await play(page, 0, 0);
  await play(page, 3, 0);
  await expectCell(page, 0, 0, "1 orb, Ada, about to burst");
  await expectCell(page, 3, 0, "1 orb, Blue, last move");
});

test("only the mover's clock runs, and a move adds its increment", async ({ page, server }) => {
  const game = await hostGame(server, { clock: { initialMs: 3_600_000, incrementMs: 3_600_000 } });
  await game.move(0, 0);
  await page.goto(game.link);
  const [red, blue] = [seat(page, "Red").getByRole("timer"), seat(page, "Blue").getByRole("timer")];
  await expect(blue).toHaveText(/^5\d:\d\d$/);
  const stopped = await red.innerText();
  await expect(blue).not.toHaveText(await blue.innerText());
  await expect(red).toHaveText(stopped);
  await game.move(1, 1);
  await expect(blue).toHaveText(/^1:5\d:\d\d$/);
  await expect(red).not.toHaveText(stopped);
});

test("a player whose time runs out is shown as out, with the reason", async ({ page, server }) => {
  const game = await hostGame(server, { seats: [{ name: "Ada" }, { kind: SeatKind.OPEN }], clock: { moveMs: 200 } });
  await page.goto(game.link);
  await expect(heading(page)).toHaveText("Waiting for 1 player");
  await server.games.joinGame({ joinCode: game.joinCodes[1], name: "Bo" });
  await expect(heading(page)).toHaveText("Bo wins");
  await expect(seat(page, "Ada")).toContainText("ran out of time");
  await expect(seat(page, "Ada").getByRole("timer")).toHaveText("0:00.0");
});

test("a refusal goes when the game ends without another move", async ({ page }) => {
  await startHotSeat(page);
  await play(page, 1, 1);
  await expect(page.locator(".legal")).toHaveCount(8);
  await cell(page, 1, 1).click();
  await expect(page.getByRole("alert")).toBeVisible();
  await resign(page);
  await expect(heading(page)).toHaveText("Ada wins");
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("a name that the server refuses is explained, and not remembered", async ({ page }) => {
  await page.goto("/#/new");
  await page.getByLabel("Name for Red").fill("x".repeat(65));
  await button(page, "Start the game").click();
  await expect(page.getByRole("alert")).toHaveText("A name is longer than 64 characters.");
  await page.getByRole("link", { name: "Chain Reaction" }).click();
  await button(page, "Play the engine").click();
  await expect(heading(page)).toHaveText("Your turn");
});
