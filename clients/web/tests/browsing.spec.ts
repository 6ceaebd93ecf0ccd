import { expect, test } from "./harness/fixtures";
import { button, gameIdOf, heading, hostGame, seat, startHotSeat } from "./harness/games";

test("the home page lists your games and live ones, and keeps up", async ({ page, server }) => {
  const oldest = await hostGame(server, { seats: [{ name: "Oldest" }, {}] });
  await startHotSeat(page);
  await page.getByRole("link", { name: "Chain Reaction" }).click();
  const list = (name: string) => page.getByRole("region", { name });
  await expect(list("Your games").getByRole("link")).toHaveText([/Ada.*Bo.*Your turn/]);
  await expect(list("Live games").getByRole("link")).toHaveText([/Ada/, /Oldest/]);

  await oldest.resign(2);
  await list("Finished games").getByRole("link", { name: "Oldest won" }).click();
  await expect(page).toHaveURL(`${oldest.link}/review`);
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
    "/#/bots/none": "no such bot",
    "/#/%": "no page",
  };
  for (const [link, complaint] of Object.entries(complaints)) {
    await page.goto(link);
    await expect(page.getByRole("alert")).toContainText(complaint);
  }
});
