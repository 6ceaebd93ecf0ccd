import type { Page } from "@playwright/test";
import { OutReason } from "@proto/game";
import { TournamentFormat } from "@proto/tournament";
import { registerBots, startTournament } from "./harness/bots";
import { expect, test } from "./harness/fixtures";
import { button } from "./harness/games";
import { region } from "./harness/lists";

const entrants = (names: string[]) => names.map((name) => ({ name }));

async function column(page: Page, title: string): Promise<string[]> {
  const table = page.getByRole("table", { name: "Standings" });
  await table.getByRole("columnheader", { name: title, exact: true }).waitFor();
  const place = (await table.getByRole("columnheader").allTextContents()).indexOf(title);
  return table.locator(`tbody tr > :nth-child(${place + 1})`).allTextContents();
}

test("a knockout's bracket shows byes, running matches and corrections", async ({ page, server }) => {
  const names = ["ada", "bo", "cy", "di", "ed"];
  const tokens = await registerBots(server, names);
  const cup = await startTournament(server, { format: TournamentFormat.KNOCKOUT, bots: entrants(names) });
  await page.goto(cup.link);
  const round = (name: string) => page.getByRole("list", { name, exact: true }).getByRole("listitem");
  await expect(round("Round 1")).toHaveText([/ada.*Bye/, /di.*0.*ed.*0.*Watch/, /bo.*Bye/, /cy.*Bye/]);
  await expect(round("Semi-final")).toHaveText([/ada.*To be decided/, /bo.*cy/]);
  expect(await column(page, "Reached")).toEqual(Array(5).fill("Round 1"));

  await server.games.resign({ gameId: await cup.gameOf("di"), token: tokens.di, reason: OutReason.CRASHED });
  await cup.gameOf("bo");
  await server.tournaments.withdrawBot({ tournamentId: cup.tournamentId, bot: "bo" });
  await cup.playOut(tokens);
  await expect(round("Final")).toHaveText([/ada goes through 1.*cy +0/]);
  await expect(round("Round 1").nth(1)).toHaveText(/di +0.*ed goes through 1/);
  await expect(round("Semi-final").nth(1)).toHaveText(/bo Withdrawn.*cy goes through.*Not decided by the score/);
  expect(await column(page, "Reached")).toEqual(["Winner", "Final", "Semi-final", "Semi-final", "Round 1"]);
  expect(await column(page, "Byes")).toEqual(["1", "1", "0", "1", "0"]);

  await button(page, "di").click();
  const games = region(page, "Games of di").getByRole("link");
  await expect(games).toHaveText([/ed won.*di crashed/]);
  await games.click();
  await expect(page).toHaveURL(/review$/);
  await page.goBack();
  await expect(button(page, "di")).toHaveAttribute("aria-pressed", "true");
  await expect(games).toHaveCount(1);
});

test("each format has the columns that explain its ranks", async ({ page, server }) => {
  const names = ["ada", "bo", "cy"];
  const tokens = await registerBots(server, names);
  const swiss = await startTournament(server, { format: TournamentFormat.SWISS, bots: entrants(names), rounds: 2 });
  await swiss.playOut(tokens);
  await page.goto(swiss.link);
  const { standings } = await server.tournaments.getStandings({ tournamentId: swiss.tournamentId });
  expect(await column(page, "Buchholz")).toEqual(standings.map(({ buchholz }) => String(buchholz)));
  expect(await column(page, "Byes")).toEqual(standings.map(({ byes }) => String(byes)));

  const bots = entrants(["bo", "ada", "cy"]);
  const gauntlet = await startTournament(server, { format: TournamentFormat.GAUNTLET, bots });
  await gauntlet.playOut(tokens);
  await page.goto(gauntlet.link);
  expect(await column(page, "Per game")).toEqual(["1", "0.5", "0"]);
  expect(await column(page, "Points")).toEqual(["1", "1", "0"]);
  await expect(page.getByRole("columnheader", { name: "Buchholz" })).toHaveCount(0);
});

test("standings keep their order under the pointer, and their numbers move on", async ({ page, server }) => {
  const tokens = await registerBots(server, ["ada", "bo"]);
  const match = await startTournament(server, { bots: entrants(["ada", "bo"]) });
  const gameId = await match.gameOf("ada");
  await page.goto(match.link);
  await button(page, "ada").hover();
  await server.games.resign({ gameId, token: tokens.ada });
  await expect.poll(() => column(page, "Rank")).toEqual(["2", "1"]);
  await page.mouse.move(0, 0);
  await expect.poll(() => column(page, "Rank")).toEqual(["1", "2"]);
});

test("a knockout match that stays level says who goes on, and why", async ({ page, server }) => {
  const tokens = await registerBots(server, ["ada", "bo"]);
  const cup = await startTournament(server, {
    format: TournamentFormat.KNOCKOUT,
    bots: entrants(["ada", "bo"]),
    games: 2,
    concurrency: 1,
  });
  for (let game = 0; game < 8; game++) {
    let gameId = "";
    const find = async () => {
      const { games } = await server.tournaments.listTournamentGames({ tournamentId: cup.tournamentId });
      gameId = games.find(({ number }) => number === game + 1)?.gameId ?? "";
      return gameId;
    };
    await expect.poll(find, { intervals: [20] }).not.toBe("");
    await server.games.resign({ gameId, token: game % 2 ? tokens.ada : tokens.bo });
  }
  await page.goto(cup.link);
  await expect(page.locator(".match")).toHaveText(/ada goes through 4.*3 tie-breaks · The higher seed goes on/);
});
