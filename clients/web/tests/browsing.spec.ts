import { expect, test } from "./harness/fixtures";
import { button, expectCell, gameIdOf, heading, hostGame, seat, startHotSeat } from "./harness/games";

test("the home page lists your games, pages through live ones and keeps up", async ({ page, server }) => {
  const oldest = await hostGame(server, { seats: [{ name: "Oldest" }, {}] });
  for (let count = 0; count < 5; count++) await hostGame(server, {});
  await startHotSeat(page);
  await page.getByRole("link", { name: "Chain Reaction" }).click();
  const list = (name: string) => page.getByRole("region", { name });
  await expect(list("Your games").getByRole("link")).toHaveText([/Ada.*Bo.*Your turn/]);
  await expect(list("Live games").getByRole("link")).toHaveCount(6);
  await list("Live games").getByRole("button", { name: "Next" }).click();
  await expect(list("Live games").getByRole("link")).toHaveText([/Oldest/]);

  await oldest.resign(2);
  await list("Finished games").getByRole("link", { name: "Oldest won" }).click();
  await expect(page).toHaveURL(`${oldest.link}/review`);
});

test("a review draws the graph, marks the blunder and steps through the game", async ({ page, server }) => {
  const game = await hostGame(server, {
    notation: "3x3 1A2B./.../... turn=A",
    seats: [{ name: "Ada" }, { name: "Bo" }],
  });
  // Ada could win at once in the corner.
  await game.move(1, 0);
  await game.move(0, 1);
  await page.goto(game.link);
  await page.getByRole("link", { name: "Review the game" }).click();
  await expect(page.getByText("The engine found 1 blunder in 2 moves.")).toBeVisible();
  await expect(heading(page)).toHaveText("Bo wins");

  const graph = page.getByRole("img", { name: "chance of winning" });
  await expect(graph.locator(".divide")).toHaveAttribute("points", "0,130 180,130 360,130");
  await graph.locator(".blunder").click();
  await expect(heading(page)).toHaveText("Move 1: a blunder");
  await expect(page.getByText("Better was row 0, column 0: 100%")).toBeVisible();
  await expectCell(page, 0, 0, "1 orb, Ada, about to burst, suggested");
  await expectCell(page, 1, 0, "1 orb, Ada, last move");

  await page.keyboard.press("ArrowLeft");
  await expect(heading(page)).toHaveText("The start");
  await expectCell(page, 1, 0, "empty");
  await button(page, "Play").click();
  await expect(heading(page)).toHaveText("Bo wins");
});

test("a review fetches far-off steps as they are needed, and shows a resignation as one", async ({ page, server }) => {
  const game = await hostGame(server, { notation: "64x64" });
  for (let col = 1; col <= 20; col++) await game.move(1, col);
  await game.resign(1);
  await page.route("**/ReviewGame", (route) => route.fulfill({ status: 404 }));
  await page.goto(`${game.link}/review`);
  const owned = page.locator(".square.owned");
  await expect(page.locator(".banner")).toHaveText("Blue winsRed resigned");
  await page.keyboard.press("Home");
  await expect(owned).toHaveCount(0);
  await page.locator("[type=range]").fill("13");
  await expect(owned).toHaveCount(13);
});

test("live standings link to their games, and follow the results", async ({ page, server }) => {
  const { token } = await server.tournaments.registerBot({ name: "ada" });
  for (const name of ["bo", "cy"]) await server.tournaments.registerBot({ name });
  const bots = ["ada", "bo", "cy"].map((name) => ({ name }));
  const patient = { absenceMs: 600_000, clock: { initialMs: 600_000 } };
  const { tournament, organiserToken } = await server.tournaments.createTournament({
    settings: { name: "Friday", board: "3x3", bots, games: 1, ...patient },
  });
  await page.goto("/");
  await page.getByRole("link", { name: "Friday" }).click();
  await expect(heading(page)).toHaveText("Friday Not started");
  await server.tournaments.startTournament({ tournamentId: tournament?.id, token: organiserToken });

  await page.getByRole("link", { name: "Watch ada" }).click();
  await expect(seat(page, "ada")).toContainText("Bot");
  const gameId = gameIdOf(page);
  await page.getByRole("link", { name: "Tournament standings" }).click();
  await expect(page.getByText("0 of 3 games")).toBeVisible();
  const { game } = await server.games.resign({ gameId, token });
  const winner = game?.seats[(game.position?.winner ?? 0) - 1]?.name;
  await expect(page.getByRole("row").nth(1).getByRole("button")).toHaveText(`${winner}`);
  await expect(page.getByRole("row").nth(1).locator(".points")).toHaveText("1");

  await button(page, "ada").click();
  const games = page.getByRole("region", { name: "Games of ada" }).getByRole("link");
  await expect(games).toHaveCount(2);
  await games.filter({ hasText: `${winner} won` }).click();
  await expect(page).toHaveURL(`/#/games/${gameId}/review`);
});

test("an address that leads nowhere says so", async ({ page }) => {
  const complaints = {
    "/#/games/none": "no such game",
    "/#/tournaments/none": "no such tournament",
    "/#/%": "no page",
  };
  for (const [link, complaint] of Object.entries(complaints)) {
    await page.goto(link);
    await expect(page.getByRole("alert")).toContainText(complaint);
  }
});
