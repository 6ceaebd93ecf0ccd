import { connectBot, registerBots, startTournament } from "./harness/bots";
import { expect, test } from "./harness/fixtures";
import { button, gameIdOf, heading, hostGame } from "./harness/games";
import { afterRefresh, region } from "./harness/lists";

test("the ladder leads to each bot's rating over time, and to its games", async ({ page, server }) => {
  const tokens = await registerBots(server, ["ada", "bo"]);
  const bots = [{ name: "bo" }, { name: "ada" }];
  await (await startTournament(server, { bots, games: 4 })).playOut(tokens);
  const levels = [1, 2].map((level) => ({ name: `house ${level}`, level }));
  await (await startTournament(server, { bots: levels })).playOut();
  await hostGame(server, { seats: [{ name: "ada" }, { name: "A namesake's friend" }] });
  const { changes } = await server.tournaments.listRatingHistory({ name: "ada" });
  const elos = changes.map((change) => String(Math.round(change.rating?.elo ?? 0)));

  await page.goto("/#/new");
  await page.getByRole("link", { name: "Ladder" }).click();
  await expect(page.getByRole("row").nth(1)).toHaveText(new RegExp(`^1ada${elos[0]}±.*4Offline$`));
  await page.getByRole("searchbox").fill("LEVEL 2");
  await expect(page.getByRole("rowheader")).toHaveText(["level 2"]);
  await page.getByRole("link", { name: "level 2" }).click();
  await expect(region(page, "Rated games").getByRole("link")).toHaveText([/house 2/]);

  await page.goto("/#/bots/ada");
  await expect(region(page, "Games").getByRole("link")).toHaveText(Array(4).fill(/ada won.*bo resigned/));
  const chart = region(page, "Rating");
  await expect(chart.getByRole("img")).toHaveAccessibleName(new RegExp(`from ${elos[3]} to ${elos[0]}`));
  await chart.getByRole("slider").press("ArrowLeft");
  await expect(chart.locator("figcaption")).toContainText(`${elos[1]} ±`);
  await chart.getByRole("link", { name: "game 3" }).click();
  await expect(page).toHaveURL(`/#/games/${changes[1]?.gameId}/review`);
});

test("a link challenges a bot on its terms whenever it is online, and says when it is not", async ({
  page,
  server,
}) => {
  const name = "a/b? #1";
  const token = (await registerBots(server, [name]))[name];
  await page.clock.install();
  await page.goto("/#/ladder");
  await page.getByRole("link", { name }).click();
  const link = await page.getByLabel("Lasting link").inputValue();
  await page.goto(link);
  await expect(page.getByText("This bot is offline")).toBeVisible();
  await expect(button(page, "Start the game")).toHaveCount(0);

  const leave = await connectBot(server, { token });
  await afterRefresh(page, (soon) => soon(page.getByText("online, but takes no challenges")).toBeVisible());
  leave();
  const challenges = { boards: ["4x3", "3x3 players=3"], minMoveMs: 100_000, maxMoveMs: 600_000, maxGames: 1 };
  const leaveAgain = await connectBot(server, { token, challenges });
  await afterRefresh(page, (soon) => soon(button(page, "Start the game")).toBeVisible());
  await expect(page.getByLabel("Board").locator("option")).toHaveText(["4×3", "3×3 · with 1 engine"]);
  await expect(page.getByLabel("Clock").locator("option")).toHaveText(["600 seconds a move", "100 seconds a move"]);
  await page.getByLabel("Your name").fill("Cy");
  await page.getByLabel("Board").selectOption({ index: 1 });
  await button(page, "Start the game").click();
  await expect(heading(page)).toHaveText("Your turn");
  const { game } = await server.games.getGame({ gameId: gameIdOf(page) });
  expect(game?.seats.slice(0, 2).map((seat) => seat.name)).toEqual(["Cy", name]);

  await page.goto("/#/");
  await region(page, "Bots online").getByRole("link", { name: "Challenge" }).click();
  await expect(page).toHaveURL(link);
  await button(page, "Start the game").click();
  await expect(page.getByRole("alert")).toContainText("try again later");
  leaveAgain();
  await afterRefresh(page, (soon) => soon(page.getByText("This bot is offline")).toBeVisible());
});
